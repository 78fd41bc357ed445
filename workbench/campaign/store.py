"""One connection to a campaign file."""

import secrets
import sqlite3
import threading
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from workbench.campaign.settings import Settings, settings_from_json
from workbench.errors import StorageError, WorkbenchError

Row = sqlite3.Row
Parameters = Sequence[Any] | Mapping[str, Any]

APPLICATION_ID = int.from_bytes(b"TWBc")
FORMAT_VERSION = 2  # that of the last step in migrations.py

_PATIENCE_SECONDS = 60
_POLL_SECONDS = 0.0005
_YIELD_TIMES = 4  # how much longer a long job leaves the write lock to others than it holds it
_NOT_A_CAMPAIGN = "this is not a campaign file; name the right one with --db"
_STORAGE_FAULTS = {
    sqlite3.SQLITE_FULL: "the disk is full; free some space and try again",
    sqlite3.SQLITE_IOERR: "the disk refused to read or write; check that it has free space",
    sqlite3.SQLITE_READONLY: (
        "the file or its folder is read-only; "
        "allow writing to both, and to any -wal and -shm files beside it"
    ),
    sqlite3.SQLITE_CANTOPEN: "the file cannot be opened; check who may read and write it",
    sqlite3.SQLITE_BUSY: "another program is holding the file; close it and try again",
    sqlite3.SQLITE_CORRUPT: "the file is damaged; restore it from a backup",
    sqlite3.SQLITE_NOTADB: _NOT_A_CAMPAIGN,
}

# Threads wait their turn here, which is fairer and quicker than polling SQLite's lock.
_write_locks: dict[Path, threading.Lock] = {}


