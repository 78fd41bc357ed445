"""The one reader of tables with a header, as programs and spreadsheets save them."""

import io
import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice, zip_longest
from operator import itemgetter, methodcaller
from pathlib import Path
from typing import NamedTuple

from workbench.errors import InputError
from workbench.formats.io.columns import ABOUT_QUERIES, ROLES, Roles, listed, match_columns
from workbench.formats.io.delimited import split_rows
from workbench.formats.io.options import DEFAULTS, ReadOptions
from workbench.formats.io.problems import Report, file_error
from workbench.formats.io.source import Lines, Text, empty_file, text_lines
from workbench.messages import Message, Remedy, chained, counted
from workbench.tables import unguard_formula
from workbench.terms import term

Row = tuple[int, list[str]]  # the line that it starts on, and its cells
Required = Sequence[str | tuple[str, ...]]  # a tuple asks for any one of its roles

ITERATIONS = ("0", "Q0")  # what the second field of TREC's runs and qrels usually holds
_TABLE, _NO_HEADER = Message("a table"), Message("a table with no header")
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
    """What a file's columns hold, whether or not it has a line that names them."""

    line: int  # 0 where the rows have none above them
    separator: str  # a space stands for any run of white space, and "" for a file that is no table
    names: list[str]
    columns: dict[str, int]  # from each role found to its position
    decimal_comma: bool = False  # whether the table shows that 1,234 is not a thousand and more
    assessors: Sequence[int] = ()  # the columns of grades, where each assessor has one
    format: str = _TABLE
    # In lines whose quotes are just text: how one divides, and whether it is to be passed over.
    split: Callable[[str], list[str]] | None = None
    is_skipped: Callable[[str], bool] = methodcaller("startswith", "# ")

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

    path: str | Path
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
        claims = self.claims(names, self.optional)
        if self.missing(claims):
            return None
        for role, found in claims.items():
            chosen = listed(self.options.columns.get(role, ""))
            if len(found) < len(chosen):
                absent = chained("{one} or no {other}", map(repr, chosen))
                what = Message("there is no column {chosen}", chosen=absent)
                remedy = Remedy("choose one of {names}", names=", ".join(names))
                raise file_error(self.path, line, what, remedy)
            if len(found) > (max(1, len(chosen)) if role == "grade" else 1):
                raise self.rivalry([names[at].strip() for at in found], role, line)
        columns = {role: found[0] for role, found in claims.items() if found}
        grades = claims.get("grade", [])
        return Header(line, ",", names, columns, assessors=grades if len(grades) > 1 else ())

    def rivalry(self, names: list[str], role: str, line: int) -> InputError:
        rivals = chained("{one} and {other}", map(repr, names))
        what = Message(
            "the columns {names} could each be the {role}", names=rivals, role=term(role)
        )
        likeliest = max(names, key=lambda name: bool(ABOUT_QUERIES.search(name.casefold())))
        remedy = Remedy("choose between the columns", role=role, rival=likeliest)
        return file_error(self.path, line, what, remedy if len(set(names)) > 1 else "rename one")

    def likeliest(self, head: str) -> Header:
        """The early line that names most of the required roles. Ambiguous ones are left out."""
        if not head.strip():
            raise empty_file(self.path, "table")
        lines = [*_possible_headers(head), (1, ",", [head.strip().partition("\n")[0]])]
        line, separator, cells = max(
            lines, key=lambda one: sum(map(bool, self.claims(one[2]).values()))
        )
        columns = {role: found[0] for role, found in self.claims(cells).items() if len(found) == 1}
        return _completed(Header(line, separator, cells, columns), head, separator)

    def refusal(self, head: str | list[str], line: int = 1) -> InputError:
        """The error for a file's start, or for JSON keys, in which no header was found."""
        header = self.likeliest(head) if isinstance(head, str) else Header(line, "", head, {})
        shown = ", ".join(repr(name[:30]) for name in header.names[:12])
        if not (missing := self.missing(self.claims(header.names))):
            what = Message("{shown} is no header of a table", shown=shown)
            return file_error(self.path, header.line, what, "check the line")
        roles = chained("{one} or for the {other}", map(term, missing))
        what = Message(
            "found no column for the {missing} among {shown}", missing=roles, shown=shown
        )
        return file_error(
            self.path, header.line, what, Remedy("add a header, or choose the columns")
        )

    def claims(self, names: Sequence[str], further: Sequence[str] = ()) -> dict[str, list[int]]:
        wanted = chain(*map(listed, self.required), further)
        return match_columns(names, wanted, self.options.columns, self.roles)

    def missing(self, claims: dict[str, list[int]]) -> list[str]:
        needs = (need for need in map(listed, self.required) if not any(map(claims.get, need)))
        return [chained("{one} or {other}", need) for need in needs]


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
            return _completed(implied(names), head, separator)
    return None


