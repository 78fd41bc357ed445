"""Copying a live campaign."""

import os
import sqlite3
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from workbench.campaign.store import Store
from workbench.errors import StorageError, WorkbenchError


def dated_name(store: Store) -> str:
    return f"{store.path.stem}-{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}.db"


def write(store: Store, path: Path) -> Path:
    """Copy the campaign as of one commit to a new file, or under a dated name into a folder."""
    with _explained(path):
        if path.is_dir():
            path /= dated_name(store)
        # SQLite would replay a log left under the same name into the copy.
        for taken in (path, path.with_name(f"{path.name}-wal")):
            if os.path.lexists(taken):
                raise FileExistsError(taken)
        # The name appears only once the copy is whole, so a killed backup cannot pass for one.
        with tempfile.TemporaryDirectory(prefix=".unfinished-backup-", dir=path.parent) as folder:
            partial = Path(folder, "copy")
            partial.touch(mode=0o600)
            with closing(sqlite3.connect(partial)) as copy:
                copy.execute("PRAGMA fullfsync = ON")
                store.connection.backup(copy)
            path.touch(mode=0o600, exist_ok=False)
            partial.replace(path)
    return path


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except FileExistsError as error:
        raise WorkbenchError(
            f"{error.filename or error}: already exists, and a backup never overwrites; "
            "name a new file, or a folder"
        ) from None
    except OSError as error:
        raise StorageError(f"{path}: {error.strerror}; choose another place") from error
    except sqlite3.Error as error:
        raise StorageError(
            f"{path}: no backup was made ({error}); check that its disk has free space"
        ) from error
