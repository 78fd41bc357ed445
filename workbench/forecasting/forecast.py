"""A forecast: the scores that full judging would give, the verdicts, and what to judge next."""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from workbench.arrays import Indices, Values
from workbench.errors import WorkbenchError
from workbench.forecasting import selection
from workbench.forecasting.draws import Draws, draw
from workbench.forecasting.relevance import Linearised, RelevanceModel, Steps
from workbench.forecasting.scorer import Scorer
from workbench.forecasting.target import Target, among, as_read
from workbench.forecasting.verdicts import Contest, Verdict
from workbench.ids import Ids
from workbench.messages import first_few
from workbench.rankings import Qrels, Run
from workbench.records import Pair
from workbench.scoring import significance
from workbench.scoring.measures import Measure
from workbench.scoring.method import Method
from workbench.tables import Table, Tabular

CANDIDATES = 100
MOST_PAIRS = 200_000  # for two runs, when a fit takes about 3 kB for each
_RUNS_THAT_DOUBLE_IT = 32  # each run adds columns to every pair
LEAST_GRADES = 30  # with fewer, the model knows too little of its own errors
# The model takes the variances that it learned as known, and its form as right. On real campaigns
# it takes the middle 98% of its draws to hold the truth 95% of the time.
_TAIL = 0.01
_TRIAL_PICKS = 40


class Prediction(NamedTuple):
    """What full judging would give, with a 95% interval."""

    value: float
    low: float
    high: float


