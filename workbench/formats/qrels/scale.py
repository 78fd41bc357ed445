"""A scale from a table of grade, label and description."""

import re
from pathlib import Path

from workbench.formats.io.options import DEFAULTS, ReadOptions
from workbench.formats.io.problems import file_error
from workbench.formats.io.table import HeaderFinder, read_table
from workbench.messages import Message
from workbench.records import Grade, Scale

ROLES = {
    "grade": ["grade > value > level > score > rating > relevance"],
    "label": ["label > name > title"],
    "description": ["description > meaning > definition"],
}


def read_scale(path: str | Path, relevant_from: int = 1, options: ReadOptions = DEFAULTS) -> Scale:
    grades: dict[int, Grade] = {}
    finder = HeaderFinder(path, ["grade", "label"], ["description"], options, ROLES)
    for line, row, _ in read_table(finder, "grades"):
        grade, label, description = map(str.strip, row[:3])
        if not (whole := re.fullmatch(r"\+?([0-9]{1,4})([.,]0{1,2})?", grade)):
            what = Message("the grade {grade!r} is not a whole number from 0 to 9999", grade=grade)
            raise file_error(path, line, what, "number the grades 0, 1, 2 and so on")
        if (value := int(whole[1])) in grades:
            raise file_error(path, line, "grade {grade} is there twice", "keep one", grade=value)
        if not label:
            raise file_error(path, line, "grade {grade} has no label", "give it one", grade=value)
        grades[value] = Grade(value, label, description)
    if len(grades) < 2:
        raise file_error(path, None, "a scale needs at least two grades", "add a row for each")
    return Scale(tuple(sorted(grades.values())), relevant_from)
