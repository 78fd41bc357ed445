"""A table as LaTeX, for a paper that loads the booktabs package."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from workbench.tables import Cell, Table, cell_text

_ESCAPES = str.maketrans(
    {
        **{chr(code): " " for code in [*range(0x20), 0x7F]},
        **{sign: f"\\{sign}" for sign in "#$%&_{}"},
        # At the start of a row, these would be read as options of the \\ before it.
        **{sign: f"{{{sign}}}" for sign in "[*"},
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
    }
)


class Mark(NamedTuple):
    bold: bool = False
    superscript: str = ""  # in maths mode, and not escaped


def to_latex(table: Table, caption: str, marks: Mapping[tuple[int, int], Mark] = {}) -> str:
    """`marks` are by row and column. A marked column is set left, so that its digits line up."""
    marked = {column for _, column in marks}
    alignment = "".join(
        "r" if table.is_numeric(column) and column not in marked else "l"
        for column in range(len(table.columns))
    )
    body = (
        _line(_cell(cell, marks.get((row, column), Mark())) for column, cell in enumerate(cells))
        for row, cells in enumerate(table.rows)
    )
    lines = [
        r"% Needs \usepackage{booktabs}",
        r"\begin{table}",
        r"\centering",
        rf"\caption{{{_escaped(caption)}}}",
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        _line(map(_escaped, table.columns)),
        r"\midrule",
        *body,
        r"\bottomrule",
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _cell(cell: Cell, mark: Mark) -> str:
    text = _escaped(cell_text(cell))
    text = rf"\textbf{{{text}}}" if mark.bold else text
    return f"{text}$^{{{mark.superscript}}}$" if mark.superscript else text


def _line(cells: Iterable[str]) -> str:
    return " & ".join(cells) + r" \\"


def _escaped(text: str) -> str:
    return text.translate(_ESCAPES).replace("--", "-{}-")
