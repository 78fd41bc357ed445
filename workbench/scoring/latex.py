"""A table as LaTeX, for a paper that loads the booktabs package."""

import re
import unicodedata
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
_HANGUL = re.compile("[가-힣]+")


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
    needs = [r"% Needs \usepackage{booktabs}"]
    if any(map(_HANGUL.search, lines)):
        needs.append(r"% Hangul is spelt in Latin letters unless you add \usepackage{kotex}")
    return "\n".join([*needs, *lines]) + "\n"


def _cell(cell: Cell, mark: Mark) -> str:
    text = _escaped(cell_text(cell))
    text = rf"\textbf{{{text}}}" if mark.bold else text
    return f"{text}$^{{{mark.superscript}}}$" if mark.superscript else text


def _line(cells: Iterable[str]) -> str:
    return " & ".join(cells) + r" \\"


def _escaped(text: str) -> str:
    plain = unicodedata.normalize("NFC", text).translate(_ESCAPES).replace("--", "-{}-")
    return _HANGUL.sub(_hangul, plain)


def _hangul(word: re.Match[str]) -> str:
    """Without kotex, pdfLaTeX stops at Hangul and the other engines leave it out."""
    latin = "".join(unicodedata.name(syllable).split()[-1] for syllable in word[0]).lower()
    return rf"\ifcsname ver@kotex.sty\endcsname{{{word[0]}}}\else{{{latin}}}\fi{{}}"
