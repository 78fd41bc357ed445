"""The stored runs."""

import json
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np
from msgspec import Meta

from workbench.campaign.contents import people
from workbench.campaign.contents.batched_import import Import
from workbench.campaign.db.batches import in_batches
from workbench.campaign.state.store import Store
from workbench.errors import NotFoundError
from workbench.ids import Ids, distinct
from workbench.messages import Remedy
from workbench.rankings import Run
from workbench.requests import Request, option
from workbench.tables import Table

_Priority = Annotated[int, Meta(ge=1, le=9999)]
# SQLite reaches the middle of a value only by reading all before it, so parts are small.
_RESULTS_IN_A_PART = 8_000
_RESULTS_IN_A_BATCH = 50_000
_OF_A_RELEASE = """(
    SELECT release_runs.*, id, tag, file, digest, results, import_id, fetched_from,
        0 AS withdrawn_by_team
    FROM release_runs JOIN run_rows ON id = run_id WHERE release = :release)"""


class StoredRun(NamedTuple):
    id: int  # never reused, and its results never change
    name: str
    tag: str | None
    file: str
    team: str  # the run's own name, if none was given
    priority: int | None  # 1 is the team's first choice
    withdrawn: bool
    digest: str
    results: int
    added_at: float  # seconds since 1970, UTC
    fetched_from: str | None  # how a search engine was asked, if it did not come from a file
    withdrawn_by_team: bool = False  # and so the team may restore it

    @property
    def version(self) -> tuple[str, float]:
        """Stands for its results in the cache. A copy of the campaign may reuse its id."""
        return self.digest, self.added_at

    @property
    def added(self) -> str:
        return time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(self.added_at))

    @property
    def state(self) -> str:
        return "withdrawn" if self.withdrawn else ""


@dataclass(frozen=True)
class PriorityRequest(Request):
    priority: _Priority | None = option(None, "A run's place among its team's, 1 being first.")


def listing(
    store: Store, *, with_withdrawn: bool = False, release: str | None = None
) -> list[StoredRun]:
    """The current runs, or those there were when that release was frozen."""
    rows = store.rows(
        "SELECT id, name, tag, file, coalesce(team, name), priority, withdrawn, digest, results, "
        "(SELECT finished_at FROM imports WHERE imports.id = import_id), fetched_from, "
        f"withdrawn_by_team FROM {'runs' if release is None else _OF_A_RELEASE} "
        "WHERE NOT withdrawn OR :all ORDER BY name",
        {"all": with_withdrawn, "release": release},
    )
    return [StoredRun(*row) for row in rows]


def named(store: Store, name: str) -> StoredRun:
    for stored in listing(store, with_withdrawn=True):
        if stored.name == name:
            return stored
    raise NotFoundError(
        "there is no run {name!r}; {remedy}", name=name, remedy=Remedy("check the run's name")
    )


def load(store: Store, stored: Iterable[StoredRun] | None = None) -> Iterator[Run]:
    """These runs, or all that are not withdrawn, one at a time."""
    return (load_one(store, one) for one in (listing(store) if stored is None else stored))


def topic_sizes(store: Store, run: StoredRun) -> dict[str, int]:
    """The run's number of results for each of its topics, in order."""
    sizes: dict[str, int] = json.loads(
        store.value("SELECT sizes FROM run_rows WHERE id = ?", (run.id,))
    )
    return sizes


def load_one(store: Store, stored: StoredRun) -> Run:
    sizes = topic_sizes(store, stored)
    parts = store.rows("SELECT * FROM run_parts WHERE run_id = ? ORDER BY part", (stored.id,))
    return Run(
        name=stored.name,
        tag=stored.tag,
        source=stored.file,
        topics=tuple(sizes),
        offsets=np.cumsum([0, *sizes.values()]),
        documents=Ids.from_bytes(b"".join(part["documents"] for part in parts)),
        scores=np.frombuffer(b"".join(part["scores"] for part in parts), dtype="<f8"),
    )


