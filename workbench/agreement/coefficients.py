"""Agreement among any number of assessors. `counts` is by pair and grade, as in GradeMatrix."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from workbench.arrays import Indices, Values

RESAMPLES = 1000
_CELLS_AT_ONCE = 1_000_000


@dataclass(frozen=True)
class Undefined:
    reason: str


Figure = float | Undefined
Distance = Literal["nominal", "ordinal"]

NO_OVERLAP = Undefined("no pair has grades from two assessors")
NO_VARIETY = Undefined("kappa and alpha cannot allow for chance where all the grades are the same")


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
        return Undefined(
            "Fleiss’ kappa needs the same number of grades for each pair, and these have "
            f"{sizes.min()} to {sizes.max()}; alpha allows for that"
        )
    expected = float(((counts.sum(axis=0) / counts.sum()) ** 2).sum())
    return NO_VARIETY if expected == 1 else (observed - expected) / (1 - expected)


def alpha(counts: Indices, distance: Distance) -> Figure:
    """Krippendorff's alpha."""
    counts = shared(counts)
    if not len(counts):
        return NO_OVERLAP
    found = _alphas(counts, np.ones((1, len(counts))), distance)
    return float(found[0]) if len(found) else NO_VARIETY


def alpha_interval(counts: Indices, distance: Distance, seed: int) -> tuple[Figure, Figure]:
    """The middle 95% of alpha when the pairs are drawn again with replacement."""
    counts, whole = shared(counts), alpha(counts, distance)
    if isinstance(whole, Undefined):
        return whole, whole
    # Pairs with the same counts are interchangeable, and there are few kinds of them.
    kinds, pairs = np.unique(counts, axis=0, return_counts=True)
    if len(kinds) == 1:
        no_spread = Undefined("there is no interval where every pair has the same set of grades")
        return no_spread, no_spread
    random = np.random.default_rng(seed % 2**64)
    batches = np.array_split(np.arange(RESAMPLES), 1 + RESAMPLES * len(kinds) // _CELLS_AT_ONCE)
    drawn = (random.multinomial(len(counts), pairs / len(counts), len(one)) for one in batches)
    alphas = np.concatenate([_alphas(kinds, times.astype(float), distance) for times in drawn])
    low, high = np.quantile(alphas, [0.025, 0.975])
    return float(low), float(high)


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
