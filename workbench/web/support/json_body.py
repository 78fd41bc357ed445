"""The JSON objects that the judging API takes. A field that is null counts as left out."""

import json
import re
from typing import Annotated, Any, TypeVar

from flask import request
from msgspec import UNSET, Meta, Struct, UnsetType, ValidationError, convert

from workbench.campaign.judging.preconditions import ANSWER, REMARKS, Preconditions
from workbench.errors import RequestError
from workbench.messages import Message
from workbench.records import Judgment, Pair

S = TypeVar("S", bound=Struct)

LONGEST_TEXT = 20_000
_Text = Annotated[str, Meta(max_length=LONGEST_TEXT)]
_Number = Annotated[float, Meta(ge=0, lt=2**53)]
_Grade = Annotated[float, Meta(ge=0, lt=2**53, multiple_of=1)]  # 2.0 is as good as 2
_EXPECTED = {
    "grade": Message("a whole number on the scale, without quotes"),
    "attempt": Message("a whole number, without quotes"),
    **dict.fromkeys(["made_at", "seconds"], Message("a number of 0 or more, without quotes")),
    **dict.fromkeys(["replaces", "restores"], Message("an object or null")),
}


class TopicBody(Struct):
    topic_id: _Text


class GuidelinesBody(Struct):
    read: _Text


class NotepadTexts(Struct, kw_only=True):
    text: _Text | None = None
    words: _Text | None = None


class NotepadBody(NotepadTexts):
    topic_id: _Text
    replaces: NotepadTexts | UnsetType | None = UNSET


class PairBody(TopicBody):
    doc_id: _Text
    id: Any = None

    def pair(self) -> Pair:
        return self.topic_id, self.doc_id

    def client_id(self) -> str | None:
        return None if self.id is None else str(self.id).encode(errors="backslashreplace").decode()


class PracticeBody(PairBody, kw_only=True):
    grade: _Grade
    scale: _Text | None = None
    attempt: int | None = None


class _Answer(Struct):
    """A judgment as it is stored. It may have been imported, so its texts have no limit."""

    grade: _Grade | None = None
    cannot_judge: str | None = None
    note: str | None = None
    evidence: str | None = None
    assessor: str | None = None

    def on(self, pair: Pair) -> Judgment:
        grade = None if self.grade is None else int(self.grade)
        texts = {name: getattr(self, name) or "" for name in ("cannot_judge", *REMARKS)}
        return Judgment(*pair, grade)._replace(**texts)  # type: ignore[arg-type]


class JudgmentBody(PairBody):
    grade: _Grade | None = None
    cannot_judge: _Text | None = None
    undo: Any = None
    note: _Text | None = None
    evidence: _Text | None = None
    made_at: _Number | None = None
    seconds: _Number | None = None
    scale: _Text | None = None
    answers_version: _Text | None = None
    replaces: _Answer | UnsetType | None = UNSET
    restores: _Answer | UnsetType | None = UNSET

    def judgment(self) -> Judgment:
        reason = (self.cannot_judge or "").strip()
        given = (self.grade is not None) + bool(reason) + (self.undo is True)
        if given != 1 and not self._changes_only_remarks():
            raise RequestError('send exactly one of "grade", "cannot_judge" and "undo": true')
        answer = _Answer(self.grade, reason, self.note, self.evidence)
        if self.undo is True and self.restores is not UNSET:
            answer = self.restores or _Answer()
        return answer.on(self.pair())._replace(made_at=self.made_at, seconds=self.seconds)

    def preconditions(self) -> Preconditions:
        """Where the body says what it `replaces`, the parts that it leaves out stay as they are."""
        restores = self.undo is True and self.restores is not UNSET
        if self.replaces is UNSET:
            return Preconditions(self.scale, None, self.answers_version, (), restores)
        seen = self.replaces or _Answer()
        replaces = seen.on(self.pair())._replace(assessor=seen.assessor or "")
        left_out = tuple(name for name in REMARKS if getattr(self, name) is None)
        keeps = () if self.undo is True else left_out
        if self._changes_only_remarks():
            keeps += ANSWER
        return Preconditions(self.scale, replaces, self.answers_version, keeps, restores)

    def _changes_only_remarks(self) -> bool:
        seen = self.replaces or _Answer()
        return (
            (seen.grade is not None or bool(seen.cannot_judge))
            and (self.note, self.evidence) != (None, None)
            and (self.grade, self.cannot_judge, self.undo) == (None, None, None)
        )


def read_body(kind: type[S]) -> S:
    return _checked(kind, _object_in(request.get_data()))


def grade_row() -> tuple[Judgment, Preconditions]:
    """What the form in a list's row posts. A button with no grade takes the answer back."""
    form, grade = request.form, request.form.get("grade", type=int)
    if form["grade"] and grade is None:
        raise RequestError("the grade is not a whole number; use one on the scale")
    seen = _object_in(form["seen"]) if "seen" in form else {}
    pair = {"topic_id": form["topic_id"], "doc_id": form["doc_id"]}
    body = _checked(JudgmentBody, seen | pair | {"grade": grade, "undo": grade is None})
    return body.judgment(), body.preconditions()._replace(keeps=() if grade is None else REMARKS)


def _checked(kind: type[S], fields: dict[str, Any]) -> S:
    try:
        return convert(fields, kind)
    except ValidationError as error:
        name = re.findall(r"\w+", str(error))[-1]  # msgspec ends its message with the field
        if "length" in str(error):
            raise RequestError(
                '"{name}" is over {most:,} characters; shorten it', name=name, most=LONGEST_TEXT
            ) from None
        expected = _EXPECTED.get(name, Message("a string, in quotes"))
        raise RequestError(
            '"{name}" is missing or wrong; send {expected}', name=name, expected=expected
        ) from None


def _storable(fields: dict[str, Any]) -> dict[str, Any]:
    """A selection can cut a surrogate pair in two, and half of one cannot be stored."""
    return {
        name: value.encode(errors="replace").decode()
        if type(value) is str and name != "id"
        else value
        for name, value in fields.items()
        if name.isascii()
    }


def _object_in(text: str | bytes) -> dict[str, Any]:
    try:
        fields = json.loads(text, object_hook=_storable)
    except (ValueError, RecursionError):
        fields = None
    if not fields or not isinstance(fields, dict):
        raise RequestError("the body is not a JSON object with fields; send one")
    return fields
