"""What an import tells the person who started it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from workbench.errors import Problem
from workbench.formats.io.options import Reading, ReadOptions
from workbench.messages import counted, quoted

OnProgress = Callable[[float], None]  # takes the share done, from 0 to 1


class Added(NamedTuple):
    noun: str
    count_added: int
    count_unchanged: int = 0  # were in the campaign already
    warnings: Sequence[Problem] = ()
    remarks: Sequence[str] = ()

    def lines(self) -> list[str]:
        summary = f"Added {counted(self.count_added, self.noun)}"
        if self.count_unchanged:
            summary += f"; {self.count_unchanged:,} unchanged"
        return [*(one.message for one in self.warnings), f"{summary}.", *self.remarks]


class Readings:
    """What the files read with `options` were understood to be."""

    def __init__(self, options: ReadOptions) -> None:
        self._seen: list[Reading] = []
        self.options = replace(options, on_reading=self._seen.append)

    def lines(self) -> list[str]:
        """One for each format and set of roles, since an import may have thousands of files."""
        alike: dict[tuple[str, ...], list[Reading]] = {}
        for reading in sorted(self._seen, key=lambda reading: reading.file):
            alike.setdefault((reading.format, *reading.first), []).append(reading)
        lines = []
        for (file, format, first), *others in alike.values():
            more = f" and {counted(len(others), 'more file')}" if others else ""
            record = ", ".join(f"{role} {quoted(value)}" for role, value in first.items() if value)
            lines.append(f"Read {file}{more} as {format}, starting with {record}.")
        return lines
