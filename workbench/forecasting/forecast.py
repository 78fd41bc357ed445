"""A forecast: the scores that full judging would give, the verdicts, and what to judge next."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import stdtr

from workbench.arrays import Indices, Mask, Values
from workbench.errors import WorkbenchError
from workbench.forecasting import selection
from workbench.forecasting.draws import Draws, Totals, draw
from workbench.forecasting.features import Basis
from workbench.forecasting.parts import LazyRun, Parts, topics_of
from workbench.forecasting.relevance import Fit, Linearised, RelevanceModel, Steps
from workbench.forecasting.scorer import Scorer
from workbench.forecasting.target import Target, among
from workbench.forecasting.verdicts import Contest, Verdict
from workbench.ids import Ids, distinct
from workbench.messages import first_few
from workbench.rankings import ByTopic, Qrels, Run
from workbench.records import Pair
from workbench.scoring.join import run_index
from workbench.scoring.measures import Measure
from workbench.scoring.method import Method
from workbench.tables import Table, Tabular
from workbench.tracking import tracked

CANDIDATES = 100
LEAST_GRADES = 30  # with fewer, the model knows too little of its own errors
# The model takes the variances that it learned as known, and its form as right. On real campaigns
# it takes the middle 98% of its draws to hold the truth 95% of the time.
_TAIL = 0.01
_TRIAL_PICKS = 40
_EVERY_COUNT, _FURTHER_COUNTS = 2000, 500


class Prediction(NamedTuple):
    """What full judging would give, with a 95% interval."""

    value: float
    low: float
    high: float


@dataclass(eq=False)
class _Part:
    """The model and draws of some topics that have open pairs."""

    target: Target
    scorer: Scorer
    model: RelevanceModel
    draws: Draws

    def stakes(self, waiting: Callable[[ByTopic], Mask]) -> selection.Stakes:
        pairs = self.target.open_pairs
        return selection.Stakes(pairs, self.model.posterior, *self._effects, waiting(pairs))

    @cached_property
    def _effects(self) -> tuple[Linearised, csr_array]:
        scale, rows = self.model.steps.grades, np.flatnonzero(self.target.is_open)
        worth = self.model.linearised(rows, self.scorer.worth(scale), self.draws.spread)
        return worth, self.scorer.effects(self.draws.grades, scale[-1])


def _none(pairs: ByTopic) -> Mask:
    return np.zeros(len(pairs), np.bool_)


class Forecast(Tabular):
    """It never changes. Make another when there are more grades.

    The model is fitted on the first question that needs it, and once only. A large forecast fits
    what topics share to a sample of them, and then goes through them all a part at a time.
    """

    def __init__(
        self,
        qrels: Qrels,
        runs: Iterable[Run | LazyRun],
        measure: Measure,
        *,
        labels: Qrels | None = None,
        topics: Iterable[str] | None = None,
        grades: Iterable[int] | None = None,
        method: Method | None = None,
        reference: Iterable[Run | LazyRun] = (),
        candidates: int = CANDIDATES,
        unjudgeable: Collection[Pair] = (),
        lacks_text: Callable[[ByTopic], Mask] = _none,
    ) -> None:
        """`topics` and `grades`, the scale's values, default to those in the qrels.

        A measure with no cutoff has each run's top `candidates` judged. `reference` holds those
        of the method's reference runs that are not among `runs`. The pairs that are `unjudgeable`
        stay unjudged even after full judging. Those that lack text stay in doubt, unasked for.
        """
        method = method or Method()
        if method.consensus:
            raise WorkbenchError("a forecast is of people's grades; leave out the consensus")
        if candidates < 1:
            raise WorkbenchError("candidates cannot be {count}; give 1 or more", count=candidates)
        qrels = method.remaining(qrels)
        lazy, others = list(map(LazyRun.of, runs)), list(map(LazyRun.of, reference))
        for name in method.reference:  # so that an unknown one is refused before any work
            run_index([run.name for run in (*lazy, *others)], name)
        if topics is None:
            topics = qrels.topics or topics_of(lazy)
        self.measure, self._method, self._labels = measure, method, labels
        self._parts = Parts(
            qrels,
            lazy,
            others,
            _checked(topics),
            measure,
            method,
            measure.cutoff or candidates,
            unjudgeable,
            lacks_text,
        )
        # Of the pairs that the measure reads, `unjudged` is how many full judging would still take.
        self.pairs, self.judged, self.unjudged, self.without_text = (
            int(counts.sum()) for counts in self._parts.counts
        )
        relevant_from = dict(measure.parameters).get("rel") or method.relevant_from or 1
        self._steps = Steps.of(_scale(grades, qrels, relevant_from), relevant_from)
        self._basis = Basis()

    @property
    def runs(self) -> tuple[str, ...]:
        return tuple(sorted(self._parts.names))

    @property
    def topics(self) -> tuple[str, ...]:
        return self._parts.topics

    @property
    def left_out(self) -> list[str]:
        """The runs' other topics."""
        return self._parts.left_out()

    def unjudged_pairs(self) -> list[Pair]:
        """All that is left to judge, in order of topic. This fits no model."""
        return [pair for part in self._parts.unjudged() for pair in part.pairs()]

    def unjudged_documents(self) -> set[str]:
        return distinct(part.documents for part in self._parts.unjudged())

    def wanted(self, pairs: Collection[Pair]) -> set[Pair]:
        """Those of these pairs that `to_judge` could ask for."""
        found: set[Pair] = set()
        for part in self._parts.unjudged({topic for topic, _ in pairs}):
            found.update(compress(part.pairs(), among(part, pairs) & ~self._parts.lacks_text(part)))
        return found

    def score(self, run: str) -> Prediction:
        return _estimate(self._scores[:, self._index(run)])

    def gap(self, run: str, against: str) -> Prediction:
        """The first run's score less the second's."""
        return _estimate(self._scores[:, self._index(run)] - self._scores[:, self._index(against)])

    def verdict(self, run: str, against: str) -> Verdict:
        """What a paired t-test at 0.05 would say of the first run after full judging."""
        contest = self._contest(run, against)
        return "undecided" if self._lacking else contest.verdict()

    def p_value(self, run: str, against: str) -> float | None:
        """Of the paired t-test, once nothing is left to judge."""
        if self.unjudged:
            return None
        return float(2 * stdtr(len(self.topics) - 1, -abs(self._statistics(run, against)[0])))

    def to_settle(self, run: str, against: str) -> int:
        """About how many more judgments give an even chance of a verdict; 0 if there is one."""
        if self.verdict(run, against) != "undecided":
            return 0
        settled = self._picks(_TRIAL_PICKS, (run, against), _none).settled
        # Among very many pairs, it is enough to try a count here and there.
        counts = np.arange(1, min(self.unjudged, _EVERY_COUNT) + 1)
        further = np.geomspace(len(counts), self.unjudged, _FURTHER_COUNTS).round().astype(np.int64)
        counts, tried = np.union1d(counts, further), len(settled)
        # As in sampling without replacement, the odds of the variance that is gone grow in
        # proportion to the odds of the pairs that are judged.
        odds = counts / (self.unjudged + 1 - counts)
        gone = np.clip(settled[-1], 1e-6, 1 - 1e-6)
        left = 1 / (1 + gone / (1 - gone) * odds / odds[tried - 1])
        too_few = int(np.sum(self._contest(run, against).chances_of_settling(left) < 0.5))
        return max(int(counts[min(too_few, len(counts) - 1)]), self._lacking)

    def to_judge(
        self,
        count: int,
        run: str | None = None,
        against: str | None = None,
        *,
        waiting: Collection[Pair] = (),
    ) -> list[Pair]:
        """The next pairs to judge, most useful first; fewer only where they run out.

        They serve the order of all the runs, or else the verdict on the two that are named.
        Pairs that are `waiting` for a grade are not asked for again, and their like comes later.
        """
        if count < 0:
            raise WorkbenchError(
                "cannot choose {count} pairs to judge; give 0 or more", count=count
            )
        if (run is None) != (against is None):
            raise WorkbenchError("name both runs of a verdict, or neither")
        names = [name for name in (run, against) if name is not None]
        if not count or not self.unjudged:
            return []
        lacks_text = self._parts.lacks_text
        return self._picks(count, names, lambda of: among(of, waiting) | lacks_text(of)).pairs

    def table(self) -> Table:
        """Each run's score, the best first."""
        best_first = sorted(self.runs, key=lambda run: -self.score(run).value)
        return Table(["run", *Prediction._fields], [[run, *self.score(run)] for run in best_first])

    def __repr__(self) -> str:
        return (
            f"<Forecast of {self.measure} for {first_few(self.runs)}: "
            f"{self.judged:,} pairs judged, {self.unjudged:,} to go>"
        )

    @property
    def _lacking(self) -> int:
        """How many more grades the model needs before it is trusted at all."""
        return min(max(LEAST_GRADES - self.judged, 0), self.unjudged)

    def _index(self, run: str) -> int:
        return run_index(self._parts.names, run)

    def _contest(self, run: str, against: str) -> Contest:
        return Contest.of(self._statistics(run, against), len(self.topics))

    def _statistics(self, run: str, against: str) -> Values:
        first, second = self._index(run), self._index(against)
        if len(self.topics) < 2:
            raise WorkbenchError("a test needs two topics or more; add another topic")
        if self.measure.definition.summary != "mean":
            raise WorkbenchError(
                "{measure} is not a mean over topics; choose one that is", measure=self.measure
            )
        return self._totals.statistics(first, second)

    def _picks(
        self, count: int, names: Sequence[str], waiting: Callable[[ByTopic], Mask]
    ) -> selection.Picks:
        if names:
            contrasts = np.zeros((len(self.runs), 1))
            contrasts[[self._index(name) for name in names], 0] = 1, -1
        else:
            contrasts = selection.close_contrasts(self._scores)
        stakes = (
            self._part(topics).stakes(waiting)
            for topics in tracked(self._parts.all)
            if self._open(topics)
        )
        return selection.pick(stakes, contrasts, count)

    @property
    def _scores(self) -> Values:
        return self._totals.scores

    @cached_property
    def _totals(self) -> Totals:
        return Totals.of(self.measure, map(self._values, tracked(self._parts.all)))

    def _open(self, topics: Indices) -> bool:
        return bool(self._parts.counts.unjudged[topics].any())

    def _values(self, topics: Indices) -> Values:
        """By draw, run and topic."""
        if self._open(topics):
            return self._part(topics).draws.values
        scorer = Scorer(self._parts.target(topics), self.measure, self._method)
        return self.measure.values(scorer.graded)[None]

    def _part(self, topics: Indices) -> _Part:
        """Only the part of a forecast that has no other is kept."""
        if len(self._parts.all) > 1:
            return self._drawn(topics, self._fit, int(topics[0]))
        return self._whole

    @cached_property
    def _whole(self) -> _Part:
        return self._drawn(self._parts.all[0])

    @cached_property
    def _fit(self) -> Fit:
        model = self._model(self._parts.target(self._parts.sample()))
        return Fit(model.posterior.learned, model.shares_of_level)

    def _drawn(self, topics: Indices, fit: Fit | None = None, number: int | None = None) -> _Part:
        target = self._parts.target(topics)
        model, scorer = self._model(target, fit), Scorer(target, self.measure, self._method)
        # Forecasts for different pools should not all share one stroke of luck.
        drawn = draw(model, scorer, np.flatnonzero(target.is_open), self.pairs, number)
        return _Part(target, scorer, model, drawn)

    def _model(self, target: Target, fit: Fit | None = None) -> RelevanceModel:
        topics_with = self._parts.topics_with(target.pool.documents)
        features = target.features(self._labels, self._steps.grades[0], topics_with, self._basis)
        return RelevanceModel(features, target.grades, self._steps, fit=fit)


