"""The demo's campaign, written out as the files that a user would bring."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from workbench.demo.assessors import ASSESSORS, simulate
from workbench.demo.collection import DATA, read_collection
from workbench.demo.rankers import RANKERS, make_runs
from workbench.formats.runs.run_text import format_run
from workbench.pooling.depth import depth_pool
from workbench.records import Pair
from workbench.tables import Table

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

    def write(name: str, text: str) -> Path:
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8", newline="\n")
        return path

    topics = ({"id": one.id, "title": one.title, **one.fields} for one in collection.topics)
    documents = ({"id": d.id, "title": d.title, "text": d.text} for d in collection.documents)
    teams = Table(["run", "team"], [(ranker.name, ranker.team) for ranker in RANKERS])
    readme = _data_text("README.template.txt").format(
        rankers="\n".join(f"  {ranker.name:<13}{ranker.method}" for ranker in RANKERS),
        depth=POOL_DEPTH,
        relevant_from=RELEVANT_FROM,
    )
    labels = {pair: collection.label(pair).grade for pair in pool}
    return ExampleFiles(
        topics=write("topics.jsonl", _json_lines(topics)),
        documents=write("documents.jsonl", _json_lines(documents)),
        teams=write("teams.tsv", teams.to_tsv()),
        guidelines=write("guidelines.txt", _data_text("guidelines.txt")),
        runs=tuple(write(f"runs/{run.name}.txt", format_run(run, as_trec=True)) for run in runs),
        judgments=tuple(
            write(f"judgments/{one.name}.txt", _qrels_text(simulate(one, pool, collection)))
            for one in ASSESSORS
        ),
        model_labels=write("model-labels.txt", _qrels_text(labels)),
        readme=write("README.txt", readme),
    )


def _json_lines(records: Iterable[object]) -> str:
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def _qrels_text(grades: Mapping[Pair, int]) -> str:
    return "".join(f"{topic} 0 {document} {grade}\n" for (topic, document), grade in grades.items())


def _data_text(name: str) -> str:
    return (DATA / name).read_text(encoding="utf-8")
