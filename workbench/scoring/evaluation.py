"""Runs with the grades to score them by, and what a reader must be told about both."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from workbench.arrays import Values
from workbench.errors import WorkbenchError
from workbench.messages import Message, counted, first_few, joined
from workbench.rankings import Qrels, Run
from workbench.scoring import holes
from workbench.scoring.join import run_index
from workbench.scoring.measures import RELEVANT, RESULTS, Measure
from workbench.scoring.run_ranks import ranks_by
from workbench.scoring.scored import Formula, Scored

POOL_RECALL = Message(
    "Recall is pool-based: it divides by the relevant documents found in the judged pool, "
    "so it runs high if the pool missed some."
)
ESTIMATE = "unjudged estimate"


def threshold_sentence(relevant_from: int) -> str:
    return Message("A grade of {grade} or more counts as relevant.", grade=relevant_from)


def _effective_count(weights: Values) -> float:
    """Kish's effective sample size."""
    return float(weights.sum() ** 2 / (weights**2).sum())


@dataclass(frozen=True, eq=False)
class Evaluation:
    scored: Scored
    denominator: str = POOL_RECALL  # a sentence on what recall divides by
    is_estimate: bool = False  # nobody judged: agreement between teams stands in for grades
    source: tuple[str, ...] = ()  # sentences that say which qrels these are
    remarks: tuple[str, ...] = ()  # what else to know of the runs and grades
    # By run, the topics for which it has a result with the topic's own id.
    own_ids: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # For a forecast on files: the runs that have these names or files, and the qrels.
    ranked: Callable[[Collection[str]], list[Run]] | None = field(default=None, repr=False)
    qrels: Qrels | None = field(default=None, repr=False)
    weights: Values | None = None  # by topic, with a mean of 1
    _means: dict[Measure, Values] = field(default_factory=dict, init=False, repr=False)

    @property
    def runs(self) -> tuple[str, ...]:
        return self.scored.runs

    @property
    def topics(self) -> tuple[str, ...]:
        return self.scored.topics

    @property
    def relevant_from(self) -> int:
        return self.scored.relevant_from

    @property
    def caption(self) -> str:
        """Which qrels and threshold made the scores. It goes wherever they are shown or saved."""
        if self.is_estimate:
            return joined([self.denominator, *self.source])
        return joined([*self.source, threshold_sentence(self.relevant_from)])

    def select(self, runs: Iterable[str]) -> "Evaluation":
        return replace(self, scored=self.scored.select(runs))

    def index(self, run: str) -> int:
        return run_index(self.runs, run)

    def prepare(self, measures: Sequence[Measure], *others: Formula) -> None:
        """Have these measures, and what their notes need, computed in one pass over the runs."""
        unjudged = [replace(one, name="Unjudged") for one in measures if one.name == "P"]
        on_holes = holes.formulas(self.scored, measures)
        self.scored.prepare([*measures, *unjudged, *on_holes, RESULTS, RELEVANT, *others])

    def weighted(self, by_topic: Mapping[str, float]) -> "Evaluation":
        """With each topic counting in the means by its weight, and not at all if it has none."""
        weights = np.array([by_topic.get(topic, 0) for topic in self.topics], np.float64)
        if not weights.any():
            raise WorkbenchError("no judged topic has a count; check that the topics' ids match")
        caption = Message(
            "Means and tests are weighted by the topics' counts, which makes them about as sure as "
            "{count:,.0f} equal topics would.",
            count=_effective_count(weights),
        )
        source = [*self.source, caption]
        if lacking := int((weights == 0).sum()):
            text = "That leaves out {topics} with no count."
            source.append(Message(text, topics=counted(lacking, "topic")))
        return replace(self, weights=weights / weights.mean(), source=tuple(source))

    def values(self, measure: Measure) -> Values:
        """By run and topic."""
        return self.scored.values(measure)

    def means(self, measure: Measure) -> Values:
        if measure not in self._means:
            self._means[measure] = measure.summarise(self.values(measure), self.weights)
        return self._means[measure]

    def best_first(self, measure: Measure) -> list[int]:
        """The indexes of the runs. Equal scores go by name."""
        places = self.places(measure)
        return sorted(range(len(places)), key=lambda run: (places[run], self.runs[run]))

    def interval(self, measure: Measure) -> tuple[Values, Values] | None:
        """Student's 95% interval for each mean, had other topics been drawn. A count has none."""
        from scipy.special import stdtrit  # slow to import

        definition, values, weights = measure.definition, self.values(measure), self.weights
        count = len(self.topics) if weights is None else _effective_count(weights)
        if count < 2 or definition.summary == "sum":
            return None
        values = measure.terms(values)
        centre = np.average(values, axis=1, weights=weights, keepdims=True)
        variance = np.average((values - centre) ** 2, axis=1, weights=weights)
        reach: Values = float(stdtrit(count - 1, 0.975)) * np.sqrt(variance / (count - 1))
        means, reach = self.means(measure), np.array([-reach, reach])
        ends = means * np.exp(reach) if definition.summary == "geometric" else means + reach
        low, high = ends if definition.unit == "number" else np.clip(ends, 0, 1)
        return low, high

    def at_most(self, measure: Measure) -> Values | None:
        """For P@k, its values if every unjudged result proved relevant."""
        if measure.name != "P" or self.is_estimate:
            return None
        return self.values(measure) + self.values(replace(measure, name="Unjudged"))

    def places(self, measure: Measure) -> list[int]:
        """Each run's place, from 1. Equal scores share one."""
        sign = -1 if measure.definition.lower_is_better else 1
        places: list[int] = ranks_by(sign * self.means(measure)).tolist()
        return places

    def label(self, name: Measure | str) -> str:
        text = name if isinstance(name, str) else str(name)
        return Message("{name} (unjudged estimate)", name=text) if self.is_estimate else text

    def notes(self, measures: Sequence[Measure]) -> list[str]:
        self.prepare(measures)
        on_scores = [*self.method_notes(measures), *self.warnings(measures)]
        return [*on_scores, *self.remarks, *self.topic_notes()]

    def warnings(self, measures: Sequence[Measure]) -> list[str]:
        """Where unjudged results or model labels could change a conclusion by these measures."""
        if self.is_estimate:
            return []
        plain = [measure for measure in measures if not measure.definition.uses_sample]
        if len(plain) < len(measures) and not self.scored.has_labels and self.scored.has_strata:
            # A sample leaves results unjudged by design, and the other measures allow for that.
            measures = plain
        return holes.warnings(self.scored, measures, self.means)

    def first_in_doubt(self, measures: Sequence[Measure]) -> Measure | None:
        return next((measure for measure in measures if self.warnings([measure])), None)

    def method_notes(self, measures: Sequence[Measure]) -> list[str]:
        """The caption, and how recall and infAP are computed if these measures use them."""
        uses_recall = any(measure.definition.uses_recall for measure in measures)
        notes = [self.caption]
        if uses_recall and not self.is_estimate:
            notes.append(self.denominator)
        if any(measure.definition.uses_sample for measure in measures):
            notes.append(self._sample_note())
        return notes

    def topic_notes(self) -> list[str]:
        """On the topics that count as zero or not at all, or that BEIR would score otherwise."""
        omitted = zip(self.runs, (self.values(RESULTS) == 0).sum(axis=1).tolist(), strict=True)
        notes = []
        if short := [Message("{run} omits {n}", run=run, n=n) for run, n in sorted(omitted) if n]:
            notes.append(
                Message("A topic that a run omits counts as zero: {runs}.", runs=first_few(short))
            )
        has_none = (self.values(RELEVANT)[:1] == 0).any(axis=0)
        if barren := first_few([self.topics[i] for i in np.flatnonzero(has_none).tolist()]):
            notes.append(
                Message("Topics with no relevant document count as zero: {ids}.", ids=barren)
            )
        if (others := first_few(self.scored.topics_left_out())) and self.is_estimate:
            notes.append(
                Message("Topics with no agreed documents are left out: {ids}.", ids=others)
            )
        elif others:
            notes.append(Message("Topics with no judgments are left out: {ids}.", ids=others))
        return [*notes, *self._own_id_notes()]

    def _sample_note(self) -> str:
        if self.scored.has_strata:
            return Message(
                "infAP is inferred from the sample's strata, as NIST's sample_eval does it."
            )
        if self.scored.has_unjudged:
            return Message("infAP takes the judged pairs for a uniform sample of the pool.")
        return Message("These qrels have no fully judged random sample, so infAP is just AP.")

    def _own_id_notes(self) -> list[str]:
        scored = set(self.topics)
        having = [
            Message("{run} has {results}", run=run, results=counted(count, "result"))
            for run in sorted(self.runs)
            if (count := len(scored.intersection(self.own_ids.get(run, ()))))
        ]
        note = Message(
            "A result with the same id as its topic counts here, as in trec_eval. BEIR drops it, "
            "so its scores may differ: {runs} like that.",
            runs=first_few(having),
        )
        return [note] if having else []
