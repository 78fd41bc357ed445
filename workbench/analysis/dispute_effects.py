"""How far the leaderboard would move if one dispute were decided another way.

A grade touches only its own topic, so `Changes` is the slow part and can be cached until that
topic changes. `Leaderboard.effects` then applies the changes to the current scores.
"""

from collections.abc import Sequence
from itertools import pairwise, starmap
from typing import NamedTuple

import numpy as np

from workbench.analysis import topic_sums
from workbench.analysis.grade_resampling import OpenPair
from workbench.arrays import Indices, Values
from workbench.scoring.graded import Graded
from workbench.scoring.measures import Measure
from workbench.scoring.significance import TIE

_CELLS_AT_ONCE = 200_000


class Effect(NamedTuple):
    """The larger effect of grading the pair lowest or highest."""

    swaps: int  # how many times two runs would change their order, a tie being an order too
    shift: float  # the most that the gap between two runs' scores would change


class Changes(NamedTuple):
    """A row for each pair's lowest or highest grade that would change some run's score."""

    pair: Indices
    terms: Values  # by row and run: the change in the topic's term

    @classmethod
    def of(cls, graded: Graded, measure: Measure, pairs: Sequence[OpenPair]) -> "Changes":
        graded = topic_sums.as_far_as_read(measure, graded)
        variants = [
            (index, pair.rows[0], grade)
            for index, pair in enumerate(pairs)
            for grade in sorted({min(pair.grades), max(pair.grades)})
            if grade != graded.grades[pair.rows[0]]
        ]
        pair, row, grade = np.array(variants, np.int64).reshape(-1, 3).T
        topic, join = topic_sums.topic_of(graded, row), graded.join
        cells = (join.hits.count.sum(axis=0) + np.diff(join.offsets) + len(join.runs))[topic]
        before = topic_sums.terms(measure, topic_sums.taken(graded, np.arange(len(join.topics)))[0])
        changes = np.zeros((len(variants), len(join.runs)))
        for batch in _batches(cells):
            # Each variant is scored as a topic of its own.
            side_by_side, moved = topic_sums.taken(graded, topic[batch])
            for index, shift, given in zip(pair[batch], moved, grade[batch], strict=True):
                side_by_side.grades[shift + pairs[index].rows] = given
            changes[batch] = (topic_sums.terms(measure, side_by_side) - before[:, topic[batch]]).T
        matters = changes.any(axis=1)
        return cls(pair[matters], changes[matters])


class Leaderboard:
    def __init__(self, measure: Measure, scores: Values, topics: int) -> None:
        self._measure, self._scores, self._topics = measure, scores, topics
        first, second = np.triu_indices(len(scores), 1)
        gaps = scores[first] - scores[second]
        closest = np.argsort(abs(gaps))
        self._first, self._second, self._gaps = first[closest], second[closest], gaps[closest]

    def effects(self, changes: Changes, pair_count: int) -> tuple[Indices, Values]:
        """Each pair's swaps and shift."""
        moved = topic_sums.scores(self._measure, changes.terms, self._topics)
        if self._measure.definition.summary == "geometric":
            moved = self._scores * (moved - 1)
        shifts = np.ptp(moved, axis=1)
        # Only two runs that are closer than the shift can change their order.
        within = np.searchsorted(abs(self._gaps), shifts + TIE, side="right")
        most_swaps, most_shift = np.zeros(pair_count, np.int64), np.zeros(pair_count)
        for batch in _batches(np.full_like(within, within.max(initial=0) + 1)):
            near = slice(within[batch].max())
            gaps, rows = self._gaps[near], moved[batch]
            after = gaps + rows[:, self._first[near]] - rows[:, self._second[near]]
            swaps = (_order(after) != _order(gaps)).sum(axis=1)
            np.maximum.at(most_swaps, changes.pair[batch], swaps)
        np.maximum.at(most_shift, changes.pair, shifts.round(12))
        return most_swaps, most_shift


def _batches(cells: Indices) -> list[slice]:
    """Stretches of rows, each with few enough cells to keep the working arrays small."""
    starts = np.unique((np.cumsum(cells) - cells) // _CELLS_AT_ONCE, return_index=True)[1]
    return list(starmap(slice, pairwise([*starts.tolist(), len(cells)])))


def _order(gaps: Values) -> Indices:
    return np.asarray((gaps > TIE).astype(np.int8) - (gaps < -TIE))
