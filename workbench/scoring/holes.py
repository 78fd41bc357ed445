"""Warning of scores that rest on unjudged results or on model labels, without fitting a model."""

from collections.abc import Callable, Sequence

import numpy as np

from workbench.arrays import Mask, Values, ratio
from workbench.messages import Message, Remedy, first_few
from workbench.scoring.graded import Graded
from workbench.scoring.measures import Measure

# How far down a measure with no cutoff is looked at. A forecast goes as far.
_DEPTH = 100
# A smaller share of a run's results counts only if it could close the gap to another run.
_NOTABLE_SHARE = 0.02
_ABOUT_HOLES = ("Judged", "Unjudged")
_FORECAST = Remedy("a forecast says what full judging would give")


def warnings(
    graded: Graded,
    measures: Sequence[Measure],
    means: Callable[[Measure], Values],
    labelled: Mask | None,
) -> list[str]:
    """A sentence for each of the two, on the least depth at which it matters."""
    affected = [
        measure
        for measure in measures
        if measure.definition.summary == "mean" and measure.name not in _ABOUT_HOLES
    ]
    found: list[str] = []
    if not graded.join.lengths.size:
        return found
    if worst := _worst(affected, means, lambda k: 1 - _share(graded, graded.grades >= 0, k)):
        text = (
            "Unjudged results could change a conclusion by {measures}: they are {share} of "
            "the top {depth:,} of {run}; {remedy}."
        )
        found.append(_warning(text, graded, *worst))
    if labelled is not None and (
        worst := _worst(affected, means, lambda k: _share(graded, labelled, k, if_empty=0))
    ):
        text = (
            "Model labels count as grades here, and could make or hide a difference by "
            "{measures}: they cover up to {share} of the top {depth:,} of {run}; {remedy}."
        )
        found.append(_warning(text, graded, *worst))
    return found


def _share(graded: Graded, rows: Mask, depth: int, if_empty: int = 1) -> Values:
    """For each run, the share of its top results that are among these rows of the qrels."""
    top = graded.top(depth)
    results = np.minimum(graded.join.lengths, depth).sum(axis=1)
    return np.where(results, ratio(top.hits_among(rows).count.sum(axis=1), results), if_empty)


def _worst(
    measures: Sequence[Measure],
    means: Callable[[Measure], Values],
    shares_at: Callable[[int], Values],
) -> tuple[list[str], int, Values] | None:
    """The measures in doubt, the least depth that any of them reads, and the runs' shares there."""
    for depth in sorted({measure.cutoff or _DEPTH for measure in measures}):
        shares = shares_at(depth)
        deeper = [measure for measure in measures if (measure.cutoff or _DEPTH) >= depth]
        if shares.any() and (
            shares.max() >= _NOTABLE_SHARE or any(_is_within(means(one), shares) for one in deeper)
        ):
            return list(map(str, deeper)), depth, shares
    return None


def _is_within(means: Values, shares: Values) -> bool:
    """Whether two runs are so close that the share of either could change their order."""
    gaps = np.abs(means[:, None] - means)
    np.fill_diagonal(gaps, np.inf)
    return bool((gaps < shares).any())


def _warning(text: str, graded: Graded, measures: list[str], depth: int, shares: Values) -> Message:
    share = float(shares.max())
    run = min(name for name, own in zip(graded.join.runs, shares, strict=True) if own == share)
    written = f"{share:.0%}" if share >= 0.01 else f"{share:.2%}"
    values = {"measures": first_few(measures), "share": written, "depth": depth, "run": run}
    return Message(text, **values, remedy=_FORECAST)
