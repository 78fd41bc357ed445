"""Long writes that are all or nothing, yet never hold the write lock for long.

Besides imports, large steps of the pool and releases are written in this way.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from workbench.campaign.db.batches import in_turns
from workbench.campaign.state.store import Store
from workbench.errors import StorageError, WorkbenchError

# An unfinished import that has been silent this long was killed, and its rows can go.
_ABANDONED_AFTER_SECONDS = 6 * 3600
_CACHE_KILOBYTES = 16_000  # for the pages of indexes, which an import visits again and again
_OF_A_STEP = "step_id IN (SELECT id FROM pool_steps WHERE import_id = ?)"
_STAGED_ROWS = {
    "class_rows": "import_id = ?",
    "document_rows": "import_id = ?",
    "judgment_rows": "import_id = ?",
    "release_topic_rows": "import_id = ?",
    "run_rows": "import_id = ?",
    "topic_changes": "import_id = ?",
    "picks": _OF_A_STEP,
    "reserves": _OF_A_STEP,
}


@dataclass(frozen=True)
class Import:
    store: Store
    id: int

    @contextmanager
    def batch(self) -> Iterator[None]:
        """Commit rows that carry this import's id. Nobody sees them yet."""
        with self.store.batch():
            self._stamp("active_at")
            yield

    @contextmanager
    def last_commit(self) -> Iterator[None]:
        """Make every batch visible, together with whatever the block writes."""
        with self.store.transaction():
            self._stamp("finished_at")
            yield

    def _stamp(self, column: str) -> None:
        sql = f"UPDATE imports SET {column} = ? WHERE id = ? AND NOT abandoned"
        if not self.store.execute(sql, (time.time(), self.id)).rowcount:
            raise WorkbenchError("this import stood still for hours and was given up; run it again")


@contextmanager
def importing(store: Store) -> Iterator[Import]:
    """Unless the block reaches `last_commit`, the campaign is left as it was."""
    with store.transaction():
        started = Import(store, store.insert("imports", active_at=time.time()))
    usual_cache = store.value("PRAGMA cache_size")
    store.execute(f"PRAGMA cache_size = -{_CACHE_KILOBYTES}")
    # A statement of many rows keeps the pages that it changes, and would put them in a file.
    store.execute("PRAGMA temp_store = MEMORY")
    try:
        yield started
    finally:
        store.execute("PRAGMA temp_store = DEFAULT")
        store.execute(f"PRAGMA cache_size = {usual_cache}")
        # Rows that cannot be cleared now stay invisible, and a later import clears them.
        with suppress(StorageError):
            clear_unfinished(store, started.id)


def clear_unfinished(store: Store, import_id: int) -> None:
    with store.transaction():
        store.execute(
            "UPDATE imports SET abandoned = 1 "
            "WHERE finished_at IS NULL AND taken_back_at IS NULL AND (id = ? OR active_at < ?)",
            (import_id, time.time() - _ABANDONED_AFTER_SECONDS),
        )
    for abandoned in store.column("SELECT id FROM imports WHERE abandoned"):
        for table, is_staged in _STAGED_ROWS.items():
            rows = store.column(f"SELECT rowid FROM {table} WHERE {is_staged}", (abandoned,))
            sql = f"DELETE FROM {table} WHERE rowid = ? AND {is_staged}"
            for turn in in_turns(rows):
                with store.batch():
                    store.execute_many(sql, ((row, abandoned) for row in turn))
        # Nothing refers to these now, and SQLite would read every judgment to make sure of it.
        store.execute("PRAGMA foreign_keys = OFF")
        try:
            with store.transaction():
                store.execute("DELETE FROM pool_steps WHERE import_id = ?", (abandoned,))
                store.execute("DELETE FROM imports WHERE id = ?", (abandoned,))
        finally:
            store.execute("PRAGMA foreign_keys = ON")
