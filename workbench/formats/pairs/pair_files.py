"""Telling the format of a file of runs or grades, and where in its rows each thing is."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from workbench.formats.io.columns import listed
from workbench.formats.io.decimals import parse_decimal
from workbench.formats.io.fields import Shape, data_lines, split_fields, split_line
from workbench.formats.io.options import ReadOptions
from workbench.formats.io.problems import Report, file_error
from workbench.formats.io.source import MAX_LINE, MB, read_pieces
from workbench.formats.io.table import ITERATIONS, Header, HeaderFinder, Required, Row, headerless
from workbench.formats.pairs.cells import nested_pieces, row_pieces, table_pieces, table_rows
from workbench.formats.pairs.pair_rows import Layout
from workbench.messages import Message, counted, quoted

PIECE = MB
_HEAD = 1 << 16
_SAMPLE_LINES = 30
_MOST_COLUMNS = 100  # of a table that JSON holds column by column

Fits = Callable[[list[str]], bool]


class PairFormats(NamedTuple):
    """What a file of runs, or one of grades, can look like."""

    required: Required  # the roles of a table's columns
    optional: Sequence[str]
    number: str  # the role of the number in {topic: {document: number}}
    # The published layouts with no header, by their width: a name, and the roles of the fields.
    lines: Mapping[int, tuple[str, Sequence[str]]]
    fits: Fits  # whether a line's fields are those of one of `lines`
    resembles: Fits  # whether they would be, were its numbers sound
    comments: Callable[[Report, int, str, str], None]  # reports a comment that `fits`
    usual: str  # the fields of the commonest of `lines`, in words
    remedy: Callable[[list[str]], str]  # given the fields of a first line that is in no layout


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

    def layout(self, formats: PairFormats) -> Layout:
        finder = HeaderFinder(self.path, formats.required, formats.optional, self._options)
        if self.is_json():
            return self._json_layout(finder, formats.number)
        is_trec = re.match(r"\s*\S+\s+Q?0\s", self.first_line()[1])  # whose ids may hold commas
        if not is_trec and (header := self._headerless(formats, ",;")):
            return self._table_layout(header)
        # One line alone could be a title.
        shapes = {self._shape(line, formats.fits) for _, line in self.sample[:2]}
        if len(shapes) == 1 and (shape := shapes.pop()):
            return self._line_layout(formats, shape)
        if header := finder.find(self.head) or self._headerless(formats, "\t"):
            return self._table_layout(header)
        if self._starts_with_names():
            raise finder.refusal(self.head)
        for fits in (formats.fits, formats.resembles):
            counts = Counter(filter(None, (self._shape(line, fits) for _, line in self.sample)))
            if counts:  # lines of any other shape will be reported
                return self._line_layout(formats, counts.most_common(1)[0][0])
        line, text = self.first_line()
        fields = split_line(text, by_tabs=False)
        found = counted(len(fields), "field")
        what = Message("the line has {found}, and is not {usual}", found=found, usual=formats.usual)
        raise file_error(self.path, line, what, formats.remedy(fields))

    def table_layout(self, required: Required) -> Layout | None:
        header = HeaderFinder(self.path, required, options=self._options).find(self.head)
        return self._table_layout(header) if header else None

    def pieces(self, below: int = 0) -> Iterator[bytes]:
        """The file from the line after `below` on."""
        above = self._first.split(b"\n", below)
        return chain(above[below:], self._later)

    def _line_layout(self, formats: PairFormats, shape: Shape) -> Layout:
        name, roles = formats.lines[shape.width]
        *others, last = roles
        remedy = Message(
            "write {others} and {last}, with tabs between them if ids hold spaces",
            others=", ".join(others),
            last=last,
        )
        line, text = self.first_line()
        for field in split_line(text, shape.by_tabs)[roles.index("document") :][:1]:
            if is_in_quotes(field):
                what = Message(
                    "the id {field} is in quotes, which this format takes as part of it",
                    field=quoted(field),
                )
                self.report.error(line, what, "write the file with no quotes, or add a header")

        def on_comment(report: Report, line: int, fields: list[str]) -> None:
            if formats.fits(fields):
                what = Message(
                    "the line starts with #, as a comment does, but has the fields of data"
                )
                remedy = Message(
                    "put a space after a comment's #; for ids that start so, add a header"
                )
                formats.comments(report, line, what, remedy)

        pieces = (partial(split_fields, p, shape, remedy, on_comment) for p in self.pieces())
        return Layout(name, _places(roles), pieces)

    def rows_layout(
        self, name: str, roles: Sequence[str], rows: Iterable[Row], header: Header | None = None
    ) -> Layout:
        places = _places(roles)
        return Layout(name, places, row_pieces(rows, places, len(roles), self.report), header)

    def _table_layout(self, header: Header) -> Layout:
        pieces = self.pieces(header.line)
        if header.assessors:
            return self._by_assessor(header, table_rows(pieces, header, self.report))
        return Layout(
            header.format, header.columns, table_pieces(pieces, header, self.report), header
        )

    def _by_assessor(self, header: Header, rows: Iterable[Row]) -> Layout:
        shared = {r: at for r, at in header.columns.items() if r not in ("grade", "assessor")}
        long = (
            (line, [*(cells[at] for at in shared.values()), cells[own], header.names[own]])
            for line, cells in rows
            for own in header.assessors
        )
        name = Message("a table with a column for each assessor")
        return self.rows_layout(name, [*shared, "grade", "assessor"], long, header)

    def _json_layout(self, finder: HeaderFinder, number: str) -> Layout:
        from workbench.formats.io.json_text import JsonCursor, records_in

        held: list[tuple[str, Any]] = []

        def are_columns(keys: list[str]) -> bool:
            """Columns with unusual names still share one index, which counts from 0."""
            indexes = {tuple(one) for _, one in held if isinstance(one, dict)}
            is_frame = len(keys) > 2 and len(indexes) == 1 and indexes.pop()[:1] == ("0",)
            return bool(finder.match(keys)) or (is_frame and not re.search(r"\d", "".join(keys)))

        def members() -> Iterator[tuple[str, Any]]:
            keys = []
            for _, key in cursor.members():
                keys.append(key)
                yield key, cursor.value()
            is_too_long = cursor.size_read > MAX_LINE
            if cursor.peek() or (is_too_long and finder.match(keys[:_MOST_COLUMNS])):
                what = Message(
                    "this is not one object of topics, or a table within {mb} MB", mb=MAX_LINE // MB
                )
                raise file_error(self.path, cursor.line, what, "write an object for each row")

        cursor = JsonCursor(map(bytes.decode, self.pieces()), self.path)
        # The first key of a record holds one value, and so may a name ahead of a list of records.
        is_record = re.match(r'\s*\{\s*"[^"]*"\s*:\s*[^\s{\[]', self.head)
        is_wrapped = re.search(r'"judgmentRatings"\s*:', self.head)
        if cursor.peek() == "[" or (is_record and not is_wrapped):
            return self._records_layout(finder, cursor.objects())
        rest = members()
        for member in rest:
            held.append(member)
            if len(held) > _MOST_COLUMNS or cursor.size_read > MAX_LINE:
                break
        else:
            if (records := records_in(dict(held), are_columns, self.path)) is not None:
                return self._records_layout(finder, ((0, record) for record in records))
        first = held[0][1] if held else None
        if isinstance(first, dict) and len(first) <= _MOST_COLUMNS and finder.match(list(first)):
            by_index = ((0, one if isinstance(one, dict) else {}) for _, one in chain(held, rest))
            return self._records_layout(finder, by_index)
        pieces = nested_pieces(chain(held, rest), number, self.report)
        return Layout(Message("JSON by topic"), _places(["topic", "document", number]), pieces)

    def _records_layout(
        self, finder: HeaderFinder, records: Iterator[tuple[int, dict[str, Any]]]
    ) -> Layout:
        first = next(records, None)
        if first is None:
            return self.rows_layout("", [listed(need)[0] for need in finder.required], [])
        keys = [key for key, value in first[1].items() if not isinstance(value, dict | list)]
        if not (header := finder.match(keys)):
            raise finder.refusal(keys)
        wanted = keys if header.assessors else [keys[at] for at in header.columns.values()]
        ignored = set(keys).difference(wanted)
        needed = [keys[at] for role, at in header.columns.items() if role not in finder.optional]

        def rows() -> Iterator[Row]:
            for line, record in chain([first], records):
                # An ignored field may hold anything, and is kept because it may tell runs apart.
                values = (repr(record.get(k)) if k in ignored else record.get(k) for k in keys)
                cells = ["" if value is None else value for value in values]
                if any(isinstance(cell, list | dict) for cell in cells):
                    what = Message("one of {keys} holds several values", keys=", ".join(wanted))
                    self.report.error(line, what, "write an object for each topic and document")
                elif header.assessors or all(map(record.__contains__, needed)):
                    yield line, list(map(str, cells))
                else:
                    what = Message("the object lacks one of {keys}", keys=", ".join(needed))
                    self.report.error(line, what, "give every object the same keys")

        if header.assessors:
            return self._by_assessor(header, rows())
        pieces = row_pieces(rows(), header.columns, len(keys), self.report)
        return Layout(Message("JSON records"), header.columns, pieces, header)

    def _headerless(self, formats: PairFormats, separators: str) -> Header | None:
        """As a spreadsheet saves lines of fields. Past three, only TREC's are unmistakable."""

        def roles(cells: list[str]) -> Sequence[str] | None:
            if cells == ["0", "1", "2"]:  # the header that pandas gives columns with no names
                return None
            is_sure = len(cells) == 3 or (len(cells) > 3 and cells[1] in ITERATIONS)
            fits = is_sure and formats.fits([cell.replace(",", ".") for cell in cells])
            return formats.lines[len(cells)][1] if fits else None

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
        is_mixed = 3 <= len(cells) < len(words) and fits(words)
        is_mixed = is_mixed and (words[1] in ITERATIONS or all(map(is_number, words)))
        if fits(cells) and (is_trec or not is_mixed):
            return Shape(len(cells), by_tabs=True)
        return Shape(len(words)) if fits(words) else None


def is_in_quotes(text: str) -> bool:
    return len(text) > 2 and text[0] == text[-1] == '"'


def is_number(text: str) -> bool:
    return not math.isnan(parse_decimal(text))


def _places(roles: Sequence[str]) -> dict[str, int]:
    return {role: at for at, role in enumerate(roles)}