class Forecast(Tabular):
    """It never changes. Make another when there are more grades.

    The model is fitted on the first question that needs it, and once only.
    """

    def __init__(
        self,
        qrels: Qrels,
        runs: Iterable[Run],
        measure: Measure,
        *,
        labels: Qrels | None = None,
        topics: Iterable[str] | None = None,
        grades: Iterable[int] | None = None,
        method: Method | None = None,
        reference: Iterable[Run] = (),
        candidates: int = CANDIDATES,
        unjudgeable: Collection[Pair] = (),
    ) -> None:
        """`topics` and `grades`, the scale's values, default to those in the qrels.

        A measure with no cutoff has each run's top `candidates` judged. `reference` holds those
        of the method's reference runs that are not among `runs`. The pairs that are `unjudgeable`
        stay unjudged even after full judging.
        """
        method = method or Method()
        if method.consensus:
            raise WorkbenchError("a forecast is of people's grades; leave out the consensus")
        if candidates < 1:
            raise WorkbenchError("candidates cannot be {count}; give 1 or more", count=candidates)
        qrels = method.remaining(qrels)
        # Runs go by their content, so that their names and order change no draw.
        read = (as_read(run, measure, method) for run in runs)
        ranked = sorted(read, key=lambda run: (run.digest(), run.name))
        if topics is None:
            topics = qrels.topics or {topic for run in ranked for topic in run.topics}
        topics = _checked(topics)
        depth = measure.cutoff or candidates
        self.measure, self._labels = measure, labels
        self._target = Target.of(qrels, ranked, topics, depth, unjudgeable)
        most = int(MOST_PAIRS / (1 + max(len(ranked) - 2, 0) / _RUNS_THAT_DOUBLE_IT))
        if len(self._target.pool) > most and self._target.is_open.any():
            raise WorkbenchError(
                "the measure reads {pairs:,} pairs, and with these runs "
                "a forecast takes at most {most:,}; use a smaller cutoff, fewer runs or a sample "
                "of the topics",
                pairs=len(self._target.pool),
                most=most,
            )
        self._scorer = Scorer(self._target, measure, method, list(map(method.prepare, reference)))
        relevant_from = dict(measure.parameters).get("rel") or method.relevant_from or 1
        self._steps = Steps.of(_scale(grades, qrels, relevant_from), relevant_from)
        self._open = np.flatnonzero(self._target.is_open)

    @property
    def runs(self) -> tuple[str, ...]:
        return tuple(sorted(self._scorer.graded.join.runs))

    @property
    def topics(self) -> tuple[str, ...]:
        return self._target.pool.topics

    @property
    def judged(self) -> int:
        """How many of the pairs that the measure reads have a grade."""
        return int((self._target.grades >= 0).sum())

    @property
    def unjudged(self) -> int:
        """How many judgments full judging would still take."""
        return len(self._open)

    def unjudged_pairs(self) -> list[Pair]:
        """All that `to_judge` could ask for, in order of topic. This fits no model."""
        return self._target.pairs(self._open)

    def score(self, run: str) -> Prediction:
        return _estimate(self._scores[:, self._index(run)])

    def gap(self, run: str, against: str) -> Prediction:
        """The first run's score less the second's."""
        return _estimate(self._scores[:, self._index(run)] - self._scores[:, self._index(against)])

    def verdict(self, run: str, against: str) -> Verdict:
        """What a paired t-test at 0.05 would say of the first run after full judging."""
        contest = Contest.of(self._gaps(run, against))
        return "undecided" if self._lacking else contest.verdict()

    def p_value(self, run: str, against: str) -> float | None:
        """Of the paired t-test, once nothing is left to judge."""
        if self.unjudged:
            return None
        return float(significance.t_test(self._gaps(run, against))[0])

    def to_settle(self, run: str, against: str) -> int:
        """About how many more judgments give an even chance of a verdict; 0 if there is one."""
        if self.verdict(run, against) != "undecided":
            return 0
        settled = self._picks(_TRIAL_PICKS, (run, against), ()).settled
        counts, tried = np.arange(1, self.unjudged + 1), len(settled)
        # As in sampling without replacement, the odds of the variance that is gone grow in
        # proportion to the odds of the pairs that are judged.
        odds = counts / (self.unjudged + 1 - counts)
        gone = np.clip(settled[-1], 1e-6, 1 - 1e-6)
        left = 1 / (1 + gone / (1 - gone) * odds / odds[tried - 1])
        chances = Contest.of(self._gaps(run, against)).chances_of_settling(left)
        return min(max(int(np.count_nonzero(chances < 0.5)) + 1, self._lacking), self.unjudged)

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
        return self._target.pairs(self._open[self._picks(count, names, waiting).pairs])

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
        return self._scorer.graded.join.index(run)

    def _gaps(self, run: str, against: str) -> Values:
        """By draw and topic."""
        first, second = np.array([[self._index(run)], [self._index(against)]])
        if len(self.topics) < 2:
            raise WorkbenchError("a test needs two topics or more; add another topic")
        if self.measure.definition.summary != "mean":
            raise WorkbenchError(
                "{measure} is not a mean over topics; choose one that is", measure=self.measure
            )
        return np.asarray(significance.differences(self._values.swapaxes(0, 1), first, second)[0])

    def _picks(
        self, count: int, names: Sequence[str], waiting: Collection[Pair]
    ) -> selection.Picks:
        if names:
            contrasts = np.zeros((len(self.runs), 1))
            contrasts[[self._index(name) for name in names], 0] = 1, -1
        else:
            contrasts = selection.close_contrasts(self._scores)
        return selection.pick(
            self._model.posterior,
            self._worth,
            self._effects,
            contrasts,
            count,
            among(self._target.pool, waiting)[self._open],
        )

    @cached_property
    def _model(self) -> RelevanceModel:
        features = self._target.features(self._labels, self._steps.grades[0])
        return RelevanceModel(features, self._target.grades, self._steps)

    @cached_property
    def _draws(self) -> Draws:
        return draw(self._model, self._scorer, self._open)

    @cached_property
    def _values(self) -> Values:
        """By draw, run and topic."""
        if self.unjudged:
            return self._draws.values
        return self.measure.values(self._scorer.graded)[None]

    @cached_property
    def _scores(self) -> Values:
        """By draw and run."""
        return self.measure.summarise(self._values)

    @cached_property
    def _worth(self) -> Linearised:
        worth = self._scorer.worth(self._steps.grades)
        return self._model.linearised(self._open, worth, self._draws.spread)

    @cached_property
    def _effects(self) -> csr_array:
        return self._scorer.effects(self._draws.grades, self._steps.grades[-1])


def _checked(topics: Iterable[str]) -> list[str]:
    if isinstance(topics, str):
        raise WorkbenchError("the topics are one text; give a list of their ids")
    if not (listed := Ids.of(topics).tolist()):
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
