"""The campaign's pool, which grows in steps. A step can be withdrawn; nothing else shrinks it."""

import json
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

from workbench.campaign.contents import runs, topics
from workbench.campaign.contents.batched_import import Import, importing
from workbench.campaign.db.batches import in_turns
from workbench.campaign.state.store import Store
from workbench.errors import NotFoundError
from workbench.formats.io.options import DEFAULTS, ReadOptions
from workbench.messages import Message, Remedy, counted, joined
from workbench.pooling.selection import Pick, Reserve
from workbench.records import Pair
from workbench.tables import Cell, Table
from workbench.terms import term

_IN_PLAY = "topic_id NOT IN (SELECT id FROM topics WHERE dropped)"
_INSERT_PICK = (
    f"INSERT INTO picks (step_id, {', '.join(Pick._fields)}) VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
)
_LARGEST_AT_ONCE = 20_000  # documents, and a row takes as long to write as the next number of them
_SIZE_OF_A_ROW = 40
REASON_COLUMNS = ("topic", "document", "step", "strategy", "reason")


class Step(NamedTuple):
    """A step that has been computed, and may or may not be taken."""

    strategy: str
    settings: Mapping[str, Any]
    picks: Sequence[Pick]
    results_in: int | None = None
    reserves: Sequence[Reserve] = ()
    remarks: Sequence[str] = ()
    from_runs: Sequence[runs.StoredRun] = ()


class Extension(NamedTuple):
    step_id: int | None  # None for a dry run, and where the step was needless
    results_in: int | None
    pairs_out: int
    pairs_new: int
    pool_size: int
    to_come: int = 0  # those of them that an adaptive step will choose as grades arrive
    growth: int = 0  # of `pool_size`
    is_needless: bool = False  # it chooses nothing, or repeats a step that stands
    remarks: Sequence[str] = ()

    @property
    def message(self) -> Message:
        pairs = counted(self.pairs_out, "pair")
        merged = Message("{pairs} out, {new:,} of them new", pairs=pairs, new=self.pairs_new)
        if self.results_in is not None:
            results = counted(self.results_in, "result")
            merged = Message("{results} in, {merged}", results=results, merged=merged)
        size = counted(self.pool_size, "pair")
        if self.to_come:
            text = "{size}, {to_come:,} of them to be chosen as grades arrive"
            size = Message(text, size=size, to_come=self.to_come)
        if self.is_needless:
            text = "{merged}. No step is needed, and the pool still has {size}."
        elif self.step_id is None:
            text = "{merged}. The pool would have {size}."
        else:
            text = "{merged}. The pool now has {size}."
        return Message(text, merged=merged, size=size)

    def __str__(self) -> str:
        return self.message


def add_files(
    store: Store, paths: Iterable[Path | str], options: ReadOptions = DEFAULTS
) -> Message:
    from workbench.formats.io.source import expand
    from workbench.formats.pairs.pools import read_pool

    files = expand(paths)
    read = (pair for path in files for pair in read_pool(path, options))
    names = " ".join(path.name for path in files)
    step = listed_step("file", read, "listed in a pool file", files=names)
    listed, held = {one.topic_id for one in step.picks}, store.column("SELECT id FROM topics")
    outcome = extend(store, step).message
    if not held or not listed.isdisjoint(held):
        return outcome
    doubt = Message(
        "The campaign had none of these topics; if a line has its document first, withdraw this "
        "step and swap the columns."
    )
    return joined([outcome, doubt])


def listed_step(strategy: str, listed: Iterable[Pair], reason: str, **settings: Any) -> Step:
    by_topic = defaultdict(set)
    for topic_id, doc_id in listed:
        by_topic[topic_id].add(doc_id)
    picks = [Pick(topic_id, sorted(ids), reason) for topic_id, ids in sorted(by_topic.items())]
    return Step(strategy, settings, picks)


def extend(store: Store, step: Step, *, dry_run: bool = False) -> Extension:
    """Safe to repeat: a step that stands already is not taken a second time."""
    extension = _outcome(store, step)
    if dry_run or extension.is_needless:
        return extension
    if _size(step) > _LARGEST_AT_ONCE:
        with importing(store) as this:
            step_id = _take_in_batches(this, step)
    else:
        with store.transaction():
            step_id = None if _is_needless(store, step) else _take(store, step)
    # Without an id, it was overtaken by the same request, made twice at once.
    return extension._replace(step_id=step_id) if step_id else _outcome(store, step)


