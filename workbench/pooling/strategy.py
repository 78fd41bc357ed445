"""The interface that live judging and replay share: from the pool so far to the next pairs."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.pooling.candidates import Candidates, TopicCandidates

# Topic, then document, to grade, for every pair already in the pool. The grade is None (or
# negative) for a pair that is waiting to be judged or could not be judged.
Pooled = Mapping[str, Mapping[str, int | None]]


class Choice(NamedTuple):
    document: str
    reason: str  # the name of the strategy that chose it


@dataclass(frozen=True, eq=False)
class TopicState:
    """What is known of each of a topic's candidates."""

    candidates: TopicCandidates
    pooled: NDArray[np.bool_]
    grades: NDArray[np.int64]  # negative where there is none
    relevant: NDArray[np.bool_]

    @property
    def judged(self) -> NDArray[np.bool_]:
        return self.grades >= 0

    def best(self, priorities: NDArray[np.float64], count: int) -> NDArray[np.intp]:
        """The candidates outside the pool with the highest priority; ties by their number."""
        left = np.flatnonzero(~self.pooled)
        keys = -priorities[left]
        if count < len(left):
            within_reach = keys <= np.partition(keys, count - 1)[count - 1]
            left, keys = left[within_reach], keys[within_reach]
        return left[np.argsort(keys, kind="stable")[:count]]


class Strategy(ABC):
    """Chooses what to judge. It remembers nothing, so its picks follow from `pooled` alone.

    Grades may therefore change or be taken back, and threads may share one strategy.
    """

    name: ClassVar[str]
    description: ClassVar[str]
    adaptive: ClassVar[bool] = False  # whether grades change its picks
    batch: ClassVar[int] = 1  # how many of a topic's picks to judge before asking again

    def __init__(self, candidates: Candidates, *, relevant_from: int = 1, depth: int = 0) -> None:
        """The top `depth` of every run is picked before anything else."""
        self.candidates = candidates
        self.relevant_from = relevant_from
        self.depth = depth

    def choose(self, wanted: Mapping[str, int], pooled: Pooled) -> dict[str, list[Choice]]:
        """The next `wanted[topic]` picks for each topic, best first; fewer where they run out.

        Pass all of the pool, and ask for many topics at once: a strategy may learn from every
        topic, and does so once for each call.
        """
        picks: dict[str, list[Choice]] = {topic: [] for topic in wanted}
        pooled, remaining = dict(pooled), {}
        for topic in sorted(wanted):
            if topic not in self.candidates.topics or wanted[topic] <= 0:
                continue
            if shallow := self._shallow(topic, pooled)[: wanted[topic]]:
                picks[topic] = [Choice(document, "depth") for document in shallow]
                pooled[topic] = {**pooled.get(topic, {}), **dict.fromkeys(shallow)}
            if len(shallow) < wanted[topic]:
                remaining[topic] = wanted[topic] - len(shallow)
        for topic, numbers in (self.pick(remaining, pooled) if remaining else {}).items():
            documents = self.candidates.topics[topic].documents
            picks[topic] += [Choice(documents[number], self.name) for number in numbers]
        return picks

    @abstractmethod
    def pick(self, wanted: Mapping[str, int], pooled: Pooled) -> dict[str, list[int]]:
        """The strategy's own rule: for each topic, the numbers of the candidates to judge."""

    def state(self, topic: str, pooled: Pooled) -> TopicState:
        candidates, known = self.candidates.topics[topic], pooled.get(topic, {})
        # Documents that are not candidates fall into one extra place, which is then cut off.
        size, number_of = len(candidates), candidates.numbers.get
        numbers = np.array([number_of(document, size) for document in known], dtype=np.intp)
        in_pool, grades = np.zeros(size + 1, dtype=np.bool_), np.full(size + 1, -1)
        in_pool[numbers] = True
        grades[numbers] = [-1 if grade is None else grade for grade in known.values()]
        relevant = grades >= self.relevant_from
        return TopicState(candidates, in_pool[:size], grades[:size], relevant[:size])

    def _shallow(self, topic: str, pooled: Pooled) -> list[str]:
        """What is still missing of the top `depth` of every run."""
        candidates, known = self.candidates.topics[topic], pooled.get(topic, {})
        end = candidates.best_rank.searchsorted(self.depth, side="right")
        return [document for document in candidates.documents[:end] if document not in known]
