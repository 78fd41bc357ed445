"""Runs and qrels as arrays, and the one ranking order."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from workbench.ids import Ids


@dataclass(frozen=True, kw_only=True, eq=False)
class ByTopic:
    """Documents grouped by topic: `topics[i]` has rows `offsets[i]` up to `offsets[i + 1]`.

    Topics are in ascending byte order, and none is empty.
    """

    topics: tuple[str, ...]
    offsets: NDArray[np.int64]
    documents: Ids

    def __len__(self) -> int:
        return len(self.documents)

    def rows(self, topic: str) -> slice:
        """The topic's rows; none for an unknown topic."""
        if topic not in self.topics:
            return slice(0, 0)
        index = self.topics.index(topic)
        return slice(int(self.offsets[index]), int(self.offsets[index + 1]))

    def topic_index(self) -> NDArray[np.int64]:
        """For each row, the index of its topic."""
        return np.repeat(np.arange(len(self.topics)), np.diff(self.offsets))

    def pairs(self) -> Iterator[tuple[str, str]]:
        topics = (self.topics[index] for index in self.topic_index().tolist())
        return zip(topics, self.documents.tolist(), strict=True)

    def find(self, other: "ByTopic") -> NDArray[np.int64]:
        """For each row of `other`, the row here that holds the same pair, or -1."""
        row_of = {pair: row for row, pair in enumerate(self.pairs())}
        return np.array([row_of.get(pair, -1) for pair in other.pairs()], dtype=np.int64)


@dataclass(frozen=True, kw_only=True, eq=False)
class Run(ByTopic):
    """One system's results: by score descending, ties by document id descending in bytes."""

    name: str
    scores: NDArray[np.float64]
    tag: str | None = None
    source: str = ""  # the file that it came from

    @classmethod
    def from_dict(cls, results: Mapping[str, Mapping[str, float]], name: str = "run") -> Self:
        topics = tuple(sorted(topic for topic in results if results[topic]))
        rows = [
            row
            for topic in topics
            for row in sorted(((s, d) for d, s in results[topic].items()), reverse=True)
        ]
        return cls(
            name=name,
            topics=topics,
            offsets=np.cumsum([0, *(len(results[topic]) for topic in topics)]),
            documents=Ids.of(document for _, document in rows),
            scores=np.array([score for score, _ in rows], dtype=np.float64),
        )

    def to_dict(self) -> dict[str, dict[str, float]]:
        results: dict[str, dict[str, float]] = {topic: {} for topic in self.topics}
        for (topic, document), score in zip(self.pairs(), self.scores.tolist(), strict=True):
            results[topic][document] = score
        return results

    def ranks(self) -> NDArray[np.int64]:
        """For each row, its rank in its topic, from 1."""
        return np.arange(1, len(self) + 1) - np.repeat(self.offsets[:-1], np.diff(self.offsets))

    def where(self, keep: NDArray[np.bool_]) -> "Run":
        """The rows marked in `keep`."""
        sizes = np.bincount(self.topic_index()[keep], minlength=len(self.topics))
        return replace(
            self,
            topics=tuple(topic for topic, size in zip(self.topics, sizes, strict=True) if size),
            offsets=np.cumsum([0, *sizes[sizes > 0]]),
            documents=self.documents[keep],
            scores=self.scores[keep],
        )

    def top(self, depth: int) -> "Run":
        return self.where(self.ranks() <= depth)

    def in_single_precision(self) -> "Run":
        """Ranked as trec_eval 9 ranks it, where scores that are equal as float32 tie."""
        narrowed = replace(self, scores=self.scores.astype(np.float32).astype(np.float64))
        return replace(Run.from_dict(narrowed.to_dict(), self.name), tag=self.tag)


@dataclass(frozen=True, kw_only=True, eq=False)
class Qrels(ByTopic):
    """One grade for each pair. A negative grade marks a pair that was pooled but not judged."""

    grades: NDArray[np.int64]

    @classmethod
    def from_dict(cls, grades: Mapping[str, Mapping[str, int]]) -> Self:
        topics = tuple(sorted(topic for topic in grades if grades[topic]))
        return cls(
            topics=topics,
            offsets=np.cumsum([0, *(len(grades[topic]) for topic in topics)]),
            documents=Ids.of(document for topic in topics for document in grades[topic]),
            grades=np.array([g for t in topics for g in grades[t].values()], dtype=np.int64),
        )

    def to_dict(self) -> dict[str, dict[str, int]]:
        grades: dict[str, dict[str, int]] = {topic: {} for topic in self.topics}
        for (topic, document), grade in zip(self.pairs(), self.grades.tolist(), strict=True):
            grades[topic][document] = grade
        return grades
