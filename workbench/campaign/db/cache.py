"""Results kept in memory between calls, until what they rest on changes."""

import threading
from collections.abc import Callable, Hashable
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

from workbench.campaign.db.connection import Store

T = TypeVar("T")


class Kept:
    """The last result of each piece of work. A thread that wants one under way waits for it."""

    def __init__(self) -> None:
        self._results: dict[Hashable, tuple[Hashable, Any]] = {}
        self._locks: dict[Hashable, threading.Lock] = {}

    def get(self, name: Hashable, basis: Hashable, work_out: Callable[[], T]) -> T:
        with self._locks.setdefault(name, threading.Lock()):
            kept = self._results.get(name)
            if kept is None or kept[0] != basis:
                kept = self._results[name] = (basis, work_out())
        result: T = kept[1]
        return result


def kept_for(store: Store) -> Kept:
    return _kept(store.path.resolve(), store.secret_key)


@lru_cache(maxsize=2)
def _kept(path: Path, secret_key: str) -> Kept:
    """A new campaign may take an old one's path, but not its key."""
    return Kept()
