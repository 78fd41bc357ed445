"""Which differences between runs are larger than the choice of topics could explain."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Annotated, Literal, NamedTuple

import numpy as np
from msgspec import Meta

from workbench.errors import WorkbenchError
from workbench.messages import Message, joined
from workbench.requests import Request, option
from workbench.scoring import significance
from workbench.scoring.evaluation import Evaluation
from workbench.scoring.latex import Mark, to_latex
from workbench.scoring.measures import Measure
from workbench.scoring.plots import difference_chart
from workbench.tables import Cell, Table, Tabular

Test = Literal["t", "randomisation"]
TESTS: dict[Test, str] = {
    "t": Message("paired t-test"),
    "randomisation": Message("paired randomisation test"),
}
ALPHA = 0.05


@dataclass(frozen=True)
class CompareRequest(Request):
    baseline: str | None = option(None, "Test against this run.  [default: every two]", "NAME")
    permutations: Annotated[int, Meta(ge=1, le=10**8)] | None = option(
        None, "For the randomisation test.  [default: 10,000, and more for many pairs]", "N"
    )
    seed: Annotated[int, Meta(ge=0, le=2**63 - 1)] = option(0, "For the randomisation test.", "N")
    test: Test = option("t", "The test whose p-value is shown, or marked in LaTeX.")
    alpha: Annotated[float, Meta(ge=1e-9, le=0.999)] = option(
        ALPHA, "A greater p-value could be chance.", "P"
    )


class Difference(NamedTuple):
    """One run against another on one measure. Wins, ties and losses count topics."""

    run: str
    against: str
    measure: str
    mean: float
    mean_against: float
    difference: float
    effect_size: float | None  # None where every topic differs by the same amount
    wins: int
    ties: int
    losses: int
    p_t: float
    p_t_holm: float
    p_randomisation: float
    p_randomisation_holm: float

    def p(self, test: Test = "t") -> float:
        """Of these two runs alone, so it is the same whichever others are compared."""
        return self.p_t if test == "t" else self.p_randomisation

    def seen_from(self, run: str) -> "Difference":
        """Turned round, if that run is the one compared against."""
        if run != self.against:
            return self
        return self._replace(
            run=self.against,
            against=self.run,
            mean=self.mean_against,
            mean_against=self.mean,
            difference=0 - self.difference,
            effect_size=self.effect_size and -self.effect_size,
            wins=self.losses,
            losses=self.wins,
        )

    def is_significant(self, test: Test = "t", alpha: float = ALPHA) -> bool:
        """After Holm's correction for all the pairs that are compared."""
        return (self.p_t_holm if test == "t" else self.p_randomisation_holm) < alpha


@dataclass(frozen=True)
class Comparison(Tabular):
    evaluation: Evaluation
    measures: Sequence[Measure]
    baseline: str | None
    differences: Sequence[Difference]
    notes: Sequence[str]
    too_few_permutations: str = ""  # the last of the notes, if so

    def table(self) -> Table:
        return Table(Difference._fields, self.differences, self.notes)

    def __repr__(self) -> str:
        return str(self.table())

    def chart(self, run: str, against: str) -> str:
        """The first measure's differences by topic, as SVG text."""
        evaluation, measure = self.evaluation, self.measures[0]
        other = evaluation.values(measure)[evaluation.index(against)]
        return difference_chart(evaluation, measure, run, against, other)

    def latex(self, test: Test = "t", alpha: float = ALPHA) -> str:
        """Each run's means, with the best in bold and significant differences marked."""
        evaluation = self.evaluation
        order = evaluation.best_first(self.measures[0])
        order.sort(key=lambda run: evaluation.runs[run] != self.baseline)
        names = [evaluation.runs[run] for run in order]
        means = [evaluation.means(measure)[order].tolist() for measure in self.measures]
        rows: list[list[Cell]] = [
            [row + 1, name, *(column[row] for column in means)] for row, name in enumerate(names)
        ]
        marks = {}
        for column, measure in enumerate(self.measures):
            signs = self._signs(measure, names, test, alpha)
            places = evaluation.places(measure)
            for row, run in enumerate(order):
                marks[row, column + 2] = Mark(places[run] == 1, signs[row])
        meaning = Message("Superscripts give the rows that a result is significantly above")
        if base := self.baseline:
            meaning = Message("Arrows mark results significantly above or below {run}", run=base)
        caption = Message(
            "Means over {topics:,} topics, with the best in bold. {meaning} "
            "(two-sided {test} at level {alpha:g}, Holm-corrected for each measure).",
            topics=len(evaluation.topics),
            meaning=meaning,
            test=TESTS[test],
            alpha=alpha,
        )
        table = Table(["#", "Run", *map(str, self.measures)], rows)
        notes = [*evaluation.method_notes(self.measures), *evaluation.warnings(self.measures)]
        return to_latex(table, joined([caption, *notes]), marks)

    def _signs(self, measure: Measure, names: list[str], test: Test, alpha: float) -> list[str]:
        """Each run's superscript."""
        label = self.evaluation.label(measure)
        beats = {
            (found.run, found.against) if found.difference > 0 else (found.against, found.run)
            for found in self.differences
            if found.measure == label and found.is_significant(test, alpha)
        }
        if self.baseline:
            arrows = {(True, False): r"\uparrow", (False, True): r"\downarrow"}
            sides = (((n, self.baseline) in beats, (self.baseline, n) in beats) for n in names)
            return [arrows.get(side, "") for side in sides]
        return [
            _spans([row for row, other in enumerate(names, 1) if (name, other) in beats])
            for name in names
        ]


