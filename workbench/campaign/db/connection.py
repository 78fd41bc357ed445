"""One connection to a campaign file."""

import math
import secrets
import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import Any, Self

from msgspec import json

from workbench.campaign.db import campaign_file
from workbench.campaign.db.cache import Cache
from workbench.campaign.db.campaign_file import CampaignFile, result_code
from workbench.campaign.db.settings import Settings, settings_from_json
from workbench.errors import StorageError, WorkbenchError
from workbench.messages import Message, Remedy

Row = sqlite3.Row
Parameters = Sequence[Any] | Mapping[str, Any]

# After a column. The parameter is a JSON array, so that there may be any number of ids.
IN_TOPICS = "IN (SELECT value FROM json_each(:topics))"

APPLICATION_ID = int.from_bytes(b"TWBc")
FORMAT_VERSION = 2  # that of the last step in migrations.py

_OLDEST_SQLITE = (3, 37)  # the first with STRICT tables
_LONGEST_LOG = 16 << 20  # bytes, which is more than a batch writes
_ROWS_IN_A_STATEMENT = (48, 6, 1)  # few sizes, since each has to be compiled
_PATIENCE_SECONDS = 60
_POLL_SECONDS = 0.0005
_CHECKPOINT_SECONDS = 0.05  # of a long job, once anybody else has written during it
_YIELD_TIMES = 4  # how much longer a long job leaves the write lock to others than it holds it
_NOT_A_CAMPAIGN = Message(
    "this is not a campaign file; {remedy}", remedy=Remedy("name the right one")
)
_DAMAGED = Message("the file is damaged; {remedy}", remedy=Remedy("restore a backup"))
_STORAGE_FAULTS = {
    sqlite3.SQLITE_FULL: Message("the disk is full; free some space and try again"),
    sqlite3.SQLITE_IOERR: Message(
        "the disk refused to read or write; check that it has free space"
    ),
    sqlite3.SQLITE_READONLY: Message(
        "the file or its folder is read-only; "
        "allow writing to both, and to any -wal and -shm files beside it"
    ),
    sqlite3.SQLITE_CANTOPEN: Message("the file cannot be opened; check who may read and write it"),
    sqlite3.SQLITE_BUSY: Message("another program is holding the file; close it and try again"),
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_NOTADB: _NOT_A_CAMPAIGN,
}

# sqlite3 searches a value of these types for an adapter, which takes five times as long as finding
# one. These give the value that it would have stored anyway.
sqlite3.register_adapter(bool, int)
sqlite3.register_adapter(bytes, bytes)
sqlite3.register_adapter(type(None), {None: None}.get)


