import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tests.support.campaigns import Client


def test_the_file_is_durable_and_keeps_its_keys(cli, open_store):
    cli("init")
    settings = ("journal_mode", "synchronous", "foreign_keys")
    assert [open_store().value(f"PRAGMA {name}") for name in settings] == ["wal", 2, 1]


def test_init_never_overwrites_and_nothing_else_creates(cli, write, tmp_path):
    assert "workbench init" in cli("status", fails=True).stderr
    assert not list(tmp_path.iterdir())
    precious = write("campaign.db", "precious")
    cli("init", fails=True)
    assert precious.read_text() == "precious"


def test_the_file_is_chosen_by_option_then_environment(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("WORKBENCH_DB", "from #env?.db")
    for command in ("init", "init --db after.db", "--db before.db init"):
        cli(command)
    assert {path.name for path in tmp_path.iterdir()} == {"from #env?.db", "after.db", "before.db"}


def test_a_file_from_a_newer_version_is_refused(cli):
    cli("init")
    with closing(sqlite3.connect("campaign.db")) as db:
        db.execute("PRAGMA user_version = 99")
    assert "newer workbench" in cli("status", fails=True).stderr


@pytest.mark.parametrize("sql", ["UPDATE judgment_rows SET grade = 0", "DELETE FROM judgment_rows"])
def test_the_file_itself_refuses_to_lose_a_judgment(pooled, client, open_store, sql):
    pooled()
    client("ann").judge_all(most=1)
    with pytest.raises(sqlite3.IntegrityError, match="appended"):
        open_store().execute(sql)


def test_assessors_at_once_lose_nothing(pooled, app, invite, open_store):
    pool = pooled("--overlap 2", topics=8, documents=15)
    assessors = [Client(app(), invite(f"assessor-{number}")) for number in range(8)]
    with ThreadPoolExecutor(8) as threads:
        judged = [pair for pairs in threads.map(Client.judge_all, assessors) for pair in pairs]
    assert sorted(judged) == sorted(pool * 2)
    assert open_store().value("SELECT count(*) FROM judgments") == len(judged)