def compare_runs(
    evaluation: Evaluation, measures: Sequence[Measure], request: CompareRequest
) -> Comparison:
    """Test each run against the baseline, or with none, every two runs."""
    baseline, seed = request.baseline, request.seed
    _check(evaluation, measures)
    evaluation.prepare(measures)
    order = evaluation.best_first(measures[0])
    if baseline is None:
        pairs = list(combinations(order, 2))
    else:
        base = evaluation.index(baseline)
        pairs = [(run, base) for run in order if run != base]
    # The correction multiplies the smallest p-value that can be found by the number of pairs.
    permutations = request.permutations or min(max(10_000, 50 * len(pairs)), 100_000)
    differences = [
        found
        for measure in measures
        for found in _test(evaluation, measure, pairs, permutations, seed)
    ]
    tested = Message(
        "Tests are paired and two-sided, over {topics:,} topics. "
        "Holm's correction allows for the number of pairs of runs ({pairs:,}) per measure.",
        topics=len(evaluation.topics),
        pairs=len(pairs),
    )
    notes = [*evaluation.notes(measures), tested]
    too_few = ""
    if permutations < min(2 ** len(evaluation.topics), len(pairs) / ALPHA):
        too_few = Message(
            "With {count:,} permutations and so many pairs, no corrected randomisation "
            "p-value can be below {alpha}; name a baseline, or ask for more permutations.",
            count=permutations,
            alpha=ALPHA,
        )
        notes.append(too_few)
    return Comparison(evaluation, measures, baseline, differences, notes, too_few)


def _check(evaluation: Evaluation, measures: Sequence[Measure]) -> None:
    if len(evaluation.runs) < 2:
        raise WorkbenchError("there is nothing to compare; give two runs or more")
    weights = evaluation.weights
    if (len(evaluation.topics) if weights is None else np.count_nonzero(weights)) < 2:
        raise WorkbenchError("a test needs two topics or more; judge another topic")
    for measure in measures:
        if measure.definition.summary != "mean":
            raise WorkbenchError(
                "{measure} is not a mean over topics; compare one that is, as AP", measure=measure
            )


def _test(
    evaluation: Evaluation,
    measure: Measure,
    pairs: Sequence[tuple[int, int]],
    permutations: int,
    seed: int,
) -> list[Difference]:
    first, second = np.array(pairs).T
    values, means = evaluation.values(measure), evaluation.means(measure)
    if (weights := evaluation.weights) is not None:
        values = (values * weights)[:, weights > 0]
    gaps = significance.differences(values, first, second)
    by_t = significance.t_test(gaps)
    by_swaps = significance.randomisation_test(values, first, second, permutations, seed)
    columns = [
        means[first],
        means[second],
        significance.differences(means, first, second),
        significance.effect_size(gaps),
        *((np.sign(gaps) == sign).sum(axis=1) for sign in (1, 0, -1)),
        by_t,
        significance.holm(by_t),
        by_swaps,
        significance.holm(by_swaps),
    ]
    names, label = evaluation.runs, evaluation.label(measure)
    return [
        Difference._make([names[a], names[b], label, *(None if math.isinf(x) else x for x in row)])
        for (a, b), *row in zip(pairs, *(column.tolist() for column in columns), strict=True)
    ]


def _spans(numbers: Sequence[int]) -> str:
    """Ascending numbers, with three or more in a row written as a range."""
    spans: list[list[int]] = []
    for number in numbers:
        if spans and spans[-1][-1] == number - 1:
            spans[-1].append(number)
        else:
            spans.append([number])
    return ",".join(
        rf"{span[0]}\textrm{{--}}{span[-1]}" if len(span) > 2 else ",".join(map(str, span))
        for span in spans
    )
