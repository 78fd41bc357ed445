"""Cutting long work into pieces that are quick to commit."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

_TURN_SECONDS = 0.008


def in_batches(items: Iterable[T], limit: int, size: Callable[[T], int]) -> Iterator[list[T]]:
    """Lists of items whose sizes add up to about `limit`."""
    batch, total = [], 0
    for item in items:
        batch.append(item)
        total += size(item)
        if total >= limit:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def in_turns(items: Iterable[T]) -> Iterator[Iterator[T]]:
    """Each turn gives items for a few milliseconds from its first, however slow the machine is."""
    left = deque(items)

    def turn() -> Iterator[T]:
        ends_at = time.perf_counter() + _TURN_SECONDS
        yield left.popleft()
        while left and time.perf_counter() < ends_at:
            yield left.popleft()

    while left:
        yield turn()
