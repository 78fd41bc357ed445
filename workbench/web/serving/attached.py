"""A server for a Python session. It prints "ready" or an error, and ends when its input closes."""

import _thread
import os
import signal
import sys
import threading
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.web.serving import server


def main(path: str, host: str, port: str, engine: str) -> None:
    def on_ready(_: object) -> None:
        threading.Thread(target=_end_with_input, daemon=True).start()
        _reply("ready")

    try:
        server.serve(Path(path), host, int(port), on_ready, Path(engine) if engine else None)
    except WorkbenchError as error:
        _reply(str(error))


def _end_with_input() -> None:
    os.read(sys.stdin.fileno(), 1)
    _thread.interrupt_main(signal.SIGTERM)


def _reply(line: str) -> None:
    os.write(sys.stdout.fileno(), f"{line}\n".encode())


if __name__ == "__main__":
    main(*sys.argv[1:])
