"""Who gave which grade to which pair, as arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Self

import numpy as np

from workbench.arrays import Indices, tally


@dataclass(frozen=True, eq=False)
class GradeMatrix:
    """Pairs by assessors. Most cells are empty, so the arrays have an entry for each grade."""

    assessors: tuple[str, ...]  # in ascending order
    grades: tuple[int, ...]  # the scale, in ascending order
    pair_count: int
    pair: Indices  # ascending
    assessor: Indices
    level: Indices  # the grade's index in `grades`

    @classmethod
    def of(cls, by_pair: Sequence[Mapping[str, int]], scale: Sequence[int] = ()) -> Self:
        """`by_pair` has each pair's grades by assessor."""
        names = list(chain.from_iterable(by_pair))
        index_of = {name: index for index, name in enumerate(sorted(set(names)))}
        given = np.fromiter(chain.from_iterable(one.values() for one in by_pair), np.int64)
        grades = tuple(sorted({*scale, *given.tolist()}))
        return cls(
            assessors=tuple(index_of),
            grades=grades,
            pair_count=len(by_pair),
            pair=np.repeat(np.arange(len(by_pair)), np.fromiter(map(len, by_pair), np.int64)),
            assessor=np.fromiter(map(index_of.__getitem__, names), np.int64),
            level=np.searchsorted(grades, given),
        )

    def binary(self, relevant_from: int) -> Self:
        """The same judgments, as relevant or not."""
        return replace(self, grades=(0, 1), level=(self.given >= relevant_from).astype(np.int64))

    @property
    def given(self) -> Indices:
        return np.array(self.grades, dtype=np.int64)[self.level]

    @cached_property
    def counts(self) -> Indices:
        """By pair and level: how many assessors gave that grade."""
        return tally(self.pair, self.level, (self.pair_count, len(self.grades)))

    @cached_property
    def others(self) -> Indices:
        """For each entry, how many other assessors graded its pair."""
        return np.asarray(self.counts.sum(axis=1)[self.pair] - 1)

    def entries_of(self, assessor: int) -> Indices:
        return self._by_assessor[assessor]

    @cached_property
    def _by_assessor(self) -> list[Indices]:
        order = np.argsort(self.assessor, kind="stable")
        return np.split(order, np.cumsum(np.bincount(self.assessor))[:-1])
