"""The stored sets of labels, and which job may add to each."""

import json
import secrets
import time
from collections.abc import Iterable
from dataclasses import asdict
from typing import NamedTuple

from workbench.campaign.contents import people
from workbench.campaign.labels.requests import Endpoint
from workbench.campaign.state import pairs
from workbench.campaign.state.store import Store
from workbench.errors import WorkbenchError
from workbench.labelling.prompts import Prompt
from workbench.labelling.replies import Answer
from workbench.records import Judgment, Pair
from workbench.tables import Table

_SILENT_SECONDS = 10  # after which a job is taken to have been killed
_LONGEST_REASON = 2000


class LabelSet(NamedTuple):
    name: str
    endpoint: Endpoint | None
    prompt_hash: str | None
    prompt: str | None
    depth: int  # of the runs' results that the last job took in, besides the pool
    job: str | None
    active_at: float
    share_done: float
    problem: str

    @property
    def is_running(self) -> bool:
        return self.job is not None and time.time() - self.active_at < _SILENT_SECONDS


class Usage(NamedTuple):
    input_tokens: int
    output_tokens: int
    cut_documents: int
    versions: list[str]


def find(store: Store, name: str) -> LabelSet | None:
    """None for a model whose labels were all imported or sent through the API."""
    if (row := store.row("SELECT * FROM label_sets WHERE name = ?", (name,))) is None:
        return None
    endpoint = row["endpoint"] and Endpoint(**json.loads(row["endpoint"]))
    return LabelSet(*row)._replace(endpoint=endpoint)


def claim(
    store: Store, name: str, endpoint: Endpoint | None, prompt: Prompt | None, depth: int
) -> str:
    """Return a new job's id. Any earlier job stops, so nobody waits for one that was killed."""
    job = secrets.token_hex(8)
    facts = (json.dumps(asdict(endpoint)) if endpoint else None, prompt and prompt.hash)
    with store.transaction():
        people.enrol(store, name, people.Role.ASSESSOR, is_model=True)
        if people.named(store, name).excluded:
            raise WorkbenchError(
                "{name!r} is excluded, so its labels would not count; include it again first",
                name=name,
            )
        store.execute(
            "INSERT OR REPLACE INTO label_sets VALUES (?, ?, ?, ?, ?, ?, ?, 0, '')",
            (name, *facts, prompt and prompt.text, depth, job, time.time()),
        )
    return job


def report_progress(store: Store, job: str, share_done: float) -> bool:
    """Inside a transaction. False once the job has been stopped, or another has taken over."""
    sql = "UPDATE label_sets SET active_at = ?, share_done = ? WHERE job = ?"
    return bool(store.execute(sql, (time.time(), share_done, job)).rowcount)


def end_job(store: Store, job: str, problem: str = "") -> None:
    """Also how to stop one, which notices within a second or so."""
    with store.transaction():
        sql = "UPDATE label_sets SET job = NULL, problem = ? WHERE job = ?"
        store.execute(sql, (_storable(problem), job))


def has_label(store: Store, name: str, pair: Pair) -> bool:
    sql = "SELECT 1 FROM standing_judgments WHERE topic_id = ? AND doc_id = ? AND +assessor = ?"
    return bool(store.value(sql, (*pair, name)))


def save(store: Store, name: str, answers: Iterable[tuple[Pair, Answer]]) -> None:
    """Inside a transaction."""
    for pair, answer in answers:
        if has_label(store, name, pair):  # from a job that this one took over
            continue
        reason = _storable(answer.reason)
        if answer.grade is None:
            sql = "INSERT OR REPLACE INTO label_failures VALUES (?, ?, ?, ?)"
            store.execute(sql, (name, *pair, reason))
            continue
        if answer.cut_at:
            reason = f"{reason} [Document cut to {answer.cut_at:,} characters.]".lstrip()
        round = store.value("SELECT round FROM topics WHERE id = ?", pair[:1])
        label = Judgment(*pair, answer.grade, name, time.time(), reason, round=round)
        store.insert(
            "label_details",
            judgment_id=store.insert("judgment_rows", **label._asdict()),
            version=_storable(answer.version),
            input_tokens=answer.input_tokens,
            output_tokens=answer.output_tokens,
            cut_at=answer.cut_at,
        )
        sql = "DELETE FROM label_failures WHERE (name, topic_id, doc_id) = (?, ?, ?)"
        store.execute(sql, (name, *pair))
        pairs.refresh(store, *pair)


def failures(store: Store, name: str) -> Table:
    sql = "SELECT topic_id, doc_id, reason FROM label_failures WHERE name = ?"
    return Table(["topic", "document", "problem"], list(map(tuple, store.rows(sql, (name,)))))


def usage(store: Store, name: str) -> Usage:
    rows = store.rows(
        "SELECT sum(input_tokens), sum(output_tokens), count(cut_at), version FROM judgments "
        "JOIN label_details ON judgment_id = id WHERE assessor = ? GROUP BY version",
        (name,),
    )
    input_tokens, output_tokens, cut = (sum(row[column] for row in rows) for column in range(3))
    return Usage(input_tokens, output_tokens, cut, [row[3] for row in rows if row[3]])


def _storable(text: str) -> str:
    """JSON can hold half of a surrogate pair, and SQLite cannot."""
    return text[:_LONGEST_REASON].encode(errors="replace").decode().replace("\0", " ")
