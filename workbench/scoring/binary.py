"""Measures for which a document is relevant, not relevant or unjudged."""

from typing import Any

import numpy as np

from workbench.arrays import Indices, Mask, Values, ratio
from workbench.messages import Message
from workbench.scoring.graded import Graded
from workbench.scoring.registry import At, Share, measure

RECALL_LEVELS = (0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0)
_SHARE: dict[str, Any] = {"unit": "percent"}
_RECALL: dict[str, Any] = {**_SHARE, "uses_recall": True}
_COUNT: dict[str, Any] = {"unit": "number", "summary": "sum"}


@measure(
    "P", "The share of the top k that is relevant.", At.CUTOFF, title=Message("Precision"), **_SHARE
)
def precision(graded: Graded) -> Share:
    return Share(graded.found, graded.depth)


@measure(
    "SetP",
    "The share of the whole list that is relevant.",
    title=Message("Full-list precision"),
    **_SHARE,
)
def set_precision(graded: Graded, *, relative: bool = False) -> Share:
    return relative_precision(graded) if relative else precision(graded)


@measure(
    "SetR",
    "The share of the known relevant documents in the whole list.",
    title=Message("Full-list recall"),
    **_RECALL,
)
@measure(
    "R",
    "The share of the known relevant documents in the top k.",
    At.CUTOFF,
    title=Message("Recall"),
    **_RECALL,
)
def recall(graded: Graded) -> Share:
    return Share(graded.recalled.count, graded.per_topic(graded.counts_for_recall))


@measure(
    "SetF",
    "The harmonic mean of the whole list's precision and recall.",
    title=Message("Full-list F1"),
    **_RECALL,
)
@measure("F1", "The harmonic mean of precision and recall in the top k.", At.CUTOFF, **_RECALL)
def f_measure(graded: Graded, *, beta: float = 1.0) -> Values:
    # trec_eval does not square beta.
    p, r = ratio(*precision(graded)), ratio(*recall(graded))
    return ratio((beta + 1) * p * r, beta * p + r)


@measure("Judged", "The share of the results in the top k that is judged.", At.ANY_CUTOFF, **_SHARE)
def judged(graded: Graded) -> Share:
    return Share(graded.judged.count, graded.join.lengths)


@measure(
    "Unjudged",
    "Unjudged results in the top k, over k: how far P@k could rise.",
    At.CUTOFF,
    lower_is_better=True,
    **_SHARE,
)
def unjudged(graded: Graded) -> Share:
    return Share(graded.join.lengths - graded.judged.count, graded.depth)


@measure("GMAP", "The geometric mean of AP, which stresses hard topics.", summary="geometric")
@measure(
    "AP",
    "Average precision: the mean precision at each known relevant document, 0 at a missed one.",
    At.ANY_CUTOFF,
)
def average_precision(graded: Graded) -> Values:
    hits = graded.relevant
    return ratio(hits.total(hits.ordinal / hits.rank), graded.all_relevant)


@measure("RR", "Reciprocal rank: 1 over the rank of the first relevant result.", At.ANY_CUTOFF)
def reciprocal_rank(graded: Graded) -> Values:
    return graded.relevant.greatest(1 / graded.relevant.rank)


@measure("Success", "1 if the top k holds a relevant result, else 0.", At.CUTOFF)
def success(graded: Graded) -> Values:
    return (graded.found > 0).astype(np.float64)


@measure("RprecMult", "Precision at x times the number of known relevant documents.", At.LEVEL)
@measure("Rprec", "Precision at the rank equal to the number of known relevant documents.")
def r_precision(graded: Graded, multiple: float = 1.0) -> Values:
    hits, depth = graded.relevant, np.trunc(multiple * graded.all_relevant + 0.9)
    return ratio(hits.where(hits.rank <= depth[hits.topic]).count, depth)


@measure("RelativeP", "Relevant results in the top k, over the most there could be.", At.CUTOFF)
def relative_precision(graded: Graded) -> Share:
    return Share(graded.found, np.minimum(graded.depth, graded.all_relevant))


@measure("SetAP", "Precision times recall, for the whole list.")
def set_average_precision(graded: Graded) -> Values:
    return ratio(graded.found**2, graded.join.lengths * graded.all_relevant)


@measure("IPrec", "The best precision at recall x or beyond.", At.LEVEL, **_RECALL)
def interpolated_precision(graded: Graded, level: float) -> Values:
    hits, counted = graded.relevant, graded.counts_for_recall
    needed = np.trunc(level * graded.per_topic(counted) + (0.9 if graded.version == 9 else 0.5))
    recalled = hits.ordinal if graded.reference is None else hits.running(counted[hits.row])
    return hits.greatest((recalled >= needed[hits.topic]) * hits.ordinal / hits.rank)


