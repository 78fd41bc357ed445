"""All the problems of one file, with only the first few of each kind."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.errors import InputError, Problem
from workbench.messages import Message

MOST_OF_A_KIND = 10
MOST_ERRORS = 10_000


def file_error(
    file: object, line: int | None, what: str, remedy: str, /, **values: Any
) -> InputError:
    """`what` and `remedy` are messages, or literal templates that share the `values`."""
    return InputError.at(file, line, Message(what, **values), Message(remedy, **values))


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

    def error(self, line: int, what: str, remedy: str, /, **values: Any) -> None:
        """The arguments are those of `file_error`."""
        self._add([self._problem(line, what, remedy, values)], 1)

    def warning(self, line: int, what: str, remedy: str, /, **values: Any) -> None:
        self._add([self._problem(line, what, remedy, values)._replace(is_error=False)], 1)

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
            problems = [self._problem(lines[row], what(row), remedy, {}) for row in shown]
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
                what = Message("{more:,} more problems like these", more=more)
                if line := last.line:
                    what = Message(
                        "{more:,} more problems like that on line {n}", more=more, n=line
                    )
                shown.append(last._replace(line=None, what=what))
        return sorted(shown, key=lambda problem: not problem.is_error)

    def has_errors(self) -> bool:
        return self._error_count > 0

    def raise_errors(self) -> None:
        if errors := [problem for problem in self.problems() if problem.is_error]:
            raise InputError(errors)

    def _problem(self, line: int, what: str, remedy: str, values: dict[str, Any]) -> Problem:
        messages = Message(what, **values), Message(remedy, **values)
        return Problem(self.file, int(line) or None, *messages)

    def _add(self, problems: list[Problem], count: int) -> None:
        shown = self._shown.setdefault(problems[0].remedy, [])
        shown += problems[: MOST_OF_A_KIND - len(shown)]
        self._counts[problems[0].remedy] += count
        self._error_count += count * problems[0].is_error
        if self._error_count > MOST_ERRORS and not self._is_part:
            self.raise_errors()
