"""Backups, permissions, and files that cannot be used."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.servers import WORKBENCH
from workbench.campaign.qrels import resolve
from workbench.campaign.state.store import Store

on_posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="limits another process's files")


def judge(server, token, pair):
    body = {"topic_id": pair[0], "doc_id": pair[1], "grade": 1}
    return server.call(token, "/api/judgments", body)


def judged_in(path):
    with Store.open(Path(path)) as store:
        assert store.column("PRAGMA integrity_check") == ["ok"]
        assert store.value("PRAGMA journal_mode") == "wal"
        pairs = set(map(tuple, store.rows("SELECT topic_id, doc_id FROM judgments")))
        assert set(resolve.resolved(store).pairs()) == pairs
    return pairs


def test_a_backup_is_consistent_while_judging_goes_on(pooled, serve, invite, cli):
    pairs, token, server = pooled(documents=100), invite("ann", "coordinator"), serve()
    saved, backups = [], []

    def judge_all():
        for pair in pairs:
            assert judge(server, token, pair)[0] == 201
            saved.append(pair)

    with ThreadPoolExecutor() as threads:
        judging = threads.submit(judge_all)
        while len(backups) < 2 or not judging.done():
            backups.append(len(saved))
            cli(f"backup {len(backups)}.db")
            held = judged_in(f"{len(backups)}.db")
            assert len(held) >= backups[-1] and held == set(pairs[: len(held)])
        judging.result()


def test_a_backup_never_overwrites(pooled, cli, write):
    pooled()
    write("notes.txt", "mine")
    write("old.db-wal", "left behind")
    for name in ("notes.txt", "campaign.db", "old.db"):
        assert "never overwrites" in cli(f"backup {name}", fails=True).stderr
    assert Path("notes.txt").read_text() == "mine"
    assert "choose another place" in cli("backup no/such/folder.db", fails=True).stderr
    Path("copies").mkdir()
    cli("backup copies")
    (copy,) = Path("copies").iterdir()
    assert cli("export pool --db", copy).stdout == cli("export pool").stdout


def test_an_export_never_overwrites_the_campaign(pooled, cli):
    pooled()
    assert "campaign itself" in cli("export pool -o campaign.db", fails=True).stderr
    cli("status")


def test_a_backup_can_be_downloaded(pooled, client, write, tmp_path, monkeypatch):
    pairs, boss = pooled(), client("boss", "coordinator")
    boss.judge(pairs[0], 1)
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    with boss.get("/downloads/backup") as reply:
        assert judged_in(write("copy.db", reply.data)) == {pairs[0]}
    assert not list(scratch.iterdir())


@on_posix
def test_only_the_owner_can_read_what_we_create(pooled, serve, invite, cli):
    usual = os.umask(0)
    try:
        pairs, token, server = pooled(), invite("ann", "coordinator"), serve()
        judge(server, token, pairs[0])
        cli("backup copy.db")
    finally:
        os.umask(usual)
    for name in ("campaign.db", "campaign.db-wal", "campaign.db-shm", "copy.db"):
        assert Path(name).stat().st_mode & 0o777 == 0o600, name


@on_linux
def test_a_full_disk_refuses_judgments_until_there_is_space(pooled, serve, invite):
    import resource

    pairs, token, server = pooled(documents=100), invite("ann", "coordinator"), serve()
    unlimited = resource.RLIM_INFINITY
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (300_000, unlimited))
    replies = {pair: judge(server, token, pair) for pair in pairs[:40]}
    saved = {pair for pair, (status, _) in replies.items() if status == 201}
    refused = [replies[pair] for pair in replies.keys() - saved]
    assert saved and refused
    assert all(code == 503 and "space" in json.loads(text)["error"] for code, text in refused)
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))
    assert judge(server, token, pairs[-1])[0] == 201
    server.kill()
    assert judged_in("campaign.db") == saved | {pairs[-1]}


@on_linux
@pytest.mark.parametrize("command", ["backup copy.db", "add judgments many.txt"])
def test_a_full_disk_stops_a_command_and_leaves_nothing(pooled, write, command):
    import resource

    pooled()
    write("many.txt", "".join(f"t1 0 d{number} 1\n" for number in range(5000)))
    files = set(Path().iterdir())
    done = subprocess.run(
        [*WORKBENCH, *command.split()],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000)),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1 and "space" in done.stderr and "Traceback" not in done.stderr
    assert judged_in("campaign.db") == set()
    assert set(Path().iterdir()) == files


@on_posix
@pytest.mark.parametrize("command", ["serve --port 0", "invite ann"])
def test_a_read_only_file_is_named_and_works_once_mended(pooled, command):
    # Root may write any file, unless it gives that power up.
    humbled = ["setpriv", "--bounding-set=-dac_override"] if os.getuid() == 0 else []
    if humbled and not shutil.which("setpriv"):
        pytest.skip("as root, this needs setpriv")

    def run(words):
        command = [*humbled, *WORKBENCH, *words.split()]
        return subprocess.run(command, capture_output=True, text=True, timeout=60)

    pooled()
    Path("campaign.db").chmod(0o400)
    done = run(command)
    assert done.returncode == 1 and "read-only" in done.stderr, done.stderr
    assert "Traceback" not in done.stderr
    assert "-shm" in done.stderr  # which SQLite has just made, as read-only as the file
    for path in Path().glob("campaign.db*"):
        path.chmod(0o600)
    assert run("invite bob").returncode == 0


@pytest.mark.parametrize("command", ["serve", "backup copy.db", "release first", "export qrels"])
def test_a_file_that_is_no_campaign_is_left_alone(cli, write, command):
    with closing(sqlite3.connect("other.db")) as other:
        other.execute("CREATE TABLE things (name)")
    for path in (write("notes.txt", "some notes\n" * 200), write("empty", ""), Path("other.db")):
        before = path.read_bytes()
        assert "not a campaign file" in cli(f"{command} --db", path, fails=True).stderr
        assert path.read_bytes() == before
