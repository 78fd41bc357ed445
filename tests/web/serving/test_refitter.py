import shutil
import time

from workbench.campaign.db.campaign_file import identity
from workbench.web.serving import refitter
from workbench.web.serving.worker import Worker


def test_no_process_is_started_on_a_file_that_took_the_campaigns_name(
    pooled, cli, write, open_store, monkeypatch, caplog
):
    pooled()
    cli("add runs", write("two.txt", "t1 Q0 x 1 2 two\nt1 Q0 y 2 1 two\n"))
    cli("pool --strategy learned --budget 5")
    cli("backup copy.db")
    monkeypatch.setattr(refitter, "_RETRY_SECONDS", 0.01)
    monkeypatch.setattr(refitter, "_FIRST_FIT_SECONDS", 60)
    path = open_store().path
    with Worker(path, identity(path)) as worker, refitter.Refitter(path, worker) as running:
        first = worker.process
        assert running._call
        shutil.move("copy.db", "campaign.db")
        first.kill()
        deadline = time.monotonic() + 60
        while caplog.text.count("moved, deleted or replaced") < 3:
            assert time.monotonic() < deadline
            time.sleep(0.01)
        assert worker.process is first and running._call is None


def test_a_worker_that_starts_late_does_not_open_such_a_file(pooled, cli, open_store, capfd):
    pooled()
    cli("backup copy.db")
    path = open_store().path
    worker = Worker(path, identity(path))
    shutil.move("copy.db", "campaign.db")
    with worker:
        assert worker.process.wait(60) == 1
    assert "moved, deleted or replaced" in capfd.readouterr().err
