"""The formats of a campaign file. Add a numbered step here; never edit a released one."""

import sqlite3
from pathlib import Path

from sqlite_utils import Database, Migrations

from workbench.campaign.db import format_2_releases

migrations = Migrations("workbench")


def migrate(connection: sqlite3.Connection) -> None:
    migrations.apply(Database(connection, execute_plugins=False, recursive_triggers=False))


@migrations(name="001_first_format")
def first_format(db: Database) -> None:
    db.executescript(Path(__file__).with_name("format_1.sql").read_text(encoding="utf-8"))
    db.execute("PRAGMA user_version = 1")


@migrations(name="002_second_format")
def second_format(db: Database) -> None:
    db.executescript(Path(__file__).with_name("format_2.sql").read_text(encoding="utf-8"))
    format_2_releases.migrate(db)
    db.execute("PRAGMA user_version = 2")
