"""Telling whoever waits for slow work how far it has got."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
Listener = Callable[[int, int], None]  # is given the steps done, and their total

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def reporting_to(listener: Listener | None) -> Iterator[None]:
    """Work in the block reports here. It may make several passes, each counted from zero."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def tracked(steps: Sequence[T]) -> Iterator[T]:
    """The steps, each reported as it begins."""
    listener = _listener.get() or (lambda done, total: None)
    for done, step in enumerate(steps):
        listener(done, len(steps))
        yield step
    listener(len(steps), len(steps))
