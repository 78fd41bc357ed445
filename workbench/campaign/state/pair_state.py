"""What a pair still needs and which grade it has: the logic behind the `pairs` table."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import compress
from typing import NamedTuple

from workbench.agreement.rules import PairGrades, median
from workbench.campaign.db.settings import Settings
from workbench.campaign.state.pair_judgments import Answers, PairJudgments
from workbench.records import Judgment, Pair, Purpose
from workbench.seeded import draw, draws

_UNJUDGED = PairJudgments()


class TopicFacts(NamedTuple):
    id: str
    owner: str | None
    round: int
    dropped: bool
    lacks_text: bool
    campaign_has_documents: bool  # with none at all, documents are judged by their ids
    pair_rounds: Mapping[str, int]  # by document, for pairs that were reopened by themselves


class PairFacts(NamedTuple):
    doc_id: str
    pick_id: int | None
    picked: bool  # by a step that wants as many judgments as the overlap
    position: float
    digest: bytes | None
    known_grade: int | None
    shortlisted: int | None = None  # the first pick by a step that wants one grade, for a verdict


class PairState(NamedTuple):
    pooled: bool
    waiting: bool
    copy_of: str | None
    missing: int
    wants_second_opinion: bool
    graded_by: str
    checked_by: str
    grade: int | None
    disputed: bool
    unjudgeable: bool
    judgment_count: int
    label_count: int


def name_mark(name: str) -> str:
    """What to look for in `graded_by` and `checked_by`."""
    return f"\t{name}\t"


def derive(
    identical: Sequence[PairFacts],
    by_pair: Mapping[Pair, PairJudgments],
    topic: TopicFacts,
    settings: Settings,
) -> list[PairState]:
    """The states of pairs whose documents are identical. Mostly there is just one."""
    own = [by_pair.get((topic.id, pair.doc_id), _UNJUDGED) for pair in identical]
    states = [_state(*both, topic, settings) for both in zip(identical, own, strict=True)]
    if len(identical) == 1:
        return states
    judged = [_is_judged(judgments) for judgments in own]
    original = min(
        range(len(identical)),
        key=lambda i: (
            states[i].grade is None,
            not judged[i],
            not states[i].pooled,
            identical[i].position,
        ),
    )
    carries = [
        state.pooled and index != original and not judged[index]
        for index, state in enumerate(states)
    ]
    if any(pair.picked for pair in compress(identical, carries)):
        # It is judged for its copies, even if it came by an import or a step since withdrawn.
        as_picked = _state(
            identical[original]._replace(picked=True), own[original], topic, settings
        )
        states[original] = as_picked._replace(pooled=states[original].pooled)
    return [
        state._replace(
            copy_of=identical[original].doc_id,
            grade=states[original].grade,
            missing=0,
            wants_second_opinion=False,
        )
        if is_copy
        else state
        for is_copy, state in zip(carries, states, strict=True)
    ]


def likenesses(
    pairs: Sequence[PairFacts],
    agreed_answers: Answers,
    topic: TopicFacts,
    settings: Settings,
) -> list[Hashable]:
    """Pairs with equal likenesses have equal states, so only one of them needs deriving.

    A likeness must hold all that `_state` reads, unless it names its own pair.
    """
    copies = Counter([pair.digest for pair in pairs if pair.digest])
    shared = {digest for digest, count in copies.items() if count > 1}
    of_topic = f"{topic.round} {topic.dropped} {topic.lacks_text} {topic.campaign_has_documents}"
    picked = [pair.doc_id for pair in pairs if pair.picked]
    lots = dict(zip(picked, draws(settings.seed, "second", topic.id, lasts=picked), strict=True))
    return [
        (topic.id, pair.doc_id)
        if (answers := agreed_answers.get(pair.doc_id, ())) is None
        or pair.digest in shared
        or pair.doc_id in topic.pair_rounds
        else (
            answers,
            of_topic,
            pair.pick_id is None,
            pair.picked,
            pair.shortlisted,
            pair.digest is None,
            pair.picked and lots[pair.doc_id] < settings.second_opinions,
        )
        for pair in pairs
    ]


def _state(
    pair: PairFacts, judgments: PairJudgments, topic: TopicFacts, settings: Settings
) -> PairState:
    # Withdrawing a step takes out only its unjudged pairs.
    is_wanted = pair.picked or bool(pair.shortlisted)
    pooled = is_wanted or (pair.pick_id is not None and _is_judged(judgments))
    waiting = topic.lacks_text or (topic.campaign_has_documents and pair.digest is None)
    now_round = max(topic.round, topic.pair_rounds.get(pair.doc_id, 1))
    current = [answer for answer in judgments.answers if answer.round >= now_round]
    ordinary = [answer for answer in current if answer.purpose == Purpose.GRADE]
    others = [answer for answer in current if answer.purpose != Purpose.GRADE]
    decided = judgments.decision is not None and judgments.decision.round >= now_round
    is_open = is_wanted and not topic.dropped and not decided
    needed = settings.overlap if pair.picked else 1
    grade = _grade(pair, judgments, topic, settings)
    return PairState(
        pooled=pooled,
        waiting=waiting,
        copy_of=None,
        missing=max(0, needed - len(ordinary)) if is_open else 0,
        wants_second_opinion=(
            is_open
            and pair.picked
            and not waiting
            and settings.overlap == 1
            and len(ordinary) < 2
            and not any(answer.purpose == Purpose.SECOND_OPINION for answer in others)
            and draw(settings.seed, "second", topic.id, pair.doc_id) < settings.second_opinions
        ),
        graded_by=_names([*ordinary, *judgments.model_answers]),
        checked_by=_names(others),
        grade=grade,
        disputed=judgments.disputed,
        unjudgeable=grade is None and any(answer.cannot_judge for answer in ordinary),
        judgment_count=len(judgments.answers) + bool(judgments.decision),
        label_count=len(judgments.model_answers),
    )


def _grade(
    pair: PairFacts, judgments: PairJudgments, topic: TopicFacts, settings: Settings
) -> int | None:
    if judgments.decision:
        return judgments.decision.grade
    if judgments.answers and (grades := judgments.grades(Purpose.GRADE)):
        return median(PairGrades(topic.id, pair.doc_id, grades, topic.owner), settings.seed)
    return None


def _is_judged(judgments: PairJudgments) -> bool:
    return bool(judgments.decision) or any(
        one.purpose == Purpose.GRADE for one in judgments.answers
    )


def _names(judgments: Iterable[Judgment]) -> str:
    return "".join(name_mark(judgment.assessor) for judgment in judgments)
