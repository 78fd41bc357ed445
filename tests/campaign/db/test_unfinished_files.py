"""Output, backups and uploads that fail or are killed half-way."""

import io
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.servers import WORKBENCH
from workbench.campaign.db.scratch import scratch_folder
from workbench.campaign.ingest import staging

on_posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files and limits")

KILLED_BACKUP = """
import os
from pathlib import Path
from workbench.campaign.db import backup
from workbench.campaign.state.store import Store

Path.replace = Path.touch = lambda path, *_, **__: path.name == "copy" or os._exit(9)
backup.write(Store.open(Path("campaign.db")), Path("copies"))
"""


@pytest.fixture
def full_disk():
    """Makes the disk refuse to let any file that this process writes grow past a size."""
    import resource

    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    yield lambda size: resource.setrlimit(resource.RLIMIT_FSIZE, (size or usual[0], usual[1]))
    resource.setrlimit(resource.RLIMIT_FSIZE, usual)


@pytest.fixture
def judged(pooled, cli, write):
    """Its qrels have 100 kB."""
    pooled()
    cli("add judgments", write("grades", "".join(f"t1 0 {n:090} 1\n" for n in range(1000))))


@on_posix
def test_a_full_disk_leaves_the_old_export(judged, cli, write, full_disk):
    old = write("out/qrels.txt", "the old qrels\n")
    full_disk(50_000)
    failed = cli("export qrels -o", old, fails=True)
    full_disk(None)
    assert "out/qrels.txt: File too large" in failed.stderr
    assert list(old.parent.iterdir()) == [old] and old.read_text() == "the old qrels\n"


@on_posix
def test_a_full_disk_leaves_no_half_of_the_packs(judged, cli, full_disk):
    full_disk(50_000)
    cli("export packs -o packs", fails=True)
    full_disk(None)
    assert list(Path("packs").iterdir()) == []
    cli("export packs -o packs")
    assert [path.name for path in Path("packs").iterdir()] == ["one"]


@on_posix
def test_output_keeps_links_and_permissions_and_can_go_to_a_device(pooled, cli, write):
    pooled()
    expected = cli("export pool").stdout
    (real := write("real.tsv", "old")).chmod(0o640)
    Path("link.tsv").symlink_to(real)
    cli("export pool -o link.tsv")
    assert (real.read_text(), real.stat().st_mode & 0o777) == (expected, 0o640)
    command = [*WORKBENCH, "export", "pool", "-o", "/dev/stdout"]
    assert subprocess.check_output(command, text=True) == expected


def test_a_backup_clears_what_a_killed_one_left_but_not_one_at_work(pooled, cli):
    pooled()
    (copies := Path("copies")).mkdir()
    with scratch_folder(copies) as at_work:
        assert subprocess.run([sys.executable, "-c", KILLED_BACKUP]).returncode == 9
        assert len(list(copies.glob(".*/copy"))) == 1
        cli("backup copies")
        assert [path.name for path in copies.glob(".*")] == [at_work.name]
    assert [path.suffix for path in copies.iterdir()] == [".db"]


def test_a_second_server_leaves_the_first_ones_uploads(pooled, serve, invite):
    pooled()
    waiting, importing, forgotten = (
        staging.stage(Path("campaign.db"), [("a.txt", io.BytesIO(b"a"))]) for _ in range(3)
    )
    os.utime(forgotten.folder, (0, 0))
    with importing.in_use():
        assert serve().call(invite("ann"), "/api/next")[0] == 200
        assert waiting.files and importing.files and not forgotten.folder.exists()


@on_posix
def test_a_full_disk_tells_a_team_to_try_again(pooled, client, full_disk):
    pooled()
    team = client("red", "team")
    run = "".join(f"t1 Q0 d{rank} {rank} {-rank} mine\n" for rank in range(1, 900))
    team.get("/")  # so that the campaign is open already
    full_disk(10_000)
    reply = team.post("/api/runs", data=run)
    full_disk(None)
    assert reply.status_code == 503 and "could not store" in reply.json["error"]
    assert list(Path("campaign.db-uploads").iterdir()) == []
