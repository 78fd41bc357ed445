"""Reading a posted JSON object, with errors that name the field."""

import json
import math
from typing import Any

from flask import request

from workbench.campaign.judging.basis import ANSWER, REMARKS, Basis
from workbench.errors import WorkbenchError
from workbench.records import Judgment, Pair

LONGEST_TEXT = 20_000


class Body:
    def __init__(self, fields: dict[str, Any] | None = None) -> None:
        """The request's body, unless the fields are given."""
        self.fields = _object_in(request.get_data()) if fields is None else fields

    def text(self, name: str, default: str | None = None, longest: float = LONGEST_TEXT) -> str:
        value = default if self.fields.get(name) is None else self.fields[name]
        if not isinstance(value, str):
            raise WorkbenchError(
                '"{name}" is missing or not a string; send it in quotes', name=name
            )
        if len(value) > longest:
            raise WorkbenchError(
                '"{name}" is over {longest:,} characters; shorten it', name=name, longest=longest
            )
        # A selection can cut a surrogate pair in two, and half of one cannot be stored.
        return value.encode(errors="replace").decode()

    def part(self, name: str) -> "Body | None":
        """An object inside this one. Null is an empty one."""
        if name not in self.fields:
            return None
        if not isinstance(self.fields[name], dict | None):
            raise WorkbenchError(
                '"{name}" is neither an object nor null; send one of those', name=name
            )
        return Body(self.fields[name] or {})

    def number(self, name: str) -> float | None:
        value = self.fields.get(name)
        if value is not None and not (type(value) in (int, float) and 0 <= value < 2**53):
            raise WorkbenchError(
                '"{name}" is not a number of 0 or more; send it without quotes', name=name
            )
        return value

    def pair(self) -> Pair:
        return self.text("topic_id"), self.text("doc_id")

    def judgment(self) -> Judgment:
        is_undo, restored = self.fields.get("undo") is True, self.part("restores")
        judgment = self._answer(self.pair())
        judgment = judgment._replace(cannot_judge=judgment.cannot_judge.strip())
        given = (judgment.grade is not None) + bool(judgment.cannot_judge) + is_undo
        if given != 1 and not self._changes_only_remarks():
            raise WorkbenchError('send exactly one of "grade", "cannot_judge" and "undo": true')
        if is_undo and restored:
            judgment = restored._answer(self.pair(), longest=math.inf)
        return judgment._replace(made_at=self.number("made_at"), seconds=self.number("seconds"))

    def basis(self) -> Basis:
        """Where the body says what it `replaces`, the parts that it leaves out stay as they are."""
        scale, answers = (
            None if self.fields.get(name) is None else self.text(name)
            for name in ("scale", "answers_version")
        )
        is_undo, seen = self.fields.get("undo") is True, self.part("replaces")
        basis = Basis(scale, answers=answers, restores=is_undo and "restores" in self.fields)
        if seen is None:
            return basis
        keeps = [] if is_undo else [name for name in REMARKS if self.fields.get(name) is None]
        if self._changes_only_remarks():
            keeps += ANSWER
        # What is stored may have been imported, and so be longer than what can be typed.
        replaces = seen._answer(self.pair(), longest=math.inf)
        replaces = replaces._replace(assessor=seen.text("assessor", ""))
        return basis._replace(replaces=replaces, keeps=tuple(keeps))

    def client_id(self) -> str | None:
        if self.fields.get("id") is None:
            return None
        return str(self.fields["id"]).encode(errors="backslashreplace").decode()

    def _answer(self, pair: Pair, longest: float = LONGEST_TEXT) -> Judgment:
        grade = self.number("grade")
        if grade is not None and grade != math.floor(grade):
            raise WorkbenchError(
                "grade {grade} is not a whole number; use one on the scale", grade=grade
            )
        return Judgment(
            *pair,
            grade=None if grade is None else int(grade),
            note=self.text("note", "", longest),
            evidence=self.text("evidence", "", longest),
            cannot_judge=self.text("cannot_judge", "", longest),
        )

    def _changes_only_remarks(self) -> bool:
        sent = {name for name, value in self.fields.items() if value is not None}
        seen = self.part("replaces")
        has_answer = seen and any(seen.fields.get(name) not in (None, "") for name in ANSWER)
        return bool(has_answer and sent & {*REMARKS} and not sent & {*ANSWER, "undo"})


def grade_row() -> tuple[Judgment, Basis]:
    """What the form in a list's row posts. A button with no grade takes the answer back."""
    form, grade = request.form, request.form.get("grade", type=int)
    if form["grade"] and grade is None:
        raise WorkbenchError("the grade is not a whole number; use one on the scale")
    seen = _object_in(form["seen"]) if "seen" in form else {}
    pair = {"topic_id": form["topic_id"], "doc_id": form["doc_id"]}
    body = Body(seen | pair | {"grade": grade, "undo": grade is None})
    return body.judgment(), body.basis()._replace(keeps=() if grade is None else REMARKS)


def _object_in(text: str | bytes) -> dict[str, Any]:
    try:
        fields = json.loads(text)
    except (ValueError, RecursionError):
        fields = None
    if not fields or not isinstance(fields, dict):
        raise WorkbenchError("the body is not a JSON object with fields; send one")
    return fields
