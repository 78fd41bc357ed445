"""The campaign file and its write-ahead log on disk, which SQLite trusts nobody to move."""

import sqlite3
import threading
from contextlib import closing
from pathlib import Path, PurePath
from typing import NamedTuple
from urllib.parse import quote
from weakref import WeakValueDictionary

from workbench.campaign.db.cache import Cache
from workbench.errors import StorageError

_SALT = slice(16, 24)  # in the log's header
_FAULTS_OF_CONTENT = (sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class Commits(NamedTuple):
    lineage: str
    number: int


class CampaignFile:
    """What the connections of one process to one file share."""

    def __init__(self, path: Path) -> None:
        self.path, self.log = path, log_of(path)
        # Threads wait their turn here, which is fairer and quicker than polling SQLite's lock.
        self.write_lock = threading.Lock()
        self.cache = Cache(path)
        self.inode, self._log_inode = _inode(path), _inode(self.log)
        self._changed_at = 0
        self._commits: Commits | None = None
        self._checking = threading.Lock()

    def is_moved(self) -> bool:
        """Whether the file or its log has been renamed, deleted or replaced by another."""
        return _inode(self.path) != self.inode or not self.has_its_log()

    def has_its_log(self) -> bool:
        return _inode(self.log) == self._log_inode

    def require_in_place(self) -> None:
        try:
            if not (self.is_moved() or self._is_overwritten()):
                return
        except (OSError, sqlite3.OperationalError) as error:
            raise StorageError(
                "{path}: the file cannot be read ({error})", path=self.path, error=error
            ) from error
        raise StorageError(
            "{path}: the file was moved, deleted or replaced while in use, so nothing more can "
            "be saved; stop the server, and start it on the file that you want",
            path=self.path,
        )

    def _is_overwritten(self) -> bool:
        """A copy made over the file keeps its inode, but takes its count of commits back."""
        with self._checking:
            changed_at = self.path.stat().st_mtime_ns
            if changed_at != self._changed_at:
                before, now = self._commits, _commits_in_file(self.path)
                if before and not (now and now.lineage == before.lineage and now >= before):
                    return True
                self._changed_at, self._commits = changed_at, now
            return False

    def log_size(self) -> int:
        return _size(self.log)

    def log_salt(self) -> bytes:
        """The value that SQLite changes whenever it restarts the log. An empty log has none."""
        try:
            with self.log.open("rb", buffering=0) as log:
                return log.read(_SALT.stop)[_SALT]
        except OSError as error:
            raise StorageError(
                "{log}: {reason}; try again", log=self.log, reason=error.strerror
            ) from error


_open_files: WeakValueDictionary[tuple[Path, int | None], CampaignFile] = WeakValueDictionary()
_opening = threading.Lock()


def shared(path: Path) -> CampaignFile:
    """Call this once a connection has read from the file, so that the log exists."""
    with _opening:
        return _open_files.setdefault((path, _inode(path)), CampaignFile(path))


def identity(path: Path) -> str:
    """By which another process can tell, before opening it, that it is still the same file."""
    return f"{_inode(path)} {_inode(log_of(path.resolve()))}"


def log_of(path: Path) -> Path:
    return path.with_name(f"{path.name}-wal")


def index_of(path: Path) -> Path:
    return path.with_name(f"{path.name}-shm")


def connect(path: Path, parameters: str, timeout: float = 5) -> sqlite3.Connection:
    address = f"{uri(path.resolve())}?{parameters}"
    return sqlite3.connect(
        address, uri=True, timeout=timeout, isolation_level=None, check_same_thread=False
    )


def uri(path: PurePath) -> str:
    """`as_uri` would make a Windows share's server the authority, which SQLite refuses."""
    text = path.as_posix()
    root = "" if text.startswith("/") else "/"
    return f"file://{root}{quote(text, safe='/:', errors='surrogateescape')}"


def is_on_a_share(path: PurePath) -> bool:
    r"""As in \\server\share, and unlike the long form of a local path, \\?\C:."""
    return path.drive.startswith("\\\\") and not path.drive.endswith(":")


def count_commit(connection: sqlite3.Connection, log_salt: bytes) -> None:
    """`log_salt` is as it was when the transaction began.

    An empty log means that the file holds every commit so far. A new salt means that the last
    commit started the log afresh, which SQLite does only once the file holds all before it.
    """
    connection.execute(
        "UPDATE commits SET count = count + 1, log_salt = :salt, log_base = CASE :salt "
        "WHEN x'' THEN count WHEN log_salt THEN log_base ELSE count - 1 END",
        {"salt": log_salt},
    )


def require_own_log(path: Path) -> None:
    if not log_fits(path):
        raise StorageError(
            "{log}: this log does not fit {path}, as when a backup is copied over a campaign "
            "that was not closed; to use the file as it is, move the log away",
            log=log_of(path.resolve()),
            path=path,
        )


def log_fits(path: Path) -> bool:
    """The check is read-only, since any other connection would write the log into the file."""
    if not _size(log_of(path.resolve())):
        return True
    try:
        with closing(connect(path, "mode=ro")) as reader:
            reader.execute("BEGIN")
            lineage, count, base = reader.execute(
                "SELECT lineage, count, log_base FROM commits"
            ).fetchone()
            held = _commits_in_file(path)
    except sqlite3.DatabaseError as error:
        # Any other fault is not the log's, and opening the file will report it.
        return result_code(error) != sqlite3.SQLITE_CORRUPT
    # A log that began before commits were counted cannot be checked.
    return base <= 0 or bool(held and held.lineage == lineage and base <= held.number <= count)


def result_code(error: BaseException) -> int:
    """SQLite's primary result code, which is the low byte of the extended one."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _commits_in_file(path: Path) -> Commits | None:
    """This ignores the log. SQLite does the reading, as closing the file would drop its locks."""
    try:
        with closing(connect(path, "immutable=1")) as file:
            # Half-way through a checkpoint the file is shorter than its header says.
            file.execute("PRAGMA writable_schema = ON")
            row = file.execute("SELECT lineage, count FROM commits").fetchone()
    except sqlite3.DatabaseError as error:
        if result_code(error) in _FAULTS_OF_CONTENT:
            return None
        raise
    return Commits(*row) if row else None


def _inode(path: Path) -> int | None:
    try:
        return path.stat().st_ino
    except FileNotFoundError:
        return None


def _size(path: Path) -> int:
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return 0
