"""BM25 over the campaign's documents, by SQLite's full-text search.

The index is a file of its own beside the campaign. So building it never keeps an assessor's save
waiting, backups stay small, and it can be deleted at any time.
"""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.campaign.contents import documents
from workbench.campaign.db.scratch import replacing
from workbench.campaign.state.store import Store
from workbench.engines import terms
from workbench.errors import StorageError, WorkbenchError
from workbench.messages import Message, Remedy
from workbench.records import Document, field_texts
from workbench.tracking import listener

if TYPE_CHECKING:
    from sqlite_utils import Database

_TERMS_VERSION = 1  # raise it when `terms` divides text differently
_LATEST_TEXTS = "SELECT id, title, text, fields, max(import_id) FROM documents GROUP BY id"


class BuiltinEngine:
    """Several threads may search at once, since each search has connections of its own."""

    name: str = Message("the built-in engine")
    description = "builtin (SQLite FTS5, BM25)"

    def __init__(self, store: Store) -> None:
        self._campaign_path = store.path
        self._path = store.file.path.with_name(f"{store.file.path.name}-search")

    def has_index(self, store: Store) -> bool:
        """Whether there is one of the documents as they now stand."""
        try:
            with self._index() as index:
                return [one["version"] for one in index.table("built").rows] == [_version(store)]
        except StorageError:
            return False

    def build_index(self, store: Store) -> None:
        """Unless it is current. The old one serves until the new one is whole."""
        if not documents.count(store):
            raise WorkbenchError(
                "the campaign has no documents to search; {remedy}", remedy=Remedy("add the text")
            )
        if self.has_index(store):
            return
        with self._storage_errors(), replacing(self._path) as new, store.snapshot():
            new.touch(mode=0o600)  # it holds the documents' words, like the campaign file
            with closing(_database(new)) as index:
                index.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
                texts = index.create_table("texts", {"id": str, "words": str})
                texts.insert_all(_rows(store))
                texts.enable_fts(["words"], tokenize=terms.TOKENIZER)
                index.table("built").insert({"version": _version(store)})

    def search(self, query: str, depth: int) -> list[Document]:
        return self.search_all([query], depth)[0]

    def search_all(self, queries: Sequence[str], depth: int) -> list[list[Document]]:
        with self._index() as index, Store.open(self._campaign_path) as store:
            texts = index.table("texts")
            found = (
                texts.search(expression, columns=["id"], limit=depth) if expression else ()
                for expression in map(terms.match_expression, queries)
            )
            return [[documents.get(store, row["id"]) for row in rows] for rows in found]

    @contextmanager
    def _index(self) -> Iterator["Database"]:
        address = f"{self._path.as_uri()}?mode=ro"
        with self._storage_errors(), closing(sqlite3.connect(address, uri=True)) as connection:
            yield _database(connection)

    @contextmanager
    def _storage_errors(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.DatabaseError, OSError) as error:
            raise StorageError(
                "{path}: the search index cannot be used ({reason}); check that the disk has "
                "space, delete this file and try again",
                path=self._path,
                reason=str(error),
            ) from error


def _version(store: Store) -> str:
    """Changes when documents are added, replaced or taken back, and differs between campaigns."""
    imports = store.column(
        "SELECT finished_at FROM imports WHERE finished_at IS NOT NULL "
        "AND EXISTS (SELECT 1 FROM document_rows WHERE import_id = imports.id) ORDER BY id"
    )
    return json.dumps([_TERMS_VERSION, imports])


def _rows(store: Store) -> Iterator[dict[str, str]]:
    total, report = documents.count(store), listener()
    for done, (doc_id, title, text, fields, _) in enumerate(store.execute(_LATEST_TEXTS)):
        values = field_texts(json.loads(fields)).values()
        yield {"id": doc_id, "words": terms.indexed_text(" ".join([title, text, *values]))}
        report(done / total / 2)  # indexing the rows takes as long again


def _database(source: Path | sqlite3.Connection) -> "Database":
    from sqlite_utils import Database  # it loads pandas if it can, which takes 70 MB

    return Database(source, execute_plugins=False)
