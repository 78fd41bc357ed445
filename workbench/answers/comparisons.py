"""Is one run really better than another?"""

from workbench.answers.brief import Answer, Written, p_value
from workbench.answers.scores import ordered_notes
from workbench.messages import Message, counted
from workbench.scoring.comparison import TESTS, CompareRequest, Comparison, Difference
from workbench.scoring.measures import Measure
from workbench.tables import Cell, Table
from workbench.usecases.verdicts import leading_pair

_COLUMNS = ["run", "against", "measure", "mean", "mean_against", "difference", "p", "as_judged"]


def sentence(found: Difference, testing: CompareRequest) -> Message:
    """On the grades as they stand. Where there is a verdict, its sentence leads instead."""
    if not found.difference:
        text = "{run} and {against} are level by {measure}, at {mean:.4f}."
    elif found.is_significant(testing.test, testing.alpha):
        text = "{run} differs from {against} by {difference:+.4f} in {measure}, more than chance."
    else:
        text = "{run} differs from {against} by {difference:+.4f} in {measure}, as chance could."
    return Message(text, **found._asdict())


def finding(found: Difference, testing: CompareRequest) -> Message:
    if found.p(testing.test) >= testing.alpha:
        return Message("could be chance")
    if found.is_significant(testing.test, testing.alpha):
        return Message("higher") if found.difference > 0 else Message("lower")
    if found.difference > 0:
        return Message("higher if tested alone")
    return Message("lower if tested alone")


def how_tested(comparison: Comparison, testing: CompareRequest) -> Message:
    """Holm's correction is spoken of only where it changes a finding."""
    text = "Each p-value is by a {test} of two runs, on {topics} as judged."
    if any(
        one.p(testing.test) < testing.alpha and not one.is_significant(testing.test, testing.alpha)
        for one in comparison.differences
    ):
        text = (
            "Each p-value is by a {test} of two runs, on {topics} as judged. A difference that "
            "holds only “if tested alone” could be chance among {pairs} of runs, by Holm's "
            "correction."
        )
    return Message(
        text,
        test=TESTS[testing.test],
        topics=counted(len(comparison.evaluation.topics), "topic"),
        pairs=counted(len(comparison.differences) // len(comparison.measures), "pair"),
    )


def answer(comparison: Comparison, measure: Measure, testing: CompareRequest) -> Answer:
    """The leading pair by every measure, then by `measure` the baseline's or best run's others."""
    evaluation, label = comparison.evaluation, comparison.evaluation.label(measure)
    best, rival = leading_pair(evaluation, measure, comparison.baseline)
    faced = [one.seen_from(best) for one in comparison.differences]
    leading = [one for one in faced if (one.run, one.against) == (best, rival)]
    leading.sort(key=lambda one: one.measure != label)
    others = [one for one in faced if one.measure == label and one not in leading]
    if comparison.baseline is None:
        others = [one for one in others if one.run == best]
    others.sort(key=lambda one: (-one.mean, -one.mean_against))
    tested = how_tested(comparison, testing)
    basis = evaluation.notes(comparison.measures)
    notes = ordered_notes(evaluation, comparison.measures, [tested, *basis], ())
    if testing.test == "randomisation" and comparison.too_few_permutations:
        notes.append(comparison.too_few_permutations)
    rows = [_row(one, testing) for one in (*leading, *others)]
    return Answer(sentence(leading[0], testing), Table(_COLUMNS, rows, notes))


def _row(found: Difference, testing: CompareRequest) -> list[Cell]:
    difference = Written(found.difference, f"{found.difference:+.4f}")
    return [*found[:5], difference, p_value(found.p(testing.test)), finding(found, testing)]