@measure("IPrecAvg", "The mean of IPrec at recall 0, 0.1 and so on to 1.", uses_recall=True)
def mean_interpolated_precision(
    graded: Graded, *, levels: tuple[float, ...] = RECALL_LEVELS
) -> Values:
    # trec_eval adds from the highest level down.
    at_levels = (interpolated_precision(graded, level) for level in sorted(levels, reverse=True))
    return ratio(sum(at_levels), len(levels))


@measure("GMBpref", "The geometric mean of Bpref.", summary="geometric")
@measure("Bpref", "How seldom results judged not relevant come before relevant ones.")
def bpref(graded: Graded) -> Values:
    hits, relevant = graded.relevant, graded.all_relevant
    most = np.minimum(graded.per_topic(graded.grades >= 0) - relevant, relevant)
    above = np.minimum(_not_relevant_above(graded), relevant[hits.topic])
    return ratio(hits.total(1 - ratio(above, most[hits.topic])), relevant)


@measure(
    "infAP",
    "AP inferred from a sampled pool, whose unjudged pairs have negative grades.",
    uses_sample=True,
)
def inferred_average_precision(graded: Graded) -> Values:
    if graded.strata is not None:
        return _stratified_average_precision(graded, graded.strata)
    hits, pooled, smoothing = graded.relevant, graded.join.hits, 0.00001
    pooled_above = pooled.ordinal[graded.is_relevant[pooled.row]] - 1
    relevant_above, above = hits.ordinal - 1, hits.rank - 1
    judged_above = relevant_above + _not_relevant_above(graded)
    share = (relevant_above + smoothing) / (judged_above + 2 * smoothing)
    expected = 1 / hits.rank + above / hits.rank * ratio(pooled_above, above) * share
    return ratio(hits.total(expected), graded.all_relevant)


@measure("BinG", "Relevant results, each discounted by the other results above it.")
def binary_g(graded: Graded) -> Values:
    hits = graded.relevant
    return ratio(hits.total(1 / np.log2(2 + hits.rank - hits.ordinal)), graded.all_relevant)


@measure("Utility", "Relevant results less other results, by default.", unit="number")
def utility(
    graded: Graded,
    *,
    weights: tuple[float, float, float, float] = (1.0, -1.0, 0.0, 0.0),
    collection: int = 0,
) -> Values:
    found, missed = graded.found, graded.all_relevant - graded.found
    wrong, rest = graded.join.lengths - found, collection - graded.join.lengths - missed
    earned = weights[0] * found + weights[1] * wrong + weights[2] * missed + weights[3] * rest
    return np.asarray(earned, dtype=np.float64)


@measure("NumQ", "The number of topics.", **_COUNT)
def topic_count(graded: Graded) -> int:
    return 1


@measure("NumRet", "The number of results.", **_COUNT)
def result_count(graded: Graded, *, rel: int | None = None) -> Indices:
    return graded.join.lengths if rel is None else graded.found


@measure("NumRel", "The number of known relevant documents.", **_COUNT)
def relevant_count(graded: Graded) -> Indices:
    return graded.all_relevant


@measure("NumRelRet", "The number of relevant results.", At.ANY_CUTOFF, **_COUNT)
def relevant_result_count(graded: Graded) -> Indices:
    return graded.found


@measure(
    "NumNonRelRet",
    "The number of results judged not relevant.",
    At.ANY_CUTOFF,
    lower_is_better=True,
    **_COUNT,
)
def not_relevant_result_count(graded: Graded) -> Indices:
    return graded.judged.count - graded.found


def _stratified_average_precision(graded: Graded, strata: Indices) -> Values:
    """xinfAP (Yilmaz, Kanoulas and Aslam, SIGIR 2008), with the smoothing of NIST's sample_eval."""
    hits, pooled, smoothing = graded.relevant, graded.join.hits, 0.00001
    is_drawn, at_relevant = graded.grades >= 0, graded.is_relevant[pooled.row]
    sizes = np.diff(graded.join.offsets)

    def above(rows: Mask) -> Values:
        marked = rows[pooled.row]
        return np.asarray(pooled.running(marked) - marked)[at_relevant]

    weight, relevant_above = np.zeros(len(strata)), np.zeros(len(hits.rank))
    for stratum in np.unique(strata):
        inside = strata == stratum
        stands_for = ratio(graded.per_topic(inside), graded.per_topic(inside & is_drawn))
        weight[inside] = np.repeat(stands_for, sizes)[inside]
        found, drawn = above(inside & graded.is_relevant), above(inside & is_drawn)
        relevant_above += above(inside) * (found + smoothing) / (drawn + 3 * smoothing)
    topics = np.repeat(np.arange(len(sizes)), sizes)
    all_relevant = np.bincount(topics, weight * graded.is_relevant, len(sizes))
    return ratio(hits.total(weight[hits.row] * (1 + relevant_above) / hits.rank), all_relevant)


def _not_relevant_above(graded: Graded) -> Indices:
    """For each relevant result, the results above it that were judged not relevant."""
    hits = graded.judged
    return hits.ordinal[graded.is_relevant[hits.row]] - graded.relevant.ordinal
