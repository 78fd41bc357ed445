"""The cells of tables and JSON, packed so that they are read just as lines of fields are."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import Any

import numpy as np

from workbench.errors import InputError
from workbench.formats.io.fields import NUL_REMEDY, Splitter, packed_fields
from workbench.formats.io.problems import Report
from workbench.formats.io.source import check_id, count_lines, text_lines
from workbench.formats.io.table import Header, Row, rows_below
from workbench.messages import Message, quoted

_BATCH = 1 << 14
_WIDE_SPACE = re.compile(r"[^\S\0-\x7f]")
_ROUNDED = re.compile(r"\d[.,]\d+E\+\d\d")  # as a spreadsheet saves a long number


def pair_name(topic: str, document: str) -> str:
    return Message("document {id} of topic {topic}", id=quoted(document), topic=quoted(topic))


def table_rows(pieces: Iterable[bytes], header: Header, report: Report) -> Iterator[Row]:
    """The rows in `pieces`, which start below the header."""
    return rows_below(text_lines(pieces), header, report)


def sound_rows(rows: Iterable[Row], places: Mapping[str, int], report: Report) -> Iterator[Row]:
    """Less the rows whose ids are faulty, and those that have not been graded yet."""
    topic, document, grade = places["topic"], places["document"], places.get("grade")
    for line, cells in rows:
        if grade is not None and not cells[grade].strip():
            continue
        for id in cells[topic], cells[document]:
            if "E+" in id and _ROUNDED.fullmatch(id):
                what = Message(
                    "the id {id} is a long number that a spreadsheet has rounded", id=quoted(id)
                )
                report.error(line, what, "import the ids into the spreadsheet again, as text")
        if _are_ids(cells[topic], cells[document], line, report):
            yield line, cells


def table_pieces(pieces: Iterator[bytes], header: Header, report: Report) -> Iterator[Splitter]:
    """Plain rows are cut up a piece at a time. From the first other row on, each is looked at."""
    plain_size, width, line = _plain_rows(header), len(header.names), header.line
    to_nuls = bytes.maketrans(f"{header.separator}\n".encode("ascii", "replace"), b"\0\0")
    yield _splitter([], width, [])  # so that a table with no rows still has its columns
    for piece in pieces:
        if size := plain_size(piece):
            plain = piece[:size]
            packed, count = plain.translate(to_nuls, b'"\r'), count_lines(plain)
            yield partial(packed_fields, packed, width, np.arange(count) + line + 1)
            line += count
        if size < len(piece):
            rows = table_rows(chain([piece[size:]], pieces), replace(header, line=line), report)
            yield from row_pieces(rows, header.columns, width, report)
            return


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


def nested_pieces(
    topics: Iterable[tuple[str, Any]], role: str, report: Report
) -> Iterator[Splitter]:
    """Each topic, document and number as written, from {topic: {document: number}}."""
    remedy = Message('write it as {{"topic": {{"document": {role}}}}}', role=role)
    cells: list[str] = []
    for topic, members in topics:
        if not isinstance(members, dict):
            what = Message("topic {topic} holds no object of documents", topic=quoted(topic))
            report.error(0, what, remedy)
        elif members and _are_plain(topic, members):
            rows = [topic] * (3 * len(members))
            rows[1::3], rows[2::3] = members, members.values()
            cells += rows
        else:
            for document, number in members.items():
                if not isinstance(number, str) or "\0" in number:
                    what = Message("{pair} has no number", pair=pair_name(topic, document))
                    report.error(0, what, remedy)
                elif _are_ids(topic, document, 0, report):
                    cells += topic, document, number
        if len(cells) > 3 * _BATCH:
            yield _splitter(cells, 3, [0] * (len(cells) // 3))
            cells = []
    yield _splitter(cells, 3, [0] * (len(cells) // 3))


def _are_plain(topic: str, documents: Mapping[str, Any]) -> bool:
    try:
        text = topic + "".join(documents) + "".join(documents.values())
    except TypeError:
        return False
    return bool(topic) and all(documents) and text.isprintable() and " " not in text


def row_pieces(
    rows: Iterable[Row], places: Mapping[str, int], width: int, report: Report
) -> Iterator[Splitter]:
    rows = sound_rows(rows, places, report)
    while True:
        lines, cells = [], []
        for line, row in islice(rows, _BATCH):
            if "\0" in "".join(row):
                report.error(line, "the line holds a NUL byte", NUL_REMEDY)
                row = [cell.replace("\0", "?") for cell in row]
            lines.append(line)
            cells += row
        yield _splitter(cells, width, lines)
        if not lines:
            return


def _splitter(cells: list[str], width: int, lines: list[int]) -> Splitter:
    packed = "\0".join([*cells, ""]).encode(errors="replace")
    return partial(packed_fields, packed, width, np.array(lines, np.int64))


def _are_ids(topic: str, document: str, line: int, report: Report) -> bool:
    both = topic + document
    if topic and document and both.isprintable() and " " not in both:
        return True
    try:
        check_id(topic, "topic", report.file, line or None)
        check_id(document, "document", report.file, line or None)
    except InputError as error:
        report.add_all(error.problems)
        return False
    if topic != topic.strip() or document != document.strip():
        what = Message(
            "{pair} has white space at the edge of an id", pair=pair_name(topic, document)
        )
        report.warning(line, what, "remove it unless it is part of the id")
    return True
