"""Scoring many possible sets of grades at once, by the ordinary measures."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from workbench.arrays import Indices, Values, ratio
from workbench.forecasting.target import Target, union
from workbench.rankings import Qrels
from workbench.scoring.graded import Graded
from workbench.scoring.join import Hits, Join
from workbench.scoring.measures import Measure
from workbench.scoring.method import Method, with_grades

_PROBED_RANKS = 7


class Scorer:
    def __init__(self, target: Target, measure: Measure, method: Method) -> None:
        outside = _bearing_on(measure, target)
        pairs = union([target.pool, outside], target.pool.topics)
        grades = np.full(len(pairs), -1)
        grades[pairs.find(outside)] = outside.grades
        pool_rows = pairs.find(target.pool)
        grades[pool_rows] = target.grades
        qrels = Qrels(
            topics=pairs.topics, offsets=pairs.offsets, documents=pairs.documents, grades=grades
        )
        join = Join.of(target.runs, pairs)
        finders = Join.stack([join, Join.of(target.reference, pairs)], pairs).select(
            method.reference
        )
        graded = with_grades(join, qrels, method, finders)
        if measure.cutoff and not dict(measure.parameters).get("judged_only"):
            graded = replace(graded, join=join.top(measure.cutoff))
        self.measure, self.graded, self._depth = measure, graded, target.depth
        self._open_rows = pool_rows[target.is_open]
        self._copies: dict[int, Graded] = {}

    @property
    def size(self) -> int:
        """In proportion to the work of scoring one set of grades."""
        return len(self.graded.join.hits.row) + len(self.graded.grades)

    def values(self, drawn: Indices) -> Values:
        """By draw, run and topic, given the open pairs' grades by draw."""
        return self._by_draw(self._with_grades(drawn))

    def worth(self, scale: Indices) -> Values:
        """What a first result of each grade earns, from 0 for the lowest to 1 for the highest."""
        ones, topics = np.ones((1, len(scale)), np.int64), np.arange(len(scale))
        hits = Hits(ones, ones[0], 2 * topics)
        join = Join(("",), ("",) * len(scale), 2 * np.append(topics, len(scale)), ones, hits, ((),))
        grades = np.column_stack([scale, np.full(len(scale), scale[-1])]).ravel()
        earned = self.measure.values(replace(self.graded, join=join, grades=grades, reference=None))
        return ratio(earned[0] - earned[0, 0], earned[0, -1] - earned[0, 0])

    def effects(self, drawn: Indices, top_grade: int) -> csr_array:
        """By open pair and run: the topic's score with the pair at the top grade, less without it.

        This is found by trial, so it holds for any measure. Every ranking's result at one rank is
        swapped for an extra pair of the top grade, then of grade 0. Ranks between are interpolated.
        """
        graded = _with_extra_pairs(self._with_grades(drawn), top_grade)
        hits, ends = graded.join.hits, graded.join.offsets[1:][graded.join.hits.topic]

        def with_rank(rank: int, extra: int) -> Values:
            swapped = replace(hits, row=np.where(hits.rank == rank, ends - extra, hits.row))
            return self._by_draw(replace(graded, join=replace(graded.join, hits=swapped)))

        ranks = np.unique(np.geomspace(1, self._depth, _PROBED_RANKS).round().astype(np.int64))
        probed = np.array([(with_rank(r, 2) - with_rank(r, 1)).mean(axis=0) for r in ranks])
        number = np.full(len(self.graded.grades), -1)
        number[self._open_rows] = np.arange(len(self._open_rows))
        hits = self.graded.join.hits
        hits = hits.where((number[hits.row] >= 0) & (hits.rank <= self._depth))
        run, topic = np.divmod(hits.ranking, hits.shape[1])
        place = np.interp(hits.rank, ranks, np.arange(len(ranks)))
        below, above = (side(place).astype(np.int64) for side in (np.floor, np.ceil))
        effect = probed[below, run, topic]
        effect += (place - below) * (probed[above, run, topic] - effect)
        shape = (len(self._open_rows), hits.shape[0])
        return csr_array((effect, (number[hits.row], run)), shape=shape)

    def _with_grades(self, drawn: Indices) -> Graded:
        copies = len(drawn)
        if copies not in self._copies:
            self._copies = {copies: _repeated(self.graded, copies)}
        grades = np.tile(self.graded.grades, (copies, 1))
        grades[:, self._open_rows] = drawn
        return replace(self._copies[copies], grades=grades.ravel())

    def _by_draw(self, graded: Graded) -> Values:
        runs, topics = self.graded.join.lengths.shape
        return self.measure.values(graded).reshape(runs, -1, topics).swapaxes(0, 1)


def _bearing_on(measure: Measure, target: Target) -> Qrels:
    """The qrels outside the pool, less the many that cannot change this measure."""
    outside, given = target.outside, dict(measure.parameters)
    if not measure.cutoff or "gains" in given or given.get("judged_only"):
        return outside
    keep = outside.grades > 0
    if measure.name == "nDCG":  # The best possible list has room for no more than the cutoff.
        topic = outside.topic_index()
        order = np.lexsort((-outside.grades, topic))
        keep[order] &= np.arange(len(order)) - outside.offsets[topic] < measure.cutoff
    return outside.where(keep)


def _repeated(graded: Graded, copies: int) -> Graded:
    """With every topic repeated, so that one call of a measure scores many sets of grades."""
    join, hits = graded.join, graded.join.hits
    shifts = np.arange(copies)[:, None] * join.offsets[-1]
    ends = hits.starts[:: len(join.topics)][1:-1]
    rank = np.concatenate([np.tile(ranks, copies) for ranks in np.split(hits.rank, ends)])
    row = np.concatenate([(rows + shifts).ravel() for rows in np.split(hits.row, ends)])
    join = replace(
        join,
        topics=join.topics * copies,
        offsets=np.append(0, join.offsets[1:] + shifts),
        lengths=np.tile(join.lengths, copies),
        hits=Hits(np.tile(hits.count, copies), rank, row),
    )
    reference = None if graded.reference is None else np.tile(graded.reference, copies)
    return replace(graded, join=join, reference=reference)


def _with_extra_pairs(graded: Graded, top_grade: int) -> Graded:
    """Each topic ends with a pair of the top grade and one of grade 0, which no run returns."""
    join, hits = graded.join, graded.join.hits
    ends = np.repeat(join.offsets[1:], 2)
    grades = np.insert(graded.grades, ends, np.tile([top_grade, 0], len(join.topics)))
    reference = None if graded.reference is None else np.insert(graded.reference, ends, True)
    offsets = join.offsets + 2 * np.arange(len(join.offsets))
    join = replace(join, offsets=offsets, hits=replace(hits, row=hits.row + 2 * hits.topic))
    return replace(graded, join=join, grades=grades, reference=reference)
