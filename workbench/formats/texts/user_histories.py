"""A recommender's users and what they chose before: a table with a row for each choice."""

import re
from pathlib import Path

from workbench.formats.io.options import DEFAULTS, ReadOptions
from workbench.formats.io.source import check_id, check_repeats
from workbench.formats.io.table import HeaderFinder, read_table

HistoryItem = tuple[str, str, list[str]]  # a user, an item and the row's other cells

_NUMBER = re.compile(r"-?[\d.,]+")


def read_user_histories(path: str | Path, options: ReadOptions = DEFAULTS) -> list[HistoryItem]:
    choices: list[HistoryItem] = []
    pairs = set()
    finder = HeaderFinder(path, ["topic", "document"], options=options)
    names: list[str] = []
    for line, row, header in read_table(finder, "histories", topic="user", document="item"):
        if not choices:
            names = [n for at, n in enumerate(header.names) if at not in header.columns.values()]
        user, item = check_id(row[0], "topic", path, line), check_id(row[1], "document", path, line)
        pairs.add((user, item))
        check_repeats(path, line, len(choices), len(pairs))
        choices.append((user, item, list(filter(None, map(_shown, names, row[2:])))))
    return choices


def _shown(column: str, cell: str) -> str:
    """A bare number could be a rating, a count or a price, so it gets its column's name."""
    return f"{column} {cell}" if column and _NUMBER.fullmatch(cell) else cell
