"""The documents' text."""

import json
from collections.abc import Iterable, Sequence

import msgspec

from workbench.campaign.state.copy_classes import TEXT_DIGEST
from workbench.campaign.state.store import Store
from workbench.records import Document


def get(store: Store, doc_id: str) -> Document:
    return by_id(store, [doc_id])[doc_id]


def by_id(store: Store, doc_ids: Sequence[str]) -> dict[str, Document]:
    """Each document's newest text. One that has no text comes back with just its id."""
    rows = store.rows(
        "SELECT id, text, title, url, fields FROM documents "
        f"WHERE id IN ({', '.join('?' * len(doc_ids))}) ORDER BY import_id",
        doc_ids,
    )
    found = {
        id: Document(id, text, title, url, msgspec.json.decode(fields))
        for id, text, title, url, fields in rows
    }
    return {id: found.get(id) or Document(id, "") for id in doc_ids}


def count(store: Store) -> int:
    return int(store.value("SELECT total(new_documents) FROM imports"))


def example_id(store: Store) -> str | None:
    doc_id: str | None = store.value("SELECT id FROM documents LIMIT 1")
    return doc_id


def unknown(store: Store, doc_ids: Iterable[str]) -> list[str]:
    return store.column(
        "SELECT value FROM json_each(?) "
        "WHERE NOT EXISTS (SELECT 1 FROM documents WHERE documents.id = value)",
        (json.dumps(list(doc_ids)),),
    )


def having_text(store: Store, doc_ids: Iterable[str]) -> set[str]:
    """In order, the ids share pages of the file."""
    listed = "(SELECT value AS doc_id FROM json_each(?))"
    sql = f"SELECT doc_id FROM {listed} WHERE {TEXT_DIGEST} NOT NULL"
    return set(store.column(sql, (json.dumps(sorted(set(doc_ids))),)))


def follow_runs(store: Store) -> bool:
    """Whether knowing which documents are held could tell somebody what the runs retrieved."""
    return bool(store.value("SELECT 1 FROM imports WHERE follows_runs"))
