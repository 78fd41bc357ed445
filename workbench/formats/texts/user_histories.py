"""A recommender's users and what they chose before: a table with a row for each choice."""

from pathlib import Path
from typing import NamedTuple

from workbench.formats.io.options import DEFAULTS, ReadOptions
from workbench.formats.io.source import check_id, check_repeats, empty_file, open_text
from workbench.formats.io.table import read_rows, require_header

_ROLES = ["topic", "document"]


class Choice(NamedTuple):
    user: str
    item: str
    details: list[str]  # the row's other cells, such as a date


def read_user_histories(path: str | Path, options: ReadOptions = DEFAULTS) -> list[Choice]:
    choices: list[Choice] = []
    pairs = set()
    with open_text(path, options) as text:
        header = require_header(text.head, path, _ROLES, options=options)
        for line, cells in read_rows(text, path, header):
            user, item = (
                check_id(cells[header.columns[role]], role, path, line) for role in _ROLES
            )
            pairs.add((user, item))
            check_repeats(path, line, len(choices), len(pairs))
            if not choices:
                options.report(path, header.format, user=user, item=item)
            rest = (cell for at, cell in enumerate(cells) if at not in header.columns.values())
            choices.append(Choice(user, item, list(filter(None, rest))))
    if not choices:
        raise empty_file(path, "histories")
    return choices
