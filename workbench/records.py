"""The plain records. Runs and qrels, which are arrays, are in `rankings`."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from types import MappingProxyType
from typing import NamedTuple

from workbench.errors import WorkbenchError

Fields = Mapping[str, str | list[str]]
Pair = tuple[str, str]  # topic id, document id
NO_FIELDS: Fields = MappingProxyType({})


def field_texts(fields: Fields) -> dict[str, str]:
    """Each as one text, in which a list has an entry on each line."""
    return {name: one if isinstance(one, str) else "\n".join(one) for name, one in fields.items()}


class Topic(NamedTuple):
    """`fields` holds all but the id and title, `description` and `narrative` among them."""

    id: str
    title: str
    fields: Fields = NO_FIELDS


class Document(NamedTuple):
    id: str
    text: str
    title: str = ""
    url: str = ""
    fields: Fields = NO_FIELDS
    line: int | None = None  # where its file holds it, for messages


class Purpose(StrEnum):
    """Why a judgment was asked for, which settles how it counts."""

    GRADE = "grade"  # an ordinary judgment
    SECOND_OPINION = "second opinion"  # measures agreement, and stays out of the qrels
    CHECK = "check"  # of a pair with a known grade, and stays out of the qrels
    ADJUDICATION = "adjudication"  # the coordinator's decision, which overrides any rule


class Judgment(NamedTuple):
    """One assessor's answer for one pair.

    With no grade it is a "cannot judge" if it gives a reason, and otherwise takes back the
    assessor's earlier judgment.
    """

    topic_id: str
    doc_id: str
    grade: int | None
    assessor: str = ""
    made_at: float | None = None  # seconds since 1970, UTC
    note: str = ""
    evidence: str = ""
    cannot_judge: str = ""
    seconds: float | None = None
    purpose: Purpose = Purpose.GRADE
    round: int = 1  # rises each time that the topic is judged again


class Grade(NamedTuple):
    value: int
    label: str
    description: str = ""


@dataclass(frozen=True)
class Scale:
    grades: tuple[Grade, ...]
    relevant_from: int = 1

    def __post_init__(self) -> None:
        if self.relevant_from < 1 or self.relevant_from > max(self.values):
            raise WorkbenchError(
                "relevant from {grade} does not divide the scale {scale}; choose a grade "
                "from 1 to {highest}",
                grade=self.relevant_from,
                scale=self,
                highest=max(self.values),
            )

    @property
    def values(self) -> list[int]:
        return [grade.value for grade in self.grades]

    def label(self, value: int) -> str:
        """Empty for a grade that was given on an earlier scale, and taken back."""
        return next((grade.label for grade in self.grades if grade.value == value), "")

    def __str__(self) -> str:
        return ", ".join(map(str, self.values))


SCALES = {
    "binary": Scale(
        (
            Grade(0, "Not relevant", "Does not help with the topic."),
            Grade(1, "Relevant", "Helps with the topic, wholly or in part."),
        )
    ),
    "graded": Scale(
        (
            Grade(0, "Not relevant", "Has nothing to do with the topic."),
            Grade(1, "Related", "Is on the subject, but does not meet the need."),
            Grade(2, "Highly relevant", "Meets the need in part, or among other matter."),
            Grade(3, "Perfect", "Is devoted to the topic and meets the need in full."),
        )
    ),
}
