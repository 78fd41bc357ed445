"""A result that is a table, built once and rendered for programs, spreadsheets or people."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from importlib import import_module
from itertools import islice
from typing import Any

from workbench.messages import Message, counted

Cell = str | int | float | None
_ROWS_IN_A_NOTEBOOK = 60
_ROWS_IN_A_PIECE = 5000

# A spreadsheet takes text that starts like this for a formula, and a leading apostrophe stops
# that. Text that already starts with apostrophes gains one more, so the guard can be undone.
_FORMULA_START = re.compile(r"'*[=+\-@\t\r]")


@dataclass(frozen=True)
class Table:
    """`notes` are remarks for the reader, shown beside the rows and never among them."""

    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    notes: Sequence[str] = ()

    def records(self) -> list[dict[str, Cell]]:
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]

    def is_numeric(self, column: int) -> bool:
        return any(isinstance(row[column], int | float) for row in self.rows)

    def to_json(self) -> str:
        return json.dumps(self.records(), ensure_ascii=False, allow_nan=False) + "\n"

    def to_tsv(self) -> str:
        return _delimited([self.columns, *self.rows], "\t")

    def to_csv(self) -> str:
        """For spreadsheets, so no text can become a formula."""
        return _delimited((map(_guard_formula, row) for row in [self.columns, *self.rows]), ",")

    def to_pandas(self) -> Any:
        """A DataFrame. pandas is the caller's to install."""
        return import_module("pandas").DataFrame(map(list, self.rows), columns=list(self.columns))

    def __str__(self) -> str:
        return self.to_tsv() + "\n".join(self.notes)

    def _repr_html_(self) -> str:
        """For notebooks. The classes keep Jupyter from taking dollar signs for mathematics."""
        from html import escape  # slow to import

        def row(tag: str, cells: Iterable[Cell]) -> str:
            return f"<tr>{''.join(f'<{tag}>{escape(cell_text(c))}</{tag}>' for c in cells)}</tr>"

        body = "".join(row("td", cells) for cells in self.rows[:_ROWS_IN_A_NOTEBOOK])
        more = len(self.rows) - _ROWS_IN_A_NOTEBOOK
        cut = [Message("And {rows}.", rows=counted(more, "more row"))] if more > 0 else []
        notes = "".join(f"<p>{escape(note)}</p>" for note in [*cut, *self.notes])
        table = f"<table><thead>{row('th', self.columns)}</thead><tbody>{body}</tbody></table>"
        return f'<div class="tex2jax_ignore mathjax_ignore">{table}{notes}</div>'


class Tabular(ABC):
    """A result that converts to a DataFrame and displays as a table."""

    @abstractmethod
    def table(self) -> Table: ...

    def to_pandas(self) -> Any:
        return self.table().to_pandas()

    def _repr_html_(self) -> str:
        return self.table()._repr_html_()


def in_pieces(
    columns: Sequence[str], rows: Iterable[Sequence[Cell]], write: Callable[[Table], str]
) -> Iterator[str]:
    """What `write` makes of these rows, as TSV, CSV or JSON, without holding them all."""
    empty, left, between = write(Table(columns, [])), iter(rows), ""
    start, separator, end = ("[", ", ", "]\n") if empty == "[]\n" else (empty, "", "")
    yield start
    while some := list(islice(left, _ROWS_IN_A_PIECE)):
        yield between + write(Table(columns, some)).removeprefix(start).removesuffix(end)
        between = separator
    yield end


def cell_text(cell: Cell) -> str:
    if cell is None:
        return ""
    return f"{cell:.4f}" if isinstance(cell, float) else str(cell)


def unguard_formula(text: str) -> str:
    """The text of a CSV cell as it was before `to_csv` guarded it."""
    return text[1:] if text.startswith("'") and _FORMULA_START.match(text) else text


def _guard_formula(cell: Cell) -> Cell:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA_START.match(cell) else cell


def quote(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _delimited(rows: Iterable[Iterable[Cell]], delimiter: str) -> str:
    # Unlike the csv module, this also quotes white space at a cell's edge, which readers trim.
    needs_quotes = re.compile(rf'[{delimiter}"\r\n\ufeff]').search
    lines = []
    for row in rows:
        cells = (quote(t) if needs_quotes(t) or t != t.strip() else t for t in map(cell_text, row))
        lines.append((delimiter.join(cells) or '""') + "\n")
    return "".join(lines)
