"""Reading a posted JSON object, with errors that name the field."""

import json
import math
from typing import Any

from flask import request

from workbench.errors import WorkbenchError
from workbench.records import Judgment, Pair

LONGEST_TEXT = 20_000


class Body:
    def __init__(self) -> None:
        try:
            self.fields: dict[str, Any] = json.loads(request.get_data())
        except (ValueError, RecursionError):
            self.fields = {}
        if not self.fields or not isinstance(self.fields, dict):
            raise WorkbenchError("the body is not a JSON object with fields; send one")

    def text(self, name: str, default: str | None = None) -> str:
        value = default if self.fields.get(name) is None else self.fields[name]
        if not isinstance(value, str):
            raise WorkbenchError(f'"{name}" is missing or not a string; send it in quotes')
        if len(value) > LONGEST_TEXT:
            raise WorkbenchError(f'"{name}" is over {LONGEST_TEXT:,} characters; shorten it')
        # A selection can cut a surrogate pair in two, and half of one cannot be stored.
        return value.encode(errors="replace").decode()

    def number(self, name: str) -> float | None:
        value = self.fields.get(name)
        if value is not None and not (type(value) in (int, float) and 0 <= value < 2**53):
            raise WorkbenchError(f'"{name}" is not a number of 0 or more; send it without quotes')
        return value

    def pair(self) -> Pair:
        return self.text("topic_id"), self.text("doc_id")

    def judgment(self) -> Judgment:
        grade = self.number("grade")
        if grade is not None and grade != math.floor(grade):
            raise WorkbenchError(f"grade {grade} is not a whole number; use one on the scale")
        judgment = Judgment(
            *self.pair(),
            grade=None if grade is None else int(grade),
            made_at=self.number("made_at"),
            note=self.text("note", ""),
            evidence=self.text("evidence", ""),
            cannot_judge=self.text("cannot_judge", "").strip(),
            seconds=self.number("seconds"),
        )
        is_undo = self.fields.get("undo") is True
        if (grade is not None) + bool(judgment.cannot_judge) + is_undo != 1:
            raise WorkbenchError('send exactly one of "grade", "cannot_judge" and "undo": true')
        return judgment

    def client_id(self) -> str | None:
        return None if self.fields.get("id") is None else str(self.fields["id"])
