"""Keeps the `pairs` table in step with the picks, texts and judgments that it is derived from.

A saved judgment refreshes its own pair in the same commit. A larger change only marks topics
stale as it commits, and `catch_up` derives them again in short batches, so that neither a long
wait for assessors nor a kill half way can follow. `Store` sees to that for every reader.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate, chain, pairwise, repeat
from operator import attrgetter
from typing import NamedTuple

from workbench.campaign.db.batches import in_batches, in_turns
from workbench.campaign.db.connection import IN_TOPICS, Connection
from workbench.campaign.db.settings import Settings
from workbench.campaign.state import pair_facts, stale_marks, topic_totals
from workbench.campaign.state.pair_judgments import Answers, agreed_answers, judgments_of
from workbench.campaign.state.pair_state import (
    PairFacts,
    PairState,
    TopicFacts,
    derive,
    likenesses,
)

SETTLING = pair_facts.SETTLING

_MARKS_READ_TOGETHER = 5000
_PAIRS_READ_TOGETHER = 80_000
_PAIRS_IN_A_PART = 400  # a turn cannot end inside one
_SIZE_OF_A_TOPIC = 10  # its own rows take as long as this many pairs
_COUNTED_FOR_ONE_WRITTEN = 6  # a topic's last part also counts all of its pairs, which is quicker
_FACTS = ", ".join(PairFacts._fields)
_COLUMNS = (*PairFacts._fields, *PairState._fields)
_OR_UPDATE = (
    f"ON CONFLICT DO UPDATE SET {', '.join(f'{name} = excluded.{name}' for name in _COLUMNS[1:])} "
    # Most of a stale topic's pairs have not changed, and writing one again rewrites its indexes.
    f"WHERE {' OR '.join(f'{name} IS NOT excluded.{name}' for name in _COLUMNS[1:])}"
)

_Derived = dict[Hashable, PairState]  # by likeness


class _Stale(NamedTuple):
    id: str
    mark: int
    size: int  # about how many pairs it has


class _Part(NamedTuple):
    """Some of a stale topic's pairs, each with all of its copies, as they were at one revision."""

    topic: _Stale
    revision: int
    pairs: list[PairFacts]
    states: list[PairState]
    is_last: bool

    @property
    def size(self) -> int:
        counted = self.topic.size if self.is_last else 0
        return _SIZE_OF_A_TOPIC + len(self.pairs) + counted // _COUNTED_FOR_ONE_WRITTEN


def catch_up(store: Connection, only: Collection[str] | None = None) -> None:
    """The pairs are read and derived without the write lock, which is taken only to store them."""
    if only is None:
        stale_marks.spread(store)
    while stale := _some_stale(store, only):
        for topics in in_batches(stale, _PAIRS_READ_TOGETHER, attrgetter("size")):
            with store.reading():
                parts = list(_parts(store, topics))
            for turn in in_turns(in_batches(parts, _PAIRS_IN_A_PART, attrgetter("size"))):
                with store.batch():
                    for some in turn:
                        _apply(store, some)
            parts.clear()  # or they would be held while the next are read


def refresh(store: Connection, topic_id: str, doc_id: str) -> None:
    """Derive one pair and its copies again, inside the transaction that changed it."""
    sql = f"SELECT {_FACTS} FROM pairs WHERE topic_id = ? AND "
    group = [PairFacts(*row) for row in store.rows(sql + "doc_id = ?", (topic_id, doc_id))]
    if not group:  # a model has labelled a pair outside the pool
        digests = pair_facts.digests_of(store, {topic_id: [doc_id]})[topic_id]
        group = pair_facts.Listings(store, [topic_id]).facts(topic_id, digests)
    elif digest := group[0].digest:
        # SQLite would rather read the whole topic than use this index.
        sql = f"SELECT {_FACTS} FROM pairs INDEXED BY identical_pairs WHERE topic_id = ? AND "
        group = [PairFacts(*row) for row in store.rows(sql + "digest = ?", (topic_id, digest))]
    doc_ids = [facts.doc_id for facts in group]
    topic = pair_facts.of_topics(store, [topic_id])[topic_id]
    states = derive(group, judgments_of(store, topic_id, doc_ids), topic, store.settings)
    with topic_totals.following(store, topic_id, doc_ids):
        _write(store, [topic_id] * len(group), group, states)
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
    states = _states_now(store, topic_id, pairs, settings)
    missing = {one.doc_id: state.missing for one, state in zip(pairs, states, strict=True)}
    return dict(map(tuple, current)) | missing


def _some_stale(store: Connection, only: Collection[str] | None) -> list[_Stale]:
    rows = store.execute(
        "SELECT id, stale, :least + (SELECT count(*) FROM judgment_rows WHERE topic_id = topics.id)"
        " + (SELECT total(json_array_length(documents)) FROM picks WHERE topic_id = topics.id) "
        f"FROM topics WHERE stale {'' if only is None else f'AND id {IN_TOPICS}'} LIMIT :most",
        {
            "topics": json.dumps([*(only or ())]),
            "least": _SIZE_OF_A_TOPIC,
            "most": _MARKS_READ_TOGETHER,
        },
    )
    return [_Stale(id, mark, int(size)) for id, mark, size in rows]


