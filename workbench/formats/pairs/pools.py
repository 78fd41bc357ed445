"""Pools: one line of `topic<TAB>document` for each pair."""

import re
from collections.abc import Iterable, Iterator
from io import StringIO
from pathlib import Path

from workbench.formats.io.delimited import split_rows
from workbench.formats.io.options import DEFAULTS, ReadOptions
from workbench.formats.io.problems import file_error
from workbench.formats.io.source import Text, check_id, check_repeats, empty_file, open_text
from workbench.formats.io.table import HeaderFinder, Row, headerless, is_all_quoted, read_rows
from workbench.messages import Message, counted
from workbench.records import Pair
from workbench.tables import quote

_ROLES = ["topic", "document"]


def format_pool(pairs: Iterable[Pair]) -> str:
    """Every id is put in quotes if any would otherwise be read back as another."""
    lines, is_padded = StringIO(), False
    for topic_id, doc_id in pairs:
        lines.write(f"{topic_id}\t{doc_id}\n")
        is_padded |= topic_id != topic_id.strip() or doc_id != doc_id.strip()
    text = lines.getvalue()
    if is_padded or is_all_quoted(text):
        return re.sub(r"[^\t\n]+", lambda id: quote(id[0]), text)
    return text


def read_pool(path: str | Path, options: ReadOptions = DEFAULTS) -> list[Pair]:
    """The pairs in the file's order, each once."""
    with open_text(path, options) as text:
        header = HeaderFinder(path, _ROLES, options=options).find(text.head)
        header = header or headerless(text.head, ",;", _roles)
        rows = read_rows(text, header) if header else _bare_rows(text)
        topic, doc = (header.columns["topic"], header.columns["document"]) if header else (0, 1)
        pairs: dict[Pair, None] = {}
        for count, (line, row) in enumerate(rows):
            check_repeats(path, line, count, len(pairs))
            if not pairs:
                name = header.format if header else Message("lines of topic and document")
                options.report(path, name, topic=row[topic], document=row[doc])
            topic_id = check_id(row[topic], "topic", path, line)
            pairs[topic_id, check_id(row[doc], "document", path, line)] = None
    if not pairs:
        raise empty_file(path, "pairs")
    return list(pairs)


def _roles(cells: list[str]) -> list[str] | None:
    return _ROLES if len(cells) == 2 and not re.search("[ ,;]", cells[0]) else None


def _bare_rows(text: Text) -> Iterator[Row]:
    rows = split_rows(text, "\t") if is_all_quoted(text.head) else enumerate(map(_cells, text), 1)
    for line, cells in rows:
        if cells and any(cells):
            if len(cells) != 2:
                raise file_error(
                    text.path,
                    line,
                    "the line has {fields}, and a pool's have 2",
                    "write topic, a tab and document, or add a header that names those columns",
                    fields=counted(len(cells), "field"),
                )
            yield line, cells


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in line.rstrip().split("\t" if "\t" in line else None)]
