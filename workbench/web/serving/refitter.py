"""Keeps the worker refitting, while a step chooses from the grades."""

import logging
import threading
import time
from pathlib import Path
from typing import Self

from workbench.campaign.pool import adaptive, reserves, settling
from workbench.campaign.state.store import Store
from workbench.errors import StorageError
from workbench.web.serving.link import Call
from workbench.web.serving.worker import Worker

_LOOK_SECONDS = 0.25  # how soon a change made by a command is noticed
_ALL_TOPICS_SECONDS = 0.5
_FIRST_FIT_SECONDS = 5
_RETRY_SECONDS = 10
_LONGEST_WAIT_SECONDS = 300


class Refitter:
    def __init__(self, path: Path, worker: Worker) -> None:
        self._path, self._worker = path.resolve(), worker
        self._call: Call | None = None
        self._wanted, self._next_fit, self._stopping = (threading.Event() for _ in range(3))
        self._all_topics_at = 0.0
        self._thread = threading.Thread(target=self._watch, name="refitter", daemon=True)

    def __enter__(self) -> Self:
        """Waits a little for the first fit, so that the first pairs handed out profit from it."""
        first_fit = self._next_fit
        self._thread.start()
        first_fit.wait(_FIRST_FIT_SECONDS)
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._wanted.set()
        self._worker.stop()  # a fit under way is not waited for
        self._thread.join()

    def wake(self) -> None:
        """Say that a grade may have changed. It never waits."""
        if self._call:
            self._wanted.set()

    def wait(self) -> None:
        """Until a fit that begins after this call has ended, or failed."""
        fit = self._next_fit
        self._wanted.set()
        fit.wait(_LONGEST_WAIT_SECONDS)

    def _watch(self) -> None:
        with Store.open(self._path) as store:
            if not reserves.to_come(store):
                self._next_fit.set()
            while not self._stopping.is_set():
                self._wanted.clear()
                fit, self._next_fit = self._next_fit, threading.Event()
                try:
                    store.file.require_in_place()
                    if adaptive.active_steps(store) or settling.active_steps(store):
                        self._refit()
                    else:
                        self._hang_up()
                except (EOFError, OSError, StorageError) as error:
                    fit.set()
                    self._recover(error)
                fit.set()
                self._wanted.wait(_LOOK_SECONDS)
        self._next_fit.set()
        self._hang_up()

    def _refit(self) -> None:
        if not self._call:
            self._call = self._worker.call("refit")
            self._call.receive()
        every_topic = time.monotonic() >= self._all_topics_at
        self._call.ask(every_topic)
        if every_topic:
            self._all_topics_at = time.monotonic() + _ALL_TOPICS_SECONDS

    def _recover(self, error: Exception) -> None:
        self._hang_up()
        if not self._stopping.is_set():
            logging.getLogger(__name__).warning(
                "Refitting failed (%s) and will be tried again; judging goes on.", error
            )
            self._stopping.wait(_RETRY_SECONDS)

    def _hang_up(self) -> None:
        call, self._call = self._call, None
        if call:
            call.close()
