"""A result that is a table, built once and rendered for programs, spreadsheets or people."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

Cell = str | int | float | None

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