def _size(step: Step) -> int:
    picked = sum(_SIZE_OF_A_ROW + len(one.documents) + len(one.undrawn) for one in step.picks)
    return picked + sum(_SIZE_OF_A_ROW + len(one.choices) for one in step.reserves)


def _take(store: Store, step: Step) -> int:
    step_id = _insert(store, step)
    add_picks(store, step_id, step.picks)
    keep_reserves(store, step_id, step.reserves)
    return step_id


def _take_in_batches(this: Import, step: Step) -> int | None:
    store, picked = this.store, sorted({one.topic_id for one in step.picks})
    # A topic cannot be hidden, so new ones wait for the last commit.
    unknown = store.unknown_topics([*picked, *(one.topic_id for one in step.reserves)])
    with this.batch():
        step_id = _insert(store, step, withdrawn=True, import_id=this.id)
    for picks in in_turns(one for one in step.picks if one.topic_id not in unknown):
        with this.batch():
            store.execute_many(_INSERT_PICK, (_pick_row(step_id, one) for one in picks))
    for reserves in in_turns(one for one in step.reserves if one.topic_id not in unknown):
        with this.batch():
            for one in reserves:
                keep_reserves(store, step_id, [one])
    last_picks = [one for one in step.picks if one.topic_id in unknown]
    last_reserves = [one for one in step.reserves if one.topic_id in unknown]
    standing = "SELECT id FROM pool_steps WHERE NOT withdrawn"
    while True:
        compared_with = store.column(standing)
        if _is_needless(store, step):  # which takes too long to ask under the write lock
            return None
        with store.transaction():
            if store.column(standing) == compared_with:
                with this.last_commit():
                    sql = "UPDATE pool_steps SET withdrawn = 0, import_id = NULL WHERE id = ?"
                    store.execute(sql, (step_id,))
                    add_picks(store, step_id, last_picks)
                    keep_reserves(store, step_id, last_reserves)
                    store.mark_many_stale(picked)
                return step_id


def _insert(store: Store, step: Step, **more: object) -> int:
    return store.insert(
        "pool_steps", **_identity(step), results_in=step.results_in, created_at=time.time(), **more
    )


def _outcome(store: Store, step: Step) -> Extension:
    with store.snapshot():
        is_needless = _is_needless(store, step)
        dropped, pairs_out, new = topics.dropped_ids(store), 0, Counter[str]()
        sql = "SELECT doc_id FROM pairs WHERE topic_id = ? AND pooled"
        for topic_id, chosen in _by_topic(step):
            if topic_id not in dropped:
                pairs_out += len(chosen)
                if not is_needless:
                    new[topic_id] = len(chosen.difference(store.column(sql, (topic_id,))))
        pooled = store.execute("SELECT topic_id, pooled FROM topic_totals")
        before = Counter({id: count for id, count in pooled if id not in dropped})
        goals = before + Counter(dict(map(tuple, store.rows("SELECT * FROM pairs_to_come"))))
    sizes = before + new
    own_goals = Counter({one.topic_id: one.goal for one in step.reserves if not is_needless})
    total = sum((sizes | goals | own_goals).values())  # a union has each topic's greatest count
    return Extension(
        step_id=None,
        results_in=step.results_in,
        pairs_out=pairs_out,
        pairs_new=new.total(),
        pool_size=total,
        to_come=total - sizes.total(),
        growth=total - goals.total(),
        is_needless=is_needless,
        remarks=step.remarks,
    )


def _by_topic(step: Step) -> Iterator[tuple[str, set[str]]]:
    topic_of = attrgetter("topic_id")
    for topic_id, picks in groupby(sorted(step.picks, key=topic_of), topic_of):
        yield topic_id, {doc_id for pick in picks for doc_id in pick.documents}


def _identity(step: Step) -> dict[str, str]:
    return {
        "strategy": step.strategy,
        "settings": json.dumps(step.settings, ensure_ascii=False),
        "run_digests": json.dumps(sorted({run.digest for run in step.from_runs})),
    }


