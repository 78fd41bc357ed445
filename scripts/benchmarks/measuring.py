"""Timing whole processes and HTTP calls. Needs Linux or macOS, for a process's peak memory."""

import http.client
import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from workbench.cli.output import print_table
from workbench.tables import Table

Command = Sequence[str | Path]

WORKBENCH = str(Path(sys.executable).with_name("workbench"))
# Installed programs have their bytecode cached.
_ENVIRONMENT = {name: value for name, value in os.environ.items() if "WRITEBYTECODE" not in name}
# A child's peak memory starts at its parent's, so a bare interpreter stands in between.
_METER = """
import os, sys, time
start = time.perf_counter()
quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)
print(time.perf_counter() - start, usage.ru_maxrss)
sys.exit(status != 0)
"""  # noqa: E501


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def cost(*commands: Command, repeats: int = 1, cwd: Path | None = None) -> Cost:
    """The median time to run these one after another, and the most memory that any took."""
    rounds = [[_cost(command, cwd) for command in commands] for _ in range(repeats)]
    return Cost(
        median(sum(one.seconds for one in costs) for costs in rounds),
        max(one.megabytes for costs in rounds for one in costs),
    )


def _cost(command: Command, cwd: Path | None) -> Cost:
    metered = [sys.executable, "-S", "-c", _METER, *command]
    done = subprocess.run(metered, cwd=cwd, env=_ENVIRONMENT, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{command} failed: {done.stderr}")
    seconds, peak = done.stdout.split()
    return Cost(float(seconds), int(peak) / (2**20 if sys.platform == "darwin" else 2**10))


def workbench(folder: Path, *arguments: str | Path) -> str:
    done = subprocess.run([WORKBENCH, *arguments], cwd=folder, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr)
    return done.stdout


def invite(folder: Path, *arguments: str) -> list[str]:
    rows = json.loads(workbench(folder, "invite", *arguments, "--format", "json"))
    return [row["token"] for row in rows]


@contextmanager
def serving(folder: Path) -> Iterator[int]:
    """Serve the folder's campaign, and give the port."""
    with server_process(folder) as (_, port):
        yield port


@contextmanager
def server_process(folder: Path) -> Iterator[tuple[subprocess.Popen[bytes], int]]:
    log = folder / "server.log"
    with log.open("w") as output:
        command = [WORKBENCH, "serve", "--port", "0"]
        server = subprocess.Popen(command, cwd=folder, stderr=output, env=_ENVIRONMENT)
    try:
        while not (found := re.search(r"127\.0\.0\.1:(\d+)", log.read_text())):
            if server.poll() is not None:
                raise RuntimeError(log.read_text())
            time.sleep(0.05)
        yield server, int(found[1])
    finally:
        server.terminate()
        server.wait()


class Caller:
    """One person's connection to the server, kept open as a browser's is."""

    def __init__(self, port: int, token: str) -> None:
        self._connection = http.client.HTTPConnection("127.0.0.1", port, timeout=600)
        self._headers = {"Authorization": f"Bearer {token}"}

    def call(self, path: str, body: dict[str, Any] | None = None) -> tuple[float, bytes]:
        """The seconds that it took, and the reply. An error status raises."""
        start = time.perf_counter()
        method, sent = ("GET", None) if body is None else ("POST", json.dumps(body).encode())
        self._connection.request(method, path, sent, self._headers)
        reply = self._connection.getresponse()
        content = reply.read()
        if reply.status >= 300:
            raise RuntimeError(f"{path}: {reply.status} {content[:300]!r}")
        return time.perf_counter() - start, content

    def judge_next(self) -> tuple[float, float]:
        """The seconds to fetch the next pairs, with their texts, and to save a grade."""
        fetching, content = self.call("/api/next")
        item = json.loads(content)["items"][0]
        body = {"topic_id": item["topic_id"], "doc_id": item["doc_id"], "grade": 1}
        return fetching, self.call("/api/judgments", body)[0]


def report(columns: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    print_table(Table(columns, rows))
    print(flush=True)