class Store:
    """Use one from one thread at a time."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._others_commits: int | None = None
        self._write_lock = _write_locks.setdefault(path.resolve(), threading.Lock())
        with self._storage_errors():
            self.connection = sqlite3.connect(
                f"{path.resolve().as_uri()}?mode=rw",
                uri=True,
                timeout=_PATIENCE_SECONDS,
                isolation_level=None,
                check_same_thread=False,
            )

    @classmethod
    def create(cls, path: Path, settings: Settings) -> Self:
        try:
            path.touch(mode=0o600, exist_ok=False)
        except FileExistsError:
            raise WorkbenchError(f"{path}: already exists; name a new file with --db") from None
        except OSError as error:
            raise StorageError(f"{path}: {error.strerror}; name another file with --db") from error
        try:
            with cls(path) as store, store._storage_errors():
                store.value("PRAGMA journal_mode = WAL")
                with store.transaction():
                    store.execute(f"PRAGMA application_id = {APPLICATION_ID}")
                    store._migrate()
                    secret_key = secrets.token_hex(32)
                    store.insert("campaign", secret_key=secret_key, settings=settings.to_json())
        except BaseException:
            path.unlink()
            raise
        return cls.open(path)

    @classmethod
    def open(cls, path: Path) -> Self:
        if not path.is_file():
            raise WorkbenchError(
                f"{path}: no campaign here; run `workbench init`, or name one with --db"
            )
        store = cls(path)
        try:
            store._prepare()
        except BaseException:
            store.close()
            raise
        return store

    def _prepare(self) -> None:
        if self.value("PRAGMA application_id") != APPLICATION_ID:
            raise WorkbenchError(f"{self.path}: {_NOT_A_CAMPAIGN}")
        version = self.value("PRAGMA user_version")
        if version > FORMAT_VERSION:
            raise WorkbenchError(
                f"{self.path}: a newer workbench wrote this file (format {version}, and this one "
                f"reads up to {FORMAT_VERSION}); upgrade trec-workbench"
            )
        # fullfsync is what makes a commit reach the disk on macOS.
        for pragma in ("foreign_keys = ON", "synchronous = FULL", "fullfsync = ON"):
            self.execute(f"PRAGMA {pragma}")
        self.value("PRAGMA wal_autocheckpoint = 4000")  # pages, which is more than a batch writes
        if version < FORMAT_VERSION:
            with self.transaction():
                self._migrate()

    def _migrate(self) -> None:
        # Imported late: sqlite-utils loads pandas if it can, which would slow every command.
        from workbench.campaign.migrations import migrate

        migrate(self.connection)

    def close(self) -> None:
        self.connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def settings(self) -> Settings:
        return settings_from_json(self.value("SELECT settings FROM campaign"))

    @property
    def secret_key(self) -> str:
        return str(self.value("SELECT secret_key FROM campaign"))

    def execute(self, sql: str, parameters: Parameters = ()) -> sqlite3.Cursor:
        cursor = self.connection.cursor()
        cursor.row_factory = sqlite3.Row
        try:
            return cursor.execute(sql, parameters)
        except sqlite3.DatabaseError:
            with self._storage_errors():
                raise

    def execute_many(self, sql: str, rows: Iterable[Parameters]) -> None:
        with self._storage_errors():
            self.connection.executemany(sql, rows)

    def insert(self, table: str, **values: Any) -> int:
        marks = ", ".join("?" * len(values))
        sql = f"INSERT INTO {table} ({', '.join(values)}) VALUES ({marks})"
        return self.execute(sql, list(values.values())).lastrowid or 0

    def rows(self, sql: str, parameters: Parameters = ()) -> list[Row]:
        return self.execute(sql, parameters).fetchall()

    def row(self, sql: str, parameters: Parameters = ()) -> Row | None:
        row: Row | None = self.execute(sql, parameters).fetchone()
        return row

    def column(self, sql: str, parameters: Parameters = ()) -> list[Any]:
        return [row[0] for row in self.execute(sql, parameters)]

    def value(self, sql: str, parameters: Parameters = ()) -> Any:
        """The first column of the first row, or None."""
        row = self.row(sql, parameters)
        return None if row is None else row[0]

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing, and on disk when the block ends. An inner one joins the outer one."""
        if self.connection.in_transaction:
            yield
            return
        with self._write_lock, self._storage_errors():
            self._take_write_lock()
            try:
                yield
                self.connection.commit()
            except BaseException:
                self.connection.rollback()
                raise

    @contextmanager
    def batch(self) -> Iterator[None]:
        """One short transaction of a long job, after which assessors get their turn.

        It is for rows that are unseen or derived, so it need not wait for the disk: the next
        ordinary commit takes it there.
        """
        if self.connection.in_transaction:
            yield
            return
        self.execute("PRAGMA synchronous = NORMAL")
        try:
            with self.transaction():
                started = time.monotonic()
                yield
        finally:
            self.execute("PRAGMA synchronous = FULL")
        held = time.monotonic() - started
        # Done here, with no lock held, it is not left to some assessor's save.
        self.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()
        seen, self._others_commits = self._others_commits, self.value("PRAGMA data_version")
        others_are_writing = seen not in (None, self._others_commits)
        time.sleep(_YIELD_TIMES * held if others_are_writing else 2 * _POLL_SECONDS)

    def _take_write_lock(self) -> None:
        # SQLite's own waiting backs off to 100 ms, and would miss the gaps between batches.
        deadline = time.monotonic() + _PATIENCE_SECONDS
        self.connection.execute("PRAGMA busy_timeout = 0")
        try:
            while True:
                try:
                    self.connection.execute("BEGIN IMMEDIATE")
                    return
                except sqlite3.OperationalError as error:
                    if _code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                        raise
                time.sleep(_POLL_SECONDS)
        finally:
            self.connection.execute(f"PRAGMA busy_timeout = {_PATIENCE_SECONDS * 1000}")

    @contextmanager
    def _storage_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            if fault := _STORAGE_FAULTS.get(_code(error)):
                raise StorageError(f"{self.path}: {fault}") from error
            raise


def _code(error: sqlite3.Error) -> int:
    """SQLite's primary result code, which is the low byte of the extended one."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
