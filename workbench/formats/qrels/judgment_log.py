"""A campaign's whole log of judgments, as one table that another campaign can import.

Beside its judgment, a row repeats what else the qrels depend on: facts about its assessor, its
topic and its pair, and the seed. So the file stays one plain table, and any of its rows will do.
"""

import json
import math
import re
from collections.abc import Callable, Iterator, Mapping
from datetime import UTC, datetime
from functools import partial
from typing import Any, NamedTuple

from workbench.errors import InputError
from workbench.formats.io.options import ReadOptions
from workbench.formats.io.problems import file_error
from workbench.formats.io.source import check_id
from workbench.formats.io.table import Header, HeaderFinder
from workbench.formats.pairs.cells import sound_rows, table_rows
from workbench.formats.pairs.pair_files import PairFile
from workbench.formats.qrels.grades import Conversions, conversions
from workbench.messages import Message, Remedy, quoted
from workbench.records import Judgment, Purpose, Scale
from workbench.tables import Cell

ROLES = ("assessor", "coordinator", "model")


class LogEntry(NamedTuple):
    judgment: Judgment
    role: str = "assessor"
    excluded: bool = False
    topic_owner: str = ""
    topic_round: int = 1
    topic_dropped: bool = False
    copies: tuple[str, ...] = ()  # the identical documents that carry this pair's grade
    seed: int | None = None
    restores: bool = False  # the row is an Undo, which brings back an earlier answer


def time_text(moment: float | None, precision: str = "microseconds") -> str:
    text = datetime.fromtimestamp(moment or 0, UTC).isoformat(timespec=precision)
    return text.replace("+00:00", "Z")


def columns() -> list[str]:
    return list(_COLUMNS)


def as_row(entry: LogEntry) -> tuple[Cell, ...]:
    one, role, excluded, owner, topic_round, dropped, copies, seed, restores = entry
    return (
        *(one.topic_id, one.doc_id, one.grade, one.assessor, time_text(one.made_at)),
        *(one.purpose, one.round, one.cannot_judge, one.note, one.evidence, one.seconds),
        *(role, int(excluded), owner, topic_round, int(dropped)),
        *(json.dumps(copies, ensure_ascii=False) if copies else "", seed, int(restores)),
    )


def is_judgment_log(file: PairFile) -> bool:
    if "cannot_judge" not in file.head:
        return False
    if file.is_json():
        return re.match(r'\s*\[\s*\{.*"cannot_judge"\s*:', file.head, re.S) is not None
    return _header(file) is not None


def read_judgment_log(file: PairFile, options: ReadOptions, scale: Scale) -> list[LogEntry]:
    """Every row of a file that `is_judgment_log`, in the order saved."""
    converted = conversions(options, file.path)
    off_scale = Message(
        "this campaign's scale is {scale}; use the scale it was judged on, or {remedy}",
        scale=scale,
        remedy=Remedy("convert the grades"),
    )
    readers = _COLUMNS | {"grade": _Column(partial(_grade, converted, scale), off_scale)}
    header = None if file.is_json() else _header(file)
    entries: list[LogEntry] = []
    for line, cells in _table_rows(file, header) if header else _json_rows(file):
        if not entries and not file.report.has_errors():
            first = {role: cells[role] for role in _REQUIRED[:4]}
            options.report(file.path, Message("a campaign's judgments"), **first)
        values = {}
        for name, cell in cells.items():
            try:
                values[name] = readers[name].read(cell)
            except (ValueError, OverflowError, RecursionError, InputError):
                what = Message(
                    "the {column} {cell} cannot be read",
                    column=name.replace("_", " "),
                    cell=quoted(cell),
                )
                file.report.error(line, what, readers[name].remedy)
        if len(values) == len(cells):
            entries.append(_entry(values))
    file.report.raise_errors()
    return entries


def _entry(values: dict[str, Any]) -> LogEntry:
    facts = {name: values.pop(name) for name in LogEntry._fields if name in values}
    pair = values.pop("topic"), values.pop("document")
    return LogEntry(Judgment(*pair, made_at=values.pop("time"), **values), **facts)


