"""Threads that each wait for one answer at a time."""

import queue
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Generic, TypeVar

T = TypeVar("T")


class Workers(Generic[T]):
    """Unlike an executor's threads, these never keep a program alive for a request that hangs."""

    def __init__(self, count: int) -> None:
        self.pending = 0  # tasks whose results have not been collected
        self.error: BaseException | None = None  # the first, after which no task is started
        self._count, self._is_stopped = count, False
        self._tasks: queue.SimpleQueue[Callable[[], T] | None] = queue.SimpleQueue()
        self._results: queue.SimpleQueue[list[T]] = queue.SimpleQueue()
        for _ in range(count):
            threading.Thread(target=self._work, daemon=True).start()

    @property
    def has_room(self) -> bool:
        """One more task waits for each thread, so that none is idle while results are saved."""
        return self.pending < 2 * self._count

    def submit(self, task: Callable[[], T]) -> None:
        self.pending += 1
        self._tasks.put(task)

    def collect(self, seconds: float) -> list[T]:
        """The results so far, after waiting this long at most for the first."""
        arrived = []
        with suppress(queue.Empty):
            arrived.append(self._results.get(timeout=seconds))
            while True:
                arrived.append(self._results.get_nowait())
        self.pending -= len(arrived)
        return [result for results in arrived for result in results]

    def stop(self) -> None:
        """Tasks that have begun can still be collected. The others are dropped."""
        self._is_stopped = True
        for _ in range(self._count):
            self._tasks.put(None)

    def _work(self) -> None:
        while task := self._tasks.get():
            results = []
            try:
                if not (self._is_stopped or self.error):
                    results.append(task())
            except BaseException as error:
                self.error = self.error or error
            self._results.put(results)
