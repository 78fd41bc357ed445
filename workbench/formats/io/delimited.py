"""Lines of CSV or TSV, split into cells."""

import csv
from collections.abc import Iterable, Iterator
from itertools import repeat

from workbench.formats.io.source import MAX_LINE

csv.field_size_limit(MAX_LINE)


def split_rows(
    lines: Iterable[str], separator: str, first_line: int = 1
) -> Iterator[tuple[int, list[str] | None]]:
    """Each row's line and cells, which are None where its quotes are wrong.

    White space around a cell is dropped, unless it is inside the cell's quotes.
    """
    later, line = iter(lines), first_line
    again: list[str] = []  # after a stray quote, the lines that it swallowed are read anew
    taken: list[str] = []

    def take(_: None) -> str:
        taken.append(again.pop() if again else next(later))
        return taken[-1]

    feed = map(take, repeat(None))  # unlike a generator, this can go on after the last line
    reader = csv.reader(feed, delimiter=separator, strict=True, skipinitialspace=True)
    between = None if separator == " " else separator
    while text := again.pop() if again else next(later, ""):
        cells, span = None, 1
        if is_quoted := '"' in text:
            again.append(text)
            try:
                quoted = next(reader)
                tabs = {one.count("\t") for one in taken} if len(taken) > 1 else ()
                if separator == "\t" and len(tabs) == 1 and min(tabs) >= max(1, len(quoted) - 1):
                    raise csv.Error  # each line is a whole row, so two stray quotes have met
                cells, span = _trimmed(quoted, taken), len(taken)
            except csv.Error:
                again += reversed(taken[1:])
                # Programs often write TSV with no quoting, so there a stray quote is just text.
                is_quoted = separator not in "\t "
            taken.clear()
        yield line, cells if is_quoted else list(map(str.strip, text.split(between)))
        line += span


def _trimmed(cells: list[str], lines: list[str]) -> list[str]:
    """The csv module does not say which cells had quotes, so follow them through their `lines`."""
    trimmed = list(map(str.strip, cells))
    if trimmed != cells:
        text, at = "".join(lines), 0
        for index, cell in enumerate(cells):
            while text.startswith(" ", at):
                at += 1
            if text.startswith('"', at):
                trimmed[index] = cell
                at += cell.count('"') + 2
            at += len(cell) + 1
    return trimmed
