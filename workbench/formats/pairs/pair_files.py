"""Telling the format of a file of runs or grades, and where in its rows each thing is."""

import io
import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from workbench.formats.io.decimals import parse_decimal
from workbench.formats.io.fields import Shape, split_fields, split_line
from workbench.formats.io.options import ReadOptions
from workbench.formats.io.problems import Report, file_error
from workbench.formats.io.source import Text
from workbench.formats.io.table import (
    ITERATIONS,
    Header,
    HeaderFinder,
    Required,
    Row,
    headerless,
    implied,
    rows_below,
)
from workbench.formats.pairs.cells import json_rows, nested_rows, row_pieces, table_pieces
from workbench.formats.pairs.pair_rows import Layout
from workbench.messages import Message, counted, quoted

_SAMPLE_LINES = 30
_LIKE_A_RUN = re.compile(r"(\S+ ){4}[-+.\deE]+ \S+")
_LIKE_QRELS = re.compile(r"\S+ (Q?[\d.]+ \S+ -?\d+|\S+ L\d)")

Fits = Callable[[list[str]], bool]


class PairFormats(NamedTuple):
    """What a file of runs, or one of grades, can look like."""

    required: Required  # the roles of a table's columns
    optional: Sequence[str]
    number: str  # the role of the number in {topic: {document: number}}
    # The published layouts with no header, by their width: a name, and the roles of the fields.
    # TREC's comes first.
    lines: Mapping[int, tuple[str, Sequence[str]]]
    fits: Fits  # whether a line's fields are those of one of `lines`
    resembles: Fits  # whether they would be, were its numbers sound


