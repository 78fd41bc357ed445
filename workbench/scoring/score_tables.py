"""Scores as tables: long rows for programs, and one row a run for people."""

from collections.abc import Sequence

import numpy as np

from workbench.arrays import Values
from workbench.messages import Message
from workbench.scoring.evaluation import ESTIMATE, Evaluation
from workbench.scoring.measures import Measure
from workbench.tables import Cell, Table

DEFAULT_CUTOFF = 10
_INTERVALS = Message("Low and high bound a 95% interval: the mean, had other topics been drawn.")
_Cells = list[list[Cell]]  # for each run: its topics if they are wanted, then its mean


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
    evaluation: Evaluation,
    measures: Sequence[Measure],
    *,
    per_topic: bool = False,
    intervals: bool = False,
) -> Table:
    """A row for each run, topic and measure. The mean has the topic `all`."""
    evaluation.prepare(measures)
    wanted = ["value", "low", "high", "at_most"] if intervals else ["value"]
    topics = [*evaluation.topics, "all"] if per_topic else ["all"]
    none: _Cells = [[None] * len(topics)] * len(evaluation.runs)
    columns = []
    for measure in measures:
        figures = _figures(evaluation, measure, per_topic, intervals, bounds=intervals)
        columns.append((evaluation.label(measure), [figures.get(name, none) for name in wanted]))
    rows = [
        [name, topic, label, *(cells[run][place] for cells in figures)]
        for name, run in sorted((name, run) for run, name in enumerate(evaluation.runs))
        for place, topic in enumerate(topics)
        for label, figures in columns
    ]
    return Table(["run", "topic", "measure", *wanted], rows, evaluation.notes(measures))


def leaderboard(
    evaluation: Evaluation,
    measures: Sequence[Measure],
    *,
    per_topic: bool = False,
    intervals: bool = False,
) -> Table:
    """A column for each measure, with the best run by the first measure on top."""
    topics = [*evaluation.topics, "all"] if per_topic else ["all"]
    columns: dict[str, _Cells] = {}
    if per_topic:
        columns["topic"] = [[*topics]] * len(evaluation.runs)
    notes = evaluation.notes(measures)
    for measure in measures:
        figures = _figures(evaluation, measure, per_topic, intervals, bounds=True)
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
        return [list(map(measure.cell, run)) for run in shown.tolist()]

    figures = {"value": cells(evaluation.values(measure))}
    if intervals and (interval := evaluation.interval(measure)):
        blanks = [None] * (len(evaluation.topics) * per_topic)
        for name, ends in zip(("low", "high"), interval, strict=True):
            figures[name] = [[*blanks, end] for end in ends.tolist()]
    if bounds and (at_most := evaluation.at_most(measure)) is not None:
        figures["at_most"] = cells(at_most)
    return figures
