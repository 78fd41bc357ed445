"""Fetching and scoring SciFact's queries, beside OpenSearch's own `_rank_eval`."""

import json
import shlex
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import opensearch

from benchmarks.measuring import WORKBENCH, cost, report, workbench
from workbench import evaluate, fetch

_WARM_UPS, _REPEATS = 5, 7


def main(data: Path) -> None:
    if not (home := opensearch.find_home()):
        print("Skipped: opensearch is not on the PATH.")
        return
    with opensearch.running(home) as node, tempfile.TemporaryDirectory() as scratch:
        measure(node, data / "collections/scifact", Path(scratch))


def measure(node: str, scifact: Path, folder: Path) -> None:
    url, queries, qrels = f"{node}/scifact", scifact / "queries.jsonl", scifact / "qrels/test.tsv"
    opensearch.index(url, opensearch.json_lines(scifact / "corpus.jsonl"), {})
    (folder / "engine.toml").write_text(opensearch.engine_file(url))
    evaluation = opensearch.rank_eval_request("scifact", queries, qrels)

    def rank_eval() -> float:
        start = time.perf_counter()
        opensearch.call("POST", f"{url}/_rank_eval", evaluation)
        return time.perf_counter() - start

    def ours(depth: int, in_campaign: bool) -> float:
        fetching: list[str | Path] = [WORKBENCH, "fetch", "engine.toml", "--depth", str(depth)]
        score: list[str | Path] = [WORKBENCH, "score", "-m", "nDCG@10"]
        if not in_campaign:
            files: list[str | Path] = ["--topics", queries, "-o", "run"]
            return cost([*fetching, *files], [*score, "run", "--qrels", qrels], cwd=folder).seconds
        (folder / "campaign.db").unlink(missing_ok=True)
        workbench(folder, "init")
        workbench(folder, "add", "topics", queries)
        workbench(folder, "add", "judgments", qrels)
        return cost(fetching, score, cwd=folder).seconds

    def in_python() -> tuple[float, float]:
        """As for `_rank_eval`, the clock runs in a process that has already started."""
        start = time.perf_counter()
        run = fetch(folder / "engine.toml", queries, depth=10)
        score = evaluate(qrels, run, "nDCG@10").mean("nDCG@10")
        return time.perf_counter() - start, score

    def in_a_pipe() -> tuple[float, float]:
        fetching = [WORKBENCH, "fetch", "engine.toml", "--depth", "10", "--topics", str(queries)]
        scoring = [WORKBENCH, "score", "-", "--qrels", str(qrels), "-m", "nDCG@10"]
        line = f"{shlex.join(fetching)} | {shlex.join(scoring)} --format json > scores"
        seconds = cost(["sh", "-c", line], cwd=folder).seconds
        return seconds, json.loads((folder / "scores").read_text())[0]["value"]

    def by_commands(depth: int, in_campaign: bool) -> tuple[float, float]:
        seconds = ours(depth, in_campaign)
        return seconds, json.loads(workbench(folder, *_scoring(qrels, in_campaign)))[0]["value"]

    print(f"The first _rank_eval takes {rank_eval():.2f} s. The rest is of a warm node.\n")
    for _ in range(_WARM_UPS):
        rank_eval()
        ours(10, in_campaign=False)
    ways: dict[str, Callable[[], tuple[float, float]]] = {
        "From Python, depth 10": in_python,
        "In a pipe, depth 10": in_a_pipe,
        "To a file, depth 10": partial(by_commands, 10, False),
        "Into a campaign, depth 10": partial(by_commands, 10, True),
        "Into a campaign, depth 100": partial(by_commands, 100, True),
    }
    rows = []
    for name, way in ways.items():
        rounds = [(*way(), rank_eval()) for _ in range(_REPEATS)]
        own, score, theirs = map(median, zip(*rounds, strict=True))
        rows.append(
            [name, f"{score:.4f}", f"{own:.2f} s", f"{theirs:.2f} s", f"{own / theirs:.1f}×"]
        )
    report(["fetch and score", "nDCG@10", "workbench", "_rank_eval", "ratio"], rows)


def _scoring(qrels: Path, in_campaign: bool) -> list[str | Path]:
    files: list[str | Path] = [] if in_campaign else ["run", "--qrels", qrels]
    return ["score", *files, "-m", "nDCG@10", "--format", "json"]
