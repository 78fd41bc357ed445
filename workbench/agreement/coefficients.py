"""Agreement among any number of assessors."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import isnan
from typing import Literal

import numpy as np

from workbench.arrays import Indices, Mask, Values
from workbench.messages import Message

RESAMPLES = 1000
_ENDS = (0.025, 0.975)
_CELLS_AT_ONCE = 1_000_000


@dataclass(frozen=True)
class Undefined:
    reason: str


Figure = float | Undefined
Distance = Literal["nominal", "ordinal"]

NO_OVERLAP = Undefined(Message("no pair has grades from two assessors"))
NO_VARIETY = Undefined(
    Message("kappa and alpha cannot allow for chance where all the grades are the same")
)
_NO_SPREAD = Undefined(Message("there is no interval where every pair has the same set of grades"))


@dataclass(frozen=True, eq=False)
class SharedPairs:
    """The pairs with two grades or more. The others say nothing about agreement.

    Pairs with the same counts are interchangeable, so a topic has one row for each kind of them.
    """

    topic: Indices  # a number for each row's topic, ascending
    counts: Indices  # by row and grade: how many assessors gave it
    times: Indices  # how many pairs each row stands for

    @classmethod
    def of(cls, topic: Indices, counts: Indices, times: Indices | None = None) -> "SharedPairs":
        is_shared = counts.sum(axis=1) > 1
        rows, row = _distinct_rows(np.column_stack([topic, counts])[is_shared])
        totals = np.bincount(row, None if times is None else times[is_shared])
        return cls(rows[:, 0], rows[:, 1:], totals.astype(np.int64))

    def binary(self, is_relevant: Mask) -> "SharedPairs":
        """`is_relevant` is by grade."""
        merge = np.column_stack([~is_relevant, is_relevant])
        return SharedPairs.of(self.topic, self.counts @ merge, self.times)

    @cached_property
    def by_topic(self) -> tuple[Indices, Indices]:
        """The kinds of pair, and how many of each kind there are in each topic that has any."""
        kinds, kind = _distinct_rows(self.counts)
        topics, topic = np.unique(self.topic, return_inverse=True)
        times = np.zeros((len(topics), len(kinds)), np.int64)
        times[topic, kind] = self.times
        return kinds, times

    @property
    def in_all(self) -> tuple[Indices, Indices]:
        """The same, as if all were of one topic."""
        kinds, times = self.by_topic
        return kinds, times.sum(axis=0, keepdims=True)


def raw_agreements(kinds: Indices, times: Indices) -> Sequence[Figure]:
    """For each row of `times`, the mean chance that two of a pair's assessors agree."""
    if not len(kinds):
        return [NO_OVERLAP] * len(times)
    sizes = kinds.sum(axis=1)
    chances = (kinds * (kinds - 1)).sum(axis=1) / (sizes * (sizes - 1))
    return list((times @ chances / times.sum(axis=1)).tolist())


def alphas(kinds: Indices, times: Indices, distance: Distance) -> Sequence[Figure]:
    """Krippendorff's alpha for each row of `times`."""
    if not len(kinds):
        return [NO_OVERLAP] * len(times)
    found = _alphas(kinds, times.astype(np.float64), distance).tolist()
    return [NO_VARIETY if isnan(one) else one for one in found]


def fleiss_kappa(pairs: SharedPairs) -> Figure:
    (observed,) = raw_agreements(*pairs.in_all)
    if isinstance(observed, Undefined):
        return observed
    sizes = pairs.counts.sum(axis=1)
    if sizes.min() != sizes.max():
        uneven = Message(
            "Fleiss’ kappa needs the same number of grades for each pair, and these have "
            "{least} to {most}; alpha allows for that",
            least=sizes.min(),
            most=sizes.max(),
        )
        return Undefined(uneven)
    totals = pairs.times @ pairs.counts
    expected = float(((totals / totals.sum()) ** 2).sum())
    return NO_VARIETY if expected == 1 else (observed - expected) / (1 - expected)


def alpha_interval(pairs: SharedPairs, distance: Distance, seed: int) -> tuple[Figure, Figure]:
    """The middle 95% of alpha when the pairs, or whole topics, are drawn again with replacement.

    A topic's pairs agree or differ together, so resampling only pairs gives too narrow an
    interval, as does resampling few topics. Each end is the wider one.
    """
    (whole,), (kinds, times) = alphas(*pairs.in_all, distance), pairs.by_topic
    if isinstance(whole, Undefined):
        return whole, whole
    if len(kinds) == 1:
        return _NO_SPREAD, _NO_SPREAD
    makeups, makeup = _distinct_rows(times)
    random = np.random.default_rng(seed % 2**64)
    by_pair = _resampled(times.sum(axis=0), random, len(kinds))
    of_topics = _resampled(np.bincount(makeup), random, max(makeups.shape))
    ends = [
        np.nanquantile(np.concatenate([_alphas(kinds, one, distance) for one in drawn]), _ENDS)
        for drawn in (by_pair, (one @ makeups for one in of_topics))
    ]
    return float(np.min(ends)), float(np.max(ends))


def _distinct_rows(table: Indices) -> tuple[Indices, Indices]:
    """The distinct rows in ascending order, and each row's index among them."""
    # Several times quicker than np.unique(axis=0).
    order = np.lexsort(table.T[::-1])
    is_first = np.diff(table[order], axis=0, prepend=-1).any(axis=1)
    index = np.empty_like(order)
    index[order] = np.cumsum(is_first) - 1
    return table[order[is_first]], index


def _resampled(times: Indices, random: np.random.Generator, width: int) -> Iterator[Values]:
    """Bootstrap resamples, in batches. Each row counts how often each kind was drawn."""
    for batch in np.array_split(np.arange(RESAMPLES), 1 + RESAMPLES * width // _CELLS_AT_ONCE):
        yield random.multinomial(times.sum(), times / times.sum(), len(batch)).astype(float)


def _alphas(counts: Indices, times: Values, distance: Distance) -> Values:
    """For each row of `times`, alpha with the pairs taken that often; NaN if it is undefined.

    Disagreement is summed over every two grades: within each pair, and among all of them.
    """
    sizes, totals = counts.sum(axis=1), times @ counts
    total = totals.sum(axis=1)
    if distance == "nominal":
        within = sizes**2 - (counts**2).sum(axis=1)
        among = total**2 - (totals**2).sum(axis=1)
    else:
        # The ordinal distance between two grades is the squared difference of their mid-ranks.
        ranks = np.cumsum(totals, axis=1) - (totals + total[:, None]) / 2
        within = sizes * (ranks**2 @ counts.T) - (ranks @ counts.T) ** 2
        among = total * (totals * ranks**2).sum(axis=1)  # the mid-ranks are centred on zero
    observed = (times * within / (sizes - 1)).sum(axis=1)
    return np.asarray(1 - (total - 1) * observed / np.where(among > 0, among, np.nan))
