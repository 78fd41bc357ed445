"""Agreement between two assessors."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from workbench.agreement.coefficients import NO_VARIETY, Figure, Undefined
from workbench.agreement.matrix import GradeMatrix
from workbench.arrays import Indices
from workbench.messages import Message

NOTHING_SHARED = Undefined(Message("the two have graded no pair in common"))


@dataclass(frozen=True, eq=False)
class Confusion:
    """How many pairs got each grade from the first (rows) and from the second (columns)."""

    grades: tuple[int, ...]
    counts: Indices

    @classmethod
    def between(cls, matrix: GradeMatrix, first: int, second: int) -> "Confusion":
        one, other = matrix.entries_of(first), matrix.entries_of(second)
        pairs, in_one, in_other = np.intersect1d(
            matrix.pair[one], matrix.pair[other], assume_unique=True, return_indices=True
        )
        counts = np.zeros((len(matrix.grades), len(matrix.grades)), np.int64)
        cells = matrix.level[one[in_one]], matrix.level[other[in_other]]
        np.add.at(counts, cells, matrix.times[pairs])
        return cls(matrix.grades, counts)

    @classmethod
    def of(cls, both: Mapping[tuple[int, int], int], scale: Sequence[int]) -> "Confusion":
        """`both` counts the pairs by the first's and the second's grade."""
        grades = tuple(sorted(scale))
        counts = [[both.get((first, second), 0) for second in grades] for first in grades]
        return cls(grades, np.array(counts, np.int64))

    def binary(self, relevant_from: int) -> "Confusion":
        relevant = np.array(self.grades) >= relevant_from
        merge = np.array([~relevant, relevant], dtype=np.int64)
        return Confusion((0, 1), merge @ self.counts @ merge.T)

    @property
    def pairs(self) -> int:
        return int(self.counts.sum())

    def raw_agreement(self) -> Figure:
        return float(self.counts.trace() / self.pairs) if self.pairs else NOTHING_SHARED

    def leniency(self) -> Figure:
        """How much higher the first grades than the second, on average."""
        surplus = self.counts.sum(axis=1) - self.counts.sum(axis=0)
        return float(surplus @ self.grades / self.pairs) if self.pairs else NOTHING_SHARED

    def kappa(self, power: int = 0) -> Figure:
        """Cohen's kappa. A disagreement weighs its distance to this power; 0 is unweighted."""
        if not self.pairs:
            return NOTHING_SHARED
        levels = np.arange(len(self.grades))
        steps = abs(levels[:, None] - levels)
        weights = np.where(steps, steps**power, 0)
        expected = self.counts.sum(axis=1) @ weights @ self.counts.sum(axis=0)
        observed = (weights * self.counts).sum() * self.pairs
        return float(1 - observed / expected) if expected else NO_VARIETY


def overlapping(matrix: GradeMatrix) -> Indices:
    """A row for each two assessors who share a pair, those who share most first."""
    width, found, times = len(matrix.assessors), [matrix.pair[:0]], [matrix.times[:0]]
    # A pair's entries are neighbours, so each is matched with the one `gap` further on.
    entries, gap, pair = np.arange(len(matrix.pair)), 1, np.append(matrix.pair, -1)
    while len(entries := entries[pair[entries + gap] == pair[entries]]):
        one, other = matrix.assessor[entries], matrix.assessor[entries + gap]
        found.append(np.minimum(one, other) * width + np.maximum(one, other))
        times.append(matrix.times[pair[entries]])
        gap += 1
    both, which = np.unique(np.concatenate(found), return_inverse=True)
    shared = np.bincount(which, np.concatenate(times))
    return np.column_stack(np.divmod(both[np.argsort(-shared, kind="stable")], width))
