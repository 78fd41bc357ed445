"""The one reader of tables with a header, as programs and spreadsheets save them.

with open_text(path, options) as text:
    header = require_header(text.head, path, ["topic", "document"], ["note"], options)
    for line, cells in read_rows(text, path, header):
        topic = cells[header.columns["topic"]]
"""

import io
import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import NamedTuple

from workbench.errors import InputError, Problem
from workbench.formats.columns import ROLES, Roles, candidates, plain
from workbench.formats.delimited import split_rows
from workbench.formats.options import DEFAULTS, ReadOptions
from workbench.formats.source import Text, empty_file, open_text
from workbench.tables import unguard_formula
from workbench.wording import counted

Row = tuple[int, list[str]]  # the line that it starts on, and its cells
Required = Sequence[str | tuple[str, ...]]  # a tuple asks for any one of its roles

ITERATIONS = ("0", "Q0")  # what the second field of TREC's runs and qrels usually holds
MAX_PROBLEMS = 20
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


class Preview(NamedTuple):
    header: Header
    rows: list[list[str]]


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
        if columns := _columns(cells, path, line, required, optional, options, roles):
            return _header(head, line, separator, cells, columns)
    return None


def named_header(
    keys: list[str], path: object, required: Required, optional: Sequence[str], options: ReadOptions
) -> Header | None:
    """The keys of a JSON object as a header, if they have the `required` roles."""
    columns = _columns(keys, path, 1, required, optional, options, ROLES)
    return Header(1, ",", keys, columns) if columns else None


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
            return _header(head, 0, separator, list(names), columns)
    return None


def require_header(
    head: str,
    path: object,
    required: Required,
    optional: Sequence[str] = (),
    options: ReadOptions = DEFAULTS,
    roles: Roles = ROLES,
) -> Header:
    header = find_header(head, path, required, optional, options, roles)
    if header is None:
        raise no_header(head, path, required)
    return header


def no_header(head: str, path: object, required: Required) -> InputError:
    """The error for a file in which `find_header` found nothing."""
    likeliest = _likeliest_header(head)
    if likeliest is None:
        return empty_file(path, "table")
    line, _, cells = likeliest
    needs = " and ".join(need if isinstance(need, str) else " or ".join(need) for need in required)
    shown = ", ".join(repr(cell.strip()[:30]) for cell in cells[:12])
    what = f"found no header with columns for {needs}, only {shown}"
    return InputError.at(path, line, what, "add one, or name columns with --column ROLE=NAME")


def read_rows(
    lines: Iterable[str], path: object, header: Header, problems: list[Problem] | None = None
) -> Iterator[Row]:
    """The rows under `header`, given all the file's lines with their endings.

    Faulty rows are added to `problems`, or else raised together at the end.
    """
    return rows_below(islice(lines, header.line, None), path, header, problems)


def rows_below(
    lines: Iterable[str], path: object, header: Header, problems: list[Problem] | None
) -> Iterator[Row]:
    """As `read_rows`, given just the lines below the header."""
    faults = [] if problems is None else problems
    width, separator = len(header.names), header.separator
    for line, cells in split_rows(lines, separator, header.line + 1):
        if cells is None:
            remedy = "close it, and double any quote inside a cell"
            faults.append(Problem(str(path), line, "a quoted cell is not closed rightly", remedy))
        elif not "".join(cells).strip() or cells == header.names:
            continue
        elif len(cells) == width or (len(cells) > width and not "".join(cells[width:]).strip()):
            del cells[width:]
            if separator != "\t" and "'" in "".join(cells):
                cells = list(map(unguard_formula, cells))
            yield line, cells
        else:
            what = f"the row has {counted(len(cells), 'cell')}, not {width}"
            remedy = f"give it one for each column, and quote any that holds {separator!r}"
            faults.append(Problem(str(path), line, what, remedy))
        if problems is None and len(faults) >= MAX_PROBLEMS:
            break
    if problems is None and faults:
        raise InputError(faults)


def is_all_quoted(head: str) -> bool:
    """In a TSV with no header, quotes are text unless every cell has them."""
    first = [line for line in _head_lines(head) if line.strip()]
    return bool(first) and all(map(_ALL_QUOTED.fullmatch, first[:5]))


