"""The classes of documents that the coordinator has said may share a grade."""

import json
from collections.abc import Iterable, Mapping

from workbench.campaign.db.connection import Connection

# That of the text of `doc_id`, whereas the digest in `pairs` may be its class's.
TEXT_DIGEST = "(SELECT digest FROM documents WHERE id = doc_id ORDER BY import_id DESC LIMIT 1)"
_WITH_ANY = """SELECT value FROM json_each(?) WHERE EXISTS (SELECT 1 FROM class_imports)
    OR EXISTS (SELECT 1 FROM accepted_copies WHERE topic_id = value)"""
# An accepted class lapses when any of its texts is replaced.
STANDING_ACCEPTED = f"""
    SELECT doc_id, 'accepted ' || class FROM accepted_copies
    WHERE topic_id = :topic AND class NOT IN (
        SELECT class FROM accepted_copies
        WHERE topic_id = :topic AND digest IS NOT {TEXT_DIGEST})"""
_CLASSES = f"""
    SELECT doc_id, import_id || ' ' || class FROM json_each(:ids)
    CROSS JOIN class_rows ON doc_id = value CROSS JOIN imports ON imports.id = import_id
    WHERE finished_at NOT NULL UNION ALL {STANDING_ACCEPTED}"""


def topics_with_any(store: Connection, topic_ids: Iterable[str]) -> set[str]:
    return set(store.column(_WITH_ANY, (json.dumps(list(topic_ids)),)))


def shared_digests(
    store: Connection, topic_id: str, digests: Mapping[str, bytes | None]
) -> dict[str, bytes]:
    """The digests that must change for a class's documents to count as identical.

    Classes that have a document or a text in common become one.
    """
    # A document that waits for its text cannot be judged for its class.
    needs_text = store.value("SELECT 1 FROM imports WHERE new_documents")
    keys = {id: one or id.encode() for id, one in digests.items() if one or not needs_text}
    parents: dict[bytes, bytes] = {}

    def root(key: bytes) -> bytes:
        while (parent := parents.get(key, key)) != key:
            parents[key] = key = parents.get(parent, parent)
        return key

    for doc_id, name in store.rows(_CLASSES, {"topic": topic_id, "ids": json.dumps(list(keys))}):
        if doc_id in keys:
            parents[root(keys[doc_id])] = root(b"\0" + name.encode())
    return {id: root(key) for id, key in keys.items() if key in parents}
