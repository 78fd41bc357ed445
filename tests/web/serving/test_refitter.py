import shutil
import time
from pathlib import Path

from workbench.web.serving import refitter


def test_no_process_is_started_on_a_file_that_took_the_campaigns_name(
    pooled, cli, write, monkeypatch, caplog
):
    pooled()
    cli("add runs", write("two.txt", "t1 Q0 x 1 2 two\nt1 Q0 y 2 1 two\n"))
    cli("pool --strategy learned --budget 5")
    cli("backup copy.db")
    monkeypatch.setattr(refitter, "_RETRY_SECONDS", 0.01)
    with refitter.Refitter(Path("campaign.db")) as running:
        first = running._process
        assert first
        shutil.move("copy.db", "campaign.db")
        deadline = time.monotonic() + 60
        while caplog.text.count("moved, deleted or replaced") < 3:
            assert time.monotonic() < deadline
            time.sleep(0.01)
        assert first.poll() is not None and running._process is None
