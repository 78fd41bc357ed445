"""A file's (topic, document) rows in the file's order: what runs and qrels are both read into."""

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.formats.fields import Fields, Shape, split_fields
from workbench.formats.report import Report
from workbench.formats.threads import in_threads
from workbench.ids import SLACK, Ids, ranges

Numbers = dict[str, NDArray[np.float64]]  # by role: score, rank or grade. NaN was reported.

_REUSED_BYTES = 16 << 20


class Stretches(NamedTuple):
    """A column that seldom changes: each value in turn, and the row at which it starts."""

    values: list[str]
    rows: NDArray[np.int64]

    @classmethod
    def of(cls, column: Ids) -> "Stretches":
        rows = column.changes()
        # Where topics take turns line by line, each would otherwise be held many times.
        return cls(list(map(sys.intern, column[rows].tolist())), rows)


class Grouping(NamedTuple):
    """`order` lists the rows by topic, each topic's in the file's order."""

    topics: tuple[str, ...]
    offsets: NDArray[np.int64]
    order: NDArray[np.int64]


@dataclass
class PairRows:
    labels: dict[str, Stretches]  # by role: topic, and perhaps tag
    documents: Ids
    numbers: Numbers
    lines: NDArray[np.integer]  # 0 where the format has no lines to speak of

    @classmethod
    def of(
        cls,
        topics: Sequence[str],
        documents: Sequence[str],
        numbers: Mapping[str, Sequence[float]],
        lines: Sequence[int],
    ) -> "PairRows":
        return cls(
            {"topic": Stretches.of(Ids.of(topics))},
            Ids.of(documents),
            {role: np.array(values, np.float64) for role, values in numbers.items()},
            np.array(lines, np.int64),
        )

    def __len__(self) -> int:
        return len(self.documents)

    def by_topic(self) -> Grouping:
        names, starts = self.labels["topic"]
        topics = tuple(sorted(set(names)))
        index_of = {topic: index for index, topic in enumerate(topics)}
        indexes = np.array([index_of[name] for name in names], np.min_scalar_type(len(topics)))
        sizes = np.diff(starts, append=len(self))
        totals = np.bincount(indexes, sizes, len(topics)).astype(np.int64)
        turn = np.argsort(indexes, kind="stable")
        return Grouping(topics, np.append(0, np.cumsum(totals)), ranges(starts[turn], sizes[turn]))


class Layout(NamedTuple):
    """A format with no header. `numbers` converts a piece's numeric fields, reporting bad ones."""

    shape: Shape
    document: int
    labels: Mapping[str, int]
    numbers: Callable[[Fields, Report], Numbers]
    remedy: str  # for a line with the wrong number of fields


def read_lines(pieces: Iterable[bytes], layout: Layout, report: Report) -> PairRows:
    def read_piece(piece: bytes) -> tuple[PairRows, int, Report]:
        faults = Report(report.file)
        fields = split_fields(piece, layout.shape, faults, layout.remedy)
        labels = {role: Stretches.of(fields.column(at)) for role, at in layout.labels.items()}
        documents = fields.column(layout.document).compact()
        rows = PairRows(labels, documents, layout.numbers(fields, faults), fields.lines)
        return rows, fields.line_count, faults

    # Once it has freed a block this large, glibc keeps freed memory for reuse. Otherwise it asks
    # the system afresh for each working array, which adds a quarter to the time.
    np.empty(_REUSED_BYTES, np.uint8)
    whole = _Growing()
    for rows, line_count, faults in in_threads(read_piece, pieces):
        report.include(faults, whole.line_count)
        whole.add(rows, line_count)
    return whole.rows()


class _Growing:
    """Pieces joined as they come. A bytearray grows in place, so nothing is held twice."""

    def __init__(self) -> None:
        self.line_count = 0
        self._row_count = 0
        self._text = bytearray()
        self._columns: dict[str, tuple[bytearray, np.dtype[Any]]] = {}
        self._labels: dict[str, list[Stretches]] = {}

    def add(self, piece: PairRows, line_count: int) -> None:
        for role, (values, rows) in piece.labels.items():
            self._labels.setdefault(role, []).append(Stretches(values, rows + self._row_count))
        columns = {
            "starts": piece.documents.starts + len(self._text),
            "lengths": piece.documents.lengths,
            "hashes": piece.documents.hashes(),
            "lines": (piece.lines + self.line_count).astype(np.uint32),
            **piece.numbers,
        }
        for name, column in columns.items():
            self._columns.setdefault(name, (bytearray(), column.dtype))[0].extend(column.data)
        self._text.extend(piece.documents.buffer[: -len(SLACK)].data)
        self._row_count += len(piece)
        self.line_count += line_count

    def rows(self) -> PairRows:
        self._text.extend(SLACK)
        columns = {name: np.frombuffer(*column) for name, column in self._columns.items()}
        spans = [columns.pop(name) for name in ("starts", "lengths", "hashes")]
        lines = columns.pop("lines")
        labels = {
            role: Stretches(
                list(chain.from_iterable(part.values for part in parts)),
                np.concatenate([part.rows for part in parts]),
            )
            for role, parts in self._labels.items()
        }
        return PairRows(labels, Ids(np.frombuffer(self._text, np.uint8), *spans), columns, lines)