class PairFile(Text):
    """`sample` has the first lines that are neither blank nor comments, with their numbers."""

    def __init__(self, path: str | Path, options: ReadOptions) -> None:
        super().__init__(path, options)
        # NTCIR's runs start with a line that describes the system.
        if self.first_block.startswith(b"<SYSDESC>"):
            self.first_block = re.sub(rb".*", b"", self.first_block, count=1)
        self.is_json = re.match(rb"\s*[\[{]", self.first_block) is not None
        lines = enumerate(io.BytesIO(self.first_block), 1)
        data = ((n, line.decode()) for n, line in lines if line.lstrip()[:1] not in (b"", b"#"))
        self.sample = list(islice(data, _SAMPLE_LINES))
        self.first_line, self.first_text = self.sample[0] if self.sample else (1, "")

    def layout(self, formats: PairFormats) -> Layout:
        finder = HeaderFinder(self.path, formats.required, formats.optional, self.options)
        if self.is_json:
            return self._json_layout(finder, formats.number)
        is_trec = re.match(r"\s*\S+\s+Q?0\s", self.first_text)  # whose ids may hold commas
        if not is_trec and (header := self._headerless(formats, ",;")):
            return self.table_layout(header)
        # One line alone could be a title.
        shapes = {self._shape(line, formats.fits) for _, line in self.sample[:2]}
        if len(shapes) == 1 and (shape := shapes.pop()):
            return self._line_layout(formats, shape)
        if header := finder.find(self.head) or self._headerless(formats, "\t"):
            return self.table_layout(header)
        fields = split_line(self.first_text, by_tabs=False)
        has_number = any(re.fullmatch(r"[-+L]?[\d.,]+|Q0", field) for field in fields)
        if not has_number or (len(fields) < 3 and re.search("[,;|]", self.first_text)):
            raise finder.refusal(self.head)  # the first line is more like a header than like data
        for fits in (formats.fits, formats.resembles):
            counts = Counter(filter(None, (self._shape(line, fits) for _, line in self.sample)))
            if counts:  # lines of any other shape will be reported
                return self._line_layout(formats, counts.most_common(1)[0][0])
        remedy = "write it so, with tabs if ids hold spaces, or add a header that names the columns"
        if formats.number == "grade" and _LIKE_A_RUN.fullmatch(" ".join(fields)):
            remedy = "this looks like a run, so check which file goes where"
        elif formats.number == "score" and _LIKE_QRELS.fullmatch(" ".join(fields)):
            remedy = "this looks like qrels, so check which file goes where"
        _, roles = next(iter(formats.lines.values()))
        found, usual = counted(len(fields), "field"), ", ".join(roles)
        what = Message("the line has {found}, and is not {usual}", found=found, usual=usual)
        raise file_error(self.path, self.first_line, what, remedy)

    def table_layout(self, header: Header) -> Layout:
        below = self.pieces(header.line)
        if header.assessors:
            return self.rows_layout(header, rows_below(below, header, self.report))
        return header, table_pieces(below, header, self.report)

    def rows_layout(self, header: Header, rows: Iterable[Row]) -> Layout:
        if header.assessors:
            header, rows = _row_for_each_assessor(header, rows)
        return header, row_pieces(rows, header, self.report)

    def _json_layout(self, finder: HeaderFinder, number: str) -> Layout:
        from workbench.formats.io.json_text import read_json

        records, members = read_json(self.blocks(), finder)
        if first := next(records, None):
            return self.rows_layout(*json_rows(first, records, finder, self.report))
        header = implied(["topic", "document", number], Message("JSON by topic"))
        return self.rows_layout(header, nested_rows(members, number, self.report))

    def _line_layout(self, formats: PairFormats, shape: Shape) -> Layout:
        name, roles = formats.lines[shape.width]
        for field in split_line(self.first_text, shape.by_tabs)[roles.index("document") :][:1]:
            if re.fullmatch('".+"', field):
                what = "the id {id} is in quotes, which this format takes as part of it"
                remedy = "write the file with no quotes, or add a header"
                self.report.error(self.first_line, what, remedy, id=quoted(field))

        def on_comment(report: Report, line: int, fields: list[str]) -> None:
            what = Message("the line starts with #, as a comment does, but has the fields of data")
            remedy = Message("put a space after a comment's #; for ids that start so, add a header")
            if formats.fits(fields):
                is_error = formats.number == "grade" and not self.options.lenient
                (report.error if is_error else report.warning)(line, what, remedy)

        remedy = Message(
            "write {all}, with tabs between them if ids hold spaces", all=", ".join(roles)
        )
        pieces = (partial(split_fields, p, shape, remedy, on_comment) for p in self.pieces())
        return implied(roles, name), pieces

    def _headerless(self, formats: PairFormats, separators: str) -> Header | None:
        """As a spreadsheet saves lines of fields. Past three, only TREC's are unmistakable."""

        def roles(cells: list[str]) -> Sequence[str] | None:
            if cells == ["0", "1", "2"]:  # the header that pandas gives columns with no names
                return None
            is_sure = len(cells) == 3 or (len(cells) > 3 and cells[1] in ITERATIONS)
            fits = is_sure and formats.fits([cell.replace(",", ".") for cell in cells])
            return formats.lines[len(cells)][1] if fits else None

        return headerless(self.head, separators, roles)

    def _shape(self, line: str, fits: Fits) -> Shape | None:
        words, cells = split_line(line, by_tabs=False), split_line(line, by_tabs=True)
        if self.options.lenient and len(words) >= 6 and fits(words[:6]):
            return Shape(6, surplus=True)
        # TREC's fields with a mix of tabs and spaces are not fewer fields whose ids hold spaces.
        is_trec = len(cells) > 3 and cells[1] in ITERATIONS
        is_mixed = 3 <= len(cells) < len(words) and fits(words)
        is_mixed = is_mixed and (words[1] in ITERATIONS or all(map(is_number, words)))
        if fits(cells) and (is_trec or not is_mixed):
            return Shape(len(cells), by_tabs=True)
        return Shape(len(words)) if fits(words) else None


def _row_for_each_assessor(header: Header, rows: Iterable[Row]) -> tuple[Header, Iterable[Row]]:
    shared = {role: at for role, at in header.columns.items() if role not in ("grade", "assessor")}
    name = Message("a table with a column for each assessor")
    long = implied([*shared, "grade", "assessor"], name, header.separator)
    return replace(long, line=header.line, decimal_comma=header.decimal_comma), (
        (line, [*(cells[at] for at in shared.values()), cells[own], header.names[own]])
        for line, cells in rows
        for own in header.assessors
    )


def is_number(text: str) -> bool:
    return not math.isnan(parse_decimal(text))
