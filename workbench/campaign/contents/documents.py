"""The documents' text."""

import json
from collections.abc import Iterable

from workbench.campaign.state.store import Store
from workbench.records import Document


def get(store: Store, doc_id: str) -> Document:
    """A document that has no text comes back with just its id."""
    row = store.row(
        "SELECT text, title, url, fields FROM documents WHERE id = ? ORDER BY import_id DESC",
        (doc_id,),
    )
    if row is None:
        return Document(doc_id, "")
    return Document(doc_id, row["text"], row["title"], row["url"], json.loads(row["fields"]))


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


def follow_runs(store: Store) -> bool:
    """Whether knowing which documents are held could tell somebody what the runs retrieved."""
    return bool(store.value("SELECT 1 FROM imports WHERE follows_runs"))
