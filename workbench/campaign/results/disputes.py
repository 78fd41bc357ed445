"""The pairs that wait for the coordinator's decision, and what hangs on them."""

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from workbench.analysis import dispute_effects, grade_resampling
from workbench.analysis.dispute_effects import Effect
from workbench.analysis.grade_resampling import OpenPair, Resampled
from workbench.arrays import Values
from workbench.campaign.contents import people, runs
from workbench.campaign.contents.people import Person, Role
from workbench.campaign.db.import_report import OnProgress
from workbench.campaign.judging import saving
from workbench.campaign.judging.basis import NO_BASIS, Basis
from workbench.campaign.qrels import topic_grades
from workbench.campaign.qrels.topic_grades import TopicGrades
from workbench.campaign.results import scores
from workbench.campaign.state.pair_judgments import Standing, standings_of
from workbench.campaign.state.store import Store
from workbench.errors import WorkbenchError
from workbench.records import Judgment, Pair, Purpose
from workbench.scoring.evaluation import Evaluation
from workbench.scoring.measures import Measure
from workbench.scoring.names import parse_measure
from workbench.tables import Cell, Table

# It tells every grade apart, so any dispute can move it.
USUAL_MEASURE = Measure("nDCG", 10)


class Kind(StrEnum):
    DISPUTED = "disputed"
    CANNOT_JUDGE = "cannot-judge"
    DECIDED = "decided"


class Dispute(NamedTuple):
    topic_id: str
    doc_id: str
    standing: Standing
    grade: int | None  # in the official qrels
    effect: Effect | None = None  # None where there is no leaderboard to move

    @property
    def answers(self) -> list[Judgment]:
        return self.standing.weighed


class Stability(NamedTuple):
    resampled: Resampled
    judged: int  # pairs in the qrels
    shared: int  # of those, graded by several assessors
    open: int  # of those, the ones whose grades differ with no decision standing
    basis: list[str]  # what the measure rests on, where that needs saying

    @property
    def caveat(self) -> str:
        if self.shared == self.judged:
            return ""
        return (
            f"Of the {self.judged:,} judged pairs, {self.judged - self.shared:,} have no second "
            "grade. They cannot vary here, though another assessor might have disagreed."
        )


def measure_named(name: str | None) -> Measure:
    return parse_measure(name) if name else USUAL_MEASURE


def counts(store: Store) -> dict[Kind, int]:
    topics = topic_grades.current(store)
    return {kind: sum(len(_of_kind(topic, kind)) for topic in topics) for kind in Kind}


def listing(
    store: Store,
    kind: Kind = Kind.DISPUTED,
    measure: Measure = USUAL_MEASURE,
    on_progress: OnProgress = lambda _: None,
) -> list[Dispute]:
    """Disputes that move the leaderboard most come first; decisions, the newest first."""
    with topic_grades.snapshot(store) as topics:
        found = [one for topic in topics for one in _of_kind(topic, kind)]
        if kind == Kind.DECIDED:
            return sorted(found, key=_decided_at, reverse=True)
        if kind == Kind.CANNOT_JUDGE or not found:
            return found
        effects = _effects(store, topics, measure, on_progress)
    spread = {
        (topic.id, doc_id): max(topic.grades[doc_id].values()) - min(topic.grades[doc_id].values())
        for topic in topics
        for doc_id in _open(topic)
    }
    found.sort(key=lambda one: (effects.get(one[:2], ()), spread.get(one[:2], 0)), reverse=True)
    return [Dispute(*one[:4], effects.get(one[:2])) for one in found]


def of_pair(store: Store, pair: Pair) -> Dispute:
    """Any pair of the pool can be decided, whether or not it is in dispute."""
    saving.require_pair(store, pair)
    grade = store.value("SELECT grade FROM pairs WHERE topic_id = ? AND doc_id = ?", pair)
    return Dispute(*pair, standings_of(store, pair[0], [pair[1]]).get(pair, Standing()), grade)


def decide(
    store: Store,
    coordinator: Person,
    decision: Judgment,
    client_id: str | None = None,
    basis: Basis = NO_BASIS,
) -> saving.Saved:
    """The decision overrides any rule and erases nothing. One with no grade takes it back."""
    if decision.cannot_judge:
        raise WorkbenchError('a decision cannot be "cannot judge"; give a grade, or take it back')
    decision = decision._replace(purpose=Purpose.ADJUDICATION)
    return saving.save(store, coordinator, decision, client_id, basis)


