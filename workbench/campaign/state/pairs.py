"""Keeps the `pairs` table in step with the picks, texts and judgments that it is derived from.

A saved judgment refreshes its own pair in the same commit. A larger change only marks topics
stale as it commits, and `catch_up` derives them again in short batches, so that neither a long
wait for assessors nor a kill half way can follow. `Store` sees to that for every reader.
"""

import json
from collections import defaultdict
from collections.abc import Container, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from workbench.campaign.db.batches import in_batches, in_turns
from workbench.campaign.db.connection import Connection
from workbench.campaign.db.settings import Settings
from workbench.campaign.state import stale_marks, topic_totals
from workbench.campaign.state.copy_classes import shared_digests
from workbench.campaign.state.pair_judgments import judgments_of, sole_answers
from workbench.campaign.state.pair_state import PairFacts, PairState, TopicFacts, derive, likeness
from workbench.seeded import draw

SETTLING = "verdict"  # the strategy of a step that judges until a verdict is settled

_PAIRS_IN_A_BATCH = 800
_PAIRS_IN_A_PART = 400  # a turn cannot end inside one
_FACTS = ", ".join(PairFacts._fields)
_COLUMNS = ("topic_id", *PairFacts._fields, *PairState._fields)
_UPSERT = (
    f"INSERT INTO pairs ({', '.join(_COLUMNS)}) VALUES ({', '.join('?' * len(_COLUMNS))}) "
    f"ON CONFLICT DO UPDATE SET {', '.join(f'{name} = excluded.{name}' for name in _COLUMNS[2:])} "
    # Most of a stale topic's pairs have not changed, and writing one again rewrites its indexes.
    f"WHERE {' OR '.join(f'{name} IS NOT excluded.{name}' for name in _COLUMNS[2:])}"
)

_Derived = dict[Hashable, list[PairState]]  # by likeness, and good for one transaction


class _Part(NamedTuple):
    """Some of a stale topic's pairs, with identical documents grouped."""

    topic_id: str
    mark: int
    groups: list[list[PairFacts]]
    is_last: bool


def catch_up(store: Connection, only: Container[str] | None = None) -> None:
    if only is None:
        stale_marks.spread(store)
    sql = "SELECT id, stale FROM topics WHERE stale"
    while stale := [row for row in store.rows(sql) if only is None or row["id"] in only]:
        parts = (part for topic_id, mark in stale for part in _parts(store, topic_id, mark))
        for batch in in_batches(parts, _PAIRS_IN_A_BATCH, lambda part: 10 + len(part.groups)):
            for turn in in_turns(batch):
                with store.batch():
                    derived: _Derived = {}
                    for part in turn:
                        _apply(store, part, derived)


def refresh(store: Connection, topic_id: str, doc_id: str) -> None:
    """Derive one pair and its copies again, inside the transaction that changed it."""
    sql = f"SELECT {_FACTS} FROM pairs WHERE topic_id = ? AND "
    group = [PairFacts(*row) for row in store.rows(sql + "doc_id = ?", (topic_id, doc_id))]
    if not group:  # a model has labelled a pair outside the pool
        group = list(_gather(store, topic_id, only=doc_id))
    elif digest := group[0].digest:
        # SQLite would rather read the whole topic than use this index.
        sql = f"SELECT {_FACTS} FROM pairs INDEXED BY identical_pairs WHERE topic_id = ? AND "
        group = [PairFacts(*row) for row in store.rows(sql + "digest = ?", (topic_id, digest))]
    with topic_totals.following(store, topic_id, [facts.doc_id for facts in group]):
        _write(store, topic_id, [group], {})


def missing_if_picked(store: Connection, topic_id: str, overlap: int) -> dict[str, int]:
    """By document: the judgments that each pair in the table would need, with this overlap."""
    settings = replace(store.settings, overlap=overlap)
    is_current = "picked" if settings == store.settings else "0"
    where = "FROM pairs WHERE topic_id = ? AND"
    current = store.rows(f"SELECT doc_id, missing {where} {is_current}", (topic_id,))
    groups = defaultdict(list)
    for row in store.rows(f"SELECT {_FACTS} {where} NOT {is_current}", (topic_id,)):
        facts = PairFacts(*row)
        # A pair that may stay outside the pool cannot be counted on to carry a copy's grade.
        key = facts.digest if facts.picked else None
        groups[key or facts.doc_id].append(facts._replace(picked=True))
    states = _states(store, topic_id, list(groups.values()), settings, {})
    return dict(map(tuple, current)) | {facts.doc_id: state.missing for facts, state in states}


def _is_marked(store: Connection, topic_id: str, mark: int) -> bool:
    return bool(store.value("SELECT stale FROM topics WHERE id = ?", (topic_id,)) == mark)


