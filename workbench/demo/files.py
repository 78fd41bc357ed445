"""The demo's campaign, written out as the files that a user would bring."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from workbench.demo.assessors import ASSESSORS, simulate
from workbench.demo.collection import DATA, read_collection
from workbench.demo.rankers import RANKERS, make_runs
from workbench.pooling.depth import depth_pool
from workbench.rankings import Run
from workbench.records import Pair

POOL_DEPTH = 10
RELEVANT_FROM = 2


@dataclass(frozen=True)
class ExampleFiles:
    topics: Path
    documents: Path
    teams: Path
    guidelines: Path
    runs: tuple[Path, ...]
    judgments: tuple[Path, ...]  # each named for its assessor
    model_labels: Path
    readme: Path


def write_examples(folder: Path) -> ExampleFiles:
    collection = read_collection()
    runs = make_runs(collection.topics, collection.documents)
    pool = list(depth_pool(runs, POOL_DEPTH).pairs())

    def write(name: str, lines: Iterable[str]) -> Path:
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8", newline="\n")
        return path

    return ExampleFiles(
        topics=write(
            "topics.jsonl",
            (_json(id=topic.id, title=topic.title, **topic.fields) for topic in collection.topics),
        ),
        documents=write(
            "documents.jsonl",
            (_json(id=d.id, title=d.title, text=d.text) for d in collection.documents),
        ),
        teams=write("teams.tsv", ["run\tteam", *(f"{r.name}\t{r.team}" for r in RANKERS)]),
        guidelines=write("guidelines.txt", _data_text("guidelines.txt").splitlines()),
        runs=tuple(write(f"runs/{run.name}.txt", _run_lines(run)) for run in runs),
        judgments=tuple(
            write(f"judgments/{one.name}.txt", _qrels_lines(simulate(one, pool, collection)))
            for one in ASSESSORS
        ),
        model_labels=write(
            "model-labels.txt", _qrels_lines({pair: collection.label(pair).grade for pair in pool})
        ),
        readme=write("README.txt", _readme().splitlines()),
    )


def _json(**fields: object) -> str:
    return json.dumps(fields, ensure_ascii=False)


def _run_lines(run: Run) -> Iterator[str]:
    for (topic, document), rank, score in zip(run.pairs(), run.ranks(), run.scores, strict=True):
        yield f"{topic} Q0 {document} {rank} {score:.5f} {run.name}"


def _qrels_lines(grades: Mapping[Pair, int]) -> Iterator[str]:
    return (f"{topic} 0 {document} {grade}" for (topic, document), grade in grades.items())


def _data_text(name: str) -> str:
    return (DATA / name).read_text(encoding="utf-8")


def _readme() -> str:
    return _data_text("README.template.txt").format(
        rankers="\n".join(f"  {ranker.name:<13}{ranker.method}" for ranker in RANKERS),
        depth=POOL_DEPTH,
        relevant_from=RELEVANT_FROM,
    )
