"""Lines of fields with no header, as in TREC's files, split in the raw bytes with numpy."""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.arrays import Indices, Mask
from workbench.errors import InputError
from workbench.formats.io.problems import Report, file_error
from workbench.formats.io.source import Lines
from workbench.ids import SLACK, Ids
from workbench.messages import Message, counted

_TAB, _NEWLINE, _RETURN, _SPACE = b"\t\n\r "
_FIELD = re.compile(r"[^\t-\r ]+")


class Shape(NamedTuple):
    """How the lines of a file divide into fields."""

    width: int
    by_tabs: bool = False  # in a line with tabs, spaces belong to the field
    surplus: bool = False  # fields past `width` are ignored


class Fields(NamedTuple):
    """The well-formed lines of one piece of a file."""

    buffer: NDArray[np.uint8]
    # The place of the byte on either side: a row for each line, a column for each field.
    befores: NDArray[np.integer]
    afters: NDArray[np.integer]
    lines: NDArray[np.int64]

    def column(self, field: int) -> Ids:
        starts = self.befores[:, field] + 1
        return Ids(self.buffer, starts, self.afters[:, field] - starts)


Splitter = Callable[[Report], Fields]  # for one piece; it may be called on any thread


def split_line(line: str, by_tabs: bool) -> list[str]:
    """One line's fields, for telling a file's shape."""
    if by_tabs:
        return [cell.strip() for cell in line.split("\t") if _FIELD.search(cell)]
    return _FIELD.findall(line)


def packed_fields(packed: bytes, width: int, lines: NDArray[np.int64], _: Report) -> Fields:
    """Fields that each end in a NUL, `width` to a row."""
    cells = Ids.from_bytes(packed)
    starts = cells.starts.reshape(len(lines), width)
    return Fields(cells.buffer, starts - 1, starts + cells.lengths.reshape(starts.shape), lines)


def split_fields(
    numbered: Lines,
    shape: Shape,
    remedy: str,
    on_comment: Callable[[Report, int, list[str]], None],
    report: Report,
) -> Fields:
    """Skip blank lines and comments, and report lines with the wrong number of fields.

    `on_comment` is shown each comment whose # could as well be the start of an id.
    """
    first, piece = numbered
    if (nul := piece.find(b"\0")) >= 0:
        raise holds_nul(report.file, first + piece.count(b"\n", 0, nul))
    ending = b"" if piece.endswith(b"\n") else b"\n"
    buffer = np.frombuffer(b"".join([b" ", piece, ending, SLACK]), np.uint8)
    is_blank = buffer[: -len(SLACK)] <= _SPACE
    gaps, kinds = _find_gaps(buffer, is_blank, shape.by_tabs)
    befores, afters, ends_line = gaps[:-1], gaps[1:], kinds == _NEWLINE
    has_neighbours = (is_blank[1:] & is_blank[:-1]).any()
    if not has_neighbours and b"#" not in piece and _is_every(shape.width, ends_line):
        befores, afters = befores.reshape(-1, shape.width), afters.reshape(-1, shape.width)
        return Fields(buffer, befores, afters, np.arange(first, first + len(befores)))

    # A field lies between two gaps that are not neighbours.
    filled = np.flatnonzero(afters - befores > 1)
    befores, afters = befores[filled], afters[filled]
    line_ends = np.searchsorted(filled, np.flatnonzero(ends_line))  # in fields
    counts = np.diff(line_ends, prepend=0)
    firsts = line_ends - counts
    lines = np.arange(first, first + len(counts))
    is_data = counts > 0
    fits = counts >= shape.width if shape.surplus else counts == shape.width
    if b"#" in piece:
        filled = np.flatnonzero(is_data)
        starts, lengths = befores + 1, afters - befores - 1
        comments = filled[buffer[starts[firsts[filled]]] == ord("#")]
        is_data[comments] = False
        for row in comments[fits[comments] & (lengths[firsts[comments]] > 1)]:
            own = slice(firsts[row], firsts[row] + shape.width)
            on_comment(report, lines[row], Ids(buffer, starts[own], lengths[own]).tolist())

    def what(row: int) -> str:
        found = counted(counts[row], "field")
        return Message("the line has {fields}, not {width}", fields=found, width=shape.width)

    report.errors(lines, is_data & ~fits, what, remedy)
    kept = is_data & fits
    if not kept.all() or len(befores) != len(lines) * shape.width:
        fields = firsts[kept, None] + np.arange(shape.width)
        befores, afters, lines = befores[fields], afters[fields], lines[kept]
    grid = (len(lines), shape.width)
    return Fields(buffer, befores.reshape(grid), afters.reshape(grid), lines)


def holds_nul(path: object, line: int | None) -> InputError:
    return file_error(path, line, "the line holds a NUL byte", "make the file again")


def _is_every(width: int, ends_line: Mask) -> bool:
    """Whether each line has this many gaps, after the one gap that comes before them all."""
    lines = np.count_nonzero(ends_line)
    return bool(len(ends_line) == 1 + lines * width and ends_line[width::width].all())


def _find_gaps(
    text: NDArray[np.uint8], is_blank: Mask, by_tabs: bool
) -> tuple[Indices, NDArray[np.uint8]]:
    """Where the white space is, and which byte each is. Other control codes are part of a field."""
    gaps = np.flatnonzero(is_blank)
    kinds = text.take(gaps)
    is_gap = (kinds == _SPACE) | (kinds - np.uint8(_TAB) <= _RETURN - _TAB)
    if by_tabs and (kinds[1:] == _SPACE).any():
        # In a line with a tab, a stretch of nothing but spaces is inside a field.
        stretches = np.cumsum(np.diff(gaps, prepend=0) > 1)
        lines = np.cumsum(kinds == _NEWLINE)
        parts = np.bincount(stretches, is_gap & (kinds != _SPACE)) > 0
        has_tab = np.bincount(lines, kinds == _TAB) > 0
        is_gap &= parts[stretches] | ~has_tab[lines] | (stretches == 0)
    return (gaps, kinds) if is_gap.all() else (gaps[is_gap], kinds[is_gap])
