"""The pairs that wait for the coordinator's decision, and how much they matter."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

import numpy as np

from workbench.analysis import dispute_effects, grade_resampling
from workbench.analysis.dispute_effects import Effect
from workbench.analysis.grade_resampling import OpenPair, Resampled
from workbench.arrays import Values
from workbench.campaign.contents import people, runs
from workbench.campaign.contents.people import Person, Role
from workbench.campaign.db.import_report import OnProgress
from workbench.campaign.judging import saving
from workbench.campaign.judging.preconditions import NO_PRECONDITIONS, Preconditions
from workbench.campaign.qrels import topic_grades
from workbench.campaign.qrels.topic_grades import TopicGrades
from workbench.campaign.results import scores
from workbench.campaign.state.pair_judgments import PairJudgments, judgments_of
from workbench.campaign.state.store import Store
from workbench.errors import WorkbenchError
from workbench.messages import Message
from workbench.records import Judgment, Pair, Purpose
from workbench.requests import Request, option
from workbench.scoring.evaluation import Evaluation
from workbench.scoring.measures import Measure
from workbench.scoring.names import parse_measure
from workbench.tables import Table

# It tells every grade apart, so any dispute can move it.
USUAL_MEASURE = Measure("nDCG", 10)


State = Literal["disputed", "cannot-judge", "decided"]


@dataclass(frozen=True)
class DisputesRequest(Request):
    show: State = option("disputed", "Which pairs to list.")
    measure: str = option(str(USUAL_MEASURE), "What to rank the runs by.", "MEASURE", short="-m")


class Dispute(NamedTuple):
    topic_id: str
    doc_id: str
    judgments: PairJudgments
    grade: int | None  # in the official qrels
    effect: Effect | None = None  # None where there is no leaderboard to move

    @property
    def answers(self) -> list[Judgment]:
        return self.judgments.weighed

    @property
    def state(self) -> str:
        if self.judgments.decision:
            return "reopened" if self.judgments.reopened else "decided"
        return "disputed" if self.judgments.disputed else "cannot-judge"


class Stability(NamedTuple):
    measure: Measure
    resampled: Resampled
    judged: int  # pairs in the qrels
    shared: int  # of those, graded by several assessors
    open: int  # of those, the ones whose grades differ with no decision standing
    notes: list[str]  # on the qrels and the measure

    @property
    def caveats(self) -> list[str]:
        caveat = Message(
            "Of the {judged:,} judged pairs, {single:,} have no second grade. They cannot vary "
            "here, though another assessor might have disagreed.",
            judged=self.judged,
            single=self.judged - self.shared,
        )
        return [caveat] if self.shared < self.judged else []


def counts(store: Store) -> dict[str, int]:
    topics = topic_grades.current(store)
    return {state: sum(len(one.by_state[state]) for one in topics) for state in get_args(State)}


def listing(
    store: Store, request: DisputesRequest | None = None, on_progress: OnProgress = lambda _: None
) -> list[Dispute]:
    """Disputes that move the leaderboard most come first; decisions, the newest first."""
    request = request or DisputesRequest()
    measure = parse_measure(request.measure)
    with store.snapshot():
        topics = topic_grades.in_snapshot(store)
        has_effects = request.show == "disputed" and any(map(_open, topics))
        effects = _effects(store, topics, measure, on_progress) if has_effects else {}
    found = [
        Dispute(one.id, id, one.by_document[id], one.official.get(id), effects.get((one.id, id)))
        for one in topics
        for id in one.by_state[request.show]
    ]
    if request.show == "decided":
        found.sort(key=_decided_at, reverse=True)
    elif request.show == "disputed":
        spread = {
            (topic.id, id): max(topic.grades[id].values()) - min(topic.grades[id].values())
            for topic in topics
            for id in _open(topic)
        }
        found.sort(key=lambda one: (one.effect or (), spread.get(one[:2], 0)), reverse=True)
    return found


def of_pair(store: Store, pair: Pair) -> Dispute:
    """Any pair of the pool can be decided, whether or not it is in dispute."""
    saving.require_pair(store, pair)
    grade = store.value("SELECT grade FROM pairs WHERE topic_id = ? AND doc_id = ?", pair)
    return Dispute(*pair, judgments_of(store, pair[0], [pair[1]]).get(pair, PairJudgments()), grade)


def decide(
    store: Store,
    coordinator: Person,
    decision: Judgment,
    client_id: str | None = None,
    preconditions: Preconditions = NO_PRECONDITIONS,
) -> saving.Saved:
    """The decision overrides any rule and erases nothing. One with no grade takes it back."""
    if decision.cannot_judge:
        raise WorkbenchError('a decision cannot be "cannot judge"; give a grade, or take it back')
    decision = decision._replace(purpose=Purpose.ADJUDICATION)
    return saving.save(store, coordinator, decision, client_id, preconditions)


def decide_as(store: Store, name: str, decision: Judgment) -> None:
    """For a command, where nobody is signed in. A new name becomes a coordinator's."""
    saving.require_pair(store, (decision.topic_id, decision.doc_id))
    with store.transaction():
        people.enrol(store, name, Role.COORDINATOR)
        keeps_note = decision.grade is not None and not decision.note
        preconditions = Preconditions(keeps=("note",)) if keeps_note else NO_PRECONDITIONS
        decide(store, people.named(store, name), decision, preconditions=preconditions)