def bare_lines(text: Text) -> Iterator[tuple[int, str]]:
    """The numbered lines of a TSV with no header, less any quotes around all its cells."""
    if is_all_quoted(text.head):
        return ((line, "\t".join(cells or ())) for line, cells in split_rows(text, "\t"))
    return enumerate(text, 1)


def preview(
    path: str | Path, wanted: Sequence[str], options: ReadOptions = DEFAULTS, rows: int = 5
) -> Preview:
    """A table's header and first rows. Roles that are missing or ambiguous are left out."""
    with open_text(path, options) as text:
        best = max(
            _possible_headers(text.head),
            key=lambda row: sum(map(bool, _claims(row[2], wanted, options, ROLES).values())),
            default=None,
        )
        if best is None or not any(_claims(best[2], wanted, options, ROLES).values()):
            best = _likeliest_header(text.head)
        if best is None:
            raise no_header(text.head, path, wanted)
        claims = _claims(best[2], wanted, options, ROLES)
        columns = {role: found[0] for role, found in claims.items() if len(found) == 1}
        header = _header(text.head, *best, columns)
        first = islice(read_rows(text, path, header, problems=[]), rows)
        return Preview(header, [cells for _, cells in first])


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


def _likeliest_header(head: str) -> tuple[int, str, list[str]] | None:
    lone_cell = [(1, ",", [head.strip().partition("\n")[0]])] if head.strip() else []
    return next(iter(_possible_headers(head) + lone_cell), None)


def _columns(
    cells: list[str],
    path: object,
    line: int,
    required: Required,
    optional: Sequence[str],
    options: ReadOptions,
    roles: Roles,
) -> dict[str, int]:
    """From each role to its column. It is empty unless `cells` name all the `required` roles."""
    choices = [(need,) if isinstance(need, str) else need for need in required]
    claims = _claims(cells, [*chain(*choices), *optional], options, roles)
    if not all(any(claims[role] for role in choice) for choice in choices):
        return {}
    _check_claims(claims, cells, path, line, options)
    return {role: found[0] for role, found in claims.items() if found}


def _claims(
    cells: Sequence[str], wanted: Sequence[str], options: ReadOptions, roles: Roles
) -> dict[str, list[int]]:
    """For each role, the columns that could hold it. A column serves one role only."""
    names = [plain(cell) for cell in cells]
    claims = {}
    for role in sorted(wanted, key=lambda role: role not in options.columns):
        if name := options.columns.get(role):
            exact = [at for at, cell in enumerate(cells) if cell.strip() == name]
            claims[role] = exact or [at for at, own in enumerate(names) if own == plain(name) != ""]
        else:
            claims[role] = candidates(names, roles.get(role, [plain(role)]))
        if len(claims[role]) == 1:
            names[claims[role][0]] = ""
    return claims


def _check_claims(
    claims: dict[str, list[int]], cells: list[str], path: object, line: int, options: ReadOptions
) -> None:
    for role, found in claims.items():
        if len(found) > 1:
            names = [cells[at].strip() for at in found]
            what = f"the columns {' and '.join(map(repr, names))} could each be the {role}"
            remedy = f"choose with --column ROLE=NAME, such as --column {role}={names[0]}"
            raise InputError.at(path, line, what, remedy if len(set(names)) > 1 else "rename one")
        if not found and role in options.columns:
            what = f"there is no column {options.columns[role]!r}"
            raise InputError.at(path, line, what, f"give --column one of {', '.join(cells)}")


def _header(
    head: str, line: int, separator: str, cells: list[str], columns: dict[str, int]
) -> Header:
    names = [cell.strip() for cell in cells]
    while not names[-1]:
        names.pop()
    below = io.StringIO(head[:_HEAD_SIZE], newline="\n")
    decimal_comma = separator == ";" or any(
        _DECIMAL_COMMA.fullmatch(cell) and not _GROUPED.fullmatch(cell)
        for _, row in split_rows(islice(below, line, None), separator)
        for cell in row or ()
    )
    return Header(line, separator, names, columns, decimal_comma)
