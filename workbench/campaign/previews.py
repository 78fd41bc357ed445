"""The start of a file as an import would read it, for choosing its encoding and columns."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from workbench.formats import table
from workbench.formats.columns import Roles
from workbench.formats.entries import Naming, is_json
from workbench.formats.markup import is_markup
from workbench.formats.options import ReadOptions
from workbench.formats.source import open_text

_ROWS = 6
_LONGEST_LINE = 200
_LONGEST_CELL = 80


class Preview(NamedTuple):
    """A table has `names`, `rows` and `roles`. Any other file has only its first `lines`."""

    lines: Sequence[str] = ()
    has_fields: bool = False  # JSON and markup name their values, as a header does
    names: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    roles: Mapping[str, str] | None = None  # from a column's name to what it is read as


def preview(path: Path, roles: Roles, options: ReadOptions) -> Preview:
    with open_text(path, options) as text:
        head = text.head
    lines = [_cut(line, _LONGEST_LINE) for line in head.split("\n", _ROWS)[:_ROWS]]
    if is_json(head) or is_markup(head):
        return Preview(lines, has_fields=True)
    if not head.strip():
        return Preview()
    header, rows = table.preview(path, list(roles), options, _ROWS)
    claims = Naming(roles, path, options).claims(tuple(header.names))
    found = {names[0]: role for role, names in claims.items() if len(names) == 1}
    if len(found) < 2 and _is_data(header):
        return Preview(lines)
    cells = [[_cut(cell, _LONGEST_CELL) for cell in row] for row in rows]
    return Preview(names=header.names, rows=cells, roles=found)


def _is_data(header: table.Header) -> bool:
    """Whether the first line is prose, or a row of a format with no header."""
    first, *others = header.names
    is_numbered = re.search(r"\d", first) or any(map(str.isdigit, others))
    return header.separator == " " or not others or bool(is_numbered)


def _cut(text: str, longest: int) -> str:
    return text if len(text) <= longest else f"{text[: longest - 1]}…"