def retrieved_ids(store: Store) -> set[str]:
    """The documents that any run has, less withdrawn runs."""
    return distinct(documents_by_part(store))


def documents_by_part(store: Store, with_withdrawn: bool = False) -> Iterator[Ids]:
    """The documents of all runs' results, with only one part held at a time."""
    parts = store.column(
        "SELECT run_parts.rowid FROM run_parts JOIN runs ON id = run_id "
        "WHERE ? OR NOT withdrawn ORDER BY part",
        (with_withdrawn,),
    )
    sql = "SELECT documents FROM run_parts WHERE rowid = ?"
    return (Ids.from_bytes(store.value(sql, (part,))) for part in parts)


def stage(this: Import, run: Run, team: str | None) -> int:
    """Write the run without a name, which keeps it unseen. Returns its id."""
    sizes = dict(zip(run.topics, np.diff(run.offsets).tolist(), strict=True))
    details = {"digest": run.digest(), "results": len(run), "sizes": json.dumps(sizes)}
    file = Path(run.source).name
    with this.batch():
        run_id = this.store.insert(
            "run_rows", import_id=this.id, tag=run.tag, file=file, team=team, **details
        )
    cuts = (slice(at, at + _RESULTS_IN_A_PART) for at in range(0, len(run), _RESULTS_IN_A_PART))
    parts = (
        (run_id, part, run.documents[rows].to_bytes(), run.scores[rows].astype("<f8").tobytes())
        for part, rows in enumerate(cuts)
    )
    sql = "INSERT INTO run_parts (run_id, part, documents, scores) VALUES (?, ?, ?, ?)"
    for batch in in_batches(parts, _RESULTS_IN_A_BATCH, lambda _: _RESULTS_IN_A_PART):
        with this.batch():
            this.store.execute_many(sql, batch)
    return run_id


def reveal(
    store: Store, run_ids: Sequence[int], choose_names: Callable[[set[str]], list[str]]
) -> list[str]:
    """Name staged runs, in an import's last commit. `choose_names` is given the names taken."""
    names = choose_names(set(store.column("SELECT name FROM runs")))
    store.execute_many(
        "UPDATE run_rows SET name = ? WHERE id = ?", zip(names, run_ids, strict=True)
    )
    return names


def hide(store: Store, name: str) -> None:
    """Free a replaced run's name. Its results stay, since a release or a reader may need them."""
    _update(store, name, name=None)


def set_withdrawn(store: Store, name: str, withdrawn: bool, by_team: bool = False) -> None:
    """A withdrawn run is neither pooled nor scored. Pairs that it brought stay in the pool."""
    _update(store, name, withdrawn=withdrawn, withdrawn_by_team=withdrawn and by_team)


def set_team(store: Store, name: str, team: str | None) -> None:
    _update(store, name, team=None if team is None else people.check_name(team))


def set_priority(store: Store, name: str, priority: Any) -> None:
    """`priority` is a number, the text of one, or None to clear it."""
    _update(store, name, priority=PriorityRequest(priority).priority)


def as_table(store: Store) -> Table:
    """For the coordinator, who also sees when and how each run came."""
    stored = listing(store, with_withdrawn=True)
    table = table_of(stored)
    rows = [
        [*row, run.added, run.fetched_from] for row, run in zip(table.rows, stored, strict=True)
    ]
    return Table([*table.columns, "added", "fetched_from"], rows)


def table_of(stored: Iterable[StoredRun]) -> Table:
    return Table(
        ["run", "team", "priority", "results", "file", "state"],
        [[run.name, run.team, run.priority, run.results, run.file, run.state] for run in stored],
    )


def _update(store: Store, name: str, /, **values: object) -> None:
    with store.transaction():
        sql = f"UPDATE run_rows SET {', '.join(f'{one} = ?' for one in values)} WHERE id = ?"
        store.execute(sql, (*values.values(), named(store, name).id))
