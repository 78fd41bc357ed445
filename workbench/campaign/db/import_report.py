"""What an import tells the person who started it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from workbench.errors import Problem
from workbench.formats.io.options import Reading, ReadOptions
from workbench.messages import Message, counted, joined, quoted
from workbench.terms import term

OnProgress = Callable[[float], None]  # takes the share done, from 0 to 1


class Added(NamedTuple):
    noun: str
    count_added: int
    count_unchanged: int = 0  # were in the campaign already
    warnings: Sequence[Problem] = ()
    remarks: Sequence[str] = ()

    def lines(self) -> list[str]:
        text = "Added {added}; {same:,} unchanged." if self.count_unchanged else "Added {added}."
        summary = Message(
            text, added=counted(self.count_added, self.noun), same=self.count_unchanged
        )
        return [*(one.message for one in self.warnings), summary, *self.remarks]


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
        lines: list[str] = []
        for (file, format, first), *others in alike.values():
            if others:
                file = Message(
                    "{file} and {more}", file=file, more=counted(len(others), "more file")
                )
            values = (joined([term(role), quoted(one)]) for role, one in first.items() if one)
            record = joined(values, ", ")
            text = "Read {files} as {format}, starting with {record}."
            lines.append(Message(text, files=file, format=format, record=record))
        return lines
