"""Pools: one line of `topic<TAB>document` for each pair."""

import re
from collections.abc import Iterable
from io import StringIO
from pathlib import Path

from workbench.formats.io.options import DEFAULTS, ReadOptions
from workbench.formats.io.source import check_id, check_repeats
from workbench.formats.io.table import HeaderFinder, is_all_quoted, read_table, two_ids
from workbench.records import Pair
from workbench.tables import quote

_ROLES = ["topic", "document"]


def format_pool(pairs: Iterable[Pair]) -> str:
    """Every id is put in quotes if any would otherwise be read back as another."""
    lines, is_misread = StringIO(), False
    for topic_id, doc_id in pairs:
        lines.write(f"{topic_id}\t{doc_id}\n")
        is_misread |= topic_id != topic_id.strip().removeprefix("# ") or doc_id != doc_id.strip()
    text = lines.getvalue()
    if is_misread or is_all_quoted(text):
        return re.sub(r"[^\t\n]+", lambda id: quote(id[0]), text)
    return text


def read_pool(path: str | Path, options: ReadOptions = DEFAULTS) -> list[Pair]:
    """The pairs in the file's order, each once."""
    finder = HeaderFinder(path, _ROLES, options=options)
    rows = read_table(finder, "pairs", lambda head: two_ids(head, _ROLES))
    pairs: dict[Pair, None] = {}
    last_topic = None
    for count, (line, row, _) in enumerate(rows):
        check_repeats(path, line, count, len(pairs))
        if row[0] != last_topic:  # so a topic's id is checked and held only once
            last_topic = check_id(row[0], "topic", path, line)
        pairs[last_topic, check_id(row[1], "document", path, line)] = None
    return list(pairs)
