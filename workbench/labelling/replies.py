"""Finding the grade in what a model replied. Where there is any doubt, there is no grade."""

import json
import re
from collections.abc import Iterator
from numbers import Real
from typing import NamedTuple

from workbench.records import Scale

_LONGEST_READ = 50_000  # characters, after any thinking
_OBJECT_START = re.compile(r'\{\s*"')
_DECORATION = "*_`#\"'. \t\r\n"
_GRADE_LINE = re.compile(r"(?:final )?(?:grade|score)[*_\"]*\s*[:=](.+)", re.IGNORECASE)
# Objects are read as tuples of their entries, so that a key that is given twice is noticed.
_DECODER = json.JSONDecoder(object_pairs_hook=tuple, strict=False)


class Answer(NamedTuple):
    """What a model made of one pair. With no grade, the reason says what went wrong."""

    grade: int | None
    reason: str = ""
    version: str = ""  # of the model, as the endpoint names it
    input_tokens: int = 0
    output_tokens: int = 0
    cut_at: int | None = None  # the number of characters shown, if that was not the whole document


def read_reply(reply: str, scale: Scale) -> Answer | None:
    """None unless the reply gives a grade of the scale, and no other."""
    text = reply.rpartition("</think>")[2].strip()
    if "<think>" in text or len(text) > _LONGEST_READ:
        return None
    stated = [*_in_objects(text), *_in_lines(text)] or [(text, "")]
    grades = {grade_on(scale, value) for value, _ in stated}
    if len(grades) > 1 or None in grades:
        return None
    return Answer(grades.pop(), stated[0][1])


def grade_on(scale: Scale, value: object) -> int | None:
    """The grade that a number, or a grade's number or name as text, stands for."""
    if isinstance(value, str):
        word = value.strip(_DECORATION).casefold()
        if value.strip().startswith("."):  # .3 is not 3
            return None
        names = {grade.label.casefold(): grade.value for grade in scale.grades if grade.label}
        return (names | {str(grade): grade for grade in scale.values}).get(word)
    if isinstance(value, Real) and not isinstance(value, bool):
        return next((grade for grade in scale.values if grade == value), None)
    return None


def _in_objects(text: str) -> Iterator[tuple[object, str]]:
    """Each grade in a JSON object, with that object's reason."""
    for start in _OBJECT_START.finditer(text):
        try:
            entries, _ = _DECODER.raw_decode(text, start.start())
        except (ValueError, RecursionError):
            continue
        reason = next((str(value) for key, value in entries if key.lower() == "reason"), "")
        yield from ((value, reason) for key, value in entries if key.lower() == "grade")


def _in_lines(text: str) -> list[tuple[object, str]]:
    """If the last line is like "Grade: 2", the grade of each such line, with the text before."""
    reasoning, _, last = text.rpartition("\n")
    found = [_GRADE_LINE.fullmatch(line.strip(_DECORATION)) for line in [last, *text.split("\n")]]
    return [(line[1], reasoning.strip()) for line in found if line] if found[0] else []