def _is_needless(store: Store, step: Step) -> bool:
    """A step with no new pair is not needless if it holds pairs that unlike steps could lose."""
    alike = store.column(
        "SELECT id FROM pool_steps WHERE NOT withdrawn "
        "AND (strategy, settings, run_digests) = (:strategy, :settings, :run_digests)",
        _identity(step),
    )
    if step.reserves:
        # The newest adaptive step chooses, and one with no budget left may yet be given some.
        is_newest = store.value("SELECT max(id) FROM pool_steps WHERE NOT withdrawn") in alike
        return is_newest or (bool(alike) and not any(one.choices for one in step.reserves))
    sql = (
        "SELECT value FROM picks, json_each(documents) "
        "WHERE topic_id = ? AND step_id IN (SELECT value FROM json_each(?))"
    )
    return all(
        chosen.issubset(store.column(sql, (topic_id, json.dumps(alike))))
        for topic_id, chosen in _by_topic(step)
    )


def add_picks(store: Store, step_id: int, picks: Sequence[Pick]) -> None:
    """Inside a transaction."""
    store.mark_stale({pick.topic_id for pick in picks})
    store.execute_many(_INSERT_PICK, [_pick_row(step_id, one) for one in picks])


def _pick_row(step_id: int, one: Pick) -> tuple[object, ...]:
    return step_id, one.topic_id, json.dumps(one.documents), *one[2:-1], json.dumps(one.undrawn)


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
    # All but the latest picks are read before the write lock is taken. Unlike a hidden pick's id,
    # this one is never used again.
    last = store.value(
        "SELECT picks.id FROM picks CROSS JOIN pool_steps ON pool_steps.id = step_id "
        "WHERE import_id IS NULL ORDER BY picks.id DESC LIMIT 1"
    )
    picked = "SELECT DISTINCT +topic_id FROM picks WHERE step_id = ? AND id > ?"
    touched = store.column(picked, (step_id, 0))
    with store.transaction():
        sql = "UPDATE pool_steps SET withdrawn = ? WHERE id = ? AND import_id IS NULL"
        if not store.execute(sql, (withdrawn, step_id)).rowcount:
            remedy = Remedy("check the step's number")
            raise NotFoundError("there is no step {step}; {remedy}", step=step_id, remedy=remedy)
        store.mark_many_stale(touched + store.column(picked, (step_id, last or 0)))
    return abs(size(store) - before)


def each_pair(store: Store) -> Iterator[Pair]:
    sql = "SELECT topic_id, doc_id FROM pairs WHERE pooled AND " + _IN_PLAY
    return map(tuple, store.execute(sql + " ORDER BY topic_id, doc_id"))


def size(store: Store) -> int:
    """The pairs chosen so far, without those that an adaptive step has yet to choose."""
    return int(store.value(f"SELECT total(pooled) FROM topic_totals WHERE {_IN_PLAY}"))


def steps(store: Store) -> Table:
    rows = store.rows(
        "SELECT *, (SELECT total(json_array_length(documents)) FROM picks "
        "WHERE step_id = pool_steps.id) AS chosen, ("
        # The newer of two adaptive steps chooses first, which spends the older one's budget too.
        "SELECT total(max(0, to_come - (SELECT coalesce(max(to_come), 0) FROM unspent AS newer "
        "WHERE newer.topic_id = own.topic_id AND newer.step_id > own.step_id))) "
        "FROM unspent AS own WHERE step_id = pool_steps.id) AS to_come "
        "FROM pool_steps WHERE import_id IS NULL ORDER BY id"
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
                "withdrawn" if row["withdrawn"] else row["progress"] or "",
            ]
            for row in rows
        ],
    )


def each_reason(store: Store) -> Iterator[tuple[Cell, ...]]:
    """Why each pair is in the pool: the first step to choose it, of those that stand."""
    rows = store.execute(
        "SELECT p.topic_id, doc_id, step_id, strategy, reason FROM live_pairs p "
        "JOIN picks ON picks.id = pick_id JOIN pool_steps ON pool_steps.id = step_id "
        "WHERE pooled ORDER BY p.topic_id, pick_id, doc_id"
    )
    return map(tuple, rows)


def _describe(settings: Mapping[str, Any]) -> str:
    named = ([term(name.replace("_", " ")), str(one)] for name, one in settings.items() if one)
    return joined(map(joined, named), ", ")