def _header(file: PairFile) -> Header | None:
    optional = [name for name in _COLUMNS if name not in _REQUIRED]
    return HeaderFinder(file.path, _REQUIRED, optional, roles={}).find(file.head)


def _table_rows(file: PairFile, header: Header) -> Iterator[tuple[int, Mapping[str, str]]]:
    rows = table_rows(file.pieces(header.line), header, file.report)
    ids = {role: header.columns[role] for role in ("topic", "document")}
    for line, cells in sound_rows(rows, ids, file.report):
        yield line, {name: cells[at] for name, at in header.columns.items()}


def _json_rows(file: PairFile) -> Iterator[tuple[int, Mapping[str, str]]]:
    from workbench.formats.io.json_text import JsonCursor

    cursor = JsonCursor(map(bytes.decode, file.pieces()), file.path)
    for number, (_, row) in enumerate(cursor.objects(), 1):
        if not row.keys() >= set(_REQUIRED):
            what = Message(
                "judgment {number:,} lacks one of {keys}", number=number, keys=", ".join(_REQUIRED)
            )
            raise file_error(file.path, None, what, "export the judgments again")
        cells = {
            name: "" if row[name] is None else str(row[name]) for name in _COLUMNS & row.keys()
        }
        for kind in ("topic", "document"):
            check_id(cells[kind], kind, file.path, None)
        yield 0, cells


def _grade(converted: Conversions, scale: Scale, cell: str) -> int | None:
    if not cell.strip():
        return None
    return scale.values[scale.values.index(converted.get(int(cell), int(cell)))]


def _time(cell: str) -> float:
    moment = datetime.fromisoformat(cell.strip())
    return max(0, (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp())


def _whole(least: int, cell: str) -> int:
    if not least <= int(cell) < 2**63:
        raise ValueError(cell)
    return int(cell)


def _seconds(cell: str) -> float | None:
    seconds = float(cell.replace(",", ".")) if cell.strip() else None
    if seconds is not None and not 0 <= seconds < math.inf:
        raise ValueError(cell)
    return seconds


def _copies(cell: str) -> tuple[str, ...]:
    ids = json.loads(cell) if cell.strip() else []
    if not (isinstance(ids, list) and all(isinstance(id, str) for id in ids)):
        raise ValueError(cell)
    return tuple(check_id(id, "document", "", None) for id in ids)


class _Column(NamedTuple):
    read: Callable[[str], Any]  # raises ValueError or InputError
    remedy: str


_ROLE_REMEDY = Message("write one of {names}", names=", ".join(ROLES))
_TEXT = _Column(str, "")
_ROUND = _Column(partial(_whole, 1), Message("write 1 or more"))
_FLAG = _Column(lambda cell: bool(["0", "1"].index(cell.strip())), Message("write 0 or 1"))
_COLUMNS = {
    "topic": _TEXT,
    "document": _TEXT,
    "grade": _TEXT,  # its reader needs the campaign's scale
    "assessor": _TEXT,
    "time": _Column(_time, Message("write it like 2024-03-31T14:05:00Z")),
    "purpose": _Column(Purpose, Message("write one of {names}", names=", ".join(Purpose))),
    "round": _ROUND,
    "cannot_judge": _TEXT,
    "note": _TEXT,
    "evidence": _TEXT,
    "seconds": _Column(_seconds, Message("write a number of seconds, or nothing")),
    "role": _Column(lambda cell: ROLES[ROLES.index(cell)], _ROLE_REMEDY),
    "excluded": _FLAG,
    "topic_owner": _TEXT,
    "topic_round": _ROUND,
    "topic_dropped": _FLAG,
    "copies": _Column(_copies, Message('write a list of ids like ["d1", "d2"], or nothing')),
    "seed": _Column(partial(_whole, -(2**63)), Message("write a whole number")),
    "restores": _FLAG,
}
_REQUIRED = list(_COLUMNS)[:8]
