"""A change to many topics lets saves through, and is all or nothing when it is killed."""

import shutil
import subprocess
import sys
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import pytest

from workbench.campaign.contents import batched_import, past_imports, people, topics
from workbench.campaign.db import batches
from workbench.campaign.db.connection import Connection
from workbench.campaign.db.settings import Settings
from workbench.campaign.export import freezing
from workbench.campaign.ingest import judgment_import, topic_import
from workbench.campaign.judging import queues, saving
from workbench.campaign.pool import pool_steps
from workbench.campaign.qrels import releases
from workbench.campaign.state import pairs, stale_marks
from workbench.campaign.state.store import Store
from workbench.errors import WorkbenchError
from workbench.records import Judgment, Topic

TOPICS = [f"t{number:04}" for number in range(60)]
# So few topics now count as many, and by this clock a turn takes about eight on any machine.
SETUP = """
import itertools, os, pathlib, types
from workbench.campaign.contents import edit_settings, past_imports, people
from workbench.campaign.db import batches
from workbench.campaign.export import freezing
from workbench.campaign.ingest import judgment_import, topic_import
from workbench.campaign.pool import pool_steps
from workbench.campaign.state import pairs, stale_marks
from workbench.campaign.state.store import Store
from workbench.records import Judgment, Topic
batches.time = types.SimpleNamespace(
    perf_counter=itertools.count(0, batches._TURN_SECONDS / 8).__next__)
stale_marks._TOPICS_IN_A_STATEMENT, stale_marks._MARKED_AT_ONCE = 1, 10
pool_steps._LARGEST_AT_ONCE, pairs._PAIRS_IN_A_PART = 100, 10
TOPICS = [f"t{number:04}" for number in range(60)]
"""
ACTIONS = {
    "extend": "pool_steps.extend(store, pool_steps.listed_step("
    "'file', [(one, 'c') for one in [*TOPICS, 'new']], 'listed'))",
    "freeze": "freezing.freeze(store, 'one', freezing.FreezeRequest())",
    "topics": "topic_import.add_records(store, [('f', Topic(one, 'Title')) for one in TOPICS])",
    "settings": "edit_settings.change(store, overlap=2)",
    "exclude": "people.set_excluded(store, 'old', True)",
    "withdraw": "pool_steps.set_withdrawn(store, 1, True)",
    "import": "judgment_import.add_records("
    "store, [Judgment(one, 'b', 1, 'new') for one in TOPICS])",
    "take back": "past_imports.take_back(store, past_imports.listing(store)[0].id)",
}
KILL_AT_THE_THIRD_BATCH = """
store, number, batch = Store.open(pathlib.Path("campaign.db")), itertools.count(1), Store.batch
Store.batch = lambda self: os.kill(os.getpid(), 9) if next(number) == 3 else batch(self)
"""


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """Each topic has a and b pooled, and a and the unpooled z judged."""
    path = tmp_path_factory.mktemp("large") / "campaign.db"
    with Store.create(path, Settings()) as store:
        pooled = [(topic, document) for topic in TOPICS for document in "ab"]
        pool_steps.extend(store, pool_steps.listed_step("file", pooled, "listed"))
        judged = [Judgment(topic, document, 1, "old") for topic in TOPICS for document in "az"]
        judgment_import.add_records(store, judged)
        people.invite(store, "ann")
    return path


@pytest.fixture
def store(original, open_store):
    shutil.copy(original, "campaign.db")
    return open_store()


@pytest.fixture
def act(monkeypatch):
    for module, name in [
        (batches, "time"),
        (stale_marks, "_TOPICS_IN_A_STATEMENT"),
        (stale_marks, "_MARKED_AT_ONCE"),
        (pool_steps, "_LARGEST_AT_ONCE"),
        (pairs, "_PAIRS_IN_A_PART"),
    ]:
        monkeypatch.setattr(module, name, getattr(module, name))  # so that it is put back
    names = {}
    exec(SETUP, names)
    return lambda store, action: exec(ACTIONS[action], names | {"store": store})


def seen(store):
    """What readers find."""
    return (
        list(map(tuple, store.rows("SELECT topic_id, doc_id, pooled, missing, grade FROM pairs"))),
        pool_steps.size(store),
        [row[1:] for row in pool_steps.steps(store).rows],
        list(map(tuple, store.rows("SELECT id, title FROM topics ORDER BY id"))),
        [(one.checksum, releases.grades(store, one.name)) for one in releases.listing(store)],
        store.value("SELECT count(*) FROM release_topics"),
        list(map(str, past_imports.listing(store))),
    )


