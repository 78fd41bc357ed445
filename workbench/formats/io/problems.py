"""All the problems of one file, with only the first few of each kind."""

from collections import Counter
from collections.abc import Callable
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.arrays import Mask
from workbench.errors import InputError, Problem
from workbench.messages import Message

Numbering = NDArray[np.integer]  # the line of each row

MOST_OF_A_KIND = 10
MOST_ERRORS = 10_000


def file_error(
    file: object, line: int | None, what: str, remedy: str, /, **values: Any
) -> InputError:
    """`what` and `remedy` are messages, or literal templates that share the `values`."""
    return InputError.at(file, line or None, Message(what, **values), Message(remedy, **values))


class Report:
    """Problems that share a remedy are of one kind. Line 0 stands for no line.

    Past `MOST_ERRORS` it raises them, which ends the reading.
    """

    def __init__(self, file: object) -> None:
        self.file = str(file)
        self._error_count = 0
        self._shown: dict[str, list[Problem]] = {}
        self._counts: Counter[str] = Counter()

    def error(self, line: int, what: str, remedy: str, /, **values: Any) -> None:
        """The arguments are those of `file_error`."""
        self.add(file_error(self.file, int(line), what, remedy, **values).problems)

    def warning(self, line: int, what: str, remedy: str, /, **values: Any) -> None:
        (problem,) = file_error(self.file, int(line), what, remedy, **values).problems
        self.add([problem._replace(is_error=False)])

    def errors(
        self, lines: Numbering, faulty: Mask, what: Callable[[int], str], remedy: str
    ) -> None:
        """An error for each faulty row. `what(row)` is asked only of those that will be shown."""
        if len(rows := np.flatnonzero(faulty)):
            shown = rows[:MOST_OF_A_KIND].tolist()
            problems = [Problem(self.file, int(lines[r]) or None, what(r), remedy) for r in shown]
            self.add(problems, len(rows))

    def add(self, alike: list[Problem], count: int = 1) -> None:
        """The first few of `count` problems of one kind."""
        shown = self._shown.setdefault(alike[0].remedy, [])
        shown += alike[: MOST_OF_A_KIND - len(shown)]
        self._counts[alike[0].remedy] += count
        self._error_count += count * alike[0].is_error
        if self._error_count > MOST_ERRORS:
            self.raise_errors()

    def include(self, later_part: "Report") -> None:
        for remedy, problems in later_part._shown.items():
            self.add(problems, later_part._counts[remedy])

    def problems(self) -> list[Problem]:
        """Errors before warnings, and each in the order of the file."""
        shown = sorted(chain(*self._shown.values()), key=lambda problem: problem.line or 0)
        for remedy, (*_, last) in self._shown.items():
            if (more := self._counts[remedy] - MOST_OF_A_KIND) > 0:
                what = "{more:,} more problems like that on line {n}"
                what = what if last.line else "{more:,} more problems like these"
                shown.append(last._replace(line=None, what=Message(what, more=more, n=last.line)))
        return sorted(shown, key=lambda problem: not problem.is_error)

    def has_errors(self) -> bool:
        return self._error_count > 0

    def raise_errors(self) -> None:
        if self.has_errors():
            raise InputError(problem for problem in self.problems() if problem.is_error)
