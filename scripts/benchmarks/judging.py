"""Saving a judgment and fetching the next pairs: alone, and in a crowd during a large import."""

import random
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from benchmarks import synthetic
from benchmarks.measuring import WORKBENCH, Caller, invite, report, serving, workbench

_JUDGMENTS = 2000
_ASSESSORS = 50
_LONGEST_IMPORT_SECONDS = 900


def main(_: Path) -> None:
    alone, crowded = [], []
    for topics, each in ((50, 1000), (250, 4000)):
        with tempfile.TemporaryDirectory() as scratch:
            folder = _campaign(Path(scratch), topics, each)
            alone.append([f"{topics * each:,}", *_alone(folder)])
    report(["pairs", "save and next, median", "mean", "99th percentile"], alone)
    for pause in (1.0, 0.0):
        with tempfile.TemporaryDirectory() as scratch:
            folder = _campaign(Path(scratch), 100, 4000)
            crowded.append([f"{pause:g} s", *_during_an_import(folder, pause)])
    columns = ["pause between judgments", "import", "saves", "median", "99th percentile", "slowest"]
    report(columns, crowded)


def _campaign(folder: Path, topics: int, each: int) -> Path:
    pairs = (f"{t}\t{synthetic.doc_id(t, n)}\n" for t in range(1, topics + 1) for n in range(each))
    (folder / "pool.tsv").write_text("".join(pairs))
    workbench(folder, "init")
    workbench(folder, "add", "topics", synthetic.write_topics(folder / "topics.tsv", topics))
    workbench(folder, "add", "documents", synthetic.write_passages(folder / "d.tsv", topics, each))
    workbench(folder, "add", "pool", "pool.tsv")
    return folder


def _alone(folder: Path) -> list[str]:
    (token,) = invite(folder, "assessor")
    with serving(folder) as port:
        assessor = Caller(port, token)
        times = np.array([sum(assessor.judge_next()) for _ in range(_JUDGMENTS)])
    return _in_ms(np.median(times), times.mean(), np.percentile(times, 99))


def _during_an_import(folder: Path, pause: float) -> list[str]:
    """Any error that an assessor meets ends the benchmark."""
    tokens = invite(folder, *(f"assessor-{number}" for number in range(_ASSESSORS)))
    million = synthetic.write_passages(folder / "million.tsv", 250, prefix="new-")
    with serving(folder) as port, ThreadPoolExecutor(_ASSESSORS) as threads:
        start = time.perf_counter()
        command = [WORKBENCH, "add", "documents", str(million)]
        importer = subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL)

        def judge(token: str) -> list[float]:
            assessor, saves, pauses = Caller(port, token), [], random.Random(tokens.index(token))
            while importer.poll() is None and time.perf_counter() - start < _LONGEST_IMPORT_SECONDS:
                time.sleep(pause * pauses.uniform(0.5, 1.5))
                saves.append(assessor.judge_next()[1])
            return saves

        times = np.concatenate(list(threads.map(judge, tokens)))
        if importer.wait():
            raise RuntimeError("the import failed")
        took = time.perf_counter() - start
    return [f"{took:.0f} s", f"{len(times):,}", *_in_ms(*np.percentile(times, [50, 99, 100]))]


def _in_ms(*seconds: float | np.floating) -> list[str]:
    return [f"{1000 * value:.1f} ms" for value in seconds]
