"""Scoring and pooling from files, and the leaderboard, beside the other tools."""

import gzip
import shutil
import sys
import tempfile
from pathlib import Path
from statistics import median

from benchmarks import synthetic
from benchmarks.measuring import (
    WORKBENCH,
    Caller,
    Command,
    Cost,
    cost,
    invite,
    report,
    serving,
    side_by_side,
    workbench,
)

_ROUNDS = 9
_OURS = [word for name in ("AP", "P@10", "R@100", "nDCG@10", "RR") for word in ("-m", name)]
_THEIRS = ["map", "P.10", "recall.100", "ndcg_cut.10", "recip_rank"]
_PYTREC_EVAL = f"""
import sys, pytrec_eval
evaluator = pytrec_eval.RelevanceEvaluator(pytrec_eval.parse_qrel(open(sys.argv[1])), {_THEIRS})
for path in sys.argv[2:]:
    print(len(evaluator.evaluate(pytrec_eval.parse_run(open(path)))))
"""
_TRECTOOLS = """
import sys
from trectools import TrecPoolMaker
print(TrecPoolMaker().make_pool_from_files(sys.argv[1:], strategy="topX", topX=100))
"""


def main(data: Path) -> None:
    if not shutil.which("trec_eval"):
        sys.exit("trec_eval is not on the PATH; conda-forge has it.")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        runs = synthetic.write_runs(folder / "many", runs=60, topics=50)
        qrels = synthetic.write_qrels(folder / "many.qrels", topics=50, judged=1000)
        works = {"60 runs, 3M lines": (qrels, runs)}
        for name in ("dl19-passage", "robust03", "covid-round1", "clef-ehealth2016"):
            campaign = data / "campaigns" / name
            works[name] = (campaign / "qrels.txt", _unzipped(campaign / "runs", folder / name))
        works["1 run, 7,000 × 1,000"] = (
            synthetic.write_qrels(folder / "one.qrels", topics=7000, judged=10),
            synthetic.write_runs(folder / "one", runs=1, topics=7000),
        )
        works["1 run, 50 × 1,000"] = (qrels, runs[:1])
        columns = ["score", "workbench", "trec_eval", "ratio", "pytrec_eval", "ratio"]
        report(columns, [[name, *_score_row(*work)] for name, work in works.items()])

        pooling: Command = [WORKBENCH, "pool", "--depth", "100", *runs]
        trectools: Command = [sys.executable, "-c", _TRECTOOLS, *runs]
        ours, theirs = side_by_side([pooling], [trectools], rounds=_ROUNDS)
        row = ["60 runs, 3M lines", str(ours), *_against(ours, theirs)]
        report(["pool --depth 100", "workbench", "trectools", "ratio"], [row])

        page, trec_eval = _leaderboard(folder, qrels, runs), cost(*_trec_eval(qrels, runs)).seconds
        row = [f"{page * 1000:.0f} ms", f"{trec_eval:.2f} s", f"{trec_eval / page:.0f}×"]
        report(["leaderboard after a judgment", "trec_eval", "ratio"], [row])


def _score_row(qrels: Path, runs: list[Path]) -> list[str]:
    command = [WORKBENCH, "score", "--order", "score", "--qrels", str(qrels), *_OURS]
    ours, trec_eval, pytrec_eval = side_by_side(
        [[*command, *runs]],
        _trec_eval(qrels, runs),
        [[sys.executable, "-c", _PYTREC_EVAL, qrels, *runs]],
        rounds=_ROUNDS,
    )
    return [str(ours), *_against(ours, trec_eval), *_against(ours, pytrec_eval)]


def _trec_eval(qrels: Path, runs: list[Path]) -> list[Command]:
    flags = [word for name in _THEIRS for word in ("-m", name)]
    return [["trec_eval", "-c", *flags, qrels, run] for run in runs]


def _against(ours: Cost, theirs: Cost) -> list[str]:
    return [str(theirs), f"{theirs.seconds / ours.seconds:.1f}×"]


def _leaderboard(folder: Path, qrels: Path, runs: list[Path]) -> float:
    workbench(folder, "init", "--scale", "graded")
    workbench(folder, "add", "runs", *runs)
    workbench(folder, "add", "judgments", qrels)
    workbench(folder, "pool", "--depth", "100")
    (token,) = invite(folder, "chief", "--role", "coordinator")
    with serving(folder) as port:
        chief, times = Caller(port, token), []
        for _ in range(21):
            chief.judge_next()
            times.append(chief.call("/leaderboard")[0])
    return median(times)


def _unzipped(source: Path, folder: Path) -> list[Path]:
    folder.mkdir()
    for path in source.iterdir():
        (folder / path.stem).write_bytes(gzip.decompress(path.read_bytes()))
    return sorted(folder.iterdir())
