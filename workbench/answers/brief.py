"""Which columns and rows of a result say something. Programs always get the whole table."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, Self

from workbench.tables import Cell, Table

MOST_ROWS = 20
# For each measure of the whole list, how the name of the same measure at a cutoff starts.
_AT_CUTOFF = {"SetP": "P@", "SetR": "R@", "SetF": "F1@"}


class Answer(NamedTuple):
    sentence: str
    table: Table  # without columns, where the sentence and the notes say it all


class Written(float):
    """A number that is aligned as one, but shown with other than the usual four decimals."""

    text: str

    def __new__(cls, value: float, text: str) -> Self:
        number = super().__new__(cls, value)
        number.text = text
        return number

    def __format__(self, _: str) -> str:
        return self.text


def p_value(p: float) -> Written:
    return Written(p, "<0.0001" if p < 0.0001 else f"{p:.4f}")


def idle_columns(columns: Mapping[str, Sequence[Cell]]) -> set[str]:
    """Those that are blank, count nothing, repeat a cutoff's figures or say that all is judged."""

    def is_idle(name: str, cells: Sequence[Cell]) -> bool:
        if name in _AT_CUTOFF:
            others = (other for other in columns if other.startswith(_AT_CUTOFF[name]))
            return any(_rounded(columns[other]) == _rounded(cells) for other in others)
        if name.startswith("Judged@"):
            return all(cell == 1 for cell in cells)
        return not any(cell or isinstance(cell, float) for cell in cells)  # a score of 0 is news

    return {name for name, cells in columns.items() if cells and is_idle(name, cells)}


def trimmed(table: Table, *, without: Collection[str] = (), keep: Collection[str] = ()) -> Table:
    """The table without its idle columns, unless they are to be kept, and without those named."""
    columns = {name: [row[at] for row in table.rows] for at, name in enumerate(table.columns)}
    unwanted = idle_columns(columns).difference(keep).union(without)
    kept = {name: cells for name, cells in columns.items() if name not in unwanted}
    return replace(table, columns=list(kept), rows=list(zip(*kept.values(), strict=True)))


def led_by_first_note(table: Table) -> Answer:
    """For a table whose first note sums it up."""
    return Answer(table.notes[0], replace(table, notes=table.notes[1:]))


def _rounded(cells: Sequence[Cell]) -> list[Cell]:
    return [round(cell, 4) if isinstance(cell, float) else cell for cell in cells]
