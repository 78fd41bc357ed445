"""Scores as tables: long rows for programs, and one row a run for people."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from workbench.arrays import Values
from workbench.messages import Message
from workbench.scoring.evaluation import ESTIMATE, Evaluation
from workbench.scoring.measures import Measure
from workbench.tables import Cell, Table

DEFAULT_CUTOFF = 10
_INTERVALS = Message("Low and high bound a 95% interval: the mean, had other topics been drawn.")
_Cells = Callable[[int], list[Cell]]  # for a run: its topics if they are wanted, then its mean


def default_measures(evaluation: Evaluation, cutoff: int = DEFAULT_CUTOFF) -> list[Measure]:
    at_cutoff = ["P", "R", "F1"] if evaluation.is_estimate else ["P", "R", "F1", "Judged"]
    return [
        *(Measure(name, cutoff) for name in at_cutoff),
        *map(Measure, ["SetP", "SetR", "SetF", "AP"]),
        Measure("nDCG", cutoff),
    ]


def compared_by_default(cutoff: int = DEFAULT_CUTOFF) -> list[Measure]:
    return [*(Measure(name, cutoff) for name in ("P", "R", "F1", "nDCG")), Measure("AP")]


def score_rows(
    evaluation: Evaluation, measures: Sequence[Measure], *, per_topic: bool, intervals: bool
) -> tuple[list[str], Iterator[list[Cell]]]:
    """The columns, and a row for each run, topic and measure. The mean has the topic `all`."""
    evaluation.prepare(measures)
    wanted = ["value", "low", "high", "at_most"] if intervals else ["value"]
    topics = [*evaluation.topics, "all"] if per_topic else ["all"]
    labels = list(map(evaluation.label, measures))
    figures = [_figures(evaluation, one, per_topic, intervals, intervals) for one in measures]
    none: list[Cell] = [None] * len(topics)

    def rows() -> Iterator[list[Cell]]:
        for name, run in sorted((name, run) for run, name in enumerate(evaluation.runs)):
            own = [[one[kind](run) if kind in one else none for kind in wanted] for one in figures]
            for place, topic in enumerate(topics):
                for label, columns in zip(labels, own, strict=True):
                    yield [name, topic, label, *[cells[place] for cells in columns]]

    return ["run", "topic", "measure", *wanted], rows()


def leaderboard(
    evaluation: Evaluation,
    measures: Sequence[Measure],
    *,
    per_topic: bool = False,
    intervals: bool = False,
) -> Table:
    """A column for each measure, with the best run by the first measure on top."""
    topics = [*evaluation.topics, "all"] if per_topic else ["all"]
    columns: dict[str, list[list[Cell]]] = {}
    if per_topic:
        columns["topic"] = [[*topics]] * len(evaluation.runs)
    notes = evaluation.notes(measures)
    for measure in measures:
        lazy = _figures(evaluation, measure, per_topic, intervals, bounds=True)
        figures = {name: list(map(of, range(len(evaluation.runs)))) for name, of in lazy.items()}
        if figures.get("at_most") == figures["value"]:
            del figures["at_most"]
        if "at_most" in figures:
            notes.append(
                Message(
                    "{measure} at most: its value if every unjudged result were relevant.",
                    measure=measure,
                )
            )
        for name, cells in figures.items():
            heading = str(measure) if name == "value" else f"{measure} {name.replace('_', ' ')}"
            columns[heading] = cells
    if intervals:
        notes.append(_INTERVALS)
    if evaluation.is_estimate:
        columns["basis"] = [[ESTIMATE] * len(topics)] * len(evaluation.runs)
    rows = [
        [evaluation.runs[run], *(cells[run][place] for cells in columns.values())]
        for run in evaluation.best_first(measures[0])
        for place in range(len(topics))
    ]
    return Table(["run", *columns], rows, notes)


def _figures(
    evaluation: Evaluation, measure: Measure, per_topic: bool, intervals: bool, bounds: bool
) -> dict[str, _Cells]:
    def cells(values: Values) -> _Cells:
        means = measure.summarise(values, evaluation.weights)
        shown = np.column_stack([values if per_topic else values[:, :0], means])
        return lambda run: list(map(measure.cell, shown[run].tolist()))

    def with_blanks(ends: Values) -> _Cells:
        return lambda run: [*[None] * (len(evaluation.topics) * per_topic), float(ends[run])]

    figures = {"value": cells(evaluation.values(measure))}
    if intervals and (interval := evaluation.interval(measure)):
        figures["low"], figures["high"] = map(with_blanks, interval)
    if bounds and (at_most := evaluation.at_most(measure)) is not None:
        figures["at_most"] = cells(at_most)
    return figures
