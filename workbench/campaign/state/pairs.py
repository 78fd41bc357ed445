"""Keeps the `pairs` table in step with the picks, texts and judgments that it is derived from.

A saved judgment refreshes its own pair in the same commit. A larger change only marks topics
stale as it commits, and `catch_up` derives them again in short batches, so that neither a long
wait for assessors nor a kill half way can follow. `Store` sees to that for every reader.
"""

from collections import defaultdict
from collections.abc import Container, Hashable, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import accumulate, chain, islice, pairwise
from typing import NamedTuple

from workbench.campaign.db.batches import in_batches, in_turns
from workbench.campaign.db.connection import Connection
from workbench.campaign.db.settings import Settings
from workbench.campaign.state import pair_facts, stale_marks, topic_totals
from workbench.campaign.state.pair_judgments import Answers, agreed_answers, judgments_of
from workbench.campaign.state.pair_state import PairFacts, PairState, derive, likenesses

SETTLING = pair_facts.SETTLING

_MARKS_READ_TOGETHER = 10_000
_PAIRS_READ_TOGETHER = 120_000
_PAIRS_IN_A_BATCH = 1500  # about one turn, so that assessors get theirs while the next are derived
_PAIRS_IN_A_PART = 400  # a turn cannot end inside one
_FACTS = ", ".join(PairFacts._fields)
_COLUMNS = (*PairFacts._fields, *PairState._fields)
_OR_UPDATE = (
    f"ON CONFLICT DO UPDATE SET {', '.join(f'{name} = excluded.{name}' for name in _COLUMNS[1:])} "
    # Most of a stale topic's pairs have not changed, and writing one again rewrites its indexes.
    f"WHERE {' OR '.join(f'{name} IS NOT excluded.{name}' for name in _COLUMNS[1:])}"
)

_Derived = dict[Hashable, PairState]  # by likeness


class _Stale(NamedTuple):
    """A stale topic as it was at one revision, with the documents whose pairs may have changed."""

    id: str
    mark: int
    revision: int
    doc_ids: list[str]
    answers: Answers


class _Part(NamedTuple):
    """Some of a stale topic's pairs, each with all of its copies."""

    topic: _Stale
    pairs: list[PairFacts]
    states: list[PairState]
    is_last: bool


def catch_up(store: Connection, only: Container[str] | None = None) -> None:
    """The pairs are read and derived without the write lock, which is taken only to store them."""
    if only is None:
        stale_marks.spread(store)
    while marks := _some_marks(store, only):
        stale = filter(None, (_read(store, *row) for row in marks))
        for topics in in_batches(stale, _PAIRS_READ_TOGETHER, lambda one: 20 + len(one.doc_ids)):
            _derive(store, topics)


def refresh(store: Connection, topic_id: str, doc_id: str) -> None:
    """Derive one pair and its copies again, inside the transaction that changed it."""
    sql = f"SELECT {_FACTS} FROM pairs WHERE topic_id = ? AND "
    group = [PairFacts(*row) for row in store.rows(sql + "doc_id = ?", (topic_id, doc_id))]
    if not group:  # a model has labelled a pair outside the pool
        digests = pair_facts.text_digests(store, [doc_id])
        group = pair_facts.of_pairs(store, topic_id, [doc_id], digests)
    elif digest := group[0].digest:
        # SQLite would rather read the whole topic than use this index.
        sql = f"SELECT {_FACTS} FROM pairs INDEXED BY identical_pairs WHERE topic_id = ? AND "
        group = [PairFacts(*row) for row in store.rows(sql + "digest = ?", (topic_id, digest))]
    doc_ids = [facts.doc_id for facts in group]
    by_pair = judgments_of(store, topic_id, doc_ids)
    states = derive(group, by_pair, pair_facts.of_topic(store, topic_id), store.settings)
    with topic_totals.following(store, topic_id, doc_ids):
        _write(store, topic_id, group, states)
    store.execute("UPDATE topics SET revision = random() WHERE id = ?", (topic_id,))


def missing_if_picked(store: Connection, topic_id: str, overlap: int) -> dict[str, int]:
    """By document: the judgments that each pair in the table would need, with this overlap."""
    settings = replace(store.settings, overlap=overlap)
    is_current = "picked" if settings == store.settings else "0"
    where = "FROM pairs WHERE topic_id = ? AND"
    current = store.rows(f"SELECT doc_id, missing {where} {is_current}", (topic_id,))
    rows = store.execute(f"SELECT {_FACTS} {where} NOT {is_current}", (topic_id,))
    # A pair that may stay outside the pool cannot be counted on to carry a copy's grade.
    pairs = [
        one._replace(picked=True, digest=one.digest if one.picked else None)
        for one in map(PairFacts._make, rows)
    ]
    states = _states(store, topic_id, pairs, settings, {})
    missing = {one.doc_id: state.missing for one, state in zip(pairs, states, strict=True)}
    return dict(map(tuple, current)) | missing


def _some_marks(store: Connection, only: Container[str] | None) -> list[tuple[str, int]]:
    with closing(store.execute("SELECT id, stale FROM topics WHERE stale")) as rows:
        marks = ((id, mark) for id, mark in rows if only is None or id in only)
        return list(islice(marks, _MARKS_READ_TOGETHER))


