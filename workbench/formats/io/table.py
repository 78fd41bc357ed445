"""The one reader of tables with a header, as programs and spreadsheets save them."""

import io
import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import NamedTuple

from workbench.errors import InputError
from workbench.formats.io.columns import ROLES, Roles, listed, match_columns
from workbench.formats.io.delimited import split_rows
from workbench.formats.io.options import DEFAULTS, ReadOptions
from workbench.formats.io.problems import Report, file_error
from workbench.formats.io.source import Text, empty_file, open_text
from workbench.messages import Message, Remedy, chained, counted
from workbench.tables import unguard_formula
from workbench.terms import term

Row = tuple[int, list[str]]  # the line that it starts on, and its cells
Required = Sequence[str | tuple[str, ...]]  # a tuple asks for any one of its roles

ITERATIONS = ("0", "Q0")  # what the second field of TREC's runs and qrels usually holds
_SEPARATORS = "\t,;| "
_HEAD_LINES = 30
_HEAD_SIZE = 1 << 16
_ALL_QUOTED = re.compile(r'("([^"]|"")*+"\t)+"([^"]|"")*+"\s*')
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
# With a decimal mark that is not the one between thousands, as in 1,234.5 and 1.234,5.
_THOUSANDS = re.compile(r"[+-]?\d{1,3}([,.'\s])\d{3}(\1\d{3})*(?!\1)[.,]\d+")
_DECIMAL_COMMA = re.compile(r"[+-]?\d*,\d+([eE][+-]?\d+)?")


@dataclass(frozen=True)
class Header:
    line: int  # 0 where the rows have none above them
    separator: str  # a space stands for any run of white space
    names: list[str]
    columns: dict[str, int]  # from each role found to its position
    decimal_comma: bool = False  # whether the table shows that 1,234 is not a thousand and more
    assessors: Sequence[int] = ()  # the columns of grades, where each assessor has one

    @property
    def format(self) -> str:
        return Message("a table") if self.line else Message("a table with no header")

    def ignored(self) -> list[str]:
        return [
            name for at, name in enumerate(self.names) if name and at not in self.columns.values()
        ]

    def number(self, cell: str) -> float:
        """The value of a cell, with a decimal point or comma. NaN stands for what is no number."""
        cell = cell.strip().replace("−", "-")
        if thousands := _THOUSANDS.fullmatch(cell):
            cell = cell.replace(thousands[1], "")
        if "_" in cell or (_GROUPED.fullmatch(cell) and not self.decimal_comma):
            return math.nan
        try:
            return float(cell.replace(",", "."))
        except ValueError:
            return math.nan


class HeaderFinder(NamedTuple):
    """Looks in one file for a header that has the `required` roles."""

    path: object
    required: Required
    optional: Sequence[str] = ()
    options: ReadOptions = DEFAULTS
    roles: Roles = ROLES

    def find(self, head: str) -> Header | None:
        """The header, if `head`, the start of the file, holds one."""
        for line, separator, cells in _possible_headers(head):
            if header := self.match(cells, line):
                return _completed(header, head, separator)
        return None

    def match(self, names: list[str], line: int = 1) -> Header | None:
        """Cells, or the keys of a JSON object, as a header if they have the required roles."""
        claims = self._claims(names, self.optional)
        if self._missing(claims):
            return None
        for role, found in claims.items():
            chosen = listed(self.options.columns.get(role, ""))
            if len(found) < len(chosen):
                absent = chained("{one} or no {other}", map(repr, chosen))
                what = Message("there is no column {chosen}", chosen=absent)
                remedy = Remedy("choose one of {names}", names=", ".join(names))
                raise file_error(self.path, line, what, remedy)
            if len(found) > (max(1, len(chosen)) if role == "grade" else 1):
                rivals = [names[at].strip() for at in found]
                what = Message(
                    "the columns {rivals} could each be the {role}",
                    rivals=chained("{one} and {other}", map(repr, rivals)),
                    role=term(role),
                )
                remedy = Remedy("choose between the columns", role=role, rival=rivals[0])
                raise file_error(
                    self.path, line, what, remedy if len(set(rivals)) > 1 else Message("rename one")
                )
        columns = {role: found[0] for role, found in claims.items() if found}
        grades = claims.get("grade", [])
        return Header(line, ",", names, columns, assessors=grades if len(grades) > 1 else ())

    def likeliest(self, head: str) -> Header | None:
        """The early line that names most of the required roles. Ambiguous ones are left out."""

        def roles_named(cells: list[str]) -> int:
            return sum(map(bool, self._claims(cells).values()))

        lone_cell = [(1, ",", [head.strip().partition("\n")[0]])] if head.strip() else []
        lines = _possible_headers(head) + lone_cell
        if not lines:
            return None
        line, separator, cells = max(lines, key=lambda one: roles_named(one[2]))
        columns = {role: found[0] for role, found in self._claims(cells).items() if len(found) == 1}
        return _completed(Header(line, separator, cells, columns), head, separator)

    def refusal(self, head: str | list[str]) -> InputError:
        """The error for a file's start, or for JSON keys, in which no header was found."""
        if isinstance(head, list):
            line, names = 1, head
        elif header := self.likeliest(head):
            line, names = header.line, header.names
        else:
            return empty_file(self.path, "table")
        missing = self._missing(self._claims(names))
        shown = ", ".join(repr(name[:30]) for name in names[:12])
        if not missing:
            what = Message("{shown} is no header of a table", shown=shown)
            return file_error(self.path, line, what, "check the line")
        what = Message(
            "found no column for the {missing} among {shown}",
            missing=chained("{one} or for the {other}", map(term, missing)),
            shown=shown,
        )
        return file_error(self.path, line, what, Remedy("add a header, or choose the columns"))

    def _claims(self, names: list[str], further: Sequence[str] = ()) -> dict[str, list[int]]:
        wanted = chain(*map(listed, self.required), further)
        return match_columns(names, wanted, self.options.columns, self.roles)

    def _missing(self, claims: dict[str, list[int]]) -> list[str]:
        needs = map(listed, self.required)
        return [
            chained("{one} or {other}", need) for need in needs if not any(map(claims.get, need))
        ]


