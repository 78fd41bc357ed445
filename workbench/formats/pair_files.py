"""Telling the format of a file of runs or grades, and where in its rows each thing is."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from workbench.errors import InputError, quoted
from workbench.formats.cells import nested_pieces, record_pieces, table_pieces
from workbench.formats.decimals import parse_decimal
from workbench.formats.fields import Shape, data_lines, split_fields, split_line
from workbench.formats.options import ReadOptions
from workbench.formats.pair_rows import Layout
from workbench.formats.report import Report
from workbench.formats.source import MAX_WHOLE_FILE, MB, read_pieces
from workbench.formats.table import (
    ITERATIONS,
    Header,
    Required,
    Row,
    find_header,
    headerless,
    named_header,
    no_header,
)

PIECE = 2 * MB
_HEAD = 1 << 16
_SAMPLE_LINES = 30

Fits = Callable[[list[str]], bool]


class Kind(NamedTuple):
    """What a file of runs, or one of grades, can look like."""

    required: Required  # the roles of a table's columns
    optional: Sequence[str]
    number: str  # the role of the number in {topic: {document: number}}
    lines: Mapping[int, Sequence[str]]  # the roles of the fields, where there is no header
    fits: Fits  # whether a line's fields are those of one of `lines`
    resembles: Fits  # whether they would be, were its numbers sound
    comments: Callable[[Report, int, str, str], None]  # reports a comment that `fits`


class PairFile:
    """A file opened once, so that it may be a pipe. `head` is its start."""

    def __init__(self, path: str | Path, options: ReadOptions) -> None:
        self.path = path
        self.report = Report(path)
        self._options = options
        self._later = read_pieces(path, options, PIECE)
        first = next(self._later, b"")
        if len(first) < _HEAD:  # a last line with no ending is a piece of its own
            first += next(self._later, b"")
        # NTCIR's runs start with a line that describes the system.
        self._first = re.sub(rb"\A<SYSDESC>.*", b"", first, count=1)
        self.head = self._first[:_HEAD].decode(errors="ignore")  # the cut may halve a character
        self.sample = list(islice(data_lines(self._first), _SAMPLE_LINES))

    def is_json(self) -> bool:
        return re.match(r"\s*[\[{]", self.head, re.ASCII) is not None

    def first_line(self) -> tuple[int, str]:
        """The first line that is neither blank nor a comment, with its number."""
        return self.sample[0] if self.sample else (1, "")

    def layout(self, kind: Kind) -> Layout | None:
        """None if the file's lines are of no format of this kind."""
        if self.is_json():
            return self._json_layout(kind)
        is_trec = re.match(r"\s*\S+\s+Q?0\s", self.first_line()[1])  # whose ids may hold commas
        if not is_trec and (header := self._headerless(kind, ",;")):
            return self._table_layout(header)
        # One line alone could be a title.
        shapes = {self._shape(line, kind.fits) for _, line in self.sample[:2]}
        if len(shapes) == 1 and (shape := shapes.pop()):
            return self._line_layout(kind, shape)
        header = find_header(self.head, self.path, kind.required, kind.optional, self._options)
        if header := header or self._headerless(kind, "\t"):
            return self._table_layout(header)
        if self._starts_with_names():
            raise no_header(self.head, self.path, kind.required)
        for fits in (kind.fits, kind.resembles):
            counts = Counter(filter(None, (self._shape(line, fits) for _, line in self.sample)))
            if counts:  # lines of any other shape will be reported
                return self._line_layout(kind, counts.most_common(1)[0][0])
        return None

    def pieces(self, below: int = 0) -> Iterator[bytes]:
        """The file from the line after `below` on."""
        above = self._first.split(b"\n", below)
        return chain(above[below:], self._later)

    def whole_text(self) -> str:
        whole = bytearray()
        for piece in self.pieces():
            whole += piece
            if len(whole) > MAX_WHOLE_FILE:
                what = f"the JSON is longer than the limit of {MAX_WHOLE_FILE // MB} MB"
                raise InputError.at(self.path, None, what, "give it as lines of fields")
        return whole.decode()

    def _line_layout(self, kind: Kind, shape: Shape) -> Layout:
        *others, last = roles = kind.lines[shape.width]
        remedy = f"write {', '.join(others)} and {last}, with tabs between them if ids hold spaces"
        line, text = self.first_line()
        for field in split_line(text, shape.by_tabs)[roles.index("document") :][:1]:
            if is_in_quotes(field):
                what = f"the id {quoted(field)} is in quotes, which this format takes as part of it"
                self.report.error(line, what, "write the file with no quotes, or add a header")

        def on_comment(report: Report, line: int, fields: list[str]) -> None:
            if kind.fits(fields):
                what = "the line starts with #, as a comment does, but has the fields of data"
                remedy = "put a space after a comment's #; for ids that start so, add a header"
                kind.comments(report, line, what, remedy)

        pieces = (partial(split_fields, p, shape, remedy, on_comment) for p in self.pieces())
        return Layout(_places(roles), pieces)

    def _table_layout(self, header: Header) -> Layout:
        pieces = table_pieces(self.pieces(header.line), header, self.report)
        return Layout(header.columns, pieces, header)

    def _json_layout(self, kind: Kind) -> Layout:
        from workbench.formats.json_text import first_keys

        keys = first_keys(self.head)
        header = named_header(keys, self.path, kind.required, kind.optional, self._options)
        if header is None:
            pieces = nested_pieces(self.whole_text(), kind.number, self.report)
            return Layout(_places(["topic", "document", kind.number]), pieces)
        roles = list(dict.fromkeys(["topic", "document", *header.columns]))
        rows = self._json_rows([keys[header.columns[role]] for role in roles])
        return Layout(_places(roles), record_pieces(rows, len(roles), self.report), header)

    def _json_rows(self, keys: list[str]) -> Iterator[Row]:
        from workbench.formats.json_text import JsonCursor

        for line, record in JsonCursor(map(bytes.decode, self.pieces()), self.path).objects():
            cells = ["" if record.get(key) is None else record[key] for key in keys]
            if any(isinstance(cell, list | dict) for cell in cells):
                what = f"one of {', '.join(keys)} holds several values"
                self.report.error(line, what, "write an object for each topic and document")
            else:
                yield line, list(map(str, cells))

    def _headerless(self, kind: Kind, separators: str) -> Header | None:
        """As a spreadsheet saves lines of fields. Past three, only TREC's are unmistakable."""

        def roles(cells: list[str]) -> Sequence[str] | None:
            if cells == ["0", "1", "2"]:  # the header that pandas gives columns with no names
                return None
            is_sure = len(cells) == 3 or (len(cells) > 3 and cells[1] in ITERATIONS)
            fits = is_sure and kind.fits([cell.replace(",", ".") for cell in cells])
            return kind.lines.get(len(cells)) if fits else None

        return headerless(self.head, separators, roles)

    def _starts_with_names(self) -> bool:
        """Whether the first line is more like a header than like data."""
        text = self.first_line()[1]
        fields = split_line(text, by_tabs=False)
        has_number = any(re.fullmatch(r"[-+L]?[\d.,]+|Q0", field) for field in fields)
        return not has_number or (len(fields) < 3 and re.search("[,;|]", text) is not None)

    def _shape(self, line: str, fits: Fits) -> Shape | None:
        words, cells = split_line(line, by_tabs=False), split_line(line, by_tabs=True)
        if self._options.lenient and len(words) >= 6 and fits(words[:6]):
            return Shape(6, surplus=True)
        # TREC's fields with a mix of tabs and spaces are not fewer fields whose ids hold spaces.
        is_trec = len(cells) > 3 and cells[1] in ITERATIONS
        is_mixed = 3 <= len(cells) < len(words) and words[1] in ITERATIONS and fits(words)
        if fits(cells) and (is_trec or not is_mixed):
            return Shape(len(cells), by_tabs=True)
        return Shape(len(words)) if fits(words) else None


def is_in_quotes(text: str) -> bool:
    return len(text) > 2 and text[0] == text[-1] == '"'


def is_number(text: str) -> bool:
    return not math.isnan(parse_decimal(text))


def _places(roles: Sequence[str]) -> dict[str, int]:
    return {role: at for at, role in enumerate(roles)}
