"""Long work in a background thread. Its report is stored; its progress lives only in memory."""

import json
import logging
import secrets
import threading
import time
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from workbench.campaign.db.connection import Row
from workbench.campaign.db.import_report import OnProgress
from workbench.campaign.state.store import Store
from workbench.errors import NotFoundError, StorageError, WorkbenchError
from workbench.messages import Message, as_data, from_data, lines_of

Work = Callable[[Store, OnProgress], list[str]]  # returns the lines of its report

_UNEXPECTED = Message("The workbench met a fault of its own; the server's log has the details.")


class State(StrEnum):
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    INTERRUPTED = "interrupted"


class Job(NamedTuple):
    id: str
    name: str
    origin: str  # the address of the page that started it
    started_at: float
    state: State
    share_done: float
    report: list[str]


# Of each job at work in this process. An unfinished job that is not here died with its server.
_shares_done: dict[str, float] = {}


def start(store: Store, name: str, work: Work, origin: str = "") -> str:
    """`work` must be all or nothing, since it can be killed at any moment. Returns the job's id."""
    job_id = secrets.token_hex(8)
    _shares_done[job_id] = 0
    title = json.dumps(as_data(name))
    with store.transaction():
        store.insert(
            "jobs", id=job_id, name=name, title=title, origin=origin, started_at=time.time()
        )
    threading.Thread(target=_run, args=(store.path, job_id, work), daemon=True).start()
    return job_id


def get(store: Store, job_id: str) -> Job:
    for job in _select(store, "WHERE id = ?", job_id):
        return job
    raise NotFoundError("there is no such job; check the address")


def recent(store: Store, limit: int = 10) -> list[Job]:
    return _select(store, "ORDER BY rowid DESC LIMIT ?", limit)


def _select(store: Store, clause: str, parameter: object) -> list[Job]:
    # Copied before the rows are read, or a job that ends in between would seem interrupted.
    at_work = dict(_shares_done)
    rows = store.rows(f"SELECT * FROM jobs {clause}", (parameter,))
    return [_job(row, at_work.get(row["id"], _shares_done.get(row["id"]))) for row in rows]


def _job(row: Row, share_done: float | None) -> Job:
    state = State(row["outcome"] or (State.INTERRUPTED if share_done is None else State.RUNNING))
    facts = (row["id"], from_data(json.loads(row["title"])), row["origin"], row["started_at"])
    return Job(*facts, state, share_done or 0, [*map(from_data, json.loads(row["report"]))])


def _run(path: Path, job_id: str, work: Work) -> None:
    try:
        with Store.open(path) as store:
            outcome, report = _attempt(store, job_id, work)
            with store.transaction():
                sql = "UPDATE jobs SET outcome = ?, report = ? WHERE id = ?"
                store.execute(sql, (outcome, json.dumps([*map(as_data, report)]), job_id))
    except StorageError as error:
        logging.getLogger(__name__).error("A job's report could not be stored: %s", error)
    finally:
        del _shares_done[job_id]


def _attempt(store: Store, job_id: str, work: Work) -> tuple[State, list[str]]:
    try:
        return State.DONE, work(store, lambda share: _shares_done.update({job_id: share}))
    except WorkbenchError as error:
        return State.FAILED, lines_of(error.message)
    except Exception:
        logging.getLogger(__name__).exception("A job failed.")
        return State.FAILED, [_UNEXPECTED]
