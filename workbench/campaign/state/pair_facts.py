"""Reading what a pair's state is derived from, besides its judgments.

Many topics are read together, since a query for each would take longer than a small topic's pairs.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from itertools import chain, repeat
from typing import Any, NamedTuple

import msgspec

from workbench.campaign.db.connection import IN_TOPICS, Connection
from workbench.campaign.state import copy_classes
from workbench.campaign.state.pair_state import PairFacts, TopicFacts
from workbench.seeded import draws

SETTLING = "verdict"  # the strategy of a step that judges until a verdict is settled

Digests = dict[str, bytes | None]  # by document, as the `pairs` table holds them


class _Pick(NamedTuple):
    id: int
    tier: int
    stands: bool
    settles: bool
    documents: list[str]


class Listings:
    """What the pool's steps and the known grades say of some topics."""

    def __init__(self, store: Connection, topic_ids: Iterable[str]) -> None:
        values = {"topics": json.dumps(list(topic_ids)), "settling": SETTLING}
        self._seed = store.settings.seed
        self._picks: dict[str, list[_Pick]] = defaultdict(list)
        self._known: dict[str, dict[str, int]] = defaultdict(dict)
        # The earliest pick that still stands is read last, and so is the one that is kept.
        for topic_id, *pick, documents in store.execute(
            "SELECT topic_id, picks.id, tier, NOT withdrawn, strategy = :settling, documents "
            "FROM picks CROSS JOIN pool_steps ON pool_steps.id = step_id AND import_id IS NULL "
            f"WHERE topic_id {IN_TOPICS} ORDER BY topic_id, withdrawn DESC, picks.id DESC",
            values,
        ):
            self._picks[topic_id].append(_Pick._make([*pick, msgspec.json.decode(documents)]))
        sql = f"SELECT topic_id, doc_id, grade FROM known_grades WHERE topic_id {IN_TOPICS}"
        for topic_id, doc_id, grade in store.execute(sql, values):
            self._known[topic_id][doc_id] = grade

    def documents(self, topic_id: str) -> Iterable[str]:
        """Those that are to have a pair whether or not they are judged. Some repeat."""
        return chain(self._known[topic_id], *(one.documents for one in self._picks[topic_id]))

    def facts(self, topic_id: str, digests: Digests) -> list[PairFacts]:
        picked: dict[str, tuple[int | None, int]] = {}
        shortlisted: dict[str, int] = {}
        ordinary, urgent = set(), set()
        for pick in self._picks[topic_id]:
            picked |= dict.fromkeys(pick.documents, (pick.id, pick.tier))
            if pick.stands and pick.settles:
                shortlisted |= dict.fromkeys(pick.documents, pick.id)
            elif pick.stands:
                ordinary.update(pick.documents)
            # A later pick with a tier below 0 brings forward even a pair that was pooled already.
            if pick.stands and pick.tier < 0:
                urgent.update(pick.documents)
        # Of identical documents only one is judged, which need not be the one that was shortlisted.
        awaited = {digests.get(doc_id): pick_id for doc_id, pick_id in shortlisted.items()}
        lots, known = draws(self._seed, "order", topic_id, lasts=digests), self._known[topic_id]
        rows = []
        for (doc_id, digest), lot in zip(digests.items(), lots, strict=True):
            pick_id, tier = picked.get(doc_id, (None, 0))
            is_picked = doc_id in ordinary
            listed = awaited.get(digest) if digest and is_picked else shortlisted.get(doc_id)
            position = lot + (-1 if doc_id in urgent else tier)
            rows.append((doc_id, pick_id, is_picked, position, digest, known.get(doc_id), listed))
        facts: Any = map(tuple.__new__, repeat(PairFacts), rows)  # twice as quick as `_make`
        return list(facts)


def of_stale(
    store: Connection, marks: Mapping[str, int], judged: Mapping[str, Iterable[str]]
) -> dict[str, list[PairFacts]]:
    """By topic, the pairs that may have changed. `judged` has each topic's judged documents."""
    listings, with_classes = Listings(store, marks), copy_classes.topics_with_any(store, marks)
    # A new pair can join two classes, and so change the digest of any other.
    imports = {id: mark // 2 for id, mark in marks.items() if not (mark % 2 or id in with_classes)}
    whole = [id for id in marks if id not in imports]
    paired = store.columns_by_topic(["doc_id"], "pairs", whole)
    listed = {
        id: sorted({*judged.get(id, ()), *listings.documents(id), *chain(*paired.get(id, ()))})
        for id in whole
    }
    digests = digests_of(store, listed) | _judged_by(store, imports)
    return {id: listings.facts(id, digests.pop(id)) for id in marks}


def _judged_by(store: Connection, imports: Mapping[str, int]) -> dict[str, Digests]:
    """By topic, the documents that its import judged, with their copies."""
    held: dict[str, Digests] = {id: {} for id in imports}
    sql = f"SELECT topic_id, doc_id, digest FROM pairs WHERE topic_id {IN_TOPICS}"
    for topic_id, doc_id, digest in store.execute(sql, {"topics": json.dumps(list(imports))}):
        held[topic_id][doc_id] = digest
    rows = store.execute(
        "SELECT key, (SELECT json_group_array(doc_id) FROM judgments "
        "WHERE topic_id = key AND import_id = value) FROM json_each(?)",
        (json.dumps(imports),),
    )
    judged = {topic_id: set(msgspec.json.decode(doc_ids)) for topic_id, doc_ids in rows}
    new = digests_of(store, {id: doc_ids.difference(held[id]) for id, doc_ids in judged.items()})
    for topic_id, doc_ids in judged.items():
        digests = held[topic_id] | new[topic_id]
        texts = set(filter(None, map(digests.get, doc_ids)))
        chosen = doc_ids.union(id for id, digest in digests.items() if digest in texts)
        held[topic_id] = {id: digests[id] for id in sorted(chosen)}
    return held


def digests_of(store: Connection, doc_ids: Mapping[str, Collection[str]]) -> dict[str, Digests]:
    """By topic. They are read all at once, since in order they share pages of the file."""
    ids, settings = sorted(set().union(*doc_ids.values())), store.settings
    sql = f"SELECT {copy_classes.TEXT_DIGEST} FROM (SELECT value AS doc_id FROM json_each(?))"
    of_text = dict(zip(ids, store.column(sql, (json.dumps(ids),)), strict=True))
    # A link or picture that is found by the id tells otherwise identical documents apart.
    if settings.document_url or settings.picture_folder:
        of_text = {id: one and one + id.encode() for id, one in of_text.items()}
    digests = {topic_id: {id: of_text[id] for id in own} for topic_id, own in doc_ids.items()}
    for topic_id in copy_classes.topics_with_any(store, doc_ids):
        digests[topic_id] |= copy_classes.shared_digests(store, topic_id, digests[topic_id])
    return digests


def of_topics(store: Connection, topic_ids: Iterable[str]) -> dict[str, TopicFacts]:
    rows = store.execute(
        "SELECT id, owner, round, dropped, "
        "title IS NULL AND EXISTS (SELECT 1 FROM topics WHERE title IS NOT NULL), "
        "EXISTS (SELECT 1 FROM imports WHERE new_documents), "
        "(SELECT json_group_object(doc_id, round) FROM pair_rounds WHERE topic_id = topics.id) "
        f"FROM topics WHERE id {IN_TOPICS}",
        {"topics": json.dumps(list(topic_ids))},
    )
    return {row[0]: TopicFacts._make([*row[:-1], msgspec.json.decode(row[-1])]) for row in rows}
