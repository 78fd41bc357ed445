"""A file's (topic, document) rows in the file's order: what runs and qrels are both read into."""

import re
import sys
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.formats.io.decimals import parse_decimals
from workbench.formats.io.fields import Fields, Splitter
from workbench.formats.io.problems import Report
from workbench.formats.io.source import MB, Text, repetitive
from workbench.formats.io.table import Header
from workbench.formats.pairs.cells import pair_name
from workbench.ids import SLACK, Ids, ranges
from workbench.messages import Message, quoted
from workbench.parallel import in_threads
from workbench.terms import term

Layout = tuple[Header, Iterable[Splitter]]  # a file of any format, as rows of fields
Numbers = dict[str, NDArray[np.float64]]  # by role: score, rank or grade. NaN was reported.

_LABELS = ("topic", "tag", "run", "assessor", "time", "note")  # the roles that are kept as text
_PLAIN_NAME = re.compile(r"[^\0-\x1f\x7f-\x9f\u2028\u2029]+")
_REUSED_BYTES = 16 * MB
_ROWS_COMPARED = 500
_MOST_TEXT_FOR_INT32 = 1 << 30  # which leaves room to add an id's length to its start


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
        return [self.values[at] for at in (self.rows.searchsorted(rows, "right") - 1).tolist()]

    def only(self, rows: NDArray[np.int64]) -> "Stretches":
        changes = np.flatnonzero(np.diff(self.rows.searchsorted(rows, "right"), prepend=0))
        return Stretches(self.at(rows[changes]), changes)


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

    def groups(self, *roles: str) -> NDArray[np.int64]:
        """For each row, a small number that it shares with those that have the same labels."""
        groups = np.zeros(len(self), np.int64)
        for role in self.labels.keys() & roles:
            _, indexes, sizes = self._indexed(role)
            own = indexes.repeat(sizes).astype(np.int64)
            groups = np.unique(groups << 32 | own, return_inverse=True)[1] if groups.any() else own
        return groups

    def apart(self, role: str) -> Iterator[tuple[str, "PairRows"]]:
        """Each value of a label, with the rows that have it."""
        values, offsets, order = self.grouping(role)
        for value, (start, end) in zip(values, pairwise(offsets), strict=True):
            rows = order[start:end]
            topics = {"topic": self.labels["topic"].only(rows)}
            numbers = {name: column[rows] for name, column in self.numbers.items()}
            yield value, PairRows(topics, self.documents[rows].compact(), numbers, self.lines[rows])

    def _indexed(self, role: str) -> tuple[tuple[str, ...], NDArray[Any], NDArray[np.int64]]:
        """A label's sorted values, and for each stretch the index of its value and its size."""
        names, starts = self.labels[role]
        values = tuple(sorted(set(names)))
        index_of = {value: index for index, value in enumerate(values)}
        indexes = np.array([index_of[name] for name in names], np.min_scalar_type(len(values)))
        return values, indexes, np.diff(starts, append=len(self))

    def grouping(self, role: str = "topic") -> Grouping:
        (values, indexes, sizes), starts = self._indexed(role), self.labels[role].rows
        totals = np.bincount(indexes, sizes, len(values)).astype(np.int64)
        turn = np.argsort(indexes, kind="stable")
        return Grouping(values, np.append(0, np.cumsum(totals)), ranges(starts[turn], sizes[turn]))


class Piece(NamedTuple):
    """Some of a file's rows, and the report on them."""

    fields: Fields
    header: Header
    report: Report

    def column(self, role: str) -> Ids:
        return self.fields.column(self.header.columns[role])

    def numbers(self, column: Ids) -> NDArray[np.float64]:
        """NaN stands for what is no number. In a table they may have decimal commas."""
        header = self.header
        if not header.separator:
            return parse_decimals(column)
        pointed = column
        if header.decimal_comma:
            buffer = np.where(column.buffer == ord(","), np.uint8(ord(".")), column.buffer)
            pointed = Ids(buffer, column.starts, column.lengths)
        values = parse_decimals(pointed)
        others = np.flatnonzero(np.isnan(values))
        values[others] = list(map(header.number, column[others].tolist()))
        if header.decimal_comma and not pointed.equals(column).all():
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