@pytest.fixture
def after_each_commit(store, monkeypatch):
    """Call a function with the number of rows that each of the store's transactions wrote."""
    transaction, functions = Connection.transaction, []

    @contextmanager
    def watched(self):
        is_outer, before = not self.connection.in_transaction, self.connection.total_changes
        with transaction(self):
            yield
        for function in functions if is_outer and self is store else ():
            function(self.connection.total_changes - before)

    monkeypatch.setattr(Connection, "transaction", watched)
    return functions.append


@pytest.fixture
def once_begun(after_each_commit):
    """Run a rival after the store's third commit, when some rows are staged."""
    number = count(1)
    return lambda rival: after_each_commit(lambda _: next(number) == 3 and rival())


@pytest.mark.parametrize("action", ACTIONS)
def test_a_killed_change_leaves_all_or_nothing(store, original, act, action, monkeypatch):
    with Store.open(Path(shutil.copy(original, "other.db"))) as other:
        before = seen(other)
        act(other, action)
        after = seen(other)
    assert before != after
    script = SETUP + KILL_AT_THE_THIRD_BATCH + ACTIONS[action]
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode in (9, -9)
    if action in ("extend", "freeze", "topics"):
        assert store.value("SELECT 1 FROM imports WHERE finished_at IS NULL")
        with store.transaction():
            store.mark_stale(TOPICS)
        assert seen(store) == before
        monkeypatch.setattr(batched_import, "_ABANDONED_AFTER_SECONDS", 0)
        act(store, action)
        assert not store.value("SELECT 1 FROM imports WHERE finished_at IS NULL")
        assert not store.rows("PRAGMA foreign_key_check")
    else:
        assert stale_marks.are_pending(store)
    assert seen(store) == after


@pytest.mark.parametrize("action", sorted(ACTIONS.keys() - {"topics", "import"}))
def test_saves_go_through_all_along(store, open_store, act, after_each_commit, action):
    desk, written = open_store(), []
    desk.catches_up = False

    def save(rows):
        saving.save(desk, people.named(desk, "ann"), Judgment(TOPICS[len(written)], "b", 0))
        written.append(rows)

    after_each_commit(save)
    act(store, action)
    assert len(written) > 5
    assert max(written) < len(TOPICS)
    assert desk.value("SELECT count(*) FROM pairs WHERE grade = 0") == len(written)
    if action == "freeze":
        assert releases.grades(store, "one") == {topic: {"a": 1, "z": 1} for topic in TOPICS}


def test_a_step_that_is_taken_twice_at_once_stands_once(store, open_store, act, once_begun):
    once_begun(lambda: act(open_store(), "extend"))
    act(store, "extend")
    assert store.value("SELECT count(*) FROM pool_steps") == 2
    assert store.value("SELECT count(*) FROM picks") == 2 * len(TOPICS) + 1


@pytest.mark.parametrize(
    ("rival", "refusal", "rows"),
    [("freeze", "a release 'one' already", len(TOPICS)), ("take back", "just been taken back", 0)],
)
def test_a_release_that_is_overtaken_leaves_nothing(
    store, open_store, act, once_begun, rival, refusal, rows
):
    once_begun(lambda: act(open_store(), rival))
    with pytest.raises(WorkbenchError, match=refusal):
        freezing.freeze(store, "one", freezing.FreezeRequest())
    assert store.value("SELECT count(*) FROM release_topic_rows") == rows


def test_a_text_that_is_edited_during_an_import_is_not_replaced_unasked(
    store, open_store, act, once_begun
):
    once_begun(lambda: topics.edit(open_store(), Topic(TOPICS[0], "Edited")))
    with pytest.raises(WorkbenchError, match="with another text"):
        act(store, "topics")
    assert topics.titles(store) == {TOPICS[0]: "Edited"}


def test_a_judgment_saved_just_before_the_lock_keeps_its_import(store, open_store, monkeypatch):
    topic_import.add_records(store, [("f", Topic(TOPICS[0], "Title"))])
    desk = open_store()

    def save(*_):
        saving.save(desk, people.named(desk, "ann"), Judgment(TOPICS[0], "b", 0))
        return []

    monkeypatch.setattr(past_imports, "_unpooled", save)
    with pytest.raises(WorkbenchError, match="judgments depend on this import"):
        past_imports.take_back(store, past_imports.listing(store)[0].id)


def test_no_withdrawn_pair_is_handed_out_while_marks_are_pending(store, act):
    store.catches_up = False
    act(store, "withdraw")
    assert stale_marks.are_pending(store)
    assert queues.next_pairs(store, people.named(store, "ann"), 1) == []
