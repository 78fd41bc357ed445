"""Work on several cores. numpy lets go of the GIL, and threads ask nothing of the caller."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_THREADS = min(os.cpu_count() or 1, 4)  # more would only wait for the GIL, each holding a run
_NAME = "workbench-reader"


def in_threads(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like `map`, drawing only a few items ahead. One item, or a nested call, starts no thread."""
    items = iter(items)
    head = list(islice(items, 2))
    if len(head) < 2 or _THREADS < 2 or threading.current_thread().name.startswith(_NAME):
        yield from map(work, chain(head, items))
        return
    from concurrent.futures import Future, ThreadPoolExecutor

    pool = ThreadPoolExecutor(_THREADS, _NAME)
    pending: deque[Future[Result]] = deque()
    try:
        for item in chain(head, items):
            pending.append(pool.submit(work, item))
            if len(pending) > 3 * _THREADS:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
