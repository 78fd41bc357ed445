"""The documents that a strategy may choose from: the top of every run, topic by topic."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from itertools import chain, pairwise

import numpy as np
from numpy.typing import NDArray

from workbench.rankings import Run

DEFAULT_CANDIDATES = 100
# A model of relevance is fitted to about this many results at a time, which bounds its memory.
RESULTS_IN_A_GROUP = 500_000
_MOST_TOPICS_IN_A_GROUP = 2000


@dataclass(frozen=True, eq=False)
class TopicCandidates:
    """One topic's candidates, numbered by best rank, then by how many runs return them.

    `run`, `rank` and `candidate` have a row for each result, ordered by run and then by rank.
    """

    numbers: dict[str, int]
    documents: list[str]
    best_rank: NDArray[np.int32]
    run_count: int  # of the campaign, including runs that lack this topic
    run: NDArray[np.int32]
    rank: NDArray[np.int32]
    candidate: NDArray[np.int32]

    @classmethod
    def of(cls, rankings: Mapping[int, list[str]], run_count: int) -> "TopicCandidates":
        """From each run's number to its documents, best first."""
        results = list(chain.from_iterable(rankings.values()))
        by_id = {document: place for place, document in enumerate(sorted(set(results)))}
        place = np.fromiter(map(by_id.__getitem__, results), np.int32, len(results))
        lengths = [len(ranking) for ranking in rankings.values()]
        rank = np.concatenate([np.arange(1, length + 1, dtype=np.int32) for length in lengths])
        best_rank = np.full(len(by_id), rank.max())
        np.minimum.at(best_rank, place, rank)
        order = np.lexsort((-np.bincount(place), best_rank))
        documents = np.array(list(by_id), dtype=object)[order].tolist()
        return cls(
            numbers={document: number for number, document in enumerate(documents)},
            documents=documents,
            best_rank=best_rank[order],
            run_count=run_count,
            run=np.repeat(np.array(list(rankings), dtype=np.int32), lengths),
            rank=rank,
            candidate=np.argsort(order).astype(np.int32)[place],
        )

    def __len__(self) -> int:
        return len(self.documents)

    def sum_by_candidate(self, values: NDArray[np.generic]) -> NDArray[np.float64]:
        """Add up a value that each result has."""
        return np.asarray(np.bincount(self.candidate, values, len(self)), dtype=np.float64)

    def sum_by_run(self, values: NDArray[np.generic]) -> NDArray[np.float64]:
        return np.asarray(np.bincount(self.run, values, self.run_count), dtype=np.float64)

    def sum_above(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        """For each result, the sum over the results that its run ranks higher."""
        earlier = np.cumsum(values) - values
        return np.asarray(earlier - earlier[np.arange(1, len(values) + 1) - self.rank])

    def by_run(self, numbers: NDArray[np.intp], values: NDArray[np.float64]) -> NDArray[np.float64]:
        """Results' values with a row for each of these candidates and a column for each run."""
        row_of = np.full(len(self), -1)
        row_of[numbers] = np.arange(len(numbers))
        rows = row_of[self.candidate]
        kept = np.flatnonzero(rows >= 0)
        table = np.zeros((len(numbers), self.run_count))
        table[rows[kept], self.run[kept]] = values[kept]
        return table


@dataclass(frozen=True, eq=False)
class Candidates:
    topics: dict[str, TopicCandidates]  # in ascending order
    run_count: int

    @classmethod
    def of(cls, runs: Iterable[Run], depth: int = DEFAULT_CANDIDATES) -> "Candidates":
        # Runs are numbered by their content, so that names and file order break no tie.
        tops = sorted((run.top(depth) for run in runs), key=fingerprint)
        return cls.of_pieces(enumerate(tops), len(tops))

    @classmethod
    def of_pieces(cls, tops: Iterable[tuple[int, Run]], run_count: int) -> "Candidates":
        """From each run's number, in ascending order, with the top of some of its topics."""
        rankings: defaultdict[str, dict[int, list[str]]] = defaultdict(dict)
        for number, top in tops:
            documents = top.documents.tolist()
            for topic, (start, end) in zip(top.topics, pairwise(top.offsets.tolist()), strict=True):
                rankings[topic][number] = documents[start:end]
        topics = {id: TopicCandidates.of(rankings.pop(id), run_count) for id in sorted(rankings)}
        return cls(topics, run_count)

    @cached_property
    def depth(self) -> int:
        """Of the deepest run, after cutting."""
        return max((int(topic.rank.max()) for topic in self.topics.values()), default=0)

    def only(self, topic_ids: Iterable[str]) -> "Candidates":
        kept = {id: self.topics[id] for id in topic_ids if id in self.topics}
        return Candidates(kept, self.run_count)

    def __len__(self) -> int:
        return sum(map(len, self.topics.values()))


def topic_groups(
    topic_ids: Iterable[str], run_count: int, depth: int, results: int | None = None
) -> list[Sequence[str]]:
    """Neighbouring topics, in even groups. Unlike a campaign's blocks, they shape the result."""
    ids = sorted(topic_ids)
    fitting = (results or RESULTS_IN_A_GROUP) // max(run_count * depth, 1)
    most = np.clip(fitting, 1, _MOST_TOPICS_IN_A_GROUP)
    count = -(-len(ids) // int(most))
    return [ids[len(ids) * at // count : len(ids) * (at + 1) // count] for at in range(count)]


def fingerprint(run: Run) -> tuple[bytes, tuple[str, ...], list[int]]:
    return blake2b(run.documents.to_bytes()).digest(), run.topics, run.offsets.tolist()
