"""A recommender's users and what they chose before: a table with a row for each choice."""

from pathlib import Path
from typing import NamedTuple

from workbench.formats.io.options import DEFAULTS, ReadOptions
from workbench.formats.io.source import check_id, check_repeats, empty_file
from workbench.formats.io.table import read_table
from workbench.messages import Message

_ROLES = ["topic", "document"]


class HistoryItem(NamedTuple):
    user: str
    item: str
    details: list[str]  # the row's other cells, such as a date


def read_user_histories(path: str | Path, options: ReadOptions = DEFAULTS) -> list[HistoryItem]:
    choices: list[HistoryItem] = []
    pairs = set()
    for line, row, others in read_table(path, _ROLES, options=options):
        user, item = (check_id(row[role], role, path, line) for role in _ROLES)
        pairs.add((user, item))
        check_repeats(path, line, len(choices), len(pairs))
        if not choices:
            options.report(path, Message("a table"), user=user, item=item)
        choices.append(HistoryItem(user, item, list(filter(None, others))))
    if not choices:
        raise empty_file(path, "histories")
    return choices
