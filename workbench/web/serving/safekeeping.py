"""Keeps all that was saved in the one campaign file, however the server ends."""

import logging
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from workbench.campaign.db import backup
from workbench.campaign.state.store import Store
from workbench.errors import StorageError, WorkbenchError

_LOOK_SECONDS = 1
_ENDING_SIGNALS = ("SIGTERM", "SIGHUP", "SIGQUIT", "SIGBREAK")
_log = logging.getLogger(__name__)


@contextmanager
def safekeeping(path: Path) -> Iterator[None]:
    """Checkpoint every second, and when the block ends. A signal to stop ends the block."""
    stopping = threading.Event()
    keeper = threading.Thread(target=_keep, args=(Store.open(path), stopping), daemon=True)

    def finish() -> None:
        stopping.set()
        keeper.join()

    keeper.start()
    try:
        _exit_on_signals()
        with _before_the_console_closes(finish):
            yield
    finally:
        finish()


def _keep(store: Store, stopping: threading.Event) -> None:
    with store:
        seen, is_last = None, False
        while not is_last:
            is_last = stopping.wait(_LOOK_SECONDS)
            if store.file.is_moved():
                _rescue(store)
                return
            # What a full disk refuses is safe in the log, and each save reports the fault.
            with suppress(StorageError):
                before, seen = seen, store.value("PRAGMA data_version")
                if store.file.log_size():
                    store.checkpoint(empty_log=is_last or seen == before)
                # This notes what the file holds now, by which an older copy of it would be known.
                store.file.require_in_place()


def _rescue(store: Store) -> None:
    _log.error("%s was moved, deleted or replaced, so saving has stopped.", store.path)
    try:
        _log.error("All that was saved is in %s. Serve that file.", backup.rescue(store))
    except WorkbenchError as error:
        _log.error("What was saved could not be rescued: %s.", error)


def _exit_on_signals() -> None:
    present = [getattr(signal, name) for name in _ENDING_SIGNALS if hasattr(signal, name)]
    # One that is ignored already, as under nohup, stays so.
    numbers = [number for number in present if signal.getsignal(number) != signal.SIG_IGN]

    def end(*_: object) -> None:
        # A terminal that closes sends two, and the second must not cut the ending short.
        for number in numbers:
            signal.signal(number, lambda *_: None)
        sys.exit()

    for number in numbers:
        signal.signal(number, end)


@contextmanager
def _before_the_console_closes(finish: Callable[[], None]) -> Iterator[None]:
    """Windows ends the process once this handler returns, before Python would run a signal's."""
    if sys.platform == "win32":
        import ctypes

        def on_event(event: int) -> bool:
            if event not in (signal.CTRL_C_EVENT, signal.CTRL_BREAK_EVENT):
                finish()
            return False

        handler = ctypes.WINFUNCTYPE(ctypes.c_int, ctypes.c_uint)(on_event)
        ctypes.windll.kernel32.SetConsoleCtrlHandler(handler, True)
        try:
            yield
        finally:
            ctypes.windll.kernel32.SetConsoleCtrlHandler(handler, False)
    else:
        yield
