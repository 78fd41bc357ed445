"""Checkpoints, which before SQLite 3.51.3 can lose commits (the WAL-reset bug).

It strikes when a commit starts the log afresh after a checkpoint has read the log's header, and
before that checkpoint writes. So no checkpoint may begin while both of those can happen.
"""

import sqlite3
from pathlib import Path

import pytest

from workbench.campaign.db import connection as store_module


def add_topic(store, name, size=0):
    with store.transaction():
        store.insert("topics", id=name, fields="x" * size)


def add_in_a_batch(store):
    store._checkpoint_due = 0  # as if somebody else had written during the job
    with store.batch():
        store.insert("topics", id="batch")


def outgrow_the_log(store):
    add_topic(store, "large", 100_000)


def empty_the_log(store):
    store.checkpoint(empty_log=True)


@pytest.mark.parametrize("work", [add_in_a_batch, outgrow_the_log, empty_the_log])
def test_a_log_that_starts_afresh_during_a_checkpoint_cannot_be_written_from(
    cli, open_store, monkeypatch, work
):
    cli("init")
    monkeypatch.setattr(store_module, "_LONGEST_LOG", 80_000)
    store, other, seen = open_store(), open_store().connection, []
    add_topic(store, "first")

    def interfere(sql):
        if "wal_checkpoint" in sql:
            other.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()
            salt = store.file.log_salt()
            other.execute("INSERT INTO topics (id) VALUES (?)", (f"other-{len(seen)}",))
            is_afresh = store.file.log_salt() != salt
            _, _, pages_written = other.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchone()
            seen.append(is_afresh and pages_written > 0)

    store.connection.set_trace_callback(interfere)
    work(store)
    store.connection.set_trace_callback(None)
    assert seen and not any(seen)
    interfere("a bare wal_checkpoint")
    assert seen[-1]


def test_sqlite_makes_no_checkpoints_of_its_own(cli, open_store):
    cli("init")
    assert open_store().value("PRAGMA wal_autocheckpoint") == 0


def test_the_log_stays_short(cli, open_store, monkeypatch):
    cli("init")
    monkeypatch.setattr(store_module, "_LONGEST_LOG", 200_000)
    store = open_store()
    for number in range(40):
        add_topic(store, str(number), 50_000)
        assert Path("campaign.db-wal").stat().st_size < 300_000


def test_saves_go_on_while_a_long_log_is_copied_and_it_still_starts_afresh(
    cli, open_store, monkeypatch
):
    cli("init")
    monkeypatch.setattr(store_module, "_LONGEST_LOG", 200_000)
    store, other, reader = open_store(), open_store(), open_store()
    checkpoint = store.checkpoint
    monkeypatch.setattr(other, "checkpoint", lambda: None)

    def overtaken():
        with reader.reading():
            reader.commit_count()  # so the checkpoint stops short of any later commit
            if not store.file.write_lock.locked():
                add_topic(other, "meanwhile")
            checkpoint()

    monkeypatch.setattr(store, "checkpoint", overtaken)
    add_topic(store, "long", 300_000)
    add_topic(other, "after")
    assert store.column("SELECT id FROM topics ORDER BY id") == ["after", "long", "meanwhile"]
    assert Path("campaign.db-wal").stat().st_size < 300_000


def test_a_checkpoint_waits_for_no_reader_or_writer(cli, open_store):
    cli("init")
    store, other = open_store(), open_store()
    add_topic(store, "first")
    with other.transaction():
        other.insert("topics", id="second")
        store.checkpoint(empty_log=True)
    assert store.column("SELECT id FROM topics ORDER BY id") == ["first", "second"]


def test_a_commit_stands_though_its_checkpoint_fails(cli, open_store, monkeypatch):
    cli("init")
    monkeypatch.setattr(store_module, "_LONGEST_LOG", 0)
    store = open_store()
    unfinished = store.execute("SELECT name FROM sqlite_schema")
    with pytest.raises(sqlite3.OperationalError, match="locked"):
        store.checkpoint()
    add_topic(store, "first")
    unfinished.close()
    assert open_store().column("SELECT id FROM topics") == ["first"]
