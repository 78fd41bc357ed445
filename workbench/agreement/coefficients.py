"""Agreement among any number of assessors. `counts` is by pair and grade, as in GradeMatrix."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from workbench.arrays import Indices, Values, tally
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


def shared(counts: Indices) -> Indices:
    """The pairs with two grades or more. The others say nothing about agreement."""
    return np.asarray(counts[counts.sum(axis=1) > 1])


def raw_agreement(counts: Indices) -> Figure:
    """The chance that two of a pair's assessors agree, averaged over the pairs."""
    counts = shared(counts)
    if not len(counts):
        return NO_OVERLAP
    sizes = counts.sum(axis=1)
    return float(((counts * (counts - 1)).sum(axis=1) / (sizes * (sizes - 1))).mean())


def fleiss_kappa(counts: Indices) -> Figure:
    counts, observed = shared(counts), raw_agreement(counts)
    if isinstance(observed, Undefined):
        return observed
    sizes = counts.sum(axis=1)
    if sizes.min() != sizes.max():
        uneven = Message(
            "Fleiss’ kappa needs the same number of grades for each pair, and these have "
            "{least} to {most}; alpha allows for that",
            least=sizes.min(),
            most=sizes.max(),
        )
        return Undefined(uneven)
    expected = float(((counts.sum(axis=0) / counts.sum()) ** 2).sum())
    return NO_VARIETY if expected == 1 else (observed - expected) / (1 - expected)


def alpha(counts: Indices, distance: Distance) -> Figure:
    """Krippendorff's alpha."""
    counts = shared(counts)
    if not len(counts):
        return NO_OVERLAP
    found = _alphas(counts, np.ones((1, len(counts))), distance)
    return float(found[0]) if len(found) else NO_VARIETY


def alpha_interval(
    counts: Indices, topics: Indices, distance: Distance, seed: int
) -> tuple[Figure, Figure]:
    """The middle 95% of alpha when the pairs, or whole topics, are drawn again with replacement.

    `topics` numbers each pair's topic. A topic's pairs agree or differ together, so resampling only
    pairs gives too narrow an interval, as does resampling few topics. Each end is the wider one.
    """
    whole, is_shared = alpha(counts, distance), counts.sum(axis=1) > 1
    if isinstance(whole, Undefined):
        return whole, whole
    # Pairs with the same counts are interchangeable, and there are few kinds of them.
    kinds, kind = _distinct_rows(counts[is_shared])
    if len(kinds) == 1:
        return _NO_SPREAD, _NO_SPREAD
    topic = np.unique(topics[is_shared], return_inverse=True)[1]
    makeups, makeup = _distinct_rows(tally(topic, kind, (topic.max() + 1, len(kinds))))
    random = np.random.default_rng(seed % 2**64)
    by_pair = _resampled(kind, random, len(kinds))
    by_topic = (times @ makeups for times in _resampled(makeup, random, max(makeups.shape)))
    ends = [
        np.quantile(np.concatenate([_alphas(kinds, one, distance) for one in drawn]), _ENDS)
        for drawn in (by_pair, by_topic)
    ]
    return float(np.min(ends)), float(np.max(ends))


def _distinct_rows(table: Indices) -> tuple[Indices, Indices]:
    """The distinct rows in ascending order, and each row's index among them."""
    # Several times quicker than np.unique(axis=0).
    order = np.lexsort(table.T[::-1])
    is_first = np.append(True, np.diff(table[order], axis=0).any(axis=1))
    index = np.empty_like(order)
    index[order] = np.cumsum(is_first) - 1
    return table[order[is_first]], index


def _resampled(kind: Indices, random: np.random.Generator, width: int) -> Iterator[Values]:
    """Bootstrap resamples, in batches. Each row counts how often each kind was drawn."""
    shares = np.bincount(kind) / len(kind)
    for batch in np.array_split(np.arange(RESAMPLES), 1 + RESAMPLES * width // _CELLS_AT_ONCE):
        yield random.multinomial(len(kind), shares, len(batch)).astype(float)


def _alphas(counts: Indices, times: Values, distance: Distance) -> Values:
    """For each row of `times`, alpha with the pairs taken that often. Undefined ones are left out.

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
    varied = among > 0
    return np.asarray(1 - (total - 1)[varied] * observed[varied] / among[varied])
