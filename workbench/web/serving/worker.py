"""The process that does a server's slow work, so that none of it holds the server's GIL.

It is joined to the server by pipes alone. So nobody else can reach it, and it sees the server end,
however that happens. Nothing slow is imported here, since it listens while it loads the rest.
"""

import ctypes
import gc
import os
import platform
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import IO, NoReturn, Self

from workbench.errors import WorkbenchError
from workbench.web.serving.link import Call, Link

# `python -m` looks in its folder first, and must find this package there and nothing of the user's.
_BESIDE_THE_PACKAGE = Path(__file__).resolve().parents[3]
# glibc would keep freed memory apart for each thread, and BLAS would take every core.
_ENVIRONMENT = {"MALLOC_ARENA_MAX": "1", "OPENBLAS_NUM_THREADS": "1"}
# A thread that holds the write lock gives up the GIL at each query, and by default would wait 5 ms
# each time to win it back from one that is computing.
SWITCH_SECONDS = 0.0002
_TRIM_SECONDS = 0.5


class Worker:
    """The server's side. A worker that has died is started again by the next call."""

    def __init__(self, path: Path, identity: str, engine_file: Path | None = None) -> None:
        """`identity` is that of the campaign file, which the server must keep open."""
        arguments = [Path.cwd(), path, identity, engine_file or ""]
        self._command = [sys.executable, "-m", __name__, *map(str, arguments)]
        self._lock = threading.Lock()
        self._has_ended = False

    def __enter__(self) -> Self:
        self._start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def stop(self) -> None:
        """For good. All that it does is safe to kill."""
        with self._lock:
            self._has_ended = True
            self._kill()

    def call(self, purpose: str) -> Call:
        with self._lock:
            if self._link.is_closed and not self._has_ended:
                self._kill()
                self._start()
        return self._link.call(purpose)

    def _start(self) -> None:
        self.process = subprocess.Popen(
            self._command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=_BESIDE_THE_PACKAGE,
            env=_ENVIRONMENT | dict(os.environ),
        )
        assert self.process.stdout and self.process.stdin
        self._link = Link(self.process.stdout, self.process.stdin)
        threading.Thread(target=self._link.listen, name="worker", daemon=True).start()

    def _kill(self) -> None:
        self.process.kill()
        self.process.wait()


def main(folder: str, path: str, identity: str, engine_file: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(100_000)  # by default, looking for garbage takes a third of an import's time
    sys.setswitchinterval(SWITCH_SECONDS)
    # sqlite-utils would load pandas, which takes 70 MB.
    sys.modules["pandas"] = None  # type: ignore[assignment]
    os.chdir(folder)
    link, is_ready = Link(*_take_the_pipes()), threading.Event()
    services: dict[str, Callable[[Call], None]] = {}

    def answer(purpose: str, call: Call) -> None:
        is_ready.wait()
        with closing(call), suppress(EOFError):
            services[purpose](call)

    def listen() -> None:
        link.listen(answer)
        os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    from workbench.web.serving.worker_services import Services

    try:
        loaded = Services(Path(path), identity, engine_file)
    except WorkbenchError as error:
        print(f"The server's worker could not start: {error}", file=sys.stderr, flush=True)
        os._exit(1)
    services.update(request=loaded.answer_request, refit=loaded.refit)
    gc.freeze()  # the loaded code is most of what each full collection would look through
    is_ready.set()
    loaded.warm_up()
    _give_back_freed_memory()


def _give_back_freed_memory() -> NoReturn:
    """glibc would keep it, so each piece of work would add to what the one before had left."""
    libc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
    while True:
        time.sleep(_TRIM_SECONDS)
        if libc:
            libc.malloc_trim(0)


def _take_the_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """Leave other streams in their place.

    A stray print would damage a message, and on Windows loading a library can hang while another
    thread reads standard input.
    """
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    os.dup2(nothing, 1)
    return pipes


if __name__ == "__main__":
    main(*sys.argv[1:])
