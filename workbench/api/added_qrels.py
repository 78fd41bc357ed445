"""What `Campaign.added_qrels` returns."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from workbench.errors import WorkbenchError
from workbench.formats.qrels.qrels_text import format_qrels
from workbench.rankings import Qrels
from workbench.tables import Table
from workbench.usecases.inputs import File


@dataclass(frozen=True, repr=False)
class AddedQrels:
    """The grades that the original qrels lack. It displays as its summary."""

    qrels: Qrels
    summary: Table  # who judged, and how well they matched the original grades

    def to_pandas(self) -> Any:
        return self.qrels.to_pandas()

    def save(self, path: File) -> None:
        """As TREC qrels, which can be appended to the original ones."""
        file = Path(path)
        if file.is_file():
            with file.open("rb") as old:
                if old.read(16) == b"SQLite format 3\0":
                    raise WorkbenchError("{file}: this is a database; name another file", file=file)
        file.write_bytes(format_qrels(self.qrels, "trec").encode())

    def __repr__(self) -> str:
        return str(self.summary)

    def _repr_html_(self) -> str:
        return self.summary._repr_html_()
