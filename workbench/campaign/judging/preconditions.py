"""What a judgment or decision was based on, and what follows when that is out of date."""

from collections.abc import Iterable
from functools import lru_cache
from hashlib import sha256
from typing import NamedTuple

from workbench.campaign.state.pair_judgments import is_answer
from workbench.errors import ConflictError, WorkbenchError
from workbench.messages import Message
from workbench.records import Judgment, Purpose, Scale

# The parts of a judgment, each of which can be changed without touching the others.
ANSWER = ("grade", "cannot_judge")
REMARKS = ("note", "evidence")


class Preconditions(NamedTuple):
    """What the writer saw. A field that is None is not checked."""

    scale: str | None = None  # its `scale_version`
    replaces: Judgment | None = None  # with no answer in it, where the writer saw none
    answers: str | None = None  # for a decision, the `answers_version` of the assessors' grades
    keeps: tuple[str, ...] = ()  # the fields that are to stay as they stand
    restores: bool = False  # the write is an Undo, which brings back an earlier answer


NO_PRECONDITIONS = Preconditions()


def version_of(*parts: object) -> str:
    return sha256(ascii(parts).encode()).hexdigest()[:16]


@lru_cache(maxsize=8)
def scale_version(scale: Scale) -> str:
    """A digest of the grades and their labels, without their descriptions or the threshold."""
    return version_of([(grade.value, grade.label) for grade in scale.grades])


def check_grade(scale: Scale, grade: int, chosen_from: str | None) -> None:
    """`chosen_from` is the version of the scale that the writer saw."""
    if chosen_from not in (None, scale_version(scale)):
        raise ConflictError("the scale has changed; grade the document on the new one")
    if grade not in scale.values:
        raise WorkbenchError(
            "grade {grade} is not on the scale; use one of {scale}", grade=grade, scale=scale
        )


def answers_version(answers: Iterable[Judgment]) -> str:
    return version_of([(one.assessor, one.grade, one.cannot_judge) for one in answers])


def merge(judgment: Judgment, current: Judgment, preconditions: Preconditions) -> Judgment:
    """The judgment to store over `current`, unless it would change a part that was not seen."""
    kept = (
        {name: getattr(current, name) for name in preconditions.keeps} if is_answer(current) else {}
    )
    merged = judgment._replace(**kept)
    if preconditions.replaces is None:
        return merged
    seen = preconditions.replaces._replace(
        assessor=preconditions.replaces.assessor or judgment.assessor
    )
    for before, now, after in zip(_parts(seen), _parts(current), _parts(merged), strict=True):
        if now not in (before, after):
            raise ConflictError(_conflict_with(current, judgment))
    if is_answer(seen) and not is_answer(current) and "grade" in preconditions.keeps:
        raise ConflictError(_conflict_with(current, judgment))
    return merged


def _parts(judgment: Judgment) -> tuple[object, ...]:
    if not is_answer(judgment):
        return None, "", ""
    # Two coordinators' decisions differ even where their grades agree.
    answer = judgment.assessor, judgment.grade, judgment.cannot_judge
    return answer, judgment.note, judgment.evidence


def _conflict_with(current: Judgment, judgment: Judgment) -> Message:
    if not is_answer(current):
        if judgment.purpose == Purpose.ADJUDICATION:
            return Message("the decision was taken back elsewhere; look at the document again")
        return Message("the judgment was taken back elsewhere; look at the document again")
    grade, name = current.grade, current.assessor
    answer = Message('"cannot judge"') if grade is None else Message("grade {grade}", grade=grade)
    if name != judgment.assessor:
        return Message(
            "{name} has decided on {answer} since; look at the document again",
            name=name,
            answer=answer,
        )
    return Message(
        "it was changed elsewhere, and is now {answer}; look at the document again", answer=answer
    )
