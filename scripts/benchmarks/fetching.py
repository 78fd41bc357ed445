"""Fetching and scoring SciFact's queries, beside OpenSearch's own `_rank_eval`."""

import json
import tempfile
import time
from pathlib import Path
from statistics import median

import opensearch

from benchmarks.measuring import WORKBENCH, cost, report, workbench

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
        fetch: list[str | Path] = [WORKBENCH, "fetch", "engine.toml", "--depth", str(depth)]
        score: list[str | Path] = [WORKBENCH, "score", "-m", "nDCG@10"]
        if not in_campaign:
            files: list[str | Path] = ["--topics", queries, "-o", "run"]
            return cost([*fetch, *files], [*score, "run", "--qrels", qrels], cwd=folder).seconds
        (folder / "campaign.db").unlink(missing_ok=True)
        workbench(folder, "init")
        workbench(folder, "add", "topics", queries)
        workbench(folder, "add", "judgments", qrels)
        return cost(fetch, score, cwd=folder).seconds

    print(f"The first _rank_eval takes {rank_eval():.2f} s. The rest is of a warm node.\n")
    for _ in range(_WARM_UPS):
        rank_eval()
        ours(10, in_campaign=False)
    rows = []
    for name, depth, in_campaign in [
        ("To a file, depth 10", 10, False),
        ("Into a campaign, depth 10", 10, True),
        ("Into a campaign, depth 100", 100, True),
    ]:
        times = [(ours(depth, in_campaign), rank_eval()) for _ in range(_REPEATS)]
        own, theirs = map(median, zip(*times, strict=True))
        (score,) = json.loads(workbench(folder, *_scoring(qrels, in_campaign)))[:1]
        rows.append(
            [
                name,
                f"{score['value']:.4f}",
                f"{own:.2f} s",
                f"{theirs:.2f} s",
                f"{own / theirs:.1f}×",
            ]
        )
    report(["fetch and score", "nDCG@10", "workbench", "_rank_eval", "ratio"], rows)


def _scoring(qrels: Path, in_campaign: bool) -> list[str | Path]:
    files: list[str | Path] = [] if in_campaign else ["run", "--qrels", qrels]
    return ["score", *files, "-m", "nDCG@10", "--format", "json"]
