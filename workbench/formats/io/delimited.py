"""Lines of CSV or TSV, split into cells."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator

from workbench.formats.io.source import MAX_LINE

csv.field_size_limit(MAX_LINE)


def split_rows(
    lines: Iterable[str], separator: str, first_line: int = 1
) -> Iterator[tuple[int, list[str] | None]]:
    """Each row's line and cells, which are None where its quotes are wrong.

    White space around a cell is dropped, unless it is inside the cell's quotes.
    """
    feed = _Feed(lines)
    reader = csv.reader(feed, delimiter=separator, strict=True, skipinitialspace=True)
    between = None if separator == " " else separator
    line = first_line
    while text := feed.next_row():
        cells: list[str] | None = list(map(str.strip, text.split(between)))
        span = 1
        if '"' in text:
            feed.again.appendleft(text)
            try:
                cells, span = _trimmed(next(reader), feed.taken), len(feed.taken)
                tabs = {taken.count("\t") for taken in feed.taken} if span > 1 else set()
                if separator == "\t" and len(tabs) == 1 and min(tabs) >= max(1, len(cells) - 1):
                    raise csv.Error  # each line is a whole row, so two stray quotes have met
            except csv.Error:
                feed.again.extendleft(reversed(feed.taken[1:]))
                # Programs often write TSV with no quoting, so there a stray quote is just text.
                cells = list(map(str.strip, text.split(between))) if separator in "\t " else None
                span = 1
        yield line, cells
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


class _Feed:
    """Lines for the csv module, kept so that those after a stray quote can be read again."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._lines = iter(lines)
        self.again: deque[str] = deque()
        self.taken: list[str] = []

    def next_row(self) -> str:
        self.taken.clear()
        return self.again.popleft() if self.again else next(self._lines, "")

    def __iter__(self) -> "_Feed":
        return self

    def __next__(self) -> str:
        self.taken.append(self.again.popleft() if self.again else next(self._lines))
        return self.taken[-1]
