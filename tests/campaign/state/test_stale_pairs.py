"""After a large change, readers see current pairs, and assessors do not wait for all of them."""

import subprocess
import sys

import pytest

from workbench.campaign.db.connection import Connection
from workbench.campaign.state.store import reads_pairs
from workbench.campaign.status import progress

KILLED_WRITER = """
import os, pathlib
from workbench.campaign.contents import edit_settings
from workbench.campaign.state import pairs, store
campaign = store.Store.open(pathlib.Path("campaign.db"))
pairs.catch_up = lambda *_: os._exit(9)
edit_settings.change(campaign, overlap=2)
"""


def stale_topics(store):
    return Connection.execute(store, "SELECT count(*) FROM topics WHERE stale").fetchone()[0]


@pytest.fixture
def store(pooled, open_store):
    """Four topics of three pairs, whose overlap was raised by a writer that died on committing."""
    pooled(topics=4)
    assert subprocess.run([sys.executable, "-c", KILLED_WRITER], check=False).returncode == 9
    store = open_store()
    assert stale_topics(store) == 4
    return store


def in_a_snapshot(store):
    with store.snapshot():
        return store.value("SELECT sum(missing) FROM pairs")


@pytest.mark.parametrize(
    "read",
    [
        lambda store: store.value("SELECT sum(missing) FROM pairs"),
        lambda store: sum(store.column("SELECT missing FROM live_pairs")),
        lambda store: progress.status(store).total("missing"),
        in_a_snapshot,
    ],
)
def test_no_reader_sees_the_pairs_that_a_killed_writer_left(store, read):
    assert read(store) == 4 * 3 * 2


def test_every_view_that_is_built_on_pairs_makes_a_reader_catch_up(pooled, open_store):
    pooled()
    store, tables, on_pairs = open_store(), set(), []
    views = store.column("SELECT name FROM sqlite_schema WHERE type = 'view'")
    # SQLite itself reports each table that a statement reads, through any depth of views.
    store.connection.set_authorizer(lambda _action, table, *_: tables.add(table) or 0)
    for view in views:
        tables.clear()
        store.connection.execute(f"SELECT * FROM {view}").fetchall()
        if "pairs" in tables:
            on_pairs.append(view)
    assert "live_pairs" in on_pairs
    assert [view for view in on_pairs if not reads_pairs(f"SELECT * FROM {view}")] == []


def test_an_assessor_waits_only_for_their_own_topic(store, client):
    ann = client("ann")
    pairs = ann.next()
    assert {topic for topic, _ in pairs} == {"t1"}
    ann.judge(pairs[0], 1)
    row = {"topic_id": "t1", "doc_id": pairs[0][1]}
    assert ann.post("/my-judgments", data=row | {"grade": 0}).status_code == 303
    assert ann.post("/api/later", json=row | {"doc_id": pairs[1][1]}).status_code == 200
    for path in ("/", "/judge", "/my-judgments", "/api/changes", "/api/topic?topic_id=t1"):
        assert ann.get(path).status_code in (200, 302)
    assert ann.post("/api/judgments", json=row | {"doc_id": "no", "grade": 1}).status_code == 404
    assert stale_topics(store) == 3


def test_assessors_alone_get_all_the_work_that_a_killed_writer_made(store, client):
    assert [len(client(name).judge_all()) for name in ("ann", "bo", "cy")] == [12, 12, 0]


def test_a_write_inside_a_snapshot_is_not_lost_in_silence(pooled, open_store):
    pooled()
    store = open_store()
    with pytest.raises(AssertionError, match="no write"), store.snapshot(), store.transaction():
        store.execute("UPDATE campaign SET pass_mark = 1")