def read_pair_rows(file: Text, layout: Layout, numbers: Callable[[Piece], Numbers]) -> PairRows:
    """`numbers` converts a piece's numeric fields, and reports the bad ones."""
    (header, pieces), report = layout, file.report

    def read_piece(split: Splitter) -> tuple[PairRows, Report]:
        faults = Report(report.file)
        piece = Piece(split(faults), header, faults)
        labels = {r: Stretches.of(piece.column(r)) for r in _LABELS if r in header.columns}
        documents = piece.column("document").compact()
        return PairRows(labels, documents, numbers(piece), piece.fields.lines), faults

    # Once it has freed a block this large, glibc keeps freed memory for reuse. Otherwise it asks
    # the system afresh for each working array, which adds a quarter to the time.
    np.empty(_REUSED_BYTES, np.uint8)
    whole = _Growing()
    for number, (rows, faults) in enumerate(in_threads(read_piece, pieces), 1):
        report.include(faults)
        if len(rows) and not whole.sizes["lines"]:
            file.options.report(file.path, header.format, **_first_record(rows, header))
        # Looking at pieces 4, 8, 16... costs a good file nothing that can be measured.
        if number >= 4 and number.bit_count() == 1 and _repeat_themselves(rows):
            raise repetitive(report.file, int(rows.lines[0]) or None)
        whole.add(rows)
    rows = whole.rows()
    for role in rows.labels.keys() & {"topic", "run", "assessor"} if header.separator else ():
        _check_names(rows, role, report)
    return rows


def _check_names(rows: PairRows, role: str, report: Report) -> None:
    """A slip in one row of a sheet would otherwise make a topic, run or assessor of its own."""
    values, starts = rows.labels[role]
    if role != "topic":
        values[:] = map(str.strip, values)
    spellings: dict[str, str] = {}
    for value in dict.fromkeys(values):
        if role == "topic":  # ids are exact, so only those that look the same are in doubt
            key = unicodedata.normalize("NFC", value).replace("\xa0", " ")
        else:
            key = unicodedata.normalize("NFKC", value).casefold().strip(" .")
        if (first := spellings.setdefault(key, value)).strip() != value.strip():
            what = "the {role} {name} is nearly {first!r}, but is spelt otherwise"
            remedy = "write them alike or apart"
        elif role != "topic" and not _PLAIN_NAME.fullmatch(value):
            what = "the {role} is {name}"
            remedy = "name the {role} in each row, in plain text"
        else:
            continue
        line = rows.lines[starts[values.index(value)]]
        name = quoted(value) if value else Message("empty")
        report.error(line, what, remedy, role=term(role), name=name, first=first[:80])


def _first_record(rows: PairRows, header: Header) -> dict[str, str]:
    labels = {role: label.values[0] for role, label in rows.labels.items()}
    firsts = {role: one[0] for role, one in rows.numbers.items() if role in header.columns}
    numbers = {role: "?" if np.isnan(one) else f"{one:.10g}" for role, one in firsts.items()}
    return {"topic": labels["topic"], "document": rows.documents.at(0), **numbers, **labels}


def _repeat_themselves(rows: PairRows) -> bool:
    some = np.arange(min(len(rows), _ROWS_COMPARED))
    columns = [rows.documents[some].tolist(), *(label.at(some) for label in rows.labels.values())]
    return len(set(zip(*columns, strict=True))) < len(some) // 10


class _Growing:
    """Pieces joined as they come. Room that is not yet written to takes no memory."""

    def __init__(self) -> None:
        self.sizes = Counter[str]()
        self._columns: dict[str, NDArray[Any]] = {}
        self._values: dict[str, list[str]] = {}

    def add(self, piece: PairRows) -> None:
        ids, starts = piece.documents, piece.documents.starts + self.sizes["text"]
        for role, (values, rows) in piece.labels.items():
            self._values.setdefault(role, []).extend(values)
            self._extend(**{role: rows + self.sizes["lines"]})
        self._extend(text=ids.buffer[: -len(SLACK)], lengths=ids.lengths, hashes=ids.hashes())
        starts = starts.astype(np.int32) if self.sizes["text"] < _MOST_TEXT_FOR_INT32 else starts
        self._extend(starts=starts, lines=piece.lines.astype(np.uint32), **piece.numbers)

    def rows(self) -> PairRows:
        self._extend(text=np.frombuffer(SLACK, np.uint8))
        columns = {name: self._columns.pop(name)[:size] for name, size in self.sizes.items()}
        lines, *ids = map(columns.pop, ("lines", "text", "starts", "lengths", "hashes"))
        labels = {role: Stretches(one, columns.pop(role)) for role, one in self._values.items()}
        return PairRows(labels, Ids(*ids), columns, lines)

    def _extend(self, /, **columns: NDArray[Any]) -> None:
        for name, column in columns.items():
            held, size = self._columns.get(name, column[:0]), self.sizes[name]
            end = self.sizes[name] = size + len(column)
            if end > len(held) or held.dtype != column.dtype:
                # Past 32 MB, glibc gives a freed block back. A smaller one would leave a hole.
                large, need = held.nbytes > 4 * MB, end * column.itemsize
                room = max(4 * need, 33 * MB) if large else max(1.5 * need, min(8 * need, 3 * MB))
                held, old = np.empty(int(room) // column.itemsize, column.dtype), held
                held[:size] = old[:size]
            held[size:end] = column
            self._columns[name] = held
