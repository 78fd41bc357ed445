"""Runs joined to qrels. A join holds no grades, so one serves any grades for the same pairs.

joined = Join.of(runs, qrels)                                # once
parse_measure("AP").means(Graded(joined, grades))            # for each variant of the grades
"""

import mmap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from workbench.arrays import Indices, Mask, Values
from workbench.errors import NotFoundError, WorkbenchError, unmatched_ids
from workbench.messages import Message, quoted
from workbench.rankings import ByTopic, Rankings, Run

_CUTS_KEPT = 8


@dataclass(frozen=True, eq=False)
class Hits:
    """The results that are in the qrels, in order of run, topic and rank."""

    count: Indices  # for each run and topic
    rank: Indices
    row: Indices  # of the qrels

    def where(self, keep: Mask) -> "Hits":
        kept = np.flatnonzero(keep)
        count = np.diff(np.searchsorted(kept, self.starts)).reshape(self.shape)
        return Hits(count, self.rank[kept], self.row[kept])

    @property
    def shape(self) -> tuple[int, int]:
        runs, topics = self.count.shape
        return runs, topics

    @cached_property
    def starts(self) -> Indices:
        """Where each ranking's hits start, and then where the last one's end."""
        return np.append(0, np.cumsum(self.count))

    @cached_property
    def ranking(self) -> Indices:
        """For each hit: the run's index × the number of topics + the topic's index."""
        return np.repeat(np.arange(self.count.size), self.count.reshape(-1))

    @cached_property
    def topic(self) -> Indices:
        return self.ranking % self.shape[1]

    @cached_property
    def ordinal(self) -> Indices:
        """For each hit, how many of these hits its ranking has down to it."""
        return np.arange(1, len(self.rank) + 1) - self.starts[self.ranking]

    def running(self, values: Values | Mask) -> Values:
        """For each hit, the sum of its ranking's values down to it."""
        sums = np.concatenate([[0.0], np.cumsum(values)])
        return np.asarray(sums[1:] - sums[self.starts[self.ranking]])

    def total(self, values: Values) -> Values:
        """Each ranking's sum, added from the top down as trec_eval adds it."""
        sums = np.bincount(self.ranking, values, self.shape[0] * self.shape[1])
        return sums.astype(np.float64).reshape(self.shape)

    def greatest(self, values: Values) -> Values:
        """Each ranking's greatest value, or 0."""
        greatest = np.zeros(self.shape)
        np.maximum.at(greatest.reshape(-1), self.ranking, values)
        return greatest


