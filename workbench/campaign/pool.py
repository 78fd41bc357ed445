"""The campaign's pool, which grows in steps. A step can be withdrawn; nothing else shrinks it."""

import json
import time
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from workbench.campaign import pairs, runs, topics
from workbench.campaign.reports import counted
from workbench.campaign.store import Store
from workbench.errors import NotFoundError, WorkbenchError
from workbench.formats.options import DEFAULTS, ReadOptions
from workbench.pooling.depth import depth_pool
from workbench.records import Pair
from workbench.tables import Table


class Pick(NamedTuple):
    """Documents chosen for one topic, for one reason."""

    topic_id: str
    documents: Sequence[str]
    reason: str
    tier: int = 0  # lower tiers are judged first
    stratum: int | None = None
    probability: float | None = None


class Step(NamedTuple):
    """A step that has been worked out, and may or may not be taken."""

    strategy: str
    settings: Mapping[str, Any]
    picks: Sequence[Pick]
    results_in: int | None = None


class Extension(NamedTuple):
    step_id: int | None  # None for a dry run
    results_in: int | None
    pairs_out: int
    pairs_new: int
    pool_size: int

    def __str__(self) -> str:
        source = "" if self.results_in is None else f"{counted(self.results_in, 'result')} in, "
        outcome = "would have" if self.step_id is None else "now has"
        return (
            f"{source}{counted(self.pairs_out, 'pair')} out, {self.pairs_new:,} of them new. "
            f"The pool {outcome} {counted(self.pool_size, 'pair')}."
        )


def depth_step(store: Store, depth: int, stored: Sequence[runs.StoredRun] | None = None) -> Step:
    stored = runs.listing(store) if stored is None else stored
    if not stored:
        raise WorkbenchError("the campaign has no runs to pool; add some with `workbench add runs`")
    pool = depth_pool(runs.load(store, stored), depth)
    reason = f"in a run's top {depth}"
    picks = [Pick(topic_id, documents, reason) for topic_id, documents in pool.documents.items()]
    return Step("depth", {"depth": depth}, picks, pool.results_in)


def file_step(paths: Iterable[Path | str], options: ReadOptions = DEFAULTS) -> Step:
    from workbench.formats.pools import read_pool
    from workbench.formats.source import expand

    files = expand(paths)
    read = (pair for path in files for pair in read_pool(path, options))
    names = " ".join(path.name for path in files)
    return listed_step("file", read, "listed in a pool file", files=names)


def listed_step(strategy: str, listed: Iterable[Pair], reason: str, **settings: Any) -> Step:
    by_topic = defaultdict(set)
    for topic_id, doc_id in listed:
        by_topic[topic_id].add(doc_id)
    picks = [Pick(topic_id, sorted(ids), reason) for topic_id, ids in sorted(by_topic.items())]
    return Step(strategy, settings, picks)


def extend(store: Store, step: Step, *, dry_run: bool = False) -> Extension:
    before, dropped = set(all_pairs(store)), topics.dropped_ids(store)
    chosen = {
        (pick.topic_id, doc_id)
        for pick in step.picks
        if pick.topic_id not in dropped
        for doc_id in pick.documents
    }
    new, step_id = len(chosen - before), None
    if not dry_run:
        with store.transaction():
            step_id = store.insert(
                "pool_steps",
                strategy=step.strategy,
                settings=json.dumps(step.settings, ensure_ascii=False),
                results_in=step.results_in,
                created_at=time.time(),
            )
            add_picks(store, step_id, step.picks)
        pairs.catch_up(store)
    return Extension(step_id, step.results_in, len(chosen), new, len(before) + new)


def add_picks(store: Store, step_id: int, picks: Sequence[Pick]) -> None:
    """Inside a transaction; call `pairs.catch_up` after it."""
    pairs.mark_stale(store, {pick.topic_id for pick in picks})
    store.execute_many(
        f"INSERT INTO picks (step_id, {', '.join(Pick._fields)}) VALUES (?, ?, ?, ?, ?, ?, ?)",
        [(step_id, pick.topic_id, json.dumps(pick.documents), *pick[2:]) for pick in picks],
    )


def set_withdrawn(store: Store, step_id: int, withdrawn: bool) -> int:
    """Take out the unjudged pairs that only this step chose, or put them back. Says how many."""
    before = size(store)
    with store.transaction():
        sql = "UPDATE pool_steps SET withdrawn = ? WHERE id = ?"
        if not store.execute(sql, (withdrawn, step_id)).rowcount:
            raise NotFoundError(f"there is no step {step_id}; `workbench pool --steps` lists them")
        touched = "SELECT DISTINCT topic_id FROM picks WHERE step_id = ?"
        pairs.mark_stale(store, store.column(touched, (step_id,)))
    return abs(size(store) - before)


def all_pairs(store: Store) -> list[Pair]:
    pairs.catch_up(store)
    sql = "SELECT topic_id, doc_id FROM live_pairs WHERE pooled ORDER BY topic_id, doc_id"
    return [(topic_id, doc_id) for topic_id, doc_id in store.execute(sql)]


def size(store: Store) -> int:
    pairs.catch_up(store)
    return int(store.value("SELECT count(*) FROM live_pairs WHERE pooled"))


def steps(store: Store) -> Table:
    rows = store.rows(
        "SELECT *, (SELECT total(json_array_length(documents)) FROM picks "
        "WHERE step_id = pool_steps.id) AS chosen FROM pool_steps ORDER BY id"
    )
    return Table(
        ["step", "strategy", "settings", "results_in", "pairs_out", "state"],
        [
            [
                row["id"],
                row["strategy"],
                _describe(json.loads(row["settings"])),
                row["results_in"],
                int(row["chosen"]),
                "withdrawn" * row["withdrawn"],
            ]
            for row in rows
        ],
    )


def _describe(settings: Mapping[str, Any]) -> str:
    return ", ".join(
        f"{name.replace('_', ' ')} {value}" for name, value in settings.items() if value
    )
