"""What is forecast: the pairs that full judging would grade, and the runs joined to them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from workbench.arrays import Indices, Mask, Values, ratio
from workbench.forecasting.features import VOTING_DEPTH, Basis, Features, Holes, ResultRanks
from workbench.ids import Ids
from workbench.rankings import ByTopic, Qrels, Run
from workbench.records import Pair
from workbench.scoring.join import Join

# Some qrels list only relevant documents, and so say next to nothing of those that they lack.
# It takes this many grades, or this many outside the pool, none the lowest, to tell.
_TELLING, _TELLING_OUTSIDE = 30, 10
_ONLY_RELEVANT = 4.0


@dataclass(frozen=True, eq=False)
class Target:
    """Pairs are in order of topic and id, so the order of the input changes nothing."""

    runs: Sequence[Run]
    reference: Sequence[Run]  # the method's reference runs, if they are not among those
    depth: int
    pool: ByTopic  # every run's top `depth`; a topic may be empty
    grades: Indices  # for each pair of the pool; negative where there is none
    is_open: Mask  # whether it has no grade and could still get one
    outside: Qrels  # the rest of the qrels, on these topics

    @classmethod
    def of(
        cls,
        qrels: Qrels,
        runs: Sequence[Run],
        reference: Sequence[Run],
        topics: tuple[str, ...],
        depth: int,
        unjudgeable: Collection[Pair],
    ) -> "Target":
        """The qrels are of these topics alone."""
        pool = union([run.top(depth) for run in runs], topics)
        rows = qrels.find(pool)
        grades = np.append(qrels.grades, -1)[rows]
        is_outside = np.ones(len(qrels), np.bool_)
        is_outside[rows[rows >= 0]] = False
        is_open = (grades < 0) & ~among(pool, unjudgeable)
        return cls(runs, reference, depth, pool, grades, is_open, qrels.where(is_outside))

    @property
    def open_pairs(self) -> ByTopic:
        pool, rows = self.pool, np.flatnonzero(self.is_open)
        offsets = np.searchsorted(rows, pool.offsets)
        return ByTopic(topics=pool.topics, offsets=offsets, documents=pool.documents[rows])

    def features(
        self, labels: Qrels | None, lowest_grade: int, topics_with: Indices, basis: Basis
    ) -> Features:
        hits = Join.of(self.runs, self.pool).top(max(self.depth, VOTING_DEPTH)).hits
        run = hits.ranking // len(self.pool.topics)
        results = ResultRanks(hits.row, run, hits.rank, len(self.pool), len(self.runs))
        known = self._labels(labels), self._holes(lowest_grade, basis)
        return Features.of(self.pool.offsets, results, self.depth, topics_with, basis, *known)

    def _labels(self, labels: Qrels | None) -> Values | None:
        if labels is None:
            return None
        found = np.append(labels.grades, -1)[labels.find(self.pool)]
        return np.where(found < 0, np.nan, found)

    def _holes(self, lowest_grade: int, basis: Basis) -> Holes | None:
        """What it says of a pair that it has no grade, if anything.

        Grades for pairs that no run here returns show that the qrels were pooled from other runs.
        A pair with no grade is then one that those runs passed over, which the model cannot see.
        """
        judged, is_hole = self.grades[self.grades >= 0], np.where(self.grades < 0, 1.0, 0.0)
        outside = self.outside.where(self.outside.grades >= 0)
        listed = outside.grades if len(outside) >= _TELLING_OUTSIDE else judged
        are_telling = len(outside) + len(judged) >= _TELLING
        if basis.fixed("only relevant", lambda: are_telling and listed.min() > lowest_grade):
            return Holes(_ONLY_RELEVANT * is_hole, is_hole)
        returned = Join.of(self.runs, outside).top(max(self.depth, VOTING_DEPTH)).retrieved()
        if basis.fixed("no holes", returned.all):
            return None
        topic, sizes = self.pool.topic_index(), np.diff(self.pool.offsets)
        strays = np.bincount(topic_numbers(outside, self.pool.topics), ~returned, len(sizes))
        counts = np.array([strays, np.bincount(topic, self.grades >= 0, len(sizes)), sizes])
        # In a topic that nobody has judged, nothing was passed over. But it may be unlike the rest.
        shift = _selectivity(*counts)[topic]
        overall = basis.fixed("selectivity", lambda: _selectivity(*counts.sum(axis=1)))
        return Holes(shift * is_hole, np.maximum(shift, 0.75 * overall) * is_hole)


def _selectivity(strays: Values, graded: Values, pooled: Values) -> Values:
    """From 0 to 1: how much of the judging was for other runs, and how much of the pool it took."""
    return np.asarray(ratio(strays, strays + graded) * np.sqrt(ratio(graded, pooled)))


def union(parts: Sequence[ByTopic], topics: tuple[str, ...]) -> ByTopic:
    """Each pair once, for exactly these topics."""
    topic = np.concatenate([topic_numbers(part, topics) for part in parts])
    documents = Ids.from_bytes(b"".join(part.documents.to_bytes() for part in parts))
    rows = np.flatnonzero(topic >= 0)
    rows = rows[documents[rows].descending_within(topic[rows])]
    is_new = np.diff(topic[rows], prepend=-1) > 0
    is_new[documents[rows].changes()] = True
    rows = rows[is_new]
    offsets = np.searchsorted(topic[rows], np.arange(len(topics) + 1))
    return ByTopic(topics=topics, offsets=offsets, documents=documents[rows].compact())


def among(pairs: ByTopic, chosen: Collection[Pair]) -> Mask:
    """For each row, whether its pair is one of those chosen."""
    nested: dict[str, dict[str, int]] = {}
    for topic, document in chosen:
        nested.setdefault(topic, {})[document] = 0
    return Qrels.from_dict(nested).find(pairs) >= 0


def topic_numbers(pairs: ByTopic, topics: Sequence[str]) -> Indices:
    """For each row, the place of its topic among these, or -1."""
    number_of = {topic: number for number, topic in enumerate(topics)}
    numbers = np.array([number_of.get(topic, -1) for topic in pairs.topics], dtype=np.int64)
    return np.repeat(numbers, np.diff(pairs.offsets))