def _revision_if_marked(store: Connection, topic_id: str, mark: int) -> int | None:
    sql = "SELECT revision FROM topics WHERE id = ? AND stale = ?"
    revision: int | None = store.value(sql, (topic_id, mark))
    return revision


def _read(store: Connection, topic_id: str, mark: int) -> _Stale | None:
    revision = _revision_if_marked(store, topic_id, mark)
    if revision is None:
        return None
    if doc_ids := [] if mark % 2 else pair_facts.judged_documents(store, topic_id, mark // 2):
        return _Stale(topic_id, mark, revision, doc_ids, agreed_answers(store, topic_id, doc_ids))
    answers = agreed_answers(store, topic_id)
    doc_ids = sorted(dict.fromkeys([*answers, *pair_facts.listed_documents(store, topic_id)]))
    return _Stale(topic_id, mark, revision, doc_ids, answers)


def _derive(store: Connection, topics: list[_Stale]) -> None:
    digests = pair_facts.text_digests(store, chain.from_iterable(one.doc_ids for one in topics))
    # Whatever outdates one of these also marks the topics that it concerns afresh.
    derived: _Derived = {}
    parts = (part for topic in topics for part in _parts(store, topic, digests, derived))
    for batch in in_batches(parts, _PAIRS_IN_A_BATCH, lambda part: 20 + len(part.pairs)):
        for turn in in_turns(batch):
            with store.batch():
                for part in turn:
                    _apply(store, part)


def _parts(
    store: Connection, topic: _Stale, digests: Mapping[str, bytes | None], derived: _Derived
) -> list[_Part]:
    with store.reading():
        revision = _revision_if_marked(store, topic.id, topic.mark)
        if revision is None:
            return []
        pairs, ends = _cut(pair_facts.of_pairs(store, topic.id, topic.doc_ids, digests))
        # Other topics will share these states, so their likenesses must be of this very commit.
        is_current = revision == topic.revision and not stale_marks.are_pending(store)
        answers = topic.answers if is_current else None
        states = _states(store, topic.id, pairs, store.settings, derived, answers)
    topic = topic._replace(revision=revision)
    return [
        _Part(topic, pairs[start:end], states[start:end], end == len(pairs))
        for start, end in pairwise([0, *ends])
    ]


def _cut(pairs: list[PairFacts]) -> tuple[list[PairFacts], list[int]]:
    """The pairs with each one's copies beside it, and the places at which parts may end."""
    digests = [one.digest or one.doc_id for one in pairs]
    if len(set(digests)) == len(pairs):
        return pairs, [*range(_PAIRS_IN_A_PART, len(pairs), _PAIRS_IN_A_PART), len(pairs)]
    groups = _grouped(pairs)
    sizes = in_batches(map(len, groups), _PAIRS_IN_A_PART, int)
    return list(chain.from_iterable(groups)), list(accumulate(map(sum, sizes)))


def _grouped(pairs: Iterable[PairFacts]) -> list[list[PairFacts]]:
    groups = defaultdict(list)
    for facts in pairs:
        groups[facts.digest or facts.doc_id].append(facts)
    return list(groups.values())


def _apply(store: Connection, part: _Part) -> None:
    topic_id, states = part.topic.id, part.states
    revision = _revision_if_marked(store, topic_id, part.topic.mark)
    if revision is None:
        return
    if revision != part.topic.revision:  # somebody has saved a judgment meanwhile
        states = _states(store, topic_id, part.pairs, store.settings, {})
    _write(store, topic_id, part.pairs, states)
    if part.is_last:
        topic_totals.recount(store, topic_id)
        store.execute("UPDATE topics SET stale = 0, revision = random() WHERE id = ?", (topic_id,))


def _write(
    store: Connection, topic_id: str, pairs: Sequence[PairFacts], states: Sequence[PairState]
) -> None:
    columns = zip(
        _COLUMNS, chain(zip(*pairs, strict=True), zip(*states, strict=True)), strict=False
    )
    store.insert_many("pairs", {**dict(columns), "topic_id": [topic_id] * len(pairs)}, _OR_UPDATE)


def _states(
    store: Connection,
    topic_id: str,
    pairs: Sequence[PairFacts],
    settings: Settings,
    derived: _Derived,
    answers: Answers | None = None,
) -> list[PairState]:
    """Of pairs that are alike, only one is derived, and it is added to `derived`."""
    topic = pair_facts.of_topic(store, topic_id)
    if answers is None:
        answers = agreed_answers(store, topic_id, [one.doc_id for one in pairs])
    keys = likenesses(pairs, answers, topic, settings)
    examples = dict(zip(keys, pairs, strict=True))
    if unlike := {one: key for key, one in examples.items() if key not in derived}:
        by_pair = judgments_of(store, topic_id, [one.doc_id for one in unlike])
        for group in _grouped(unlike):
            states = derive(group, by_pair, topic, settings)
            derived.update(zip(map(unlike.get, group), states, strict=True))
    return list(map(derived.__getitem__, keys))
