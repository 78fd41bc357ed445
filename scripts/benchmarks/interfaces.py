"""Every command, page, API call and Python function, on campaigns of three sizes."""

import json
import shlex
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

from benchmarks import synthetic
from benchmarks.measuring import WORKBENCH, Caller, cost, invite, report, serving, workbench

# In order: each builds on those before it. The files are named as the demo's are.
_COMMANDS = """
--help
init --scale graded --relevant-from 2
add topics topics.jsonl
check runs
add runs runs --teams teams.tsv
plan
pool --depth 10
add documents documents.jsonl --only retrieved
add judgments judgments
status
topics
people
score
score runs --qrels model-labels.txt
trec-eval -m all_trec model-labels.txt runs/{run}.txt
compare --baseline {run}
agreement
agreement --matters
disputes
audit
pool runs --depth 100
pool --strategy rbp --budget 100 --dry-run
replay runs --qrels model-labels.txt --strategy learned --budget 50
release first --keep-unfinished
export qrels
export qrels --resolve dawid-skene
export judgments
export packs
backup copy.db
pool --depth 100
"""
_PYTHON = """
read_run('runs/{run}.txt')
read_qrels('model-labels.txt')
pool('runs', 10)
evaluate('model-labels.txt', 'runs')
compare('model-labels.txt', 'runs', baseline='{run}')
Campaign.open('campaign.db').evaluate()
"""
_PAGES = """
/ /upload /runs /pool /people /settings /topics /topic?topic_id={topic} /judge /my-judgments
/disputes /adjudicate /agreement /agreement/ranks /leaderboard /leaderboard/run?run={run}
/leaderboard/ranking?run={run}&topic_id={topic} /curves /compare /estimates /audit /releases
/releases/release?release=first /api/next /api/progress /api/scores /api/qrels /api/disputes
"""


def main(_: Path) -> None:
    sizes: dict[str, Callable[[Path], Path]] = {
        "demo": _demo,
        "usual": lambda folder: write_campaign(folder, topics=50),
        "ten times": lambda folder: write_campaign(folder, topics=500),
    }
    processes, pages = [], []
    for size, write in sizes.items():
        with tempfile.TemporaryDirectory() as scratch:
            folder = write(Path(scratch))
            processes.append(dict(time_processes(folder)))
            pages.append(dict(time_pages(folder)))
            if size == "usual":
                report(["first load, 5 s after the overview", size], _after_the_overview(folder))
    for heading, costs in (("whole process", processes), ("ms: first, again, after a save", pages)):
        report([heading, *sizes], [[name, *(size[name] for size in costs)] for name in costs[0]])


def write_campaign(folder: Path, topics: int) -> Path:
    """100 runs of 1,000 results from 25 teams, and 1,000 judgments a topic, a tenth repeats."""
    runs = synthetic.write_runs(folder / "runs", 100, topics)
    teams = (f"{run.stem}\tteam{number // 4}\n" for number, run in enumerate(runs))
    (folder / "teams.tsv").write_text("run\tteam\n" + "".join(teams))
    (folder / "judgments").mkdir()
    synthetic.write_qrels(folder / "judgments" / "first.txt", topics, 910)
    synthetic.write_qrels(folder / "judgments" / "second.txt", topics, 900, step=10, seed=1)
    synthetic.write_qrels(folder / "model-labels.txt", topics, 1000)
    for name, path, field in (
        ("topics.jsonl", synthetic.write_topics(folder / "topics.tsv", topics), "title"),
        ("documents.jsonl", synthetic.write_passages(folder / "documents.tsv", topics), "text"),
    ):
        with path.open() as lines, (folder / name).open("w") as file:
            rows = (line.rstrip().split("\t") for line in lines)
            file.writelines(json.dumps({"id": id, field: text}) + "\n" for id, text in rows)
    return folder


def time_processes(folder: Path) -> Iterator[tuple[str, str]]:
    for command in _COMMANDS.strip().splitlines():
        words = shlex.split(command.format(**_examples(folder)))
        yield command, str(cost([WORKBENCH, *words], cwd=folder))
    for call in _PYTHON.strip().splitlines():
        code = f"import workbench; workbench.{call.format(**_examples(folder))}"
        yield call, str(cost([sys.executable, "-c", code], cwd=folder))


def time_pages(folder: Path) -> Iterator[tuple[str, str]]:
    """Each page on a server of its own, so that its first load gains nothing from the others."""
    (token,) = invite(folder, "chief", "--role", "coordinator")
    for page in _PAGES.split():
        with serving(folder) as port:
            chief, path = Caller(port, token), page.format(**_examples(folder))
            first, again, after_a_save = chief.call(path)[0], [], []
            for _ in range(3):
                again.append(chief.call(path)[0])
                _regrade(chief)
                after_a_save.append(chief.call(path)[0])
        times = (first, median(again), median(after_a_save))
        yield page, ", ".join(f"{1000 * seconds:.0f}" for seconds in times)


def _after_the_overview(folder: Path) -> list[list[str]]:
    (token,) = invite(folder, "visitor", "--role", "coordinator")
    with serving(folder) as port:
        visitor = Caller(port, token)
        visitor.call("/")
        time.sleep(5)
        pages = ("/leaderboard", "/agreement", "/disputes", "/pool", "/audit")
        return [[page, f"{1000 * visitor.call(page)[0]:.0f} ms"] for page in pages]


def _regrade(chief: Caller) -> None:
    """Change one grade, which unlike judging on never runs out of pairs."""
    if not (judged := json.loads(chief.call("/api/judgments?limit=1")[1])["items"]):
        chief.judge_next()
        return
    pair = {name: judged[0][name] for name in ("topic_id", "doc_id")}
    chief.call("/api/judgments", {**pair, "grade": 3 - judged[0]["grade"]})


def _demo(folder: Path) -> Path:
    workbench(folder, "demo", "--files-only")
    return folder / "workbench-demo"


def _examples(folder: Path) -> dict[str, str]:
    with min((folder / "judgments").iterdir()).open() as judgments:
        return {"run": min((folder / "runs").iterdir()).stem, "topic": next(judgments).split()[0]}