def stability(
    store: Store, measure_name: str | None, on_progress: OnProgress = lambda _: None
) -> Stability:
    """Does the disagreement matter? A decision stands in every draw, unless it is reopened."""
    measure = parse_measure(measure_name) if measure_name else USUAL_MEASURE
    with store.snapshot():
        topics = topic_grades.in_snapshot(store)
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
        notes = found.method_notes([measure])
        return Stability(measure, drawn, len(found.graded.grades), shared, len(pairs), notes)

    return store.cache.get("stability", (found, topics, measure), compute)


def as_table(found: Iterable[Dispute]) -> Table:
    columns = ["topic", "document", "answers", "grade", "state", "swaps", "shift"]
    rows = [
        [*one[:2], _in_words(one.answers), one.grade, one.state, *(one.effect or (None, None))]
        for one in found
    ]
    return Table(columns, rows)


def _open(topic: TopicGrades) -> list[str]:
    """The disputed documents whose grade in the qrels could be replaced by an assessor's."""
    return [id for id in topic.by_state["disputed"] if id in topic.official and topic.grades[id]]


def _open_pairs(found: Evaluation, index: int, topic: TopicGrades) -> list[OpenPair]:
    first_row = int(found.graded.join.offsets[index])
    return [
        OpenPair(topic.rows(doc_id, first_row), sorted(topic.grades[doc_id].values()))
        for doc_id in _open(topic)
    ]


def _effects(
    store: Store, topics: tuple[TopicGrades, ...], measure: Measure, on_progress: OnProgress
) -> dict[Pair, Effect]:
    run_ids = tuple(run.id for run in runs.listing(store))
    if len(run_ids) < 2:
        return {}
    found = scores.evaluation(store)
    judged = enumerate(topic for topic in topics if topic.official)
    disputed = {topic.id: (index, topic) for index, topic in judged if _open(topic)}

    def compute(changed: list[str]) -> dict[str, Values]:
        changes: dict[str, Values] = defaultdict(lambda: np.empty(0))
        for index, topic in (disputed[id] for id in changed if id in disputed):
            on_progress(index / len(found.topics))
            pairs = _open_pairs(found, index, topic)
            changes[topic.id] = dispute_effects.topic_changes(found.graded, measure, index, pairs)
        return changes

    version = (run_ids, measure, found.graded.relevant_from)
    changes = store.cached_by_topic("dispute effects", compute, version)
    by_topic = [(index, changes[id]) for id, (index, _) in disputed.items()]
    pairs = [(id, doc_id) for id, (_, topic) in disputed.items() for doc_id in _open(topic)]
    effects = dispute_effects.effects(found.values(measure), measure, by_topic)
    return dict(zip(pairs, effects, strict=True))


def _decided_at(one: Dispute) -> float:
    return (one.judgments.decision and one.judgments.decision.made_at) or 0


def _in_words(answers: list[Judgment]) -> str:
    return "; ".join(
        f"{one.assessor}: cannot judge ({one.cannot_judge})"
        if one.grade is None
        else f"{one.assessor}: {one.grade}"
        for one in answers
    )