def _revisions_if_marked(store: Connection, topics: Iterable[_Stale]) -> dict[str, int]:
    """Without the topics that somebody has derived meanwhile, or marked afresh."""
    marked = "json_each(?) CROSS JOIN topics ON topics.id = key AND stale = value"
    marks = json.dumps({one.id: one.mark for one in topics})
    return dict(store.execute(f"SELECT key, revision FROM {marked}", (marks,)))


def _parts(store: Connection, stale: list[_Stale]) -> Iterator[_Part]:
    """Topics share the states of pairs that are alike, so all must be read from one commit."""
    revisions, settings = _revisions_if_marked(store, stale), store.settings
    stale = [one for one in stale if one.id in revisions]
    topics, answers = pair_facts.of_topics(store, revisions), agreed_answers(store, revisions)
    facts = pair_facts.of_stale(store, {one.id: one.mark for one in stale}, answers)
    derived: _Derived = {}
    for one in stale:
        pairs, ends = _cut(facts.pop(one.id))
        states = _states(store, topics[one.id], pairs, answers.pop(one.id, {}), settings, derived)
        for start, end in pairwise([0, *ends]):
            is_last = end == len(pairs)
            yield _Part(one, revisions[one.id], pairs[start:end], states[start:end], is_last)


def _cut(pairs: list[PairFacts]) -> tuple[list[PairFacts], list[int]]:
    """The pairs with each one's copies beside it, and the places at which parts may end."""
    if len(pairs) <= _PAIRS_IN_A_PART:
        return pairs, [len(pairs)]
    if len({one.digest or one.doc_id for one in pairs}) == len(pairs):
        return pairs, [*range(_PAIRS_IN_A_PART, len(pairs), _PAIRS_IN_A_PART), len(pairs)]
    groups = _grouped(pairs)
    sizes = in_batches(map(len, groups), _PAIRS_IN_A_PART, int)
    return list(chain.from_iterable(groups)), list(accumulate(map(sum, sizes)))


def _grouped(pairs: Iterable[PairFacts]) -> list[list[PairFacts]]:
    groups = defaultdict(list)
    for facts in pairs:
        groups[facts.digest or facts.doc_id].append(facts)
    return list(groups.values())


def _apply(store: Connection, parts: list[_Part]) -> None:
    revisions = _revisions_if_marked(store, (part.topic for part in parts))
    parts = [part for part in parts if part.topic.id in revisions]
    topic_ids: list[str] = []
    pairs: list[PairFacts] = []
    states: list[PairState] = []
    for part in parts:
        topic_ids += repeat(part.topic.id, len(part.pairs))
        pairs += part.pairs
        if revisions[part.topic.id] == part.revision:
            states += part.states
        else:  # somebody has saved a judgment meanwhile
            states += _states_now(store, part.topic.id, part.pairs, store.settings)
    _write(store, topic_ids, pairs, states)
    finished = [part.topic.id for part in parts if part.is_last]
    topic_totals.recount(store, finished)
    sql = f"UPDATE topics SET stale = 0, revision = random() WHERE id {IN_TOPICS}"
    store.execute(sql, {"topics": json.dumps(finished)})


def _write(
    store: Connection, topic_ids: list[str], pairs: list[PairFacts], states: list[PairState]
) -> None:
    columns = zip(
        _COLUMNS, chain(zip(*pairs, strict=True), zip(*states, strict=True)), strict=False
    )
    store.insert_many("pairs", {**dict(columns), "topic_id": topic_ids}, _OR_UPDATE)


def _states_now(
    store: Connection, topic_id: str, pairs: Sequence[PairFacts], settings: Settings
) -> list[PairState]:
    topic = pair_facts.of_topics(store, [topic_id])[topic_id]
    answers = agreed_answers(store, [topic_id], [one.doc_id for one in pairs])
    return _states(store, topic, pairs, answers.get(topic_id, {}), settings, {})


def _states(
    store: Connection,
    topic: TopicFacts,
    pairs: Sequence[PairFacts],
    answers: Answers,
    settings: Settings,
    derived: _Derived,
) -> list[PairState]:
    """Of pairs that are alike, only one is derived, and it is added to `derived`."""
    keys = likenesses(pairs, answers, topic, settings)
    with suppress(KeyError):
        return list(map(derived.__getitem__, keys))
    examples = dict(zip(keys, pairs, strict=True))
    unlike = {one: key for key, one in examples.items() if key not in derived}
    by_pair = judgments_of(store, topic.id, [one.doc_id for one in unlike])
    for group in _grouped(unlike):
        found = derive(group, by_pair, topic, settings)
        derived.update(zip(map(unlike.get, group), found, strict=True))
    return list(map(derived.__getitem__, keys))