class Connection:
    """Use one from one thread at a time."""

    file: CampaignFile

    def __init__(self, path: Path) -> None:
        self.path = path
        self._others_commits: int | None = None
        self._checkpoint_due, self._batch_due = math.inf, 0.0
        with self._storage_errors():
            self.connection = campaign_file.connect(path, "mode=rw", _PATIENCE_SECONDS)
        # SQLite's own checkpoints are not safe: see `checkpoint`.
        self.value("PRAGMA wal_autocheckpoint = 0")

    @classmethod
    def create(cls, path: Path, settings: Settings) -> Self:
        require_usable_place(path)
        try:
            path.touch(mode=0o600, exist_ok=False)
        except FileExistsError:
            raise WorkbenchError(
                "{path}: already exists; {remedy}", path=path, remedy=Remedy("name a new file")
            ) from None
        except OSError as error:
            raise StorageError(
                "{path}: {reason}; {remedy}",
                path=path,
                reason=error.strerror,
                remedy=Remedy("name another file"),
            ) from error
        try:
            with cls(path) as store, store._storage_errors():
                store.value("PRAGMA journal_mode = WAL")
                store.value("PRAGMA user_version")  # the first read makes the log
                store.file = campaign_file.shared(path.resolve())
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
        require_usable_place(path)
        if not path.is_file():
            raise WorkbenchError(
                "{path}: no campaign here; {remedy}",
                path=path,
                remedy=Remedy("create one, or name another file"),
            )
        campaign_file.require_own_log(path)
        store = cls(path)
        try:
            store._prepare()
        except BaseException:
            store.close()
            raise
        return store

    def _prepare(self) -> None:
        version = self.value("PRAGMA user_version")
        require_campaign(self.path, self.value("PRAGMA application_id"), version)
        # fullfsync is what makes a commit reach the disk on macOS.
        for pragma in ("foreign_keys = ON", "synchronous = FULL", "fullfsync = ON"):
            self.execute(f"PRAGMA {pragma}")
        self.value("PRAGMA journal_mode = WAL")  # a copy made by another tool may have lost it
        self.value(f"PRAGMA journal_size_limit = {_LONGEST_LOG}")
        self.value("PRAGMA user_version")  # the first read makes the log
        self.file = campaign_file.shared(self.path.resolve())
        if version < FORMAT_VERSION:
            with self.transaction():
                self._migrate()

    def _migrate(self) -> None:
        # Imported late: sqlite-utils loads pandas if it can, which would slow every command.
        from workbench.campaign.db.migrations import migrate

        migrate(self.connection)

    def close(self) -> None:
        try:
            if self.is_open and self.file.is_moved():
                self.follow_moved_file()
        finally:
            # The log may go with this connection, so what is known of it must go first.
            vars(self).pop("file", None)
            self.connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def is_open(self) -> bool:
        return hasattr(self, "file")

    @property
    def cache(self) -> Cache:
        return self.file.cache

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

    def insert_many(
        self, table: str, columns: Mapping[str, Sequence[Any]], on_conflict: str = ""
    ) -> None:
        """Twice as quick as `execute_many`, which also has to win back the GIL for every row.

        Each statement takes many rows, and a value that all of them share is given only once.
        """
        shared = {
            name: column[0]
            for name, column in columns.items()
            if len(column) >= _ROWS_IN_A_STATEMENT[1] and column.count(column[0]) == len(column)
        }
        shared.pop(next(iter(columns), ""), None)  # a row needs some value of its own
        own = [name for name in columns if name not in shared]
        values = list(chain.from_iterable(zip(*map(columns.get, own), strict=True)))
        into = f"INSERT INTO {table} ({', '.join([*shared, *own])}) SELECT {'?, ' * len(shared)}*"
        row, done = f"({', '.join('?' * len(own))})", 0
        for count in _ROWS_IN_A_STATEMENT:
            size = count * len(own)
            if values and (starts := range(done, len(values) - size + 1, size)):
                sql = f"{into} FROM (VALUES {', '.join([row] * count)}) WHERE true {on_conflict}"
                self.execute_many(
                    sql, ([*shared.values(), *values[at : at + size]] for at in starts)
                )
                done += len(starts) * size

    def rows(self, sql: str, parameters: Parameters = ()) -> list[Row]:
        return self.execute(sql, parameters).fetchall()

    def row(self, sql: str, parameters: Parameters = ()) -> Row | None:
        row: Row | None = self.execute(sql, parameters).fetchone()
        return row

    def column(self, sql: str, parameters: Parameters = ()) -> list[Any]:
        return [row[0] for row in self.execute(sql, parameters)]

    def columns_by_topic(
        self,
        values: Sequence[str],
        table: str,
        topic_ids: Iterable[str],
        doc_ids: list[str] | None = None,
    ) -> dict[str, list[list[Any]]]:
        """A list of each value, which must be text or a whole number. It is quicker than rows."""
        arrays = ", ".join(f"json_group_array({value})" for value in values)
        only = "" if doc_ids is None else "AND doc_id IN (SELECT value FROM json_each(:documents))"
        rows = self.execute(
            f"SELECT topic_id, {arrays} FROM {table} WHERE topic_id {IN_TOPICS} {only} GROUP BY 1",
            {
                "topics": json.encode(list(topic_ids)).decode(),
                "documents": json.encode(doc_ids).decode(),
            },
        )
        return {topic_id: list(map(json.decode, columns)) for topic_id, *columns in rows}

    def value(self, sql: str, parameters: Parameters = ()) -> Any:
        """The first column of the first row, or None."""
        row = self.row(sql, parameters)
        return None if row is None else row[0]

    def blob(self, table: str, column: str, row: int, start: int, size: int) -> bytes:
        """Part of a large value, which SQL could only read whole."""
        with (
            self._storage_errors(),
            self.connection.blobopen(table, column, row, readonly=True) as blob,
        ):
            blob.seek(start)
            return blob.read(size)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing, and on disk when the block ends. An inner one joins the outer one."""
        if self.connection.in_transaction:
            yield
            return
        with self.file.write_lock, self._storage_errors():
            self._take_write_lock()
            try:
                self.file.require_in_place()
                changes, log_salt = self.connection.total_changes, self.file.log_salt()
                yield
                if self.connection.total_changes != changes:
                    campaign_file.count_commit(self.connection, log_salt)
                self.connection.commit()
            except BaseException:
                self.connection.rollback()
                raise
        if self.file.log_size() > _LONGEST_LOG:
            # The commit stands, whatever becomes of this.
            with suppress(StorageError, sqlite3.OperationalError):
                self.checkpoint()
                # The log starts afresh only once all of it is copied, so other saves wait for the
                # little that they added meanwhile.
                with self.file.write_lock:
                    self.checkpoint()

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Every read in the block sees the same commit. Inside a transaction, it joins that."""
        if self.connection.in_transaction:
            yield
            return
        self.execute("BEGIN")
        try:
            yield
        finally:
            self.connection.rollback()

    @contextmanager
    def batch(self) -> Iterator[None]:
        """One short transaction of a long job. Assessors get their turn before the next.

        It is for rows that are unseen or derived, so it need not wait for the disk: the next
        ordinary commit takes it there.
        """
        if self.connection.in_transaction:
            yield
            return
        if (early := self._batch_due - time.monotonic()) > 0:
            time.sleep(early)
        self.execute("PRAGMA synchronous = NORMAL")
        try:
            with self.transaction():
                started = time.monotonic()
                yield
        finally:
            self.execute("PRAGMA synchronous = FULL")
        held = time.monotonic() - started
        seen, self._others_commits = self._others_commits, self.value("PRAGMA data_version")
        others_are_writing = seen not in (None, self._others_commits)
        pause = _YIELD_TIMES * held if others_are_writing else _POLL_SECONDS
        self._batch_due = time.monotonic() + pause
        if others_are_writing or time.monotonic() > self._checkpoint_due:
            # Done here, with no lock held, it is not left to some assessor's save.
            self.checkpoint()
            self._checkpoint_due = time.monotonic() + _CHECKPOINT_SECONDS

    def checkpoint(self, empty_log: bool = False) -> None:
        """Copy the log into the file, as far as readers allow. It waits for nobody.

        Before 3.51.3, SQLite loses commits if one of them starts the log afresh just as a
        checkpoint begins (the WAL-reset bug). An open read rules that out, in any process: one
        that uses the log keeps it from starting afresh, and one that does not keeps the checkpoint
        from writing. Holding the write lock would do too, but saves would wait for the disk.
        """
        self.file.require_in_place()
        # Only a read that begins once the log is copied lets it be emptied.
        for mode in ("PASSIVE", "TRUNCATE") if empty_log else ("PASSIVE",):
            with (
                self._storage_errors(),
                closing(campaign_file.connect(self.file.path, "mode=ro")) as reader,
                self._without_waiting(),
            ):
                reader.execute("BEGIN")
                reader.execute("PRAGMA user_version").fetchall()
                self.rows(f"PRAGMA wal_checkpoint({mode})")

    def commit_count(self) -> int:
        """Unlike SQLite's `data_version`, it stays the same when a checkpoint empties the log."""
        return int(self.value("SELECT count FROM commits"))

    def follow_moved_file(self) -> None:
        """Copy the log into a file that has left it behind, which SQLite would not do on closing.

        Nothing commits to such a file, so this checkpoint needs no guard.
        """
        is_busy = self.value("PRAGMA wal_checkpoint(TRUNCATE)")
        if not is_busy and self.file.has_its_log():
            # They would damage the next file to take the name.
            campaign_file.index_of(self.file.path).unlink(missing_ok=True)
            self.file.log.unlink(missing_ok=True)

    def _take_write_lock(self) -> None:
        # SQLite's own waiting backs off to 100 ms, and would miss the gaps between batches.
        deadline = time.monotonic() + _PATIENCE_SECONDS
        with self._without_waiting():
            while True:
                try:
                    self.connection.execute("BEGIN IMMEDIATE")
                    return
                except sqlite3.OperationalError as error:
                    if result_code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                        raise
                time.sleep(_POLL_SECONDS)

    @contextmanager
    def _without_waiting(self) -> Iterator[None]:
        self.connection.execute("PRAGMA busy_timeout = 0")
        try:
            yield
        finally:
            self.connection.execute(f"PRAGMA busy_timeout = {_PATIENCE_SECONDS * 1000}")

    @contextmanager
    def _storage_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            if fault := _STORAGE_FAULTS.get(result_code(error)):
                raise StorageError("{path}: {fault}", path=self.path, fault=fault) from error
            raise


def require_campaign(path: Path, application_id: int, version: int) -> None:
    if application_id != APPLICATION_ID:
        raise WorkbenchError("{path}: {fault}", path=path, fault=_NOT_A_CAMPAIGN)
    if version > FORMAT_VERSION:
        raise WorkbenchError(
            "{path}: a newer workbench wrote this file (format {version}, and this one reads up "
            "to {newest}); upgrade trec-workbench",
            path=path,
            version=version,
            newest=FORMAT_VERSION,
        )


def require_usable_place(path: Path) -> None:
    """Refuse a campaign that this machine cannot keep safely, before anything touches it."""
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        raise WorkbenchError(
            "a campaign needs SQLite 3.37 or later, and this Python has {version}; use a "
            "Python that brings its own, such as one from uv or conda-forge",
            version=sqlite3.sqlite_version,
        )
    if campaign_file.is_on_a_share(path.resolve()):
        raise WorkbenchError(
            "{path}: this is on a network share, where SQLite's write-ahead log can lose data; "
            "keep the campaign on this machine's disk, and its backups on the share",
            path=path,
        )
