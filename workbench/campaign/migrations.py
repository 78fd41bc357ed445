"""The formats of a campaign file. Add a numbered step here; never edit a released one."""

from pathlib import Path

from sqlite_utils import Database, Migrations

APPLICATION_ID = int.from_bytes(b"TWBc")
FORMAT_VERSION = 1

migrations = Migrations("workbench")


@migrations(name="001_first_format")
def first_format(db: Database) -> None:
    db.executescript(Path(__file__).with_name("schema.sql").read_text(encoding="utf-8"))
    db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    db.execute("PRAGMA user_version = 1")