def decide_as(store: Store, name: str, decision: Judgment) -> None:
    """For a command, where nobody is signed in. A new name becomes a coordinator's."""
    saving.require_pair(store, (decision.topic_id, decision.doc_id))
    with store.transaction():
        people.enrol(store, name, Role.COORDINATOR)
        keeps_note = decision.grade is not None and not decision.note
        basis = Basis(keeps=("note",)) if keeps_note else NO_BASIS
        decide(store, people.named(store, name), decision, basis=basis)


def stability(
    store: Store,
    measure: Measure = USUAL_MEASURE,
    on_progress: OnProgress = lambda _: None,
) -> Stability:
    """Does the disagreement matter? A decision stands in every draw, unless it is reopened."""
    with topic_grades.snapshot(store) as topics:
        found, seed = scores.require_scores(scores.evaluation(store)), store.settings.seed

    def compute() -> Stability:
        judged = [topic for topic in topics if topic.official]
        pairs = [pair for at, topic in enumerate(judged) for pair in _open_pairs(found, at, topic)]
        shared = sum(
            len(topic.rows(doc_id, 0))
            for topic in judged
            for doc_id, grades in topic.grades.items()
            if len(grades) > 1 and doc_id in topic.official
        )
        drawn = grade_resampling.resample(found.graded, measure, pairs, seed, on_progress)
        return Stability(
            drawn, len(found.graded.grades), shared, len(pairs), found.basis([measure])
        )

    basis = (found, topics, measure)
    return store.cache.get("stability", basis, compute)


def as_table(found: Iterable[Dispute]) -> Table:
    columns = ["topic", "document", "answers", "grade", "state", "swaps", "shift"]
    rows: list[list[Cell]] = [
        [*one[:2], _in_words(one.answers), one.grade, _state(one), *(one.effect or (None, None))]
        for one in found
    ]
    return Table(columns, rows)


def _of_kind(topic: TopicGrades, kind: Kind) -> list[Dispute]:
    def compute() -> list[Dispute]:
        doc_ids = {
            Kind.DISPUTED: (d for d, one in topic.standings.items() if one.disputed),
            Kind.CANNOT_JUDGE: (d for d, one in topic.standings.items() if one.has_cannot_judge),
            Kind.DECIDED: (
                d for d, one in topic.standings.items() if one.decision and not one.reopened
            ),
        }[kind]
        return [Dispute(topic.id, d, topic.standings[d], topic.official.get(d)) for d in doc_ids]

    return topic.kept.get(kind, None, compute)


def _open(topic: TopicGrades) -> list[str]:
    """The disputed documents whose grade in the qrels an assessor's could take the place of."""
    disputed = _of_kind(topic, Kind.DISPUTED)
    return [one.doc_id for one in disputed if one.grade is not None and topic.grades[one.doc_id]]


def _open_pairs(found: Evaluation, index: int, topic: TopicGrades) -> list[OpenPair]:
    first_row = int(found.graded.join.offsets[index])
    return [
        OpenPair(topic.rows(doc_id, first_row), sorted(topic.grades[doc_id].values()))
        for doc_id in _open(topic)
    ]


def _effects(
    store: Store, topics: tuple[TopicGrades, ...], measure: Measure, on_progress: OnProgress
) -> dict[tuple[str, ...], Effect]:
    run_ids = tuple(run.id for run in runs.listing(store))
    if len(run_ids) < 2:
        return {}
    found = scores.evaluation(store)

    def changes(index: int, topic: TopicGrades) -> Values:
        def compute() -> Values:
            on_progress(index / len(found.topics))
            pairs = _open_pairs(found, index, topic)
            return dispute_effects.topic_changes(found.graded, measure, index, pairs)

        return topic.kept.get("changes", (run_ids, measure, found.graded.relevant_from), compute)

    judged = enumerate(topic for topic in topics if topic.official)
    disputed = [(index, topic) for index, topic in judged if _open(topic)]
    by_topic = [(index, changes(index, topic)) for index, topic in disputed]
    pairs = [(topic.id, doc_id) for _, topic in disputed for doc_id in _open(topic)]
    effects = dispute_effects.effects(found.values(measure), measure, by_topic) if pairs else []
    return dict(zip(pairs, effects, strict=True))


def _decided_at(one: Dispute) -> float:
    return (one.standing.decision and one.standing.decision.made_at) or 0


def _in_words(answers: list[Judgment]) -> str:
    def said(answer: Judgment) -> str:
        return (
            f"cannot judge ({answer.cannot_judge})" if answer.grade is None else str(answer.grade)
        )

    return "; ".join(f"{one.assessor}: {said(one)}" for one in answers)


def _state(one: Dispute) -> str:
    if one.standing.decision:
        return "reopened" if one.standing.reopened else Kind.DECIDED
    return Kind.DISPUTED if one.standing.disputed else Kind.CANNOT_JUDGE
