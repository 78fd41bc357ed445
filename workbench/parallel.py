"""Work on several cores, in threads or in forks of this process."""

import gc
import os
import pickle
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_CORES = min(os.cpu_count() or 1, 4)  # more would only wait for the GIL, each holding a run
_TICKETS = 256  # as many as a byte tells apart
_are_cores_taken = ContextVar("are_cores_taken", default=False)
_sleepers: set[int] = set()
_forking = threading.Lock()


def in_threads(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like `map`, drawing only a few items ahead. One item, or a nested call, starts no thread."""
    items = iter(items)
    head = list(islice(items, 2))
    if len(head) < 2 or _CORES < 2 or _are_cores_taken.get():
        yield from map(work, chain(head, items))
        return
    from concurrent.futures import Future, ThreadPoolExecutor

    pool = ThreadPoolExecutor(_CORES, initializer=_are_cores_taken.set, initargs=(True,))
    pending: deque[Future[Result]] = deque()
    try:
        for item in chain(head, items):
            pending.append(pool.submit(work, item))
            if len(pending) > 3 * _CORES:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def in_forks(work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """The same for work that changes nothing and can be repeated. Forks do not share a GIL.

    What a fork fails to do is done again here, so an error is raised as it would be without them.
    multiprocessing's pools would take longer to start than they save on a campaign's runs.
    """
    count = min(_CORES, len(items))
    with ExitStack() as stack:
        with _forking:
            if count < 2 or not _can_fork():
                return in_threads(work, items)
            stack.callback(_are_cores_taken.reset, _are_cores_taken.set(True))
            tickets = stack.enter_context(_tickets(len(items)))
            share = partial(_share, work, items, tickets)
            replies = [stack.enter_context(_forked(share)) for _ in range(1, count)]
        done = share()
        for reply in replies:
            with suppress(EOFError, pickle.UnpicklingError):
                done |= pickle.load(reply)
    return iter([done[n] if n in done else work(item) for n, item in enumerate(items)])


def sleep_until(event: threading.Event, seconds: float) -> bool:
    """`event.wait`, for a thread that holds no lock and so need not stand in the way of forks."""
    _sleepers.add(threading.get_ident())
    try:
        return event.wait(seconds)
    finally:
        with _forking:
            _sleepers.remove(threading.get_ident())


def _can_fork() -> bool:
    """A fork has only the calling thread, and would wait for ever on a lock that another held."""
    return (
        sys.platform == "linux"
        and len(list(Path("/proc/self/task").glob("*"))) == 1 + len(_sleepers)
        and signal.getsignal(signal.SIGCHLD) == signal.SIG_DFL  # or we could not wait for it
    )


def _tickets(count: int) -> BinaryIO:
    """A pipe of bytes, each of which goes to whichever process is free first."""
    reading, writing = os.pipe()
    os.write(writing, bytes(range(min(count, _TICKETS))))
    os.close(writing)
    return open(reading, "rb", buffering=0)  # noqa: PTH123 (it is no path)


def _share(
    work: Callable[[Item], Result], items: Sequence[Item], tickets: BinaryIO
) -> dict[int, Result]:
    """The results of the items whose tickets this process draws, by their places."""
    done = {}
    with suppress(Exception):  # what is left is done in order, so the same error comes each time
        while ticket := tickets.read(1):
            for place in range(ticket[0], len(items), _TICKETS):
                done[place] = work(items[place])
    return done


@contextmanager
def _forked(work: Callable[[], object]) -> Iterator[BinaryIO]:
    reading, writing = os.pipe()
    with open(reading, "rb") as reply:  # noqa: PTH123
        with open(writing, "wb") as sent:  # noqa: PTH123
            try:
                child = os.fork()
            except OSError:
                child = None  # the reply will be empty
            if child == 0:
                try:
                    gc.disable()  # the parent's garbage may be an open file
                    reply.close()
                    pickle.dump(work(), sent, pickle.HIGHEST_PROTOCOL)
                    sent.flush()
                finally:
                    os._exit(0)  # buffers and exit handlers belong to the parent
        try:
            yield reply
        finally:
            if child:
                os.kill(child, signal.SIGKILL)
                os.waitpid(child, 0)
