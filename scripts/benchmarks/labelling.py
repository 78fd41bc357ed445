"""Labelling through the tests' stand-in endpoint: its pace while people judge, and under kills."""

import random
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from benchmarks import synthetic
from benchmarks.measuring import WORKBENCH, Caller, invite, report, serving, workbench
from tests.support.endpoints import StandIn
from workbench.campaign.state.store import Store

_TOPICS, _EACH = 50, 100
_PAIRS = _TOPICS * _EACH
_ASSESSORS = 10
_KILLS = 10


def main(_: Path) -> None:
    rows = []
    for latency, parallel in ((0.1, 8), (0.5, 32)):
        with tempfile.TemporaryDirectory() as scratch, StandIn() as endpoint:
            endpoint.latency = latency
            folder = _campaign(Path(scratch))
            rows.append([f"{latency} s", str(parallel), *_pace(folder, endpoint, parallel)])
    columns = ["latency", "parallel", "whole command", "of the best possible", "people's saves"]
    report([*columns, "median", "99th percentile"], rows)
    with tempfile.TemporaryDirectory() as scratch, StandIn() as endpoint:
        counts = [_KILLS, *_kills(_campaign(Path(scratch)), endpoint)]
    report(["kills", "labels", "different pairs", "requests"], [[f"{n:,}" for n in counts]])


def _campaign(folder: Path) -> Path:
    pairs = (
        f"{t}\t{synthetic.doc_id(t, n)}\n" for t in range(1, _TOPICS + 1) for n in range(_EACH)
    )
    (folder / "pool.tsv").write_text("".join(pairs))
    workbench(folder, "init")
    workbench(folder, "add", "topics", synthetic.write_topics(folder / "topics.tsv", _TOPICS))
    workbench(
        folder, "add", "documents", synthetic.write_passages(folder / "d.tsv", _TOPICS, _EACH)
    )
    workbench(folder, "add", "pool", "pool.tsv")
    return folder


def _start(folder: Path, endpoint: StandIn, parallel: int) -> subprocess.Popen[bytes]:
    options = ["--url", endpoint.url, "--model", "stand-in", "--parallel", str(parallel)]
    return subprocess.Popen([WORKBENCH, "label", *options], cwd=folder, stderr=subprocess.DEVNULL)


def _pace(folder: Path, endpoint: StandIn, parallel: int) -> list[str]:
    """Each assessor saves about once a second, and any error that one meets ends the benchmark."""
    tokens = invite(folder, *(f"assessor-{number}" for number in range(_ASSESSORS)))
    with serving(folder) as port, ThreadPoolExecutor(_ASSESSORS) as threads:

        def judge(number: int) -> list[float]:
            assessor, saves, pauses = Caller(port, tokens[number]), [], random.Random(number)
            while job.poll() is None:
                time.sleep(pauses.uniform(0.5, 1.5))
                saves.append(assessor.judge_next()[1])
            return saves

        start, job = time.perf_counter(), _start(folder, endpoint, parallel)
        judging = threads.map(judge, range(_ASSESSORS))
        if job.wait() or len(endpoint.asked) != _PAIRS:
            raise RuntimeError("not every pair was labelled")
        took, saves = time.perf_counter() - start, np.concatenate(list(judging))
    best = _PAIRS * endpoint.latency / parallel
    waits = (f"{1000 * wait:.1f} ms" for wait in np.percentile(saves, [50, 99]))
    return [f"{took:.1f} s", f"{best / took:.1%}", f"{len(saves):,}", *waits]


def _kills(folder: Path, endpoint: StandIn) -> list[int]:
    endpoint.latency = 0.02
    for moment in sorted(random.Random(0).sample(range(_PAIRS - 200), _KILLS)):
        with _start(folder, endpoint, 8) as job:
            enough = max(moment, len(endpoint.asked) + 1)
            while len(endpoint.asked) < enough:
                if job.poll() is not None:
                    raise RuntimeError("the job ended before it was killed")
                time.sleep(0.001)
            job.kill()
    if _start(folder, endpoint, 8).wait():
        raise RuntimeError("the last job failed")
    with Store.open(folder / "campaign.db") as store:
        labelled = list(map(tuple, store.rows("SELECT topic_id, doc_id FROM judgments")))
    return [len(labelled), len(set(labelled)), len(endpoint.asked)]
