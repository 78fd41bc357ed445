import subprocess
import sys
import threading
from pathlib import Path

from tests.support.pages import finished, text_of
from workbench.campaign.contents import runs
from workbench.campaign.ingest import jobs

# Stages a run as an upload's import does, and dies before the last commit.
KILLED_HALF_WAY = """
import io, os, threading
from pathlib import Path
from workbench.campaign.ingest import jobs, staging, uploads
from workbench.campaign.state.store import Store

sent = staging.stage(Path("campaign.db"), [("a.txt", io.BytesIO(b"t Q0 d 1 1 a"))])
def work(store, _):
    uploads.add(store, uploads.KINDS["runs"], sent, uploads.Choices(), lambda _: os._exit(9))
jobs.start(Store.open(Path("campaign.db")), "Runs", work)
threading.Event().wait(30)
"""


def test_judging_goes_on_while_a_job_shows_its_progress(pooled, coordinator, open_store):
    pooled()
    boss, half_way, go_on = coordinator(), threading.Event(), threading.Event()

    def work(store, on_progress):
        on_progress(0.5)
        half_way.set()
        go_on.wait(30)
        return [f"{store.value('SELECT count(*) FROM judgments')} judged"]

    job = {"job": jobs.start(open_store(), "Counting", work)}
    half_way.wait(30)
    running = {"state": "running", "share_done": 0.5, "report": []}
    assert boss.get("/api/job", query_string=job).json == running
    boss.judge(boss.next()[0], 1)
    go_on.set()
    assert finished(boss, job) == ("done", ["1 judged"])


def test_a_fault_goes_to_the_log_and_not_to_the_page(coordinator, open_store, caplog):
    boss = coordinator()
    state, report = finished(boss, {"job": jobs.start(open_store(), "Dividing", lambda *_: 1 / 0)})
    assert state == "failed"
    assert "ZeroDivisionError" in caplog.text
    assert "ZeroDivisionError" not in report[0]


def test_after_a_restart_a_job_is_interrupted_and_its_files_are_gone(cli, coordinator, open_store):
    cli("init")
    assert subprocess.run([sys.executable, "-c", KILLED_HALF_WAY]).returncode == 9
    assert list(Path("campaign.db-uploads").rglob("a.txt"))
    (job,) = jobs.recent(open_store())
    assert "interrupted" in text_of(coordinator().get(f"/job?job={job.id}"))
    assert runs.listing(open_store()) == []
    assert list(Path("campaign.db-uploads").iterdir()) == []
