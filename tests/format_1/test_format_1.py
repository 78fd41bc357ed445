"""A campaign that version 0.1.0 wrote must open whole in every later version.

`campaign.sqlite` has rows in every table of format 1, and `expected.json` has its invitation
tokens and what that version printed for it. Never write either again. The run `late` was added
after the release `first` was published, and that release's outputs were recorded before then.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.campaigns import Client
from workbench.campaign.status import progress

ORIGINAL = Path(__file__).with_name("campaign.sqlite")
EXPECTED = json.loads(ORIGINAL.with_name("expected.json").read_text(encoding="utf-8"))
TOKENS = EXPECTED["tokens"]


@pytest.fixture(autouse=True)
def campaign(write, monkeypatch):
    monkeypatch.setattr(progress, "STALLED_AFTER_SECONDS", float("inf"))  # the file only gets older
    shutil.copyfile(ORIGINAL, "campaign.db")


def columns_of(db):
    tables = db.execute("SELECT name FROM sqlite_schema WHERE type = 'table'").fetchall()
    return {
        table: [row[1] for row in db.execute(f"PRAGMA table_info({table})")] for (table,) in tables
    }


@pytest.mark.parametrize("command", EXPECTED["outputs"])
def test_commands_print_what_they_did(cli, command):
    printed, expected = cli(command).stdout.splitlines(), EXPECTED["outputs"][command]
    # A table may gain columns on the right.
    if command.endswith("--format tsv") or command == "export judgments":
        width = expected[0].count("\t") + 1
        printed = ["\t".join(line.split("\t")[:width]) for line in printed]
    assert printed == expected


def test_migrating_keeps_every_row(cli):
    cli("status")
    with (
        closing(sqlite3.connect(f"{ORIGINAL.as_uri()}?immutable=1", uri=True)) as old,
        closing(sqlite3.connect("campaign.db")) as new,
    ):
        assert old.execute("PRAGMA user_version").fetchone() == (1,)
        assert new.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert new.execute("PRAGMA foreign_key_check").fetchall() == []
        for table, columns in columns_of(old).items():
            select = f"SELECT {', '.join(columns)} FROM {table}"
            before = set(old.execute(select))
            assert before and before <= set(new.execute(select)), table


def test_links_work_as_they_did(app):
    for name, token in TOKENS.items():
        page = app().test_client().get(f"/invitation/{token}", follow_redirects=True)
        assert ("not valid any more" in page.text) == (name == "revoked"), name
        assert page.status_code == 200, name
        signed_in = Client(app(), token).get("/api/guidelines").status_code != 401
        assert signed_in == (name != "revoked"), name
    assert Client(app(), TOKENS["north"]).get("/downloads/pack").status_code == 200


def test_judging_goes_on_where_it_stopped(app, exported):
    first, second = Client(app(), TOKENS["first"]), Client(app(), TOKENS["second"])
    assert first.next(3) == [("007", "d7"), ("007", "d1"), ("007", "d12")]
    first.judge(("007", "d7"), 3)
    late = {"topic_id": "t3", "doc_id": "d10", "grade": 2}  # was handed out, and then recalled
    assert second.post("/api/judgments", json=late).status_code == 201
    assert exported().items() >= {("007", "d7"): 3, ("t3", "d10"): 2}.items()
