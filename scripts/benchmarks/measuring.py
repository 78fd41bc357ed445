"""Timing whole processes and HTTP calls. Needs Linux or macOS, for a process's peak memory."""

import http.client
import json
import os
import re
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import psutil
import urllib3

Command = Sequence[str | Path]

WORKBENCH = str(Path(sys.executable).with_name("workbench"))
# Installed programs have their bytecode cached.
_ENVIRONMENT = {name: value for name, value in os.environ.items() if "WRITEBYTECODE" not in name}
_SAMPLING_SECONDS = 0.05
# A child's peak memory starts at its parent's, so a bare interpreter stands in between.
_METER = """
import os, signal, sys, time
start = time.perf_counter()
quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
child = os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ, file_actions=quiet)
signal.signal(signal.SIGALRM, lambda *_: os.kill(child, signal.SIGKILL))
signal.alarm(int(sys.argv[1]))
_, status, usage = os.wait4(child, 0)
print(time.perf_counter() - start, usage.ru_maxrss)
sys.exit(os.waitstatus_to_exitcode(status))
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def cost(*commands: Command, cwd: Path | None = None) -> Cost:
    """The time to run these one after another, and the most memory that any took."""
    costs = [cost_of_one(command, cwd) for command in commands]
    return Cost(sum(one.seconds for one in costs), max(one.megabytes for one in costs))


def side_by_side(*tools: Sequence[Command], rounds: int) -> list[Cost]:
    """Each tool's median. They take turns, so that a slow spell of the machine meets them all."""
    by_round = [[cost(*commands) for commands in tools] for _ in range(rounds)]
    return [
        Cost(median(one.seconds for one in costs), max(one.megabytes for one in costs))
        for costs in zip(*by_round, strict=True)
    ]


def cost_of_one(
    command: Command, cwd: Path | None, statuses: Container[int] = (0,), limit: int = 0
) -> Cost:
    """Raises unless it ends with one of `statuses`. It is killed after `limit` seconds, if any."""
    metered = [sys.executable, "-S", "-c", _METER, str(limit), *command]
    done = subprocess.run(metered, cwd=cwd, env=_ENVIRONMENT, capture_output=True, text=True)
    if limit and done.stdout and float(done.stdout.split()[0]) >= limit:
        raise TimeoutError
    if done.returncode not in statuses:
        raise RuntimeError(f"{command} failed: {done.stderr}")
    seconds, peak = done.stdout.split()
    return Cost(float(seconds), int(peak) / (2**20 if sys.platform == "darwin" else 2**10))


@contextmanager
def peak_memory(process_id: int) -> Iterator[Callable[[], float]]:
    """Gives a function for the most megabytes that a process and its children have held at once."""
    parent, sums, finished = psutil.Process(process_id), [0], threading.Event()

    def sample() -> None:
        while not finished.wait(_SAMPLING_SECONDS):
            with suppress(psutil.NoSuchProcess):
                family = [parent, *parent.children(recursive=True)]
                sums.append(sum(one.memory_info().rss for one in family))

    sampler = threading.Thread(target=sample)
    sampler.start()
    try:
        yield lambda: max(sums) / 2**20
    finally:
        finished.set()
        sampler.join()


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
            raise RuntimeError(f"{path}: {reply.status} {content.split(b'<main')[-1][:1000]!r}")
        return time.perf_counter() - start, content

    def post_form(self, path: str, fields: dict[str, Any]) -> str:
        """Returns the address that the form leads to. A file is given as its name and content."""
        body, kind = urllib3.encode_multipart_formdata(fields)
        self._connection.request("POST", path, body, {**self._headers, "Content-Type": kind})
        reply = self._connection.getresponse()
        content = reply.read()
        if reply.status != 303:
            raise RuntimeError(f"{path}: {reply.status} {content[:300]!r}")
        return reply.headers["Location"]

    def abandon(self, path: str) -> None:
        """Ask for a page as a browser does, and leave before it comes."""
        self._connection.request("GET", path, headers={**self._headers, "Accept": "text/html"})
        time.sleep(0.02)
        self._connection.close()

    def change_a_grade(self) -> float:
        """The seconds that the save took. Unlike judging on, this never runs out of pairs."""
        if not (judged := json.loads(self.call("/api/judgments?limit=1")[1])["items"]):
            return self.judge_next()[1]
        pair = {name: judged[0][name] for name in ("topic_id", "doc_id")}
        return self.call("/api/judgments", {**pair, "grade": 3 - judged[0]["grade"]})[0]

    def judge_next(self) -> tuple[float, float]:
        """The seconds to fetch the next pairs, with their texts, and to save a grade."""
        fetching, content = self.call("/api/next")
        item = json.loads(content)["items"][0]
        body = {"topic_id": item["topic_id"], "doc_id": item["doc_id"], "grade": 1}
        return fetching, self.call("/api/judgments", body)[0]


def report(columns: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Print a Markdown table, with the columns of figures to the right."""
    are_figures = [
        all(re.fullmatch(r"[\d.,]+ ?\S*(, .*)?|failed|stopped|refused|", row[at]) for row in rows)
        for at in range(len(columns))
    ]
    print("|", " | ".join(columns), "|")
    print("|" + "".join("--:|" if is_figure else "---|" for is_figure in are_figures))
    for row in rows:
        print("|", " | ".join(row), "|")
    print(flush=True)
