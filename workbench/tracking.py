"""Telling whoever waits for slow work how far it has got."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
Listener = Callable[[float], None]  # is given the share done, from 0 to 1

_listener: ContextVar[Listener] = ContextVar("listener", default=lambda _: None)


@contextmanager
def reporting_to(listener: Listener) -> Iterator[None]:
    """Work in the block reports here. It may make several passes, each counted from zero."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def listener() -> Listener:
    return _listener.get()


def tracked(steps: Sequence[T]) -> Iterator[T]:
    """The steps, each reported as it begins."""
    report = listener()
    for done, step in enumerate(steps):
        report(done / len(steps))
        yield step
    report(1)
