"""The start of a file as an import would read it, for choosing its encoding and columns."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from workbench.errors import InputError, Problem
from workbench.formats.io import table
from workbench.formats.io.columns import Roles, listed
from workbench.formats.io.options import DEFAULTS, Reading, ReadOptions
from workbench.formats.io.source import MB, Text
from workbench.formats.texts.entries import is_json
from workbench.formats.texts.markup import is_markup

_ROWS = 6
_LONGEST_LINE = 200
_LONGEST_CELL = 80
_READ_WHOLE = MB // 2  # a file up to this size is read to its end, so that its errors show too


class Preview(NamedTuple):
    """A table has `names`, `rows` and `roles`. Any other file has only its first `lines`."""

    lines: Sequence[str] = ()
    has_fields: bool = False  # JSON and markup name their values, as a header does
    names: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    roles: Mapping[str, str] | None = None  # from a column's name to what it is read as


class _EnoughReadError(Exception):
    pass


def trial_reading(
    path: Path, read: Callable[[ReadOptions], object], options: ReadOptions
) -> tuple[Reading | None, list[Problem]]:
    """What the import's own reader, `read`, makes of the file, and the errors that it meets."""
    readings = []

    def on_reading(reading: Reading) -> None:
        readings.append(reading)
        if path.stat().st_size > _READ_WHOLE:
            raise _EnoughReadError

    problems = []
    try:
        with suppress(_EnoughReadError):
            read(replace(options, on_reading=on_reading))
    except InputError as error:
        problems = error.problems
    return next((one for one in readings if one.file == str(path)), None), problems


def starts_as_utf8(path: Path) -> bool:
    with suppress(InputError), Text(path, DEFAULTS) as text:
        return bool(text.head)
    return False


def preview(path: Path, roles: Roles, options: ReadOptions) -> Preview:
    with Text(path, options) as text:
        head = text.head
        lines = [_cut(line, _LONGEST_LINE) for line in head.split("\n", _ROWS)[:_ROWS]]
        if is_json(head) or is_markup(head):
            return Preview(lines, has_fields=True)
        if not head.strip():
            return Preview()
        header = table.HeaderFinder(path, list(roles), (), options, roles).likeliest(head)
        if len(header.columns) < 2 and _is_data(header):
            return Preview(lines)
        rows = table.rows_below(text.pieces(header.line), header, text.report)
        cells = [[_cut(cell, _LONGEST_CELL) for cell in row] for _, row in islice(rows, _ROWS)]
    found = {header.names[at]: role for role, at in header.columns.items()}
    found |= dict.fromkeys(listed(options.columns.get("grade", "")), "grade")
    return Preview(names=header.names, rows=cells, roles=found)


def _is_data(header: table.Header) -> bool:
    """Whether the first line is prose, or a row of a format with no header."""
    first, *others = header.names
    is_numbered = re.search(r"\d", first) or any(map(str.isdigit, others))
    return header.separator == " " or not others or bool(is_numbered)


def _cut(text: str, longest: int) -> str:
    return text if len(text) <= longest else f"{text[: longest - 1]}…"
