"""What an import tells the person who started it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from workbench.errors import Problem
from workbench.wording import counted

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
        return [*map(str, self.warnings), f"{summary}.", *self.remarks]
