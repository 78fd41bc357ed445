"""How long a save takes while coordinators do their heaviest work."""

import json
import random
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import numpy as np

from benchmarks import synthetic
from benchmarks.interfaces.figures import Figures, Quantity
from benchmarks.interfaces.pages import addresses, watched_server
from benchmarks.measuring import Caller, invite

_ASSESSORS = 4
_PAUSE_SECONDS = 0.04
# Saves are timed for as long as the work lasts, within these limits.
_LEAST_SECONDS, _MOST_SECONDS = 2, 6
_SLOW = ("/audit", "/disputes", "/agreement", "/leaderboard", "/pool", "/compare")


class _Coordinators:
    """Each method is one kind of work, and returns when that is done."""

    def __init__(self, port: int, token: str, work: Path) -> None:
        self._caller = partial(Caller, port, token)
        self._slow = [path for path in addresses(self._caller()) if path.startswith(_SLOW)]
        self._passages = synthetic.write_passages(work / "new.tsv", 10, prefix="new-").read_bytes()

    def load_slow_pages(self) -> None:
        def load(paths: list[str]) -> None:
            chief, end = self._caller(), time.monotonic() + _MOST_SECONDS
            for path in paths:
                if time.monotonic() < end:
                    chief.call(path)

        with ThreadPoolExecutor() as threads:
            list(threads.map(load, [self._slow, self._slow[::-1]]))

    def abandon_forty_loads(self) -> None:
        """Each has an address of its own, so that the server cannot take it for a reload."""
        for number, path in enumerate(islice(cycle(self._slow), 40)):
            self._caller().abandon(f"{path}{'&' if '?' in path else '?'}visit={number}")

    def upload(self) -> None:
        chief, files = self._caller(), {"kind": "documents", "files": ("new.tsv", self._passages)}
        review = chief.post_form("/upload", files)
        _await(chief, chief.post_form("/upload/review", dict(parse_qsl(urlsplit(review).query))))

    def freeze(self) -> None:
        chief = self._caller()
        _await(chief, chief.post_form("/releases", {"name": "second"}))

    def pool(self) -> None:
        chief = self._caller()
        _await(chief, chief.post_form("/pool", {"depth": "12"}))


def measure(work: Path, figures: Figures) -> None:
    """Any error that an assessor or a coordinator meets ends the benchmark."""
    (token,) = invite(work, "chief", "--role", "coordinator")
    tokens = invite(work, *(f"assessor-{number}" for number in range(_ASSESSORS)))
    with (
        watched_server(work, figures, "Judging, uploading, pooling and freezing") as port,
        ThreadPoolExecutor(1 + _ASSESSORS) as threads,
    ):
        chiefs = _Coordinators(port, token, work)
        kinds: dict[str, Callable[[], None]] = {
            "Do nothing": lambda: None,
            "Load slow pages": chiefs.load_slow_pages,
            "Abandon forty loads": chiefs.abandon_forty_loads,
            "Upload 40,000 documents": chiefs.upload,
            "Freeze a release": chiefs.freeze,
            "Deepen the pool": chiefs.pool,
        }
        for name, do in kinds.items():
            doing = threads.submit(do)
            judging = [
                threads.submit(_judge, Caller(port, one), doing, n) for n, one in enumerate(tokens)
            ]
            times = np.concatenate([one.result() for one in judging])
            figures.add(Quantity.SAVE, name, 1000 * float(np.percentile(times, 99)))
            figures.add(Quantity.SAVE_COUNT, name, len(times))
            doing.result()


def _judge(assessor: Caller, doing: Future[None], seed: int) -> list[float]:
    start, times, pauses = time.monotonic(), [], random.Random(seed)
    while time.monotonic() - start < (_LEAST_SECONDS if doing.done() else _MOST_SECONDS):
        times.append(assessor.change_a_grade())
        time.sleep(_PAUSE_SECONDS * pauses.uniform(0.5, 1.5))
    return times


def _await(chief: Caller, address: str) -> None:
    """Wait for the job, if that is where a form led."""
    while address.startswith("/job"):
        job = json.loads(chief.call(f"/api{address}")[1])
        if job["state"] == "done":
            return
        if job["state"] != "running":
            raise RuntimeError(job)
        time.sleep(0.2)
