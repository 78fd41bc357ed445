"""Copying a live campaign."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from workbench.campaign.db.campaign_file import log_of
from workbench.campaign.db.connection import Connection
from workbench.campaign.db.scratch import scratch_folder
from workbench.errors import StorageError, WorkbenchError


def dated_name(store: Connection) -> str:
    return dated(store.path).name


def dated(path: Path, label: str = "") -> Path:
    return path.with_name(f"{path.stem}-{label}{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}.db")


def write(store: Connection, path: Path) -> Path:
    """Copy the campaign as of one commit to a new file, or under a dated name into a folder."""
    with _explained(path):
        if path.is_dir():
            path /= dated_name(store)
        # SQLite would replay a log left under the same name into the copy.
        for taken in (path, log_of(path)):
            if os.path.lexists(taken):
                raise FileExistsError(taken)
        # The name appears only once the copy is whole, so a killed backup cannot pass for one.
        with scratch_folder(path.parent) as folder:
            partial = copy_into(folder, store.connection)
            path.touch(mode=0o600, exist_ok=False)
            partial.replace(path)
    return path


def copy_into(folder: Path, source: sqlite3.Connection) -> Path:
    path = folder / "copy"
    path.touch(mode=0o600)
    with closing(sqlite3.connect(path)) as copy:
        copy.execute("PRAGMA fullfsync = ON")
        source.backup(copy)
    return path


def rescue(store: Connection) -> Path:
    """Where a campaign that was moved while open now is: under its new name, or in a new copy.

    A deleted file lasts only as long as its connections, and cannot be told from one that went
    to another folder.
    """
    store.follow_moved_file()
    path = store.file.path
    with _explained(path.parent):
        for entry in os.scandir(path.parent):
            if entry.inode() == store.file.inode:
                return Path(entry.path)
    return write(store, dated(path, "rescued-"))


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except FileExistsError as error:
        raise WorkbenchError(
            "{filename}: already exists, and a backup never overwrites; name a new file, or a "
            "folder",
            filename=error.filename or error,
        ) from None
    except OSError as error:
        raise StorageError(
            "{path}: {reason}; choose another place", path=path, reason=error.strerror
        ) from error
    except sqlite3.Error as error:
        raise StorageError(
            "{path}: no backup was made ({error}); check that its disk has free space",
            path=path,
            error=error,
        ) from error
