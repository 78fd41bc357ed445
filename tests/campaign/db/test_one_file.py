"""The one file holds all that was saved, however the server ends and wherever the file goes."""

import os
import shutil
import signal
import sqlite3
import time
from contextlib import closing
from pathlib import Path, PurePosixPath, PureWindowsPath

import pytest

from tests.support.paths import ROOT
from workbench.campaign.db import campaign_file
from workbench.campaign.state.store import Store
from workbench.errors import StorageError

on_posix = pytest.mark.skipif(os.name != "posix", reason="needs signals, and moves an open file")


def judge(server, token, pair):
    body = {"topic_id": pair[0], "doc_id": pair[1], "grade": 1}
    return server.call(token, "/api/judgments", body)


@pytest.fixture
def judged(pooled, invite, serve, cli):
    """A server that has saved seven pairs since backup.db was made, and a way to save one more."""
    (*pairs, last), token = pooled(topics=1, documents=8), invite("ann", "coordinator")
    cli("backup backup.db")
    server = serve()
    assert [judge(server, token, pair)[0] for pair in pairs] == [201] * 7
    return server, lambda: judge(server, token, last)


def judgments_in(name):
    """In a plain copy of the file, with no log beside it."""
    with closing(sqlite3.connect(shutil.copy(name, "plain-copy"))) as copy:
        assert copy.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        return copy.execute("SELECT count(*) FROM judgments").fetchone()[0]


def wait_for_an_empty_log():
    deadline = time.monotonic() + 60
    while Path("campaign.db-wal").stat().st_size:
        assert time.monotonic() < deadline
        time.sleep(0.02)


@on_posix
@pytest.mark.parametrize("name", ["SIGHUP", "SIGTERM", "SIGQUIT"])
def test_a_signal_to_stop_leaves_one_file(request, name):
    # Tests that run in the background may ignore the signal, and the server would inherit that.
    number = getattr(signal, name)
    before = signal.signal(number, signal.SIG_DFL)
    server, _ = request.getfixturevalue("judged")
    signal.signal(number, before)
    server.process.send_signal(number)
    assert server.process.wait(60) == 0
    assert judgments_in("campaign.db") == 7
    assert not Path("campaign.db-wal").exists()


def test_an_idle_server_can_be_killed_and_a_backup_copied_over_its_file(judged):
    server, _ = judged
    wait_for_an_empty_log()
    server.kill()
    assert judgments_in("campaign.db") == 7
    shutil.copy("backup.db", "campaign.db")
    with Store.open(Path("campaign.db")) as store:
        assert store.column("PRAGMA integrity_check") == ["ok"]
        assert store.value("SELECT count(*) FROM judgments") == 0


@on_posix
@pytest.mark.parametrize("fate", ["renamed", "deleted", "replaced", "log deleted"])
def test_saving_stops_when_the_file_goes_and_what_was_saved_is_kept(judged, fate):
    server, save_another = judged
    campaign = Path("campaign.db")
    {
        "renamed": lambda: campaign.rename("renamed.db"),
        "deleted": lambda: [
            path.unlink() for path in list(Path().glob("campaign.db*")) if path.is_file()
        ],
        "replaced": lambda: Path("backup.db").replace(campaign),
        "log deleted": Path("campaign.db-wal").unlink,
    }[fate]()
    status, reply = save_another()
    assert status == 503 and "moved, deleted or replaced" in reply
    kept = Path(server.wait_for(r"All that was saved is in (.+\.db)\.")[1])
    expected = {"renamed": "renamed.db", "log deleted": "campaign.db"}
    assert kept.match(expected.get(fate, "campaign-rescued-*.db"))
    assert save_another()[0] == 503
    server.process.terminate()
    server.process.wait(60)
    assert judgments_in(kept) == 7
    assert not Path("campaign.db-wal").exists()
    if fate == "replaced":
        assert judgments_in(campaign) == 0


@on_posix
def test_a_program_whose_file_was_renamed_leaves_its_work_in_it(pooled):
    pooled()
    with Store.open(Path("campaign.db")) as store:
        with store.transaction():
            store.insert("topics", id="saved")
        Path("campaign.db").rename("renamed.db")
        with pytest.raises(StorageError, match="moved"), store.transaction():
            store.insert("topics", id="refused")
    with Store.open(Path("renamed.db")) as store:
        assert store.column("SELECT id FROM topics ORDER BY id") == ["saved", "t1", "t2"]


def test_saving_stops_when_a_backup_is_copied_over_the_served_file(judged):
    _, save_another = judged
    wait_for_an_empty_log()
    shutil.copy("backup.db", "campaign.db")
    status, reply = save_another()
    assert status == 503 and "replaced" in reply


@pytest.mark.parametrize("copied", ["older.db", "before-the-checkpoint.db", "other.db"])
def test_a_log_is_never_applied_to_another_file(pooled, cli, open_store, copied):
    pooled()
    cli("init --db other.db")
    shutil.copy("campaign.db", "older.db")
    store = open_store()
    for number in range(6):
        with store.transaction():
            store.insert("topics", id=f"new-{number}")
        if number == 1:
            cli("backup before-the-checkpoint.db")
        if number == 2:
            store.checkpoint()
    # These are the two files as a kill would leave them.
    log = Path(shutil.copy("campaign.db-wal", "killed.db-wal")).read_bytes()
    shutil.copy(copied, "killed.db")
    assert "killed.db-wal: this log does not fit" in cli("status --db killed.db", fails=True).stderr
    assert Path("killed.db").read_bytes() == Path(copied).read_bytes()
    assert Path("killed.db-wal").read_bytes() == log
    shutil.copy("campaign.db", "killed.db")
    assert "new-5" in cli("topics --db killed.db").stdout


def test_the_log_of_a_killed_older_version_is_taken_in(open_store):
    shutil.copy(ROOT / "tests/format_1/campaign.sqlite", "old.db")
    with closing(sqlite3.connect("old.db", isolation_level=None)) as old:
        old.execute("INSERT INTO topics (id) VALUES ('last')")
        for ending in ("", "-wal"):
            shutil.copy(f"old.db{ending}", f"campaign.db{ending}")
    for store in (open_store(), open_store()):
        assert store.value("SELECT 1 FROM topics WHERE id = 'last'")


@pytest.mark.parametrize(
    ("path", "uri", "is_on_a_share"),
    [
        (PureWindowsPath(r"\\lab\share\a #1.db"), "file:////lab/share/a%20%231.db", True),
        (PureWindowsPath(r"C:\work\a.db"), "file:///C:/work/a.db", False),
        (PurePosixPath("/work/50%?.db"), "file:///work/50%25%3F.db", False),
    ],
)
def test_a_path_becomes_a_uri_with_no_authority(path, uri, is_on_a_share):
    assert (campaign_file.uri(path), campaign_file.is_on_a_share(path)) == (uri, is_on_a_share)


@pytest.mark.parametrize("command", ["init", "status", "restore backup.db"])
def test_a_campaign_on_a_windows_share_is_refused(cli, monkeypatch, command):
    monkeypatch.setattr(Path, "resolve", lambda path: PureWindowsPath(r"\\lab\share", path.name))
    assert "on a network share" in cli(command, fails=True).stderr
    assert not list(Path().iterdir())
