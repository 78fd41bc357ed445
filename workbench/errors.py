"""The errors that a user can cause and fix. Commands and pages show them without a traceback."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from workbench.messages import Message, joined, quoted


class WorkbenchError(Exception):
    """Something that the user can put right. Its message says what is wrong; what to do."""

    message = Message("")

    def __init__(self, template: str, /, **values: Any) -> None:
        self.message = Message(template, **values)
        super().__init__(self.message)


class RequestError(WorkbenchError):
    """A value is out of its limits, or does not go with the others that were given."""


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

    @property
    def message(self) -> Message:
        place = self.file if self.line is None else f"{self.file}:{self.line}"
        parts = {"place": place, "what": self.what, "remedy": self.remedy}
        if self.is_error:
            return Message("{place}: {what}; {remedy}", **parts)
        return Message("{place}: warning: {what}; {remedy}", **parts)

    def __str__(self) -> str:
        return self.message


class InputError(WorkbenchError):
    """A file that cannot be used, with every problem found in it."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = list(problems)
        super().__init__(joined((problem.message for problem in self.problems), "\n"))
        self.args = (self.problems,)  # from which pickle makes it again

    @classmethod
    def at(cls, file: object, line: int | None, what: str, remedy: str) -> "InputError":
        return cls([Problem(str(file), line, what, remedy)])

    def __str__(self) -> str:
        return self.message


def unmatched_ids(
    kind: str, one: str, ones: Iterable[str], other: str, others: Iterable[str]
) -> Message:
    """As in: no topic id is in both the run (such as 'MB001') and the qrels (such as '1')."""
    first, second = (
        Message("which has none")
        if (example := min(ids, default=None)) is None
        else Message("such as {example}", example=quoted(example))
        for ids in (ones, others)
    )
    named = {"kind": Message(kind), "one": Message(one), "other": Message(other)}
    values = named | {"first": first, "second": second}
    return Message("no {kind} id is in both {one} ({first}) and {other} ({second})", **values)
