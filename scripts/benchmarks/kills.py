"""Killing the server and imports at seeded moments, and checking what the campaign then holds."""

import http.client
import json
import random
import shutil
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

from benchmarks import synthetic
from benchmarks.measuring import WORKBENCH, Caller, invite, report, server_process, workbench
from workbench.campaign.contents import documents, runs
from workbench.campaign.qrels import resolve
from workbench.campaign.state.store import Store

KILLS = {"server": 110, "documents": 30, "runs": 30, "judgments": 30}
_ASSESSORS = 4
_TOPICS = 20

Saved = tuple[str, str, str, int]  # the client's id, topic, document and grade


def main(_: Path) -> None:
    rows = []
    for victim, kills in KILLS.items():
        with tempfile.TemporaryDirectory() as scratch:
            outcomes = kill(victim, Path(scratch), kills)
        told = ", ".join(f"{number:,} {outcome}" for outcome, number in sorted(outcomes.items()))
        rows.append([victim, str(kills), told])
    report(["killed", "times", "outcome (any loss or damage ends the run)"], rows)


def kill(victim: str, folder: Path, kills: int) -> Counter[str]:
    """Kill one of `KILLS` so many times. Raises at the first loss or damage."""
    chance = random.Random(victim)
    workbench(folder, "init", "--scale", "graded")
    if victim == "server":
        return _kill_servers(folder, kills, chance)
    return _kill_imports(victim, folder, kills, chance)


def _kill_servers(folder: Path, kills: int, chance: random.Random) -> Counter[str]:
    pairs = (f"{topic}\td{number}\n" for topic in range(_TOPICS) for number in range(10 * kills))
    (folder / "pool.tsv").write_text("".join(pairs))
    workbench(folder, "add", "pool", "pool.tsv")
    # With one grade for each pair, the qrels must be exactly the judgments.
    workbench(folder, "settings", "--second-opinions", "0")
    tokens = invite(folder, *(f"assessor-{number}" for number in range(_ASSESSORS)))
    acknowledged: list[Saved] = []
    for _ in range(kills):
        _judge_until_killed(folder, tokens, acknowledged, chance)
        with Store.open(folder / "campaign.db") as store:
            _check_integrity(store)
            rows = store.rows("SELECT client_id, topic_id, doc_id, grade FROM judgments")
            grades = resolve.resolved(store).to_dict()
        held = set(map(tuple, rows))
        _require(held >= set(acknowledged), "an acknowledged judgment was lost")
        in_qrels = {(t, d, grade) for t, docs in grades.items() for d, grade in docs.items()}
        _require(in_qrels == {row[1:] for row in held}, "the qrels and the judgments differ")
    return Counter(
        {
            "judgments acknowledged and kept": len(acknowledged),
            "saved with no time to answer": len(held) - len(acknowledged),
        }
    )


def _judge_until_killed(
    folder: Path, tokens: list[str], acknowledged: list[Saved], chance: random.Random
) -> None:
    enough = len(acknowledged) + chance.randint(1, 60)
    with server_process(folder) as (server, port), ThreadPoolExecutor(len(tokens)) as threads:
        try:
            assessors = [
                threads.submit(_judge, Caller(port, token), chance.getrandbits(64), acknowledged)
                for token in tokens
            ]
            _wait(lambda: len(acknowledged) >= enough or any(one.done() for one in assessors))
            time.sleep(chance.uniform(0, 0.005))
        finally:
            server.kill()
    for assessor in assessors:
        assessor.result()
    _require(len(acknowledged) >= enough, "the server stopped before it was killed")


def _judge(assessor: Caller, seed: int, acknowledged: list[Saved]) -> None:
    grades = random.Random(seed)
    try:
        for number in count():
            item = json.loads(assessor.call("/api/next")[1])["items"][0]
            saved = (f"{seed}-{number}", item["topic_id"], item["doc_id"], grades.randrange(4))
            body = dict(zip(["id", "topic_id", "doc_id", "grade"], saved, strict=True))
            assessor.call("/api/judgments", body)
            acknowledged.append(saved)
    except (OSError, http.client.HTTPException):
        return  # the server is dead


def _kill_imports(kind: str, folder: Path, kills: int, chance: random.Random) -> Counter[str]:
    """Each kill falls between the import's first write and its end, on a fresh copy."""
    files, empty = _files(kind, folder), folder / "campaign.db"
    before = _contents(empty)
    seconds = _import(kind, files, Path(shutil.copy(empty, folder / "whole.db")))
    after = _contents(folder / "whole.db")
    _require(before != after, "the import added nothing")
    outcomes: Counter[str] = Counter()
    while outcomes["left nothing"] + outcomes["left everything"] < kills:
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            path = Path(shutil.copy(empty, scratch))
            if _import(kind, files, path, kill_after=chance.uniform(0, seconds or 0)) is not None:
                continue  # it ended first, so this was no kill
            left = _contents(path)
            _require(left in (before, after), f"a killed import of {kind} was left half done")
            outcomes["left nothing" if left == before else "left everything"] += 1
            if left == before:
                _import(kind, files, path)
                _require(_contents(path) == after, "importing again gave something else")
    return outcomes


def _files(kind: str, folder: Path) -> list[Path]:
    """Large enough that the import takes many commits."""
    if kind == "documents":
        return [synthetic.write_passages(folder / "documents.tsv", _TOPICS, 500)]
    if kind == "runs":
        return synthetic.write_runs(folder / "runs", 8, _TOPICS)
    return [synthetic.write_qrels(folder / "qrels.txt", _TOPICS, 500)]


def _import(
    kind: str, files: list[Path], path: Path, kill_after: float | None = None
) -> float | None:
    """The seconds from its first write to its end, or None if it was killed."""
    log = path.with_name(f"{path.name}-wal")
    command: list[str | Path] = [WORKBENCH, "add", kind, *files, "--db", path]

    def has_written() -> bool:
        try:
            return log.stat().st_size > 0
        except FileNotFoundError:
            return False

    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as importer:
        _wait(lambda: has_written() or importer.poll() is not None)
        start = time.perf_counter()
        try:
            _require(importer.wait(kill_after) == 0, f"the import of {kind} failed")
        except subprocess.TimeoutExpired:
            importer.kill()
            return None if importer.wait() else time.perf_counter() - start
    return time.perf_counter() - start


def _contents(path: Path) -> list[object]:
    """All that a user could see of what an import adds."""
    with Store.open(path) as store:
        _check_integrity(store)
        return [
            documents.count(store),
            store.column("SELECT digest FROM documents ORDER BY id"),
            [(run.name, run.digest()) for run in runs.load(store)],
            store.value("SELECT count(*) FROM judgments"),
            store.column("SELECT name FROM people UNION ALL SELECT id FROM topics ORDER BY 1"),
            resolve.resolved(store).to_dict(),
        ]


def _check_integrity(store: Store) -> None:
    _require(store.column("PRAGMA integrity_check") == ["ok"], "the file is damaged")
    _require(not store.rows("PRAGMA foreign_key_check"), "a row refers to one that is missing")


def _wait(is_over: Callable[[], bool]) -> None:
    while not is_over():
        time.sleep(0.001)


def _require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise RuntimeError(otherwise)
