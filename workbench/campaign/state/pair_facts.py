"""Reading what a pair's state is derived from, besides its judgments."""

import json
from collections.abc import Iterable, Mapping

from workbench.campaign.db.connection import Connection
from workbench.campaign.state.copy_classes import shared_digests
from workbench.campaign.state.pair_state import PairFacts, TopicFacts
from workbench.seeded import draws

SETTLING = "verdict"  # the strategy of a step that judges until a verdict is settled

_PICKS = "picks JOIN pool_steps ON pool_steps.id = step_id AND import_id IS NULL"


def listed_documents(store: Connection, topic_id: str) -> list[str]:
    """Those that have a pair, or are to have one whether or not they are judged. Some repeat."""
    (listed,) = store.columns(
        ["doc_id"],
        "(SELECT doc_id FROM pairs WHERE topic_id = :topic "
        "UNION ALL SELECT doc_id FROM known_grades WHERE topic_id = :topic "
        f"UNION ALL SELECT value FROM {_PICKS}, json_each(documents) WHERE topic_id = :topic)",
        {"topic": topic_id},
    )
    return listed


def judged_documents(store: Connection, topic_id: str, import_id: int) -> list[str]:
    """Those that an import judged, with their copies, or none if any has no pair yet."""
    judged = "SELECT doc_id FROM judgment_rows WHERE topic_id = :topic AND import_id = :import"
    values = {"topic": topic_id, "import": import_id}
    own = "FROM pairs WHERE topic_id = :topic AND"
    if store.value(f"{judged} AND doc_id NOT IN (SELECT doc_id {own} 1)", values):
        return []
    return store.column(
        f"SELECT doc_id {own} (doc_id IN ({judged}) "
        f"OR digest IN (SELECT digest {own} doc_id IN ({judged}))) ORDER BY doc_id",
        values,
    )


def text_digests(store: Connection, doc_ids: Iterable[str]) -> dict[str, bytes | None]:
    """Many at once are several times quicker, since in order they share pages of the file."""
    ids = sorted(dict.fromkeys(doc_ids))
    digests = store.column(
        "SELECT (SELECT digest FROM documents WHERE documents.id = value "
        "ORDER BY import_id DESC LIMIT 1) FROM json_each(?)",
        (json.dumps(ids),),
    )
    return dict(zip(ids, digests, strict=True))


def of_pairs(
    store: Connection, topic_id: str, doc_ids: list[str], digests: Mapping[str, bytes | None]
) -> list[PairFacts]:
    # The earliest pick that still stands is read last, and so is the one that is kept.
    picks = store.rows(
        f"SELECT picks.id, tier, NOT withdrawn, strategy = ?, documents FROM {_PICKS} "
        "WHERE topic_id = ? ORDER BY withdrawn DESC, picks.id DESC",
        (SETTLING, topic_id),
    )
    picked: dict[str, tuple[int | None, int]] = {}
    shortlisted: dict[str, int] = {}
    ordinary, urgent = set(), set()
    for pick_id, tier, stands, settles, documents in picks:
        chosen = json.loads(documents)
        picked |= dict.fromkeys(chosen, (pick_id, tier))
        if stands and settles:
            shortlisted |= dict.fromkeys(chosen, pick_id)
        elif stands:
            ordinary.update(chosen)
        # A later pick with a tier below 0 brings forward even a pair that was pooled already.
        if stands and tier < 0:
            urgent.update(chosen)
    sql = "SELECT doc_id, grade FROM known_grades WHERE topic_id = ?"
    known, settings = dict(store.execute(sql, (topic_id,))), store.settings
    digest_of = {id: digests[id] for id in doc_ids}
    # A link or picture that is found by the id tells otherwise identical documents apart.
    if settings.document_url or settings.picture_folder:
        digest_of = {id: one and one + id.encode() for id, one in digest_of.items()}
    digest_of |= shared_digests(store, topic_id, digest_of)
    # Of identical documents only one is judged, which need not be the one that was shortlisted.
    awaited = {digest_of.get(doc_id): pick_id for doc_id, pick_id in shortlisted.items()}
    lots, rows = draws(settings.seed, "order", topic_id, lasts=doc_ids), []
    for (doc_id, digest), lot in zip(digest_of.items(), lots, strict=True):
        pick_id, tier = picked.get(doc_id, (None, 0))
        is_picked = doc_id in ordinary
        listed = awaited.get(digest) if digest and is_picked else shortlisted.get(doc_id)
        position = lot + (-1 if doc_id in urgent else tier)
        rows.append((doc_id, pick_id, is_picked, position, digest, known.get(doc_id), listed))
    return list(map(PairFacts._make, rows))


def of_topic(store: Connection, topic_id: str) -> TopicFacts:
    (row,) = store.rows(
        "SELECT id, owner, round, dropped, "
        "title IS NULL AND EXISTS (SELECT 1 FROM topics WHERE title IS NOT NULL), "
        "EXISTS (SELECT 1 FROM imports WHERE new_documents) FROM topics WHERE id = ?",
        (topic_id,),
    )
    reopened = store.rows("SELECT doc_id, round FROM pair_rounds WHERE topic_id = ?", (topic_id,))
    return TopicFacts._make([*row, dict(map(tuple, reopened))])
