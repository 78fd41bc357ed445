"""Results held in memory until what they were computed from changes."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

T = TypeVar("T")


class Cache:
    """The latest version of each result. A thread that wants one under way waits for it."""

    def __init__(self) -> None:
        self._results: dict[Hashable, tuple[Hashable, Any]] = {}
        self._locks: dict[Hashable, threading.Lock] = {}

    def get(self, key: Hashable, version: Hashable, compute: Callable[[], T]) -> T:
        with self._locks.setdefault(key, threading.Lock()):
            held = self._results.get(key)
            if held is None or held[0] != version:
                held = self._results[key] = (version, compute())
        result: T = held[1]
        return result
