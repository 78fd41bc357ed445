"""Putting a backup in a campaign's place."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

from workbench.campaign.db import backup, campaign_file
from workbench.campaign.db.campaign_file import index_of, log_of
from workbench.campaign.db.connection import Connection, require_campaign, require_usable_place
from workbench.campaign.db.scratch import scratch_folder
from workbench.errors import StorageError, WorkbenchError
from workbench.messages import Message

_JUDGMENTS = "SELECT topic_id, doc_id, assessor, made_at FROM judgments"
_REASONS = {
    sqlite3.SQLITE_CORRUPT: Message("this backup is damaged"),
    sqlite3.SQLITE_NOTADB: Message("this is not a campaign file"),
}


class Restored(NamedTuple):
    replaced: Path | None  # the file that was replaced, under its new name
    has_links: bool
    later_judgments: int  # that only the replaced file holds, as far as it could be read


def restore(source: Path, path: Path) -> Restored:
    """Links and sign-ins stay as the replaced file had them. If it cannot say, all of them end."""
    require_usable_place(path)
    path = path.resolve()
    if not source.is_file():
        raise WorkbenchError("{source}: there is no such file; name a backup", source=source)
    if path.exists() and source.samefile(path):
        raise WorkbenchError("{source}: this is the campaign itself; name a backup", source=source)
    try:
        with scratch_folder(path.parent) as folder:
            copy = _checked_copy(source, folder)
            with Connection.open(copy) as restored:
                has_links, later_judgments = _carry_over(path, restored)
                # Closing would do this too, but would keep quiet about a full disk.
                restored.checkpoint(empty_log=True)
            new_name = _set_aside(path)
            copy.replace(path)
    except OSError as error:
        raise StorageError(
            "{path}: {reason}; nothing was restored", path=path, reason=error.strerror
        ) from error
    return Restored(new_name, has_links, later_judgments)


def _checked_copy(source: Path, folder: Path) -> Path:
    """The backup is only read, so it may be in an older format or on a read-only disk."""
    campaign_file.require_own_log(source)
    mode = "mode=ro" if log_of(source.resolve()).exists() else "immutable=1"
    try:
        with closing(campaign_file.connect(source, mode)) as original:
            header = "SELECT * FROM pragma_application_id, pragma_user_version"
            require_campaign(source, *original.execute(header).fetchone())
            if original.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                raise sqlite3.DatabaseError(_REASONS[sqlite3.SQLITE_CORRUPT])
            return backup.copy_into(folder, original)
    except sqlite3.DatabaseError as error:
        reason = _REASONS.get(campaign_file.result_code(error), error)
        raise WorkbenchError(
            "{source}: {reason}; nothing was restored", source=source, reason=reason
        ) from error


def _carry_over(path: Path, restored: Connection) -> tuple[bool, int]:
    """Copy the current links. Return whether that worked, and the number of later judgments."""
    has_links, later_judgments = False, 0
    if path.exists() and campaign_file.log_fits(path):
        with _ignoring_damage(), Connection.open(path) as current:
            if current.secret_key != restored.secret_key:
                raise WorkbenchError(
                    "{path}: this is another campaign than the backup's; restore to a new file",
                    path=path,
                )
            with restored.transaction():
                _carry_access(current, restored)
            has_links = True
            held = set(map(tuple, restored.execute(_JUDGMENTS)))
            later_judgments = sum(tuple(row) not in held for row in current.execute(_JUDGMENTS))
        # The log goes with the last connection.
        if has_links and log_of(path).exists():
            raise WorkbenchError(
                "{path}: the campaign is in use; stop its server, and try again", path=path
            )
    if not has_links:
        with restored.transaction():
            last_revocation = restored.value("SELECT coalesce(max(rowid), 0) FROM revocations")
            restored.execute(
                "UPDATE people SET invitation_hash = NULL, console_hash = NULL, "
                "generation = generation + 1"
            )
            # Nobody was shut out on purpose, so what their desks still hold must be accepted.
            restored.execute("DELETE FROM revocations WHERE rowid > ?", (last_revocation,))
    return has_links, later_judgments


def _carry_access(current: Connection, restored: Connection) -> None:
    """Revoking a link raises its person's generation, so the higher of the two is the later."""
    columns = "name, role, is_model, invitation_hash, console_hash, generation"
    upsert = (
        f"INSERT INTO people ({columns}) VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (name) DO UPDATE "
        "SET invitation_hash = excluded.invitation_hash, console_hash = excluded.console_hash, "
        "generation = excluded.generation "
        "WHERE excluded.generation >= generation AND excluded.role = role"
    )
    for person in current.rows(f"SELECT {columns} FROM people"):
        if restored.execute(upsert, person).rowcount:
            for table in ("sign_ins", "revocations"):
                theirs = f"FROM {table} WHERE name = ?"
                restored.execute(f"DELETE {theirs}", (person["name"],))
                for row in current.rows(f"SELECT * {theirs}", (person["name"],)):
                    restored.insert(table, **row)


@contextmanager
def _ignoring_damage() -> Iterator[None]:
    """Damage ends the block quietly. Any other fault, such as a full disk, is raised."""
    try:
        yield
    except (StorageError, sqlite3.DatabaseError) as error:
        if campaign_file.result_code(error.__cause__ or error) != sqlite3.SQLITE_CORRUPT:
            raise


def _set_aside(path: Path) -> Path | None:
    """Rename the file and its log, which may hold the last judgments even if the file is lost."""
    first = backup.dated(path, "before-restore-")
    names = chain([first], (first.with_stem(f"{first.stem}-{number}") for number in count(2)))
    new_name = next(name for name in names if not (name.exists() or log_of(name).exists()))
    for old, new in ((path, new_name), (log_of(path), log_of(new_name))):
        with suppress(FileNotFoundError):
            old.rename(new)
    index_of(path).unlink(missing_ok=True)
    return new_name if new_name.exists() else None
