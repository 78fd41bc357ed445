"""A scale from a table of grade, label and description."""

import re
from pathlib import Path

from workbench.errors import InputError
from workbench.formats.io.options import DEFAULTS, ReadOptions
from workbench.formats.io.source import open_text
from workbench.formats.io.table import read_rows, require_header
from workbench.messages import Message
from workbench.records import Grade, Scale

ROLES = {
    "grade": ["grade > value > level > score > rating > relevance"],
    "label": ["label > name > title"],
    "description": ["description > meaning > definition"],
}


def read_scale(path: str | Path, relevant_from: int = 1, options: ReadOptions = DEFAULTS) -> Scale:
    grades: dict[int, Grade] = {}
    with open_text(path, options) as text:
        header = require_header(
            text.head, path, ["grade", "label"], ["description"], options, ROLES
        )
        for line, cells in read_rows(text, path, header):
            row = {role: cells[at].strip() for role, at in header.columns.items()}
            whole = re.fullmatch(r"\+?([0-9]{1,4})([.,]0{1,2})?", row["grade"])
            if not whole:
                what = Message(
                    "the grade {row!r} is not a whole number from 0 to 9999", row=row["grade"]
                )
                raise InputError.at(
                    path, line, what, Message("number the grades 0, 1, 2 and so on")
                )
            value = int(whole[1])
            if value in grades:
                raise InputError.at(
                    path,
                    line,
                    Message("grade {value} is there twice", value=value),
                    Message("keep one"),
                )
            if not row["label"]:
                raise InputError.at(
                    path,
                    line,
                    Message("grade {value} has no label", value=value),
                    Message("give it one"),
                )
            grades[value] = Grade(value, row["label"], row.get("description", ""))
    if len(grades) < 2:
        raise InputError.at(
            path, None, Message("a scale needs at least two grades"), Message("add a row for each")
        )
    return Scale(tuple(sorted(grades.values())), relevant_from)
