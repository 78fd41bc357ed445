"""Measures for which a document is worth its gain: its grade, unless told otherwise."""

from typing import Literal

import numpy as np

from workbench.arrays import Indices, Values, ratio
from workbench.errors import WorkbenchError
from workbench.scoring.graded import Graded
from workbench.scoring.join import Hits
from workbench.scoring.registry import At, measure

Gains = tuple[tuple[int, float], ...]  # grade, gain
_LARGEST_EXPONENT = 900  # sums of higher powers of 2 could overflow


@measure(
    "nDCG",
    "Grades discounted by rank and summed, as a share of the best possible sum.",
    At.ANY_CUTOFF,
)
def ndcg(graded: Graded, *, dcg: Literal["log2", "exp-log2"] = "log2", gains: Gains = ()) -> Values:
    gain = _gain(graded, gains)
    if dcg == "exp-log2":
        if gain.max(initial=0) > _LARGEST_EXPONENT:
            raise WorkbenchError("these grades are too large for exponential gain; use plain nDCG")
        gain = np.exp2(gain) - 1
    hits, ideal = graded.hits_among(gain != 0), graded.ideal(gain)
    if graded.cutoff:
        ideal = ideal.where(ideal.rank <= graded.cutoff)
    return ratio(hits.total(_discounted(hits, gain)), ideal.total(_discounted(ideal, gain)))


@measure("nDCGRel", "The mean nDCG at each document with a gain.")
def ndcg_at_relevant(graded: Graded, *, gains: Gains = ()) -> Values:
    gain = _gain(graded, gains)
    hits, ideal = graded.hits_among(gain != 0), graded.ideal(gain)
    gaining = gain[hits.row] > 0
    earned = hits.running(_discounted(hits, gain))[gaining]
    hits = hits.where(gaining)
    best = ideal.running(_discounted(ideal, gain))[_ideal_at(ideal, hits)]
    missed = (ideal.count - hits.count) * ndcg(graded, gains=gains)
    return ratio(hits.total(earned / best) + missed, ideal.count)


@measure("RnDCG", "The mean nDCG at the ranks where the best possible list steps down a gain.")
def ndcg_at_steps(graded: Graded, *, gains: Gains = ()) -> Values:
    gain = _gain(graded, gains)
    hits, ideal = graded.hits_among(gain != 0), graded.ideal(gain)
    points = (graded.join.lengths >= ideal.count + 2).astype(np.int64)
    total = points * ndcg(graded, gains=gains)
    for step in np.unique(gain[ideal.row]):
        best = ideal.where(gain[ideal.row] >= step)
        top = hits.where(hits.rank <= best.count[0, hits.topic])
        has_step = graded.per_topic(gain == step) > 0
        at_step = ratio(top.total(_discounted(top, gain)), best.total(_discounted(best, gain)))
        total += has_step * at_step
        points += has_step
    return ratio(total, points * (graded.all_relevant > 0))


@measure("G", "Gains, each discounted by how far the run has fallen behind the best possible.")
def normalised_gain(graded: Graded, *, gains: Gains = ()) -> Values:
    gain = _gain(graded, gains)
    ideal = graded.ideal(gain)
    hits = graded.hits_among(gain != 0)
    hits = hits.where(ideal.count[0, hits.topic] > 0)
    at = _ideal_at(ideal, hits)
    # Every rank costs at least 1, those past the end of the ideal list too.
    cost = ideal.running(np.maximum(gain[ideal.row], 1))[at] + hits.rank - ideal.rank[at]
    earned = gain[hits.row] / np.log2(2 + cost - hits.running(gain[hits.row]))
    return ratio(hits.total(earned), ideal.total(gain[ideal.row]))


@measure("RBP", "Rank-biased precision: the gain rate of a reader who goes on with chance p.")
def rank_biased_precision(graded: Graded, *, p: float = 0.8, rel: int | None = None) -> Values:
    gain = _gain(graded) if rel is None else graded.is_relevant.astype(np.float64)
    hits, ideal = graded.hits_among(gain > 0), graded.ideal(gain)
    top_gain = ideal.greatest(gain[ideal.row])[0]
    return (1 - p) * hits.total(gain[hits.row] / top_gain[hits.topic] * p ** (hits.rank - 1.0))


@measure(
    "RBPResidual",
    "How far RBP could still rise; 0 if every result is judged.",
    lower_is_better=True,
)
def rank_biased_residual(graded: Graded, *, p: float = 0.8) -> Values:
    hits = graded.judged
    residual = np.maximum(1 - (1 - p) * hits.total(p ** (hits.rank - 1.0)), 0)
    return np.where(hits.count < graded.join.lengths, residual, 0.0)


def _gain(graded: Graded, gains: Gains = ()) -> Values:
    """For each row of the qrels."""
    gain = np.maximum(graded.grades, 0).astype(np.float64)
    for grade, value in gains:
        gain[graded.grades == grade] = value
    return gain


def _discounted(hits: Hits, gain: Values) -> Values:
    return np.asarray(gain[hits.row] / np.log2(hits.rank + 1))


def _ideal_at(ideal: Hits, hits: Hits) -> Indices:
    """For each hit, the place in `ideal` with the same topic and rank, or its topic's last."""
    first, end = ideal.starts[hits.topic], ideal.starts[hits.topic + 1]
    return np.asarray(np.minimum(first + hits.rank, end) - 1)
