"""A file's (topic, document) rows in the file's order: what runs and qrels are both read into."""

import sys
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.formats.io.decimals import parse_decimals
from workbench.formats.io.fields import Fields, Splitter
from workbench.formats.io.options import ReadOptions
from workbench.formats.io.problems import Report
from workbench.formats.io.source import repetitive
from workbench.formats.io.table import Header
from workbench.formats.pairs.cells import pair_name
from workbench.ids import SLACK, Ids, ranges
from workbench.messages import Message, quoted
from workbench.parallel import in_threads

Numbers = dict[str, NDArray[np.float64]]  # by role: score, rank or grade. NaN was reported.

_LABELS = ("topic", "tag", "run", "assessor", "time", "note")  # the roles that are kept as text
_REUSED_BYTES = 16 << 20
_ROWS_COMPARED = 2000


class Stretches(NamedTuple):
    """A column that seldom changes: each value in turn, and the row at which it starts."""

    values: list[str]
    rows: NDArray[np.int64]

    @classmethod
    def of(cls, column: Ids) -> "Stretches":
        rows = column.changes()
        # Where topics take turns line by line, each would otherwise be held many times.
        return cls(list(map(sys.intern, column[rows].tolist())), rows)

    def at(self, rows: NDArray[np.int64]) -> list[str]:
        return [self.values[index] for index in self._indexes(rows).tolist()]

    def only(self, rows: NDArray[np.int64]) -> "Stretches":
        changes = np.flatnonzero(np.diff(self._indexes(rows), prepend=-1))
        return Stretches(self.at(rows[changes]), changes)

    def _indexes(self, rows: NDArray[np.int64]) -> NDArray[np.int64]:
        return np.searchsorted(self.rows, rows, side="right") - 1


class Grouping(NamedTuple):
    """`order` lists the rows by topic, each topic's in the file's order."""

    topics: tuple[str, ...]
    offsets: NDArray[np.int64]
    order: NDArray[np.int64]

    def topic_index(self) -> NDArray[np.int64]:
        """For each place in `order`, the index of its topic."""
        return np.repeat(np.arange(len(self.topics)), np.diff(self.offsets))


@dataclass
class PairRows:
    labels: dict[str, Stretches]  # by role: topic, and any others of `_LABELS`
    documents: Ids
    numbers: Numbers
    lines: NDArray[np.integer]  # 0 where the format has no lines to speak of

    def __len__(self) -> int:
        return len(self.documents)

    def by_topic(self) -> Grouping:
        return self._grouping("topic")

    def apart(self, role: str) -> Iterator[tuple[str, "PairRows"]]:
        """Each value of a label, with the rows that have it."""
        values, offsets, order = self._grouping(role)
        for value, (start, end) in zip(values, pairwise(offsets), strict=True):
            rows = order[start:end]
            topics = {"topic": self.labels["topic"].only(rows)}
            numbers = {name: column[rows] for name, column in self.numbers.items()}
            yield value, PairRows(topics, self.documents[rows].compact(), numbers, self.lines[rows])

    def _grouping(self, role: str) -> Grouping:
        names, starts = self.labels[role]
        values = tuple(sorted(set(names)))
        index_of = {value: index for index, value in enumerate(values)}
        indexes = np.array([index_of[name] for name in names], np.min_scalar_type(len(values)))
        sizes = np.diff(starts, append=len(self))
        totals = np.bincount(indexes, sizes, len(values)).astype(np.int64)
        turn = np.argsort(indexes, kind="stable")
        return Grouping(values, np.append(0, np.cumsum(totals)), ranges(starts[turn], sizes[turn]))


class Layout(NamedTuple):
    """A file of any format, as rows of fields."""

    format: str
    places: Mapping[str, int]  # from each role to its field
    pieces: Iterable[Splitter]
    header: Header | None = None  # where it is a table


class Piece(NamedTuple):
    """Some of a file's rows, and the report on them."""

    fields: Fields
    layout: Layout
    report: Report

    def column(self, role: str) -> Ids:
        return self.fields.column(self.layout.places[role])

    def numbers(self, column: Ids) -> NDArray[np.float64]:
        """NaN stands for what is no number. In a table they may have decimal commas."""
        header = self.layout.header
        if header is None:
            return parse_decimals(column)
        with_points = _with_points(column) if header.decimal_comma else None
        values = parse_decimals(column if with_points is None else with_points)
        others = np.flatnonzero(np.isnan(values))
        values[others] = list(map(header.number, column[others].tolist()))
        if with_points is not None:
            # Beside 999,5 the point in 1.234 may mark thousands.
            firsts, fourth_last = column.starts, column.starts + column.lengths - 4
            has_point = (column.lengths > 4) & (column.buffer[fourth_last] == ord("."))
            values[has_point & (column.buffer[firsts] != ord("0"))] = np.nan
        return values

    def refuse(
        self, role: str, faulty: NDArray[np.bool_], fault: Callable[[str], str], remedy: str
    ) -> None:
        """Report the `faulty` rows. `fault` says what is wrong, given the field's text."""

        def what(row: int) -> str:
            text, *pair = (self.column(name).at(row) for name in (role, "topic", "document"))
            values = {"role": role, "text": quoted(text), "fault": fault(text)}
            if self.fields.lines[row]:
                return Message("the {role} {text} {fault}", **values)
            return Message("the {role} {text} for {pair} {fault}", pair=pair_name(*pair), **values)

        self.report.errors(self.fields.lines, faulty, what, remedy)