@dataclass(frozen=True, eq=False)
class Join:
    """Where each of some runs ranks each pair of the qrels."""

    runs: tuple[str, ...]
    topics: tuple[str, ...]  # of the qrels
    offsets: Indices  # of the qrels
    lengths: Indices  # results for each run and topic
    hits: Hits
    other_topics: tuple[tuple[str, ...], ...]  # for each run, its topics that the qrels lack
    _cuts: dict[int, "Join"] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def of(cls, runs: Iterable[Run], qrels: ByTopic) -> "Join":
        return cls.stack([cls.of_run(run, qrels) for run in runs], qrels)

    @classmethod
    def of_run(cls, run: Run, qrels: ByTopic) -> "Join":
        return cls.of_rankings(Rankings.of([run]), qrels)

    @classmethod
    def of_rankings(cls, ranked: Rankings, qrels: ByTopic) -> "Join":
        index_of = {topic: index for index, topic in enumerate(qrels.topics)}
        in_qrels = np.array([index_of.get(topic, -1) for topic in ranked.topics], dtype=np.int64)
        shared = in_qrels >= 0
        rows = qrels.find(ranked)
        found = np.flatnonzero(rows >= 0)
        counts = np.diff(np.searchsorted(found, ranked.offsets))
        ranks = found + 1 - np.repeat(ranked.offsets[:-1], counts)

        def by_run_and_topic(values: Indices) -> Indices:
            table = np.zeros((len(ranked.names), len(qrels.topics)), dtype=np.int64)
            table[ranked.run[shared], in_qrels[shared]] = values[shared]
            return table

        lengths = by_run_and_topic(np.diff(ranked.offsets))
        hits = Hits(by_run_and_topic(counts), ranks, rows[found])
        others = tuple(map(tuple, ranked.topics_by_run(np.flatnonzero(~shared))))
        return cls(ranked.names, qrels.topics, qrels.offsets, lengths, hits, others)

    @classmethod
    def stack(cls, joins: Sequence["Join"], qrels: "ByTopic | Join") -> "Join":
        """Several joins to the same qrels, as one."""
        runs = tuple(run for join in joins for run in join.runs)
        shape = (len(runs), len(qrels.topics))
        hits = Hits(
            _chain(join.hits.count.reshape(-1) for join in joins).reshape(shape),
            _chain(join.hits.rank for join in joins),
            _chain(join.hits.row for join in joins),
        )
        lengths = _chain(join.lengths.reshape(-1) for join in joins).reshape(shape)
        others = tuple(topics for join in joins for topics in join.other_topics)
        return cls(runs, qrels.topics, qrels.offsets, lengths, hits, others)

    def index(self, run: str) -> int:
        return run_index(self.runs, run)

    def select(self, runs: Iterable[str]) -> "Join":
        """The named runs alone, in the order given."""
        return Join.stack([self._single(self.index(run)) for run in dict.fromkeys(runs)], self)

    def packed(self) -> "Join":
        """A third of the size, but good only for `part` and `stack`, which widen it again."""
        hits = Hits(self.hits.count, _narrowed(self.hits.rank), _narrowed(self.hits.row))
        return replace(self, hits=hits)

    def part(self, first: int, end: int) -> "Join":
        """Of one run: the topics from place `first` up to `end`, as joined to that part alone."""
        hits, offsets = self.hits, self.offsets[first : end + 1]
        own = slice(hits.starts[first], hits.starts[end])
        return Join(
            self.runs,
            self.topics[first:end],
            offsets - offsets[0],
            self.lengths[:, first:end],
            Hits(hits.count[:, first:end], hits.rank[own], hits.row[own].astype(int) - offsets[0]),
            ((),) if first else self.other_topics,
        )

    def top(self, depth: int) -> "Join":
        """Each ranking's first results. The last few cuts are kept, for grading again."""
        cut = self._cuts.get(depth)
        if cut is None:
            if len(self._cuts) >= _CUTS_KEPT:
                self._cuts.clear()
            hits = self.hits.where(self.hits.rank <= depth)
            cut = replace(self, hits=hits, lengths=np.minimum(self.lengths, depth))
            self._cuts[depth] = cut
        return cut

    def retrieved(self) -> Mask:
        """For each row of the qrels, whether any of the runs has it."""
        return np.bincount(self.hits.row, minlength=self.offsets[-1]) > 0

    def topics_left_out(self) -> list[str]:
        """Those that some run has and the qrels lack."""
        return sorted(set().union(*self.other_topics))

    def require_shared_topics(self) -> None:
        """Refuse a run that has no topic of the qrels, which means that their ids differ."""
        for run, lengths, others in zip(self.runs, self.lengths, self.other_topics, strict=True):
            if not lengths.any():
                what = unmatched_ids(
                    "topic", Message("the run"), others, Message("the qrels"), self.topics
                )
                raise WorkbenchError(
                    "{run}: {what}; write topic ids alike in both", run=run, what=what
                )

    def _single(self, index: int) -> "Join":
        hits, width, run = self.hits, len(self.topics), slice(index, index + 1)
        own = slice(hits.starts[index * width], hits.starts[(index + 1) * width])
        return replace(
            self,
            runs=self.runs[run],
            lengths=self.lengths[run],
            hits=Hits(hits.count[run], hits.rank[own], hits.row[own]),
            other_topics=self.other_topics[run],
        )


def run_index(runs: Sequence[str], run: str) -> int:
    if run not in runs:
        raise NotFoundError(
            "there is no run named {run}; choose from {choices}",
            run=quoted(run),
            choices=", ".join(sorted(runs)),
        )
    return runs.index(run)


def _narrowed(values: Indices) -> Indices:
    """In pages of their own. Left among a reader's working arrays, they would pin those too."""
    kind = np.min_scalar_type(values.max(initial=0))
    narrow = np.frombuffer(mmap.mmap(-1, len(values) * kind.itemsize + 1), kind, len(values))
    narrow[:] = values
    return narrow


def _chain(arrays: Iterable[Indices]) -> Indices:
    return np.concatenate([np.zeros(0, dtype=np.int64), *arrays])
