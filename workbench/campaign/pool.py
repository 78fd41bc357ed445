"""The campaign's pool, which grows in steps. A step can be withdrawn; nothing else shrinks it."""

import json
import time
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from workbench.campaign import pairs, planning, runs, topics
from workbench.campaign.store import Store
from workbench.errors import NotFoundError
from workbench.formats.options import DEFAULTS, ReadOptions
from workbench.pooling.depth import depth_pool
from workbench.records import Pair
from workbench.tables import Table
from workbench.wording import counted


class Pick(NamedTuple):
    """Documents chosen for one topic, for one reason."""

    topic_id: str
    documents: Sequence[str]
    reason: str
    tier: int = 0  # lower tiers are judged first
    stratum: int | None = None
    probability: float | None = None
    undrawn: Sequence[str] = ()  # the rest of a sample's stratum


class Reserve(NamedTuple):
    """What an adaptive step would pick in one topic if no more grades came."""

    topic_id: str
    goal: int  # the topic's pool size once the budget is spent
    choices: Sequence[tuple[str, str]]  # document and reason, best first


class Step(NamedTuple):
    """A step that has been worked out, and may or may not be taken."""

    strategy: str
    settings: Mapping[str, Any]
    picks: Sequence[Pick]
    results_in: int | None = None
    reserves: Sequence[Reserve] = ()
    remarks: Sequence[str] = ()


class Extension(NamedTuple):
    step_id: int | None  # None for a dry run
    results_in: int | None
    pairs_out: int
    pairs_new: int
    pool_size: int
    to_come: int = 0  # pairs that an adaptive step will choose as grades arrive

    def __str__(self) -> str:
        source = "" if self.results_in is None else f"{counted(self.results_in, 'result')} in, "
        outcome = "would have" if self.step_id is None else "now has"
        later = f", and {self.to_come:,} more to be chosen as grades arrive" if self.to_come else ""
        return (
            f"{source}{counted(self.pairs_out, 'pair')} out, {self.pairs_new:,} of them new. "
            f"The pool {outcome} {counted(self.pool_size, 'pair')}{later}."
        )


def depth_step(
    store: Store,
    depth: int,
    stored: Sequence[runs.StoredRun] | None = None,
    per_team: int | None = None,
) -> Step:
    stored = planning.runs_to_pool(store, per_team) if stored is None else stored
    pool = depth_pool(runs.load(store, stored), depth)
    reason = depth_reason(depth)
    picks = [Pick(topic_id, documents, reason) for topic_id, documents in pool.documents.items()]
    return Step("depth", {"depth": depth, "per_team": per_team}, picks, pool.results_in)


def depth_reason(depth: int) -> str:
    return f"in a run's top {depth}"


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
    in_reserve = {(one.topic_id, doc_id) for one in step.reserves for doc_id, _ in one.choices}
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
            keep_reserves(store, step_id, step.reserves)
        pairs.catch_up(store)
    to_come = len(in_reserve - chosen)
    return Extension(step_id, step.results_in, len(chosen), new, len(before) + new, to_come)


def add_picks(store: Store, step_id: int, picks: Sequence[Pick]) -> None:
    """Inside a transaction; call `pairs.catch_up` after it."""
    pairs.mark_stale(store, {pick.topic_id for pick in picks})
    store.execute_many(
        f"INSERT INTO picks (step_id, {', '.join(Pick._fields)}) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        [
            (step_id, one.topic_id, json.dumps(one.documents), *one[2:-1], json.dumps(one.undrawn))
            for one in picks
        ],
    )


def keep_reserves(store: Store, step_id: int, reserves: Sequence[Reserve]) -> None:
    """Inside a transaction. Each takes the place of the step's last one for its topic."""
    new_topics = "INSERT OR IGNORE INTO topics (id) VALUES (?)"
    store.execute_many(new_topics, [(one.topic_id,) for one in reserves])
    store.execute_many(
        "INSERT OR REPLACE INTO reserves VALUES (?, ?, ?, ?)",
        [(one.topic_id, step_id, one.goal, json.dumps(one.choices)) for one in reserves],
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
    pairs.catch_up(store)
    rows = store.rows(
        "SELECT *, (SELECT total(json_array_length(documents)) FROM picks "
        "WHERE step_id = pool_steps.id) AS chosen, (SELECT total(to_come) FROM unspent "
        "WHERE step_id = pool_steps.id) AS to_come FROM pool_steps ORDER BY id"
    )
    return Table(
        ["step", "strategy", "settings", "results_in", "pairs_out", "to_come", "state"],
        [
            [
                row["id"],
                row["strategy"],
                _describe(json.loads(row["settings"])),
                row["results_in"],
                int(row["chosen"]),
                int(row["to_come"]),
                "withdrawn" if row["withdrawn"] else "",
            ]
            for row in rows
        ],
    )


def reasons(store: Store) -> Table:
    """Why each pair is in the pool: the first step to choose it, of those that stand."""
    pairs.catch_up(store)
    rows = store.execute(
        "SELECT p.topic_id, doc_id, step_id, strategy, reason FROM live_pairs p "
        "JOIN picks ON picks.id = pick_id JOIN pool_steps ON pool_steps.id = step_id "
        "WHERE pooled ORDER BY p.topic_id, pick_id, doc_id"
    )
    return Table(["topic", "document", "step", "strategy", "reason"], list(map(tuple, rows)))


def _describe(settings: Mapping[str, Any]) -> str:
    return ", ".join(
        f"{name.replace('_', ' ')} {value}" for name, value in settings.items() if value
    )
