"""Who gave which grade to which pair, as arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Self

import numpy as np

from workbench.arrays import Indices, tally

Given = tuple[tuple[str, int], ...]  # one pair's assessors with their grades, in order of name


@dataclass(frozen=True, eq=False)
class GradeMatrix:
    """Pairs by assessors. Most cells are empty, so the arrays have an entry for each grade.

    One pair may stand for all that got the same grades from the same assessors.
    """

    assessors: tuple[str, ...]  # in ascending order
    grades: tuple[int, ...]  # the scale, in ascending order
    times: Indices  # by pair: how many it stands for
    pair: Indices  # ascending
    assessor: Indices
    level: Indices  # the grade's index in `grades`

    @classmethod
    def of(cls, by_pair: Mapping[Given, int], scale: Sequence[int] = ()) -> Self:
        """`by_pair` says how many pairs were graded in each way."""
        entries = list(chain.from_iterable(by_pair))
        names = [name for name, _ in entries]
        index_of = {name: index for index, name in enumerate(sorted(set(names)))}
        given = np.fromiter((grade for _, grade in entries), np.int64)
        grades = tuple(sorted({*scale, *given.tolist()}))
        return cls(
            assessors=tuple(index_of),
            grades=grades,
            times=np.fromiter(by_pair.values(), np.int64),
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
        return tally(self.pair, self.level, (len(self.times), len(self.grades)))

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