def _with_points(column: Ids) -> Ids | None:
    """The column with a point for each comma, if it has any."""
    commas = np.flatnonzero(column.buffer == ord(","))
    ends = column.starts + column.lengths
    if (commas.searchsorted(column.starts) == commas.searchsorted(ends)).all():
        return None
    buffer = column.buffer.copy()
    buffer[commas] = ord(".")
    return Ids(buffer, column.starts, column.lengths)


def read_pair_rows(
    layout: Layout, numbers: Callable[[Piece], Numbers], options: ReadOptions, report: Report
) -> PairRows:
    """`numbers` converts a piece's numeric fields, and reports the bad ones."""

    def read_piece(split: Splitter) -> tuple[PairRows, int, Report]:
        faults = Report(report.file, is_part=True)
        piece = Piece(split(faults), layout, faults)
        labels = {r: Stretches.of(piece.column(r)) for r in _LABELS if r in layout.places}
        documents = piece.column("document").compact()
        rows = PairRows(labels, documents, numbers(piece), piece.fields.lines)
        return rows, piece.fields.line_count, faults

    # Once it has freed a block this large, glibc keeps freed memory for reuse. Otherwise it asks
    # the system afresh for each working array, which adds a quarter to the time.
    np.empty(_REUSED_BYTES, np.uint8)
    whole = _Growing()
    for number, (rows, line_count, faults) in enumerate(in_threads(read_piece, layout.pieces), 1):
        report.include(faults, whole.line_count)
        if len(rows) and not whole.row_count:
            options.report(report.file, layout.format, **_first_record(rows, layout))
        # Looking at pieces 4, 8, 16... costs a good file nothing that can be measured.
        if number >= 4 and number.bit_count() == 1 and _repeat_themselves(rows):
            raise repetitive(report.file, int(rows.lines[0]) + whole.line_count or None)
        whole.add(rows, line_count)
    rows = whole.rows()
    for role in rows.labels.keys() & {"topic", "run", "assessor"} if layout.header else ():
        _check_spellings(rows, role, report)
    return rows


def _check_spellings(rows: PairRows, role: str, report: Report) -> None:
    """A slip in one row of a sheet would otherwise make a topic, run or assessor of its own."""
    values, starts = rows.labels[role]
    spellings: dict[str, str] = {}
    for value in dict.fromkeys(values):
        if role == "topic":  # ids are exact, so only those that look the same are in doubt
            key = unicodedata.normalize("NFC", value).replace("\xa0", " ")
        else:
            key = unicodedata.normalize("NFKC", value).casefold().strip(" .")
        if (first := spellings.setdefault(key, value)).strip() != value.strip():
            what = Message(
                "the {role} {value} is nearly {first}, but is spelt otherwise",
                role=role,
                value=quoted(value),
                first=quoted(first),
            )
            report.error(rows.lines[starts[values.index(value)]], what, "write them alike or apart")


def _first_record(rows: PairRows, layout: Layout) -> dict[str, str]:
    labels = {role: label.values[0] for role, label in rows.labels.items()}
    numbers = {
        role: f"{rows.numbers[role][0]:.10g}" for role in rows.numbers if role in layout.places
    }
    return {"topic": labels["topic"], "document": rows.documents.at(0), **numbers, **labels}


def _repeat_themselves(rows: PairRows) -> bool:
    some = np.arange(min(len(rows), _ROWS_COMPARED))
    columns = [rows.documents[some].tolist(), *(label.at(some) for label in rows.labels.values())]
    return len(set(zip(*columns, strict=True))) < len(some) // 10


class _Growing:
    """Pieces joined as they come. A bytearray grows in place, so nothing is held twice."""

    def __init__(self) -> None:
        self.line_count = 0
        self.row_count = 0
        self._text = bytearray()
        self._columns: dict[str, tuple[bytearray, np.dtype[Any]]] = {}
        self._labels: dict[str, list[Stretches]] = {}

    def add(self, piece: PairRows, line_count: int) -> None:
        for role, (values, rows) in piece.labels.items():
            self._labels.setdefault(role, []).append(Stretches(values, rows + self.row_count))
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
        self.row_count += len(piece)
        self.line_count += line_count

    def rows(self) -> PairRows:
        self._text.extend(SLACK)
        columns = {name: np.frombuffer(*column) for name, column in self._columns.items()}
        if len(self._text) < 2**30:  # which halves the largest column that is ever copied
            columns["starts"] = columns["starts"].astype(np.int32)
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
