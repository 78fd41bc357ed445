"""Scores as charts: how runs trade precision for recall, and how they differ by topic."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from workbench.arrays import Values
from workbench.charts.axes import Axis
from workbench.charts.bars import Bar, bar_chart, evenly_sampled
from workbench.charts.lines import Line, line_chart
from workbench.charts.svg import Words, sheet
from workbench.messages import Message, joined
from workbench.scoring.binary import RECALL_LEVELS
from workbench.scoring.evaluation import Evaluation
from workbench.scoring.measures import RESULTS, Measure

_CUTOFFS = (1, 2, 3, 5, 10, 15, 20, 30, 50, 100, 200, 500, 1000, 2000, 5000, 10000)


@dataclass(frozen=True)
class Curves:
    """One chart: a measure's mean at each level or cutoff, for each run."""

    title: str
    lines: Sequence[Line]
    x: Axis
    y: Axis

    def chart(self, words: Words = str) -> str:
        return line_chart(self.title, self.lines, self.x, self.y, words)


def curves(evaluation: Evaluation) -> list[Curves]:
    """Precision against recall, then each of them against the cutoff."""

    def lines(name: str, places: Sequence[float]) -> list[Line]:
        means = np.column_stack([evaluation.means(Measure(name, at)) for at in places])
        return [
            Line(run, places, y) for run, y in zip(evaluation.runs, means.tolist(), strict=True)
        ]

    is_relative = evaluation.scored.is_relative
    judged = Message("Relative recall") if is_relative else Message("Pool-based recall")
    recall_title = evaluation.label(Message("Recall")) if evaluation.is_estimate else judged
    recall = Axis(recall_title, low=0, high=1, percent=True)
    precision = Axis(evaluation.label(Message("Precision")), low=0, high=1, percent=True)
    cutoff = Axis(Message("Cutoff: results read from the top"), log=True)
    longest = min(int(evaluation.values(RESULTS).max(initial=1)), _CUTOFFS[-1])
    cutoffs = [*(k for k in _CUTOFFS if k < longest), longest]
    places = {"IPrec": RECALL_LEVELS, "P": cutoffs, "R": cutoffs}
    evaluation.scored.prepare(Measure(name, at) for name in places for at in places[name])
    return [
        Curves(
            Message("Precision against recall"), lines("IPrec", RECALL_LEVELS), recall, precision
        ),
        Curves(Message("Precision against cutoff"), lines("P", cutoffs), cutoff, precision),
        Curves(Message("Recall against cutoff"), lines("R", cutoffs), cutoff, recall),
    ]


def curves_file(evaluation: Evaluation, measure: Measure) -> str:
    """The charts in one SVG file. The best runs by `measure` are the ones in colour."""
    ranked = evaluation.select(evaluation.runs[run] for run in evaluation.best_first(measure))
    charts = [(each.title, each.chart()) for each in curves(ranked)]
    return sheet(
        Message("Precision and recall"), charts, joined(evaluation.method_notes([Measure("SetR")]))
    )


def difference_chart(
    evaluation: Evaluation,
    measure: Measure,
    run: str,
    against: str,
    other: Values,
    link: Callable[[str], str] | None = None,
    words: Words = str,
) -> str:
    """The run's score on each topic, less the `other` scores, which are called `against`."""
    gaps = evaluation.values(measure)[evaluation.index(run)] - other
    shown = evenly_sampled(gains_first(gaps))
    bars = [Bar(evaluation.topics[topic], float(gaps[topic])) for topic in shown]
    title = Message("Difference in {measure}", measure=evaluation.label(measure))
    axis = Axis(title, percent=measure.definition.unit == "percent")
    heading = Message("{title}: {run} less {against}", title=title, run=run, against=against)
    return bar_chart(heading, bars, Message("Topics, largest gain first"), axis, link, words)


def gains_first(gaps: Values) -> list[int]:
    """The indexes of the topics."""
    order: list[int] = np.argsort(-gaps, kind="stable").tolist()
    return order
