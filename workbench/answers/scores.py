"""Which run is best, and with what precision and recall?"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from workbench.answers.brief import Answer, trimmed
from workbench.messages import Message, counted, first_few, joined
from workbench.scoring.evaluation import POOL_RECALL, Evaluation
from workbench.scoring.measures import Measure
from workbench.tables import Table, cell_text


def _in_decimals(value: float, measure: Measure) -> str:
    return cell_text(measure.cell(value))


def sentence(
    evaluation: Evaluation,
    measures: Sequence[Measure],
    write: Callable[[float, Measure], str] = _in_decimals,
) -> Message:
    """On the best run by the first measure, with its precision and recall if they are scored."""
    first = measures[0]
    best, places = evaluation.best_first(first)[0], evaluation.places(first)

    def figure(measure: Measure) -> Message:
        value = write(float(evaluation.means(measure)[best]), measure)
        name: str = evaluation.label(measure)
        if measure.name == "P":
            name = Message("precision {measure}", measure=name)
        elif measure.name == "R" and evaluation.denominator == POOL_RECALL:
            name = Message("pool-based recall {measure}", measure=name)
        return Message("{name} = {value}", name=name, value=value)

    in_front = [_named(measures, name) for name in ("P", "R")]
    if len(places) == 1:
        text = "{run} has {figures}, over {topics}."
    elif places.count(1) == 1:
        text = "{run} leads {runs} with {figures}, over {topics}."
    else:
        text = "{run} ties for the lead of {runs} with {figures}, over {topics}."
    *earlier, last = map(figure, dict.fromkeys([first, *filter(None, in_front)]))
    both = Message("{one} and {other}", one=first_few(earlier), other=last)
    return Message(
        text,
        run=evaluation.runs[best],
        runs=counted(len(places), "run"),
        figures=both if earlier else last,
        topics=counted(len(evaluation.topics), "topic"),
    )


def answer(
    evaluation: Evaluation, measures: Sequence[Measure], leaderboard: Table, named: bool
) -> Answer:
    """Measures that the reader `named` are shown even if they say nothing new."""
    said = [POOL_RECALL] if _named(measures, "R") else []
    table = trimmed(leaderboard, keep=leaderboard.columns if named else ())
    notes = ordered_notes(evaluation, measures, table.notes, said)
    return Answer(sentence(evaluation, measures), replace(table, notes=notes))


def ordered_notes(
    evaluation: Evaluation, measures: Sequence[Measure], notes: Sequence[str], said: Collection[str]
) -> list[str]:
    """Each warning by itself, then one paragraph on what the figures rest on."""
    warnings = evaluation.warnings(measures)
    return [*warnings, joined(note for note in notes if note not in (*warnings, *said))]


def _named(measures: Sequence[Measure], name: str) -> Measure | None:
    return next((measure for measure in measures if measure.name == name), None)