def _parts(store: Connection, topic_id: str, mark: int) -> Iterator[_Part]:
    if not _is_marked(store, topic_id, mark):
        return
    groups = [] if mark % 2 else _judged_groups(store, topic_id, mark // 2)
    groups = groups or _grouped(_gather(store, topic_id))
    batches = list(in_batches(groups, _PAIRS_IN_A_PART, len)) or [[]]
    for batch in batches:
        yield _Part(topic_id, mark, batch, is_last=batch is batches[-1])


def _grouped(pairs: Iterable[PairFacts]) -> list[list[PairFacts]]:
    groups = defaultdict(list)
    for facts in pairs:
        groups[facts.digest or facts.doc_id].append(facts)
    return list(groups.values())


def _judged_groups(store: Connection, topic_id: str, import_id: int) -> list[list[PairFacts]]:
    """The pairs that an import judged, with their copies, or none if any is new to the table."""
    judged = "SELECT doc_id FROM judgment_rows WHERE topic_id = :topic AND import_id = :import"
    values = {"topic": topic_id, "import": import_id}
    own = "FROM pairs WHERE topic_id = :topic AND"
    if store.value(f"{judged} AND doc_id NOT IN (SELECT doc_id {own} 1)", values):
        return []
    rows = store.execute(
        f"SELECT {_FACTS} {own} (doc_id IN ({judged}) "
        f"OR digest IN (SELECT digest {own} doc_id IN ({judged}))) ORDER BY doc_id",
        values,
    )
    return _grouped(map(PairFacts._make, rows))


def _apply(store: Connection, part: _Part, derived: _Derived) -> None:
    if not _is_marked(store, part.topic_id, part.mark):
        return
    _write(store, part.topic_id, part.groups, derived)
    if part.is_last:
        topic_totals.recount(store, part.topic_id)
        store.execute("UPDATE topics SET stale = 0 WHERE id = ?", (part.topic_id,))


def _gather(store: Connection, topic_id: str, only: str | None = None) -> Iterator[PairFacts]:
    # The earliest pick that still stands is read last, and so is the one that is kept.
    picks = store.rows(
        "SELECT picks.id, tier, NOT withdrawn, strategy = ?, documents FROM picks "
        "JOIN pool_steps ON pool_steps.id = step_id WHERE topic_id = ? AND import_id IS NULL "
        "ORDER BY withdrawn DESC, picks.id DESC",
        (SETTLING, topic_id),
    )
    picked: dict[str, tuple[int | None, int]] = {}
    shortlisted: dict[str, int] = {}
    ordinary, urgent = set(), set()
    for pick_id, tier, stands, settles, documents in picks:
        doc_ids = json.loads(documents)
        picked |= dict.fromkeys(doc_ids, (pick_id, tier))
        if stands and settles:
            shortlisted |= dict.fromkeys(doc_ids, pick_id)
        elif stands:
            ordinary.update(doc_ids)
        # A later pick with a tier below 0 brings forward even a pair that was pooled already.
        if stands and tier < 0:
            urgent.update(doc_ids)
    known = {
        row["doc_id"]: row["grade"]
        for row in store.rows("SELECT * FROM known_grades WHERE topic_id = ?", (topic_id,))
    }
    others = store.column(
        "SELECT doc_id FROM judgments WHERE topic_id = :topic "
        "UNION ALL SELECT doc_id FROM pairs WHERE topic_id = :topic",
        {"topic": topic_id},
    )
    digests = store.rows(
        "SELECT value, (SELECT digest FROM documents WHERE documents.id = value "
        "ORDER BY import_id DESC LIMIT 1) FROM json_each(?)",
        (json.dumps([only] if only else sorted({*picked, *known, *others})),),
    )
    settings = store.settings
    # A link or picture that is found by the id tells otherwise identical documents apart.
    ids_matter = bool(settings.document_url or settings.picture_folder)
    digest_of = {id: one + id.encode() if one and ids_matter else one for id, one in digests}
    digest_of |= shared_digests(store, topic_id, digest_of)
    # Of identical documents only one is judged, which need not be the one that was shortlisted.
    awaited = {digest_of.get(doc_id): pick_id for doc_id, pick_id in shortlisted.items()}
    for doc_id, digest in digest_of.items():
        pick_id, tier = picked.get(doc_id, (None, 0))
        is_picked = doc_id in ordinary
        listed = awaited.get(digest) if digest and is_picked else shortlisted.get(doc_id)
        tier = -1 if doc_id in urgent else tier
        position = tier + draw(settings.seed, "order", topic_id, doc_id)
        yield PairFacts(doc_id, pick_id, is_picked, position, digest, known.get(doc_id), listed)


def _write(
    store: Connection, topic_id: str, groups: Sequence[Sequence[PairFacts]], derived: _Derived
) -> None:
    states = _states(store, topic_id, groups, store.settings, derived)
    store.execute_many(_UPSERT, [(topic_id, *facts, *state) for facts, state in states])
    store.execute("UPDATE topics SET revision = random() WHERE id = ?", (topic_id,))


def _states(
    store: Connection,
    topic_id: str,
    groups: Sequence[Sequence[PairFacts]],
    settings: Settings,
    derived: _Derived,
) -> Iterator[tuple[PairFacts, PairState]]:
    """Of groups that are alike, only one is derived, and it is added to `derived`."""
    topic = _topic_facts(store, topic_id)
    answers = sole_answers(store, topic_id, [group[0].doc_id for group in groups])
    keyed = [(likeness(group, answers, topic, settings), group) for group in groups]
    if unlike := {key: group for key, group in keyed if key not in derived}:
        doc_ids = [facts.doc_id for group in unlike.values() for facts in group]
        by_pair = judgments_of(store, topic_id, doc_ids)
        derived |= {key: derive(group, by_pair, topic, settings) for key, group in unlike.items()}
    return (pair for key, group in keyed for pair in zip(group, derived[key], strict=True))


def _topic_facts(store: Connection, topic_id: str) -> TopicFacts:
    (row,) = store.rows(
        "SELECT id, owner, round, dropped, "
        "title IS NULL AND EXISTS (SELECT 1 FROM topics WHERE title IS NOT NULL), "
        "EXISTS (SELECT 1 FROM imports WHERE new_documents) FROM topics WHERE id = ?",
        (topic_id,),
    )
    reopened = store.rows("SELECT doc_id, round FROM pair_rounds WHERE topic_id = ?", (topic_id,))
    return TopicFacts._make([*row, dict(map(tuple, reopened))])
