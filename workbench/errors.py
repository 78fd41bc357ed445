"""The errors that a user can cause and mend. Commands and pages show them without a traceback."""

from collections.abc import Iterable
from typing import NamedTuple


class WorkbenchError(Exception):
    """Something that the user can put right. The message says what is wrong; what to do."""


class NotFoundError(WorkbenchError):
    """A name or id that the campaign does not hold."""


class ConflictError(WorkbenchError):
    """A write was based on something that has changed since, so it was refused."""


class StorageError(WorkbenchError):
    """The campaign file could not be read or written. The same request may work later."""


class Problem(NamedTuple):
    """One fault in a file. `line` is None where the fault is in the file as a whole."""

    file: str
    line: int | None
    what: str
    remedy: str
    is_error: bool = True

    def __str__(self) -> str:
        place = self.file if self.line is None else f"{self.file}:{self.line}"
        return f"{place}: {'' if self.is_error else 'warning: '}{self.what}; {self.remedy}"


class InputError(WorkbenchError):
    """A file that cannot be used, with every problem found in it."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = list(problems)
        super().__init__(self.problems)

    @classmethod
    def at(cls, file: object, line: int | None, what: str, remedy: str) -> "InputError":
        return cls([Problem(str(file), line, what, remedy)])

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


def quoted(text: str) -> str:
    """A value from a file, fit for a message: in quotes, cut short, with control codes shown."""
    return repr(text if len(text) <= 60 else f"{text[:57]}...")


def unmatched_ids(
    kind: str, one: str, ones: Iterable[str], other: str, others: Iterable[str]
) -> str:
    """Say that two sets of ids do not meet, with an example of each.

    As in: no topic id is in both the run (such as 'MB001') and the qrels (such as '1').
    """
    first, second = (
        "which has none"
        if (example := min(ids, default=None)) is None
        else f"such as {quoted(example)}"
        for ids in (ones, others)
    )
    return f"no {kind} id is in both {one} ({first}) and {other} ({second})"
