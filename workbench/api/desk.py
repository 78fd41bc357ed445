"""Serving a campaign from a Python session, and waiting for its judging."""

import subprocess
import sys
import time
from pathlib import Path
from typing import ClassVar

from workbench.campaign.state.store import Store
from workbench.campaign.status import progress
from workbench.errors import WorkbenchError
from workbench.messages import Message, counted
from workbench.usecases.inputs import File

_LOOK_SECONDS = 0.5
# `python -m` looks in its folder first, and must find this package there and nothing of the user's.
_BESIDE_THE_PACKAGE = Path(__file__).resolve().parents[2]


class Server:
    """It has a process of its own, so that a busy session never keeps a judgment waiting."""

    _latest: ClassVar[dict[Path, "Server"]] = {}

    def __init__(self, path: Path, host: str, port: int, engine: File | None) -> None:
        # A cell that was interrupted and is run again has left its server on the port.
        if earlier := self._latest.get(path.resolve()):
            earlier.stop()
        module = "workbench.web.serving.attached"
        engine_path = Path(engine).resolve() if engine else ""
        self._process = subprocess.Popen(
            [sys.executable, "-m", module, path.resolve(), host, str(port), engine_path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=_BESIDE_THE_PACKAGE,
            start_new_session=True,  # interrupting a cell must not stop it
        )
        self._latest[path.resolve()] = self
        assert self._process.stdout
        if (reply := self._process.stdout.readline().decode().strip()) != "ready":
            self.stop()
            raise WorkbenchError(reply or "the server could not start; see its error above")

    @property
    def is_running(self) -> bool:
        return self._process.poll() is None

    def stop(self) -> None:
        """Closing its input ends it, as the end of this session would."""
        with self._process:
            pass


def wait(store: Store, server: Server | None, timeout: float | None) -> bool:
    """Show what is left until nothing is, or the time is up. Says whether judging is finished."""
    began, shown = time.monotonic(), None
    while left := progress.left_to_judge(store):
        if left != shown:
            line = Message("{judgments} to go.", judgments=counted(left, "judgment"))
            print(f"\r{line:30}", end="", flush=True)
            shown = left
        if server and not server.is_running:
            raise WorkbenchError("the server has stopped; open the desk again")
        if timeout is not None and time.monotonic() - began >= timeout:
            print()
            return False
        time.sleep(_LOOK_SECONDS)
    if waiting := progress.status(store).total("waiting"):
        print()
        text = "{pairs} cannot be judged for lack of text; add their topics and documents"
        raise WorkbenchError(text, pairs=counted(waiting, "pair"))
    print(f"\r{Message('Judging is finished.'):30}")
    return True