def implied(roles: Sequence[str], format: str = _NO_HEADER, separator: str = "") -> Header:
    """The header of rows that have these roles in this order."""
    columns = {role: at for at, role in enumerate(roles)}
    return Header(0, separator, list(roles), columns, format=format)


def bare_header(head: str, names: list[str], split: Callable[[str], list[str]]) -> Header:
    """The header that lines of `names` lack. Their quotes are text, unless every cell has them."""
    header = implied(names, separator="\t")
    return header if is_all_quoted(head) else replace(header, split=split)


def two_ids(head: str, roles: list[str], has_rest: bool = False) -> Header:
    """The header that lines of two ids lack. With `has_rest`, whatever follows them is ignored."""

    def names(cells: list[str]) -> list[str] | None:
        rest = ["text"] * (len(cells) - 2) * has_rest
        fits = len(cells) == 2 + len(rest) and re.fullmatch(r"[^ ,;]+", cells[0])
        return roles + rest if fits else None

    # Ids that are parted by tabs may hold spaces.
    between = "\t" if "\t" in head.lstrip().partition("\n")[0] else None
    whole = methodcaller("split", between)
    split = (lambda line: line.split(between, 2)[:2]) if has_rest else whole
    return headerless(head, ",;", names) or bare_header(head, roles, split)


def read_table(
    finder: HeaderFinder, kind: str, guess: Callable[[str], Header] | None = None, **shown: str
) -> Iterator[tuple[int, Sequence[str], Header]]:
    """The rows of a file of `kind`. The cells of the finder's roles come first, even if absent.

    `guess` gives the header where the file has none. `shown` has other words for the roles.
    """
    with Text(finder.path, finder.options) as text:
        if not (header := finder.find(text.head) or (guess and guess(text.head))):
            raise finder.refusal(text.head)
        order = [header.columns.get(str(role), -1) for role in (*finder.required, *finder.optional)]
        in_order = itemgetter(*order, *(at for at in range(len(header.names)) if at not in order))
        rows = read_rows(text, header)
        if not (first := next(rows, None)):
            raise empty_file(finder.path, kind)
        record = {shown.get(role, role): first[1][at] for role, at in header.columns.items()}
        finder.options.report(text.path, header.format, **record)
        for line, cells in chain([first], rows):
            cells.append("")
            yield line, in_order(cells), header


def read_rows(text: Text, header: Header) -> Iterator[Row]:
    """The rows under `header`. Faults are raised at the end."""
    yield from rows_below(text.pieces(header.line), header, text.report)
    text.report.raise_errors()


def rows_below(pieces: Iterable[Lines], header: Header, report: Report) -> Iterator[Row]:
    """The sound rows, given pieces that start below the header."""
    lines, width, separator = text_lines(pieces), len(header.names), header.separator
    rows = split_rows(lines, separator, header.line + 1)
    remedy = Message("give it one for each column, and quote any that holds {it!r}", it=separator)
    if split := header.split:
        skips, strip, numbered = header.is_skipped, str.strip, enumerate(lines, 1)
        rows = ((n, [*map(strip, split(text))]) for n, text in numbered if not skips(text))
        names = ", ".join(header.names)
        remedy = Message("write {names} on one line, or add a header", names=names)
    for line, cells in rows:
        if cells is None:
            what = Message("a quoted cell is not closed properly")
            report.error(line, what, "close it, and double any quote inside a cell")
        elif not any(cells) or (header.line and cells == header.names):
            continue
        elif len(cells) == width or (len(cells) > width and not "".join(cells[width:]).strip()):
            del cells[width:]
            if separator != "\t" and "'" in "".join(cells):
                cells = list(map(unguard_formula, cells))
            yield line, cells
        else:
            found = counted(len(cells), "cell")
            report.error(line, "the row has {cells}, not {width}", remedy, cells=found, width=width)


def is_all_quoted(head: str) -> bool:
    first = [line for line in _head_lines(head) if line.strip()]
    return bool(first) and all(map(_ALL_QUOTED.fullmatch, first[:5]))


def _head_lines(head: str) -> list[str]:
    return list(islice(io.StringIO(head[:_HEAD_SIZE], newline="\n"), _HEAD_LINES))


def _possible_headers(head: str) -> list[tuple[int, str, list[str]]]:
    """Each early line, split in each way that could make it a header."""
    lines = _head_lines(head)
    found = []
    for separator in _SEPARATORS:
        rivals = {"\t": "", " ": "\t,;|"}.get(separator, "\t")
        widest_above = 0
        for line, (text, below) in enumerate(zip_longest(lines, lines[1:], fillvalue=""), 1):
            if text.startswith("#") and (separator == " " or separator not in below):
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
