"""Folders for unfinished work, which the next process clears if this one is killed."""

import os
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

_PREFIX = ".unfinished-workbench-"
_KEPT_SECONDS = 24 * 3600


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """A private folder, which goes when the block ends."""
    for earlier in parent.glob(f"{_PREFIX}*"):
        if is_abandoned(earlier):
            shutil.rmtree(earlier, ignore_errors=True)
    with tempfile.TemporaryDirectory(prefix=_PREFIX, dir=parent) as name, held(Path(name)):
        yield Path(name)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path to write to, which replaces `path` only once it is complete."""
    path = path.resolve()  # a symbolic link goes on pointing at it
    with scratch_folder(path.parent) as folder:
        new = folder / "new"
        yield new
        with new.open("ab") as file:
            os.fsync(file.fileno())
        with suppress(FileNotFoundError):
            shutil.copymode(path, new)
        new.replace(path)


@contextmanager
def held(folder: Path) -> Iterator[None]:
    """Mark a folder as in use, by a lock that ends with this process.

    SQLite's is the one file lock that Python has on every system.
    """
    # A download's folder is let go by whichever thread closes the response.
    lock = sqlite3.connect(
        folder / "lock", timeout=0, isolation_level=None, check_same_thread=False
    )
    with closing(lock):
        # Where the disk has no locks or no space, the folder's age has to do.
        with suppress(sqlite3.OperationalError):
            lock.execute("PRAGMA synchronous = OFF")
            lock.execute("BEGIN EXCLUSIVE")
            (folder / "locked").mkdir()
        yield


def is_abandoned(folder: Path) -> bool:
    """Whether the process that held the folder has ended or, if none did, it is a day old."""
    try:
        if not (folder / "locked").exists():
            return folder.stat().st_mtime < time.time() - _KEPT_SECONDS
        with closing(sqlite3.connect(folder / "lock", timeout=0)) as lock:
            lock.execute("PRAGMA user_version")
    except (OSError, sqlite3.OperationalError):
        return False
    return True
