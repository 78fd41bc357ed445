"""All the problems of one file, with only the first few of each kind."""

from collections import Counter
from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import NDArray

from workbench.errors import InputError, Problem

MOST_OF_A_KIND = 10
MOST_ERRORS = 10_000


class Report:
    """Problems that share a remedy are of one kind. Line 0 stands for no line.

    Past `MOST_ERRORS` it raises them, which ends the reading, unless it is on a part of a file.
    """

    def __init__(self, file: object, is_part: bool = False) -> None:
        self.file = str(file)
        self._is_part = is_part
        self._error_count = 0
        self._shown: dict[str, list[Problem]] = {}
        self._counts: Counter[str] = Counter()

    def error(self, line: int, what: str, remedy: str) -> None:
        self._add([Problem(self.file, int(line) or None, what, remedy)], 1)

    def warning(self, line: int, what: str, remedy: str) -> None:
        self._add([Problem(self.file, int(line) or None, what, remedy, is_error=False)], 1)

    def errors(
        self,
        lines: NDArray[np.integer],
        faulty: NDArray[np.bool_],
        what: Callable[[int], str],
        remedy: str,
    ) -> None:
        """An error for each faulty row. `what(row)` is asked only of those that will be shown."""
        if faulty.any():
            rows = np.flatnonzero(faulty)
            shown = rows[:MOST_OF_A_KIND].tolist()
            problems = [Problem(self.file, int(lines[r]) or None, what(r), remedy) for r in shown]
            self._add(problems, len(rows))

    def add_all(self, problems: Iterable[Problem]) -> None:
        for problem in problems:
            self._add([problem], 1)

    def include(self, part: "Report", lines_before: int) -> None:
        """Take in the report on a later part of the file."""
        for remedy, problems in part._shown.items():
            moved = [p._replace(line=p.line and p.line + lines_before) for p in problems]
            self._add(moved, part._counts[remedy])

    def problems(self) -> list[Problem]:
        """Errors before warnings, and each in the order of the file."""
        shown = [problem for problems in self._shown.values() for problem in problems]
        shown.sort(key=lambda problem: problem.line or 0)
        for remedy, problems in self._shown.items():
            if more := self._counts[remedy] - len(problems):
                last = problems[-1]
                like = f"that on line {last.line}" if last.line else "these"
                shown.append(last._replace(line=None, what=f"{more:,} more problems like {like}"))
        return sorted(shown, key=lambda problem: not problem.is_error)

    def has_errors(self) -> bool:
        return self._error_count > 0

    def raise_errors(self) -> None:
        if errors := [problem for problem in self.problems() if problem.is_error]:
            raise InputError(errors)

    def _add(self, problems: list[Problem], count: int) -> None:
        shown = self._shown.setdefault(problems[0].remedy, [])
        shown += problems[: MOST_OF_A_KIND - len(shown)]
        self._counts[problems[0].remedy] += count
        self._error_count += count * problems[0].is_error
        if self._error_count > MOST_ERRORS and not self._is_part:
            self.raise_errors()
