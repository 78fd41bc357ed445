"""Scores written out for the pages."""

from collections.abc import Sequence
from typing import NamedTuple

from workbench.messages import Message
from workbench.scoring.evaluation import Evaluation
from workbench.scoring.measures import Divisor, Measure
from workbench.web.support.templating import figure, percent


class Figure(NamedTuple):
    value: str
    detail: str = ""  # a mean's interval, or the counts behind one topic's score
    at_most: str = ""  # where unjudged results could raise it


def written(value: float, measure: Measure) -> str:
    if measure.definition.unit == "percent":
        return percent(value).replace("-", "−")
    return figure(measure.cell(value))


def mean_figures(evaluation: Evaluation, measure: Measure, intervals: bool = True) -> list[Figure]:
    """For each run."""
    details: Sequence[str] = [""] * len(evaluation.runs)
    # How much was judged is a fact about these topics, not an estimate for others.
    if intervals and measure.name != "Judged" and (interval := evaluation.interval(measure)):
        ends = zip(*(end.tolist() for end in interval), strict=True)
        details = [_span(low, high, measure) for low, high in ends]
    means, at_most = evaluation.means(measure), evaluation.at_most(measure)
    highest = means if at_most is None else measure.summarise(at_most, evaluation.weights)
    return _figures(measure, means.tolist(), details, highest.tolist())


def topic_figures(one_run: Evaluation, measure: Measure, topics: Sequence[int]) -> list[Figure]:
    """For the topics at these indexes."""
    values, at_most = one_run.values(measure)[0, topics], one_run.at_most(measure)
    wholes = one_run.scored.values(Divisor(measure))[0, topics]
    details = [
        Message("{done:,} of {total:,}", done=round(value * whole), total=round(whole))
        if whole >= 0
        else ""
        for value, whole in zip(values.tolist(), wholes.tolist(), strict=True)
    ]
    highest = values if at_most is None else at_most[0, topics]
    return _figures(measure, values.tolist(), details, highest.tolist())


def _figures(
    measure: Measure, values: Sequence[float], details: Sequence[str], highest: Sequence[float]
) -> list[Figure]:
    return [
        Figure(written(value, measure), detail, written(most, measure) if most > value else "")
        for value, detail, most in zip(values, details, highest, strict=True)
    ]


def _span(low: float, high: float, measure: Measure) -> str:
    match measure.definition.unit:
        case "percent":
            return f"{100 * low:.1f}–{100 * high:.1f}"
        case "fraction":
            return f"{low:.3f}–{high:.3f}"
    start, end = (f"{one:.1f}".replace("-", "−") for one in (low, high))
    return Message("{low} to {high}", low=start, high=end)