def headerless(
    head: str, separators: str, roles: Callable[[list[str]], Sequence[str] | None]
) -> Header | None:
    """The header that a table lacks, if `roles` gives the same for each of its first two rows."""
    lines = [line for line in _head_lines(head) if line.strip(f"{separators} \r\n")]
    for separator in separators:
        if separator != "\t" and "\t" in "".join(lines[:2]):
            continue
        rows = [cells or [] for _, cells in islice(split_rows(lines, separator), 2)]
        if rows and (names := roles(rows[0])) and roles(rows[-1]) == names:
            columns = {role: at for at, role in enumerate(names)}
            return _completed(Header(0, separator, list(names), columns), head, separator)
    return None


def read_table(
    path: str | Path,
    required: Required,
    optional: Sequence[str] = (),
    options: ReadOptions = DEFAULTS,
    roles: Roles = ROLES,
) -> Iterator[tuple[int, dict[str, str], list[str]]]:
    """For each row of a file with a header: its line, its cells by role, and its other cells."""
    finder = HeaderFinder(path, required, optional, options, roles)
    with open_text(path, options) as text:
        if not (header := finder.find(text.head)):
            raise finder.refusal(text.head)
        others = [at for at in range(len(header.names)) if at not in header.columns.values()]
        for line, cells in read_rows(text, header):
            by_role = {role: cells[at] for role, at in header.columns.items()}
            yield line, by_role, [cells[at] for at in others]


def read_rows(text: Text, header: Header) -> Iterator[Row]:
    """The rows under `header`. Faults are raised at the end."""
    report = Report(text.path)
    yield from rows_below(islice(text, header.line, None), header, report)
    report.raise_errors()


def rows_below(lines: Iterable[str], header: Header, report: Report) -> Iterator[Row]:
    """The sound rows, given just the lines below the header with their endings."""
    width, separator = len(header.names), header.separator
    for line, cells in split_rows(lines, separator, header.line + 1):
        if cells is None:
            what = Message("a quoted cell is not closed properly")
            report.error(line, what, "close it, and double any quote inside a cell")
        elif not "".join(cells).strip() or cells == header.names:
            continue
        elif len(cells) == width or (len(cells) > width and not "".join(cells[width:]).strip()):
            del cells[width:]
            if separator != "\t" and "'" in "".join(cells):
                cells = list(map(unguard_formula, cells))
            yield line, cells
        else:
            report.error(
                line,
                "the row has {cells}, not {width}",
                "give it one for each column, and quote any that holds {separator!r}",
                cells=counted(len(cells), "cell"),
                width=width,
                separator=separator,
            )


def is_all_quoted(head: str) -> bool:
    """In a TSV with no header, quotes are text unless every cell has them."""
    first = [line for line in _head_lines(head) if line.strip()]
    return bool(first) and all(map(_ALL_QUOTED.fullmatch, first[:5]))


def bare_lines(text: Text) -> Iterator[tuple[int, str]]:
    """The numbered lines of a TSV with no header, less any quotes around all its cells."""
    if is_all_quoted(text.head):
        return ((line, "\t".join(cells or ())) for line, cells in split_rows(text, "\t"))
    return enumerate(text, 1)


def _head_lines(head: str) -> list[str]:
    return list(islice(io.StringIO(head[:_HEAD_SIZE], newline="\n"), _HEAD_LINES))


def _possible_headers(head: str) -> list[tuple[int, str, list[str]]]:
    """Each early line, split in each way that could make it a header."""
    lines = _head_lines(head)
    stated = re.match(r'"?sep=([^\w"\r\n])"?\W*?\n', head[:100], re.I)
    found = []
    for separator in stated[1] if stated else _SEPARATORS:
        rivals = {"\t": "", " ": "\t,;|"}.get(separator, "\t")
        widest_above = 0
        for line, (text, below) in enumerate(zip_longest(lines, lines[1:], fillvalue=""), 1):
            is_comment = text.startswith("#") and (separator == " " or separator not in below)
            if is_comment or (stated and line == 1):
                continue
            cells = next(split_rows([text], separator))[1] or []
            filled = sum(bool(cell.strip()) for cell in cells)
            # A title is narrower than the header or stands apart; rows as wide are data.
            fits = widest_above < filled
            if separator == " ":
                fits = not widest_above and not any(map(str.isdigit, cells))
            if filled > 1 and fits and not any(rival in text for rival in rivals):
                found.append((line, separator, cells))
            widest_above = max(widest_above, filled) if filled else 0
    # Any title splits at its spaces, so that comes last.
    return sorted(found, key=lambda row: (row[1] == " ", row[0], -len(row[2])))


def _completed(header: Header, head: str, separator: str) -> Header:
    names = [cell.strip() for cell in header.names]
    while not names[-1]:
        names.pop()
    below = io.StringIO(head[:_HEAD_SIZE], newline="\n")
    decimal_comma = separator == ";" or any(
        _DECIMAL_COMMA.fullmatch(cell) and not _GROUPED.fullmatch(cell)
        for _, row in split_rows(islice(below, header.line, None), separator)
        for cell in row or ()
    )
    return replace(header, separator=separator, names=names, decimal_comma=decimal_comma)
