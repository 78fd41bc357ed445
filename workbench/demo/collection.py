"""The demo's topics, documents and grades, read from `data/topics`.

Each file there holds one topic and the documents written for it. A document has a model-labelled
`grade` for that topic, and is not relevant to any other. Where careful assessors could differ,
`or_grade` is the other grade that they might give.
"""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from workbench.records import Document, Pair, Topic
from workbench.seeded import draw

DATA = Path(__file__).parent / "data"
SEED = 1


class DemoLabel(NamedTuple):
    grade: int
    or_grade: int | None = None


@dataclass(frozen=True)
class Collection:
    topics: list[Topic]
    documents: list[Document]
    labels: dict[Pair, DemoLabel]

    def label(self, pair: Pair) -> DemoLabel:
        return self.labels.get(pair, DemoLabel(0))


def read_collection() -> Collection:
    files = [
        tomllib.loads(path.read_text(encoding="utf-8"))
        for path in sorted((DATA / "topics").glob("*.toml"))
    ]
    topics = [
        Topic(
            file["id"],
            file["title"],
            {field: _unwrap(file[field]) for field in ("description", "narrative")},
        )
        for file in files
    ]
    # Shuffled before they are numbered, so that an id says nothing of topic or grade.
    entries = [(file["id"], entry) for file in files for entry in file["documents"]]
    entries.sort(key=lambda item: draw(SEED, item[1]["title"]))
    documents, labels = [], {}
    for number, (topic_id, entry) in enumerate(entries, 1):
        document = Document(f"doc-{number:03}", _unwrap(entry["text"]), entry["title"])
        documents.append(document)
        labels[topic_id, document.id] = DemoLabel(entry["grade"], entry.get("or_grade"))
    return Collection(topics, documents, labels)


def _unwrap(text: str) -> str:
    return "\n\n".join(" ".join(paragraph.split()) for paragraph in text.split("\n\n"))