def _checked(topics: Iterable[str]) -> list[str]:
    if isinstance(topics, str):
        raise WorkbenchError("the topics are one text; give a list of their ids")
    if not len(Ids.of(listed := list(topics))):
        raise WorkbenchError("there are no topics to forecast; give at least one")
    return listed


def _scale(grades: Iterable[int] | None, qrels: Qrels, relevant_from: int) -> Indices:
    """The grades that people may give. Early qrels may lack a relevant one, or a 0."""
    given = np.unique(qrels.grades[qrels.grades >= 0])
    if grades is None:
        return np.union1d(given, [0, given.max(initial=relevant_from)])
    values = list(grades)
    if not all(isinstance(value, int | np.integer) for value in values):
        raise WorkbenchError("the grades are not whole numbers; give a list such as [0, 1, 2]")
    scale = np.unique([value for value in values if value >= 0]).astype(np.int64)
    if len(scale) < 2:
        raise WorkbenchError("a scale needs two grades or more; give a list such as [0, 1, 2]")
    if len(strays := np.setdiff1d(given, scale)):
        raise WorkbenchError(
            "the qrels hold the grade {grade}, which is not on the scale; add it to grades",
            grade=int(strays[0]),
        )
    return scale


def _estimate(draws: Values) -> Prediction:
    low, high = np.quantile(draws, [_TAIL, 1 - _TAIL], method="weibull").tolist()
    if draws.min() == draws.max():
        return Prediction(low, low, high)
    value = float(draws.mean())
    return Prediction(value, min(low, value), max(high, value))
