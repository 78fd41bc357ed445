"""The cells of tables and JSON, packed so that they are read just as lines of fields are."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import chain, islice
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

    def rows() -> Iterator[Row]:
        for line, record in chain([first], records):
            values = (repr(record.get(k)) if k in ignored else record.get(k) for k in keys)
            cells = ["" if value is None else value for value in values]
            if any(isinstance(cell, list | dict) for cell in cells):
                what = Message("one of {keys} holds several values", keys=", ".join(keys))
                report.error(line, what, "write an object for each topic and document")
            elif header.assessors or all(map(record.__contains__, needed)):
                yield line, list(map(str, cells))
            else:
                what = Message("the object lacks one of {keys}", keys=", ".join(needed))
                report.error(line, what, "give every object the same keys")

    return header, rows()


def sound_rows(rows: Iterable[Row], places: Mapping[str, int], report: Report) -> Iterator[Row]:
    """Less the rows whose ids are faulty, and those that have not been graded yet."""
    topic, document, grade = places["topic"], places["document"], places.get("grade")
    for line, cells in rows:
        if grade is not None and not cells[grade].strip():
            continue
        if "\0" in "".join(cells):
            raise holds_nul(report.file, line)
        ids = cells[topic], cells[document]
        if _are_plain(*ids) or _are_sound(*ids, line, report):
            yield line, cells


def table_pieces(pieces: Iterator[Lines], header: Header, report: Report) -> Iterator[Splitter]:
    """Plain rows are cut up a piece at a time. From the first other row on, each is looked at."""
    plain_size, width = _plain_rows(header), len(header.names)
    to_nuls = bytes.maketrans(f"{header.separator}\n".encode("ascii", "replace"), b"\0\0")
    for line, piece in pieces:
        size = plain_size(piece)
        end = line + occurrences("\n", plain := piece[:size])
        yield partial(packed_fields, plain.translate(to_nuls, b'"\r'), width, np.arange(line, end))
        if size < len(piece):
            rest = chain([(end, piece[size:])], pieces)
            rows = rows_below(rest, replace(header, line=end - 1), report)
            yield from row_pieces(rows, header.columns, width, report)
    yield _splitter([], width, [])  # so that a table with no rows still has its columns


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
        if is_odd or b"E+" in piece or again.search(piece) or not header.separator.isascii():
            return 0
        return found.end() if (found := rows.match(piece)) else 0

    return size


def nested_pieces(topics: Iterable[Any], number: str, report: Report) -> Iterator[Splitter]:
    """Each topic, document and number as written, from {topic: {document: number}}."""
    cells: list[str] = []
    for line, topic, numbers, _ in topics:
        if not isinstance(numbers, dict):
            what = Message("topic {topic} holds no object of documents", topic=quoted(topic))
            report.error(line, what, 'write it as {{"topic": {{"document": {n}}}}}', n=number)
        elif _are_plain(topic, *numbers) and _are_texts(numbers.values()):
            rows = [topic] * (3 * len(numbers))
            rows[1::3], rows[2::3] = numbers, numbers.values()
            cells += rows
        else:
            odd = ((0, [topic, id, "" if n is None else str(n)]) for id, n in numbers.items())
            places = {"topic": 0, "document": 1, number: 2}
            cells += chain.from_iterable(row for _, row in sound_rows(odd, places, report))
        if len(cells) > 3 * _BATCH:
            yield _splitter(cells, 3, [0] * (len(cells) // 3))
            cells = []
    yield _splitter(cells, 3, [0] * (len(cells) // 3))


def row_pieces(
    rows: Iterable[Row], places: Mapping[str, int], width: int, report: Report
) -> Iterator[Splitter]:
    rows = sound_rows(rows, places, report)
    while True:
        lines, cells = [], []
        for line, row in islice(rows, _BATCH):
            lines.append(line)
            cells += row
        yield _splitter(cells, width, lines)
        if not lines:
            return


def _splitter(cells: list[str], width: int, lines: list[int]) -> Splitter:
    packed = "\0".join([*cells, ""]).encode(errors="replace")
    return partial(packed_fields, packed, width, np.array(lines, np.int64))


def _are_texts(numbers: Iterable[Any]) -> bool:
    try:
        return "\0" not in "".join(numbers)
    except TypeError:
        return False


def _are_plain(*ids: str) -> bool:
    text = "".join(ids)
    return all(ids) and text.isprintable() and " " not in text and "E+" not in text


def _are_sound(topic: str, document: str, line: int, report: Report) -> bool:
    for kind, id in ("topic", topic), ("document", document):
        try:
            check_id(id, kind, report.file, line)
        except InputError as error:
            report.add(error.problems)
            return False
        if "E+" in id and _ROUNDED.fullmatch(id):
            what = "the id {id!r} is a long number that a spreadsheet has rounded"
            report.error(line, what, "import the ids into the spreadsheet again, as text", id=id)
        elif id != id.strip():
            what = "{pair} has white space at the edge of an id"
            pair = pair_name(topic, document)
            report.warning(line, what, "remove it unless it is part of the id", pair=pair)
    return True
