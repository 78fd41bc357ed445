"""Groups of near-copies for the coordinator: whose grades conflict, and which share a grade."""

import json
from hashlib import sha256
from typing import NamedTuple

from workbench.campaign.contents import near_copies
from workbench.campaign.state.copy_classes import STANDING_ACCEPTED, TEXT_DIGEST
from workbench.campaign.state.pair_judgments import judgments_of
from workbench.campaign.state.store import Store
from workbench.errors import ConflictError

_LISTED = """
    near_copies CROSS JOIN pairs USING (topic_id, doc_id) CROSS JOIN topics ON id = topic_id
    WHERE NOT dropped AND (pooled OR grade NOT NULL)"""
_GROUP = f"""
    SELECT doc_id, {TEXT_DIGEST} FROM {_LISTED} AND topic_id = ?1 AND group_id = (
        SELECT group_id FROM near_copies WHERE topic_id = ?1 AND doc_id = ?2) ORDER BY doc_id"""
_GROUPS = f"""
    SELECT topic_id, json_group_array(doc_id), count(DISTINCT grade) > 1,
        json_group_array(doc_id) FILTER (WHERE grade NOT NULL AND copy_of IS NULL),
        count(DISTINCT digest) = 1
    FROM {_LISTED} GROUP BY topic_id, group_id HAVING count(*) > 1"""


class Group(NamedTuple):
    topic_id: str
    doc_ids: list[str]
    conflicts: bool  # its grades differ, and the coordinator has not decided them all
    is_shared: bool


def listing(store: Store) -> list[Group]:
    """Those with a conflict come first. Topics that have not been searched are searched now."""
    near_copies.search_all(store)
    found = [
        Group(
            topic_id,
            sorted(json.loads(doc_ids)),
            bool(differ) and not _are_decided(store, topic_id, json.loads(graded)),
            bool(is_shared),
        )
        for topic_id, doc_ids, differ, graded, is_shared in store.rows(_GROUPS)
    ]
    return sorted(found, key=lambda group: not group.conflicts)


def is_accepted(store: Store, group: Group) -> bool:
    """Whether any of it shares a grade because the coordinator said so on the page."""
    rows = store.rows(STANDING_ACCEPTED, {"topic": group.topic_id})
    return any(row["doc_id"] in group.doc_ids for row in rows)


def version(store: Store, topic_id: str, doc_id: str) -> str:
    """It changes with the members of this document's group, and with their texts."""
    return sha256(repr(_texts(store, topic_id, doc_id)).encode()).hexdigest()[:16]


def share(store: Store, topic_id: str, doc_id: str, seen_version: str) -> None:
    """Accept this document's group as a class, in its topic."""
    with store.transaction():
        texts = _texts(store, topic_id, doc_id)
        if not texts or seen_version != version(store, topic_id, doc_id):
            raise ConflictError("these near-copies have changed; look at them again")
        stop_sharing(store, topic_id, doc_id)
        store.execute_many(
            "INSERT INTO accepted_copies VALUES (?, ?, ?, ?)",
            [(topic_id, member, min(texts), digest) for member, digest in texts.items()],
        )


def stop_sharing(store: Store, topic_id: str, doc_id: str) -> None:
    """Copies that have no judgment of their own are then judged like any other pair."""
    with store.transaction():
        if members := _texts(store, topic_id, doc_id):
            store.execute(
                "DELETE FROM accepted_copies WHERE topic_id = ?1 AND class IN (SELECT class "
                "FROM accepted_copies JOIN json_each(?2) ON value = doc_id WHERE topic_id = ?1)",
                (topic_id, json.dumps(list(members))),
            )
            store.mark_stale([topic_id])


def _texts(store: Store, topic_id: str, doc_id: str) -> dict[str, bytes]:
    """The members of this document's group, each with the digest of its text."""
    return {id: digest for id, digest in store.rows(_GROUP, (topic_id, doc_id)) if digest}


def _are_decided(store: Store, topic_id: str, doc_ids: list[str]) -> bool:
    judged = judgments_of(store, topic_id, doc_ids).values()
    return all(one.decision and not one.reopened for one in judged)
