"""Warning of scores that rest on unjudged results or on model labels, without fitting a model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from workbench.arrays import Values, ratio
from workbench.messages import Message, Remedy, first_few
from workbench.scoring.graded import Graded
from workbench.scoring.measures import RESULTS, Measure
from workbench.scoring.scored import Formula, Scored

# How far down a measure with no cutoff is looked at. A forecast goes as far.
_DEPTH = 100
# A smaller share of a run's results counts only if it could close the gap to another run.
_NOTABLE_SHARE = 0.02
_ABOUT_HOLES = ("Judged", "Unjudged")
_FORECAST = Remedy("a forecast says what full judging would give")


@dataclass(frozen=True)
class _InTop:
    """How many of the top results are judged, or else hold a model's label."""

    depth: int
    labelled: bool

    def values(self, graded: Graded) -> Values:
        rows = graded.labelled if self.labelled else graded.grades >= 0
        assert rows is not None
        return graded.top(self.depth).hits_among(rows).count.astype(np.float64)


def formulas(scored: Scored, measures: Sequence[Measure]) -> list[Formula]:
    """Those that `warnings` may ask for."""
    depths = {measure.cutoff or _DEPTH for measure in on_quality(measures)}
    return [_InTop(depth, labelled) for depth in depths for labelled in {False, scored.has_labels}]


def warnings(
    scored: Scored, measures: Sequence[Measure], means: Callable[[Measure], Values]
) -> list[str]:
    """A sentence for each of the two, on the least depth at which it matters."""
    affected = on_quality(measures)
    found: list[str] = []
    if not (scored.runs and scored.topics):
        return found
    if worst := _worst(affected, means, lambda k: 1 - _share(scored, _InTop(k, False))):
        text = (
            "Unjudged results make up {share} of the top {depth:,} of {run}, which could change "
            "a conclusion from {measures}; {remedy}."
        )
        found.append(_warning(text, scored, *worst))
    if scored.has_labels and (
        worst := _worst(affected, means, lambda k: _share(scored, _InTop(k, True), if_empty=0))
    ):
        text = (
            "Model labels count as grades here, and could make or hide a difference by "
            "{measures}: they cover up to {share} of the top {depth:,} of {run}; {remedy}."
        )
        found.append(_warning(text, scored, *worst))
    return found


def on_quality(measures: Sequence[Measure]) -> list[Measure]:
    """Those that are means of how good a ranking is, and not of how much of it is judged."""
    means = (measure for measure in measures if measure.definition.summary == "mean")
    return [measure for measure in means if measure.name not in _ABOUT_HOLES]


def _share(scored: Scored, counted: _InTop, if_empty: int = 1) -> Values:
    """For each run, the share of its top results that are counted: a mean, as Judged@k is."""
    results = np.minimum(scored.values(RESULTS), counted.depth)
    shares: Values = np.where(results, ratio(scored.values(counted), results), if_empty).mean(
        axis=1
    )
    return shares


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


def _warning(text: str, scored: Scored, measures: list[str], depth: int, shares: Values) -> Message:
    share = float(shares.max())
    run = min(name for name, own in zip(scored.runs, shares, strict=True) if own == share)
    written = f"{share:.0%}" if share >= 0.01 else f"{share:.2%}"
    values = {"measures": first_few(measures), "share": written, "depth": depth, "run": run}
    return Message(text, **values, remedy=_FORECAST)
