"""Keeps a refitting process at work beside the server, while a step chooses from the grades."""

import logging
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import Self

from workbench.campaign.pool import adaptive, reserves, settling
from workbench.campaign.state.store import Store
from workbench.errors import StorageError

_LOOK_SECONDS = 0.25  # how soon a change made by a command is noticed
_ALL_TOPICS_SECONDS = 0.5
_FIRST_FIT_SECONDS = 5
_RETRY_SECONDS = 10
# `python -m` looks in its folder first, and must find this package there and nothing of the user's.
_BESIDE_THE_PACKAGE = Path(__file__).resolve().parents[3]


class Refitter:
    def __init__(self, path: Path) -> None:
        self._path = path.resolve()
        self._process: subprocess.Popen[bytes] | None = None
        self._wanted, self._ready, self._stopping = (threading.Event() for _ in range(3))
        self._all_topics_at = 0.0
        self._thread = threading.Thread(target=self._watch, name="refitter", daemon=True)

    def __enter__(self) -> Self:
        """Waits a little for the first fit, so that the first pairs handed out profit from it."""
        self._thread.start()
        self._ready.wait(_FIRST_FIT_SECONDS)
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._wanted.set()
        if process := self._process:
            process.kill()
        self._thread.join()

    def wake(self) -> None:
        """Say that a grade may have changed. It never waits."""
        if self._process:
            self._wanted.set()

    def _watch(self) -> None:
        with Store.open(self._path) as store:
            if not reserves.to_come(store):
                self._ready.set()
            while not self._stopping.is_set():
                self._wanted.clear()
                try:
                    store.file.require_in_place()
                    if adaptive.active_steps(store) or settling.active_steps(store):
                        self._refit()
                    else:
                        self._end_process()
                except (OSError, StorageError) as error:
                    self._recover(error)
                self._ready.set()
                self._wanted.wait(_LOOK_SECONDS)
        self._end_process()

    def _refit(self) -> None:
        self._process = self._process or subprocess.Popen(
            [sys.executable, "-m", "workbench.campaign.pool.refitting", self._path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            cwd=_BESIDE_THE_PACKAGE,
        )
        assert self._process.stdin and self._process.stdout
        every_topic = time.monotonic() >= self._all_topics_at
        self._process.stdin.write(b"all\n" if every_topic else b"changed\n")
        if not self._process.stdout.readline():
            raise ChildProcessError("its process ended")
        if every_topic:
            self._all_topics_at = time.monotonic() + _ALL_TOPICS_SECONDS

    def _recover(self, error: Exception) -> None:
        self._end_process()
        self._ready.set()
        if not self._stopping.is_set():
            logging.getLogger(__name__).warning(
                "Refitting failed (%s) and will be tried again; judging goes on.", error
            )
            self._stopping.wait(_RETRY_SECONDS)

    def _end_process(self) -> None:
        process, self._process = self._process, None
        if process:
            with process:
                process.kill()
