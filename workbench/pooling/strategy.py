"""The interface that live judging and replay share: from the pool so far to the next pairs."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.pooling.candidates import Candidates, TopicCandidates

# Topic, then document, to grade, for every pair already in the pool. The grade is None (or
# negative) for a pair that is waiting to be judged or could not be judged.
Pooled = Mapping[str, Mapping[str, int | None]]


class Pick(NamedTuple):
    document: str
    reason: str  # the name of the strategy that chose it


@dataclass(frozen=True, eq=False)
class TopicState:
    """What is known of each of a topic's candidates."""

    topic: str
    candidates: TopicCandidates
    pooled: NDArray[np.bool_]
    grades: NDArray[np.int64]  # negative where there is none
    relevant: NDArray[np.bool_]

    @property
    def judged(self) -> NDArray[np.bool_]:
        return self.grades >= 0


# Gives each of a topic's candidates a number. The highest is judged first.
Priorities = Callable[[TopicState], NDArray[np.float64]]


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

    def choose(self, wanted: Mapping[str, int], pooled: Pooled) -> dict[str, list[Pick]]:
        """The next `wanted[topic]` picks for each topic, best first; fewer where they run out.

        Pass all of the pool, and ask for many topics at once: a strategy may learn from every
        topic, and does so once for each call.
        """
        priorities = self.learn(pooled)
        return {
            topic: self._best(self.state(topic, pooled), priorities, count)
            if topic in self.candidates.topics and count > 0
            else []
            for topic, count in wanted.items()
        }

    @abstractmethod
    def learn(self, pooled: Pooled) -> Priorities:
        """Do whatever all topics share, and return the rule for one topic."""

    def state(self, topic: str, pooled: Pooled) -> TopicState:
        candidates, known = self.candidates.topics[topic], pooled.get(topic, {})
        # Documents that are not candidates fall into one extra place, which is then cut off.
        size, number_of = len(candidates), candidates.numbers.get
        numbers = np.array([number_of(document, size) for document in known], dtype=np.intp)
        in_pool, grades = np.zeros(size + 1, dtype=np.bool_), np.full(size + 1, -1)
        in_pool[numbers] = True
        grades[numbers] = [-1 if grade is None else grade for grade in known.values()]
        relevant = grades >= self.relevant_from
        return TopicState(topic, candidates, in_pool[:size], grades[:size], relevant[:size])

    def _best(self, state: TopicState, priorities: Priorities, count: int) -> list[Pick]:
        left = np.flatnonzero(~state.pooled)
        shallow = state.candidates.best_rank <= self.depth
        keys = np.where(shallow, -np.inf, -priorities(state))[left]
        if count < len(left):
            within_reach = keys <= np.partition(keys, count - 1)[count - 1]
            left, keys = left[within_reach], keys[within_reach]
        return [
            Pick(state.candidates.documents[number], "depth" if shallow[number] else self.name)
            for number in left[np.argsort(keys, kind="stable")[:count]].tolist()
        ]
