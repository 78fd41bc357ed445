"""A server for a Python session. It prints "ready" or an error, and ends when its input closes."""

import _thread
import os
import signal
import sys
import threading
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.web.serving import server


def main(path: Path, port: int) -> None:
    def on_ready(_: object) -> None:
        threading.Thread(target=_end_with_input, daemon=True).start()
        _reply("ready")

    try:
        server.serve(path, "127.0.0.1", port, on_ready)
    except WorkbenchError as error:
        _reply(str(error))


def _end_with_input() -> None:
    os.read(sys.stdin.fileno(), 1)
    _thread.interrupt_main(signal.SIGTERM)


def _reply(line: str) -> None:
    os.write(sys.stdout.fileno(), f"{line}\n".encode())


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
