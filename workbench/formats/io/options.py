"""What a user can say about a file that the file cannot say for itself, and is told in return."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple


class Reading(NamedTuple):
    """What a file was understood to be."""

    file: str
    format: str
    first: Mapping[str, str]  # the first record, by role


@dataclass(frozen=True)
class ReadOptions:
    encoding: str = "utf-8"
    # From what a column holds (topic, document, score, grade...) to its name in the header, or to
    # "" if no column holds it. The grade may have several columns, one for each assessor.
    columns: Mapping[str, str | Sequence[str]] = field(default_factory=dict)
    # From a number or a word in the file to the grade to read it as.
    grade_map: Mapping[Any, int] = field(default_factory=dict)
    # Which column to trust in a run whose scores go against its ranks.
    order: Literal["rank", "score"] | None = None
    # Take runs as trec_eval does: fields after the sixth, and anything in the rank column.
    lenient: bool = False
    # Called for each file as soon as its first record is read, on any thread.
    on_reading: Callable[[Reading], None] | None = None

    def report(self, file: object, format: str, **first: str) -> None:
        if self.on_reading:
            self.on_reading(Reading(str(file), format, first))


DEFAULTS = ReadOptions()
