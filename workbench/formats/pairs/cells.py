"""The cells of tables and JSON, packed so that they are read just as lines of fields are."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice, repeat
from typing import Any

import numpy as np

from workbench.errors import InputError
from workbench.formats.io.fields import Splitter, holds_nul, packed_fields
from workbench.formats.io.problems import Report
from workbench.formats.io.source import Lines, check_id, occurrences
from workbench.formats.io.table import Header, HeaderFinder, Row, rows_below
from workbench.messages import Message, quoted

Record = tuple[int, dict[str, Any]]

_BATCH = 1 << 14
_WIDE_SPACE = re.compile(r"[^\S\0-\x7f]")
_ROUNDED = re.compile(r"\d[.,]\d+E\+\d\d")  # as a spreadsheet saves a long number


def pair_name(topic: str, document: str) -> str:
    return Message("document {id} of topic {topic}", id=quoted(document), topic=quoted(topic))


def json_rows(
    first: Record, records: Iterator[Record], finder: HeaderFinder, report: Report
) -> tuple[Header, Iterator[Row]]:
    """Records as a table, whose columns are the keys of the first that hold one value."""
    keys = [key for key, value in first[1].items() if not isinstance(value, dict | list)]
    if not (header := finder.match(keys, first[0] or 1)):
        raise finder.refusal(keys, first[0] or 1)
    # An ignored field may hold anything, and is kept because it may tell runs apart.
    ignored = set() if header.assessors else set(header.ignored())
    needed = [keys[at] for role, at in header.columns.items() if role not in finder.optional]
    shown = ", ".join(keys)

    def rows() -> Iterator[Row]:
        for line, record in chain([first], records):
            values = (repr(record.get(k)) if k in ignored else record.get(k) for k in keys)
            cells = ["" if value is None else value for value in values]
            is_whole = header.assessors or all(map(record.__contains__, needed))
            if is_whole and not any(isinstance(cell, list | dict) for cell in cells):
                yield line, list(map(str, cells))
            else:
                what = Message("the object lacks one value for each of {keys}", keys=shown)
                report.error(line, what, "write an object like the first for each pair")

    return replace(header, format=Message("JSON records")), rows()


def nested_rows(topics: Iterable[Any], number: str, report: Report) -> Iterator[Any]:
    """Each topic, document and number as written, from {topic: {document: number}}."""
    for line, topic, numbers, _ in topics:
        if isinstance(numbers, dict):
            texts = ["" if value is None else str(value) for value in numbers.values()]
            yield from zip(repeat(0), zip(repeat(topic), numbers, texts))
        else:
            what = Message("topic {topic} holds no object of documents", topic=quoted(topic))
            report.error(line, what, 'write it as {{"topic": {{"document": {n}}}}}', n=number)


def table_pieces(pieces: Iterator[Lines], header: Header, report: Report) -> Iterator[Splitter]:
    """Plain rows are cut up a piece at a time. From the first other row on, each is looked at."""
    plain_size, width = _plain_rows(header), len(header.names)
    to_nuls = bytes.maketrans(f"{header.separator}\n".encode(), b"\0\0")
    for line, piece in pieces:
        size = plain_size(piece)
        end = line + occurrences("\n", plain := piece[:size])
        yield partial(packed_fields, plain.translate(to_nuls, b'"\r'), width, np.arange(line, end))
        if size < len(piece):
            rest = chain([(end, piece[size:])], pieces)
            rows = rows_below(rest, replace(header, line=end - 1), report)
            yield from row_pieces(rows, header, report)
    yield from row_pieces([], header, report)  # so that a table with no rows still has its columns


def _plain_rows(header: Header) -> Callable[[bytes], int]:
    """A function that gives how many bytes at a piece's start are rows that need no care.

    Such rows have nothing to trim, unescape or report, and none is the header again.
    """
    separator = re.escape(header.separator)
    word = rf'[^\0- "{separator}]++'
    text = word if header.separator == " " else f"(?!'){word}(?: ++{word})*+"
    cells = [
        f'(?:{text}|"{text}")' + "?" * (at not in header.columns.values())
        for at in range(len(header.names))
    ]
    rows = re.compile(rf"(?:{separator.join(cells)}\r?\n)*+".encode())
    name = header.names[header.columns["document"]]
    again = re.compile(rf'{re.escape(name)}"?[{separator}\r\n]'.encode())

    def size(piece: bytes) -> int:
        is_odd = not piece.isascii() and _WIDE_SPACE.search(piece.decode())
        if is_odd or b"E+" in piece or again.search(piece):
            return 0
        return found.end() if (found := rows.match(piece)) else 0

    return size


def row_pieces(rows: Iterable[Row], header: Header, report: Report) -> Iterator[Splitter]:
    """Rows that have not been graded yet are left out. The last piece is empty."""
    later, width, grade = iter(rows), len(header.names), header.columns.get("grade")
    if grade is not None:
        later = (row for row in later if row[1][grade].strip())
    while True:
        lines, cells = [], []
        for line, row in islice(later, _BATCH):
            lines.append(line)
            cells += row
        packed = "\0".join([*cells, ""]).encode(errors="replace")
        if occurrences("\0", packed) > len(cells):
            at = next(at for at, cell in enumerate(cells) if "\0" in cell)
            raise holds_nul(report.file, lines[at // width])
        for kind in ("topic", "document"):
            check_ids(cells[header.columns[kind] :: width], kind, lines, report)
        yield partial(packed_fields, packed, width, np.array(lines, np.int64))
        if not lines:
            return


def check_ids(ids: list[str], kind: str, lines: list[int], report: Report) -> None:
    text = "".join(ids)
    if all(ids) and text.isprintable() and "E+" not in text and ids == list(map(str.strip, ids)):
        return
    for line, id in zip(lines, ids, strict=True):
        try:
            check_id(id, kind, report.file, line)
        except InputError as error:
            report.add(error.problems)
            continue
        if _ROUNDED.fullmatch(id):
            what = "the id {id!r} is a long number that a spreadsheet has rounded"
            report.error(line, what, "import the ids into the spreadsheet again, as text", id=id)
        elif id != id.strip():
            what = "the id {id!r} has white space at its edge"
            report.warning(line, what, "remove it unless it is part of the id", id=id[:80])
