"""What a user can say about a file that the file cannot say for itself."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class ReadOptions:
    encoding: str = "utf-8"
    # From what a column holds (topic, document, score, grade...) to its name in the header.
    columns: Mapping[str, str] = field(default_factory=dict)
    # From a grade in the file to the grade to read it as.
    grade_map: Mapping[int, int] = field(default_factory=dict)
    # Which column to trust in a run whose scores go against its ranks.
    order: Literal["rank", "score"] | None = None
    # Take runs as trec_eval does: fields after the sixth, and anything in the rank column.
    lenient: bool = False


DEFAULTS = ReadOptions()
