"""The one reader of tables with a header, as programs and spreadsheets save them."""

import io
import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice, zip_longest
from pathlib import Path

from workbench.errors import InputError
from workbench.formats.io.columns import ROLES, Roles, listed, match_columns
from workbench.formats.io.delimited import split_rows
from workbench.formats.io.options import DEFAULTS, ReadOptions
from workbench.formats.io.problems import Report, file_error
from workbench.formats.io.source import Text, empty_file, open_text
from workbench.messages import Message, Remedy, counted
from workbench.tables import unguard_formula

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
        return "a table" if self.line else "a table with no header"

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


def find_header(
    head: str,
    path: object,
    required: Required,
    optional: Sequence[str] = (),
    options: ReadOptions = DEFAULTS,
    roles: Roles = ROLES,
) -> Header | None:
    """The header with the `required` roles, if `head`, the start of a file, holds one."""
    for line, separator, cells in _possible_headers(head):
        if header := named_header(cells, path, required, optional, options, roles, line):
            return _completed(header, head, separator)
    return None


def named_header(
    names: list[str],
    path: object,
    required: Required,
    optional: Sequence[str] = (),
    options: ReadOptions = DEFAULTS,
    roles: Roles = ROLES,
    line: int = 1,
) -> Header | None:
    """Cells, or the keys of a JSON object, as a header if they have the `required` roles."""
    claims = match_columns(names, [*_all_roles(required), *optional], options.columns, roles)
    if _missing(required, claims):
        return None
    for role, found in claims.items():
        chosen = listed(options.columns.get(role, ""))
        if len(found) < len(chosen):
            what = Message("there is no column {chosen}", chosen=" or no ".join(map(repr, chosen)))
            raise file_error(
                path, line, what, Remedy("choose one of {names}", names=", ".join(names))
            )
        if len(found) > (max(1, len(chosen)) if role == "grade" else 1):
            rivals = [names[at].strip() for at in found]
            what = Message(
                "the columns {rivals} could each be the {role}",
                rivals=" and ".join(map(repr, rivals)),
                role=role,
            )
            remedy = Remedy("choose between the columns", role=role, rival=rivals[0])
            raise file_error(
                path, line, what, remedy if len(set(rivals)) > 1 else Message("rename one")
            )
    columns = {role: found[0] for role, found in claims.items() if found}
    grades = claims.get("grade", [])
    return Header(line, ",", names, columns, assessors=grades if len(grades) > 1 else ())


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
    with open_text(path, options) as text:
        header = find_header(text.head, path, required, optional, options, roles)
        if header is None:
            raise no_header(text.head, path, required, options, roles)
        others = [at for at in range(len(header.names)) if at not in header.columns.values()]
        for line, cells in read_rows(text, path, header):
            by_role = {role: cells[at] for role, at in header.columns.items()}
            yield line, by_role, [cells[at] for at in others]


def likeliest_header(
    head: str, wanted: Sequence[str], options: ReadOptions = DEFAULTS, roles: Roles = ROLES
) -> Header | None:
    """The early line that names most of the `wanted` roles. Ambiguous ones are left out."""
    lone_cell = [(1, ",", [head.strip().partition("\n")[0]])] if head.strip() else []
    headers = []
    for line, separator, cells in _possible_headers(head) + lone_cell:
        claims = match_columns(cells, wanted, options.columns, roles)
        columns = {role: found[0] for role, found in claims.items() if len(found) == 1}
        headers.append((sum(map(bool, claims.values())), Header(line, separator, cells, columns)))
    if not headers:
        return None
    best = max(headers, key=lambda each: each[0])[1]
    return _completed(best, head, best.separator)


def no_header(
    head: str | list[str],
    path: object,
    required: Required,
    options: ReadOptions = DEFAULTS,
    roles: Roles = ROLES,
) -> InputError:
    """The error for a file's start, or for JSON keys, in which no header was found."""
    wanted = _all_roles(required)
    if isinstance(head, list):
        line, names = 1, head
    elif header := likeliest_header(head, wanted, options, roles):
        line, names = header.line, header.names
    else:
        return empty_file(path, "table")
    missing = _missing(required, match_columns(names, wanted, options.columns, roles))
    shown = ", ".join(repr(name[:30]) for name in names[:12])
    if not missing:
        what = Message("{shown} is no header of a table", shown=shown)
        return file_error(path, line, what, "check the line")
    what = Message(
        "found no column for the {missing} among {shown}",
        missing=" or for the ".join(missing),
        shown=shown,
    )
    return file_error(path, line, what, Remedy("add a header, or choose the columns"))


def read_rows(lines: Iterable[str], path: object, header: Header) -> Iterator[Row]:
    """The rows under `header`, given all the file's lines. Faults are raised at the end."""
    report = Report(path)
    yield from rows_below(islice(lines, header.line, None), header, report)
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


def _all_roles(required: Required) -> list[str]:
    return list(chain.from_iterable(map(listed, required)))


def _missing(required: Required, claims: dict[str, list[int]]) -> list[str]:
    return [" or ".join(need) for need in map(listed, required) if not any(map(claims.get, need))]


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
