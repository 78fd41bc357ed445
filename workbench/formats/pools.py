"""Pools: one line of `topic<TAB>document` for each pair."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from workbench.errors import InputError
from workbench.formats.options import DEFAULTS, ReadOptions
from workbench.formats.source import Text, check_id, empty_file, open_text
from workbench.formats.table import Row, bare_lines, find_header, read_rows
from workbench.records import Pair


def format_pool(pairs: Iterable[Pair]) -> str:
    return "".join(f"{topic_id}\t{doc_id}\n" for topic_id, doc_id in pairs)


def read_pool(path: str | Path, options: ReadOptions = DEFAULTS) -> list[Pair]:
    """The pairs in the file's order, each once."""
    with open_text(path, options) as text:
        header = find_header(text.head, path, ["topic", "document"], options=options)
        rows = read_rows(text, path, header) if header else _bare_rows(text)
        topic, doc = (header.columns["topic"], header.columns["document"]) if header else (0, 1)
        pairs = dict.fromkeys(
            (check_id(row[topic], "topic", path, line), check_id(row[doc], "document", path, line))
            for line, row in rows
        )
    if not pairs:
        raise empty_file(path, "pairs")
    return list(pairs)


def _bare_rows(text: Text) -> Iterator[Row]:
    for line, content in bare_lines(text):
        if content.strip():
            cells = content.rstrip("\t\r\n").split("\t") if "\t" in content else content.split()
            if len(cells) != 2:
                what = f"the line has {len(cells)} fields, and a pool's have 2"
                remedy = "write topic, a tab and document, or add a header that names those columns"
                raise InputError.at(text.path, line, what, remedy)
            yield line, cells
