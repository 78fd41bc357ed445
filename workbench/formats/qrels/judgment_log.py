"""A campaign's whole log of judgments, as one table that another campaign can import.

Beside its judgment, a row repeats what else the qrels depend on: facts about its assessor, its
topic and its pair, and the seed. So the file stays one plain table, and any of its rows will do.
"""

import json
import re
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from functools import partial
from typing import Annotated, Any, Literal, NamedTuple

import msgspec

from workbench.formats.io.options import ReadOptions
from workbench.formats.io.table import Header, HeaderFinder, Row, rows_below
from workbench.formats.io.times import from_iso
from workbench.formats.pairs.cells import check_ids, json_rows
from workbench.formats.pairs.pair_files import PairFile
from workbench.formats.qrels.grades import conversions
from workbench.messages import Message, Remedy, quoted
from workbench.records import Judgment, Purpose, Scale
from workbench.tables import Cell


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
    is_array = re.match(r'\s*\[\s*\{.*"cannot_judge"\s*:', file.head, re.S)
    return bool(is_array if file.is_json else _finder(file).find(file.head))


def read_judgment_log(file: PairFile, options: ReadOptions, scale: Scale) -> list[LogEntry]:
    """Every row of a file that `is_judgment_log`, in the order saved."""
    converted = conversions(file)

    def grade(cell: str) -> int | None:
        if not cell.strip():
            return None
        return scale.values[scale.values.index(converted.get(int(cell), int(cell)))]

    off_scale = Message(
        "this campaign's scale is {scale}; use the scale it was judged on, or {remedy}",
        scale=scale,
        remedy=Remedy("convert the grades"),
    )
    readers, (header, rows) = COLUMNS | {"grade": grade}, _table(file)
    entries: list[LogEntry] = []
    lines = []
    for line, cells in rows:
        values: dict[str, Any] = {name: cells[at] for name, at in header.columns.items()}
        if not entries:
            first = {role: values[role] for role in _REQUIRED[:4]}
            options.report(file.path, Message("a campaign's judgments"), **first)
        for name, cell in values.items():
            try:
                values[name] = readers[name](cell)
            except (ValueError, OverflowError, msgspec.DecodeError):
                what = Message("the {name} {cell} cannot be read", name=name, cell=quoted(cell))
                remedy = off_scale if name == "grade" else "write it as it was exported"
                file.report.error(line, what, remedy)
        facts = {name: values.pop(name) for name in LogEntry._fields if name in values}
        pair = values.pop("topic"), values.pop("document")
        entries.append(LogEntry(Judgment(*pair, made_at=values.pop("time"), **values), **facts))
        lines.append(line)
    check_ids([one.judgment.topic_id for one in entries], "topic", lines, file.report)
    check_ids([one.judgment.doc_id for one in entries], "document", lines, file.report)
    file.report.raise_errors()
    return entries


def _finder(file: PairFile) -> HeaderFinder:
    return HeaderFinder(file.path, _REQUIRED, list(COLUMNS)[len(_REQUIRED) :], roles={})


def _table(file: PairFile) -> tuple[Header, Iterator[Row]]:
    if not file.is_json and (header := _finder(file).find(file.head)):
        return header, rows_below(file.pieces(header.line), header, file.report)
    from workbench.formats.io.json_text import JsonCursor

    records = JsonCursor(file.blocks(), file.path).objects()
    return json_rows(next(records), records, _finder(file), file.report)


def _as_json(kind: Any, empty: str = "") -> Callable[[str], Any]:
    decode = msgspec.json.Decoder(kind).decode
    return lambda cell: decode(cell.strip() or empty)


_Id = Annotated[str, msgspec.Meta(pattern=r"\A(?!\s*\Z)[^\0\t\n\r]+\Z")]
_SECONDS = _as_json(Annotated[float, msgspec.Meta(ge=0)] | None, "null")
_ROUND = _as_json(Annotated[int, msgspec.Meta(ge=1, lt=2**62)])
_FLAG = partial(msgspec.convert, type=bool, strict=False)
# For each column, what reads a cell. The grade's reader needs the campaign's scale.
COLUMNS: dict[str, Callable[[str], Any]] = {
    **dict.fromkeys(["topic", "document", "grade", "assessor"], str),
    "time": lambda cell: max(0, from_iso(cell)),
    "purpose": Purpose,
    "round": _ROUND,
    **dict.fromkeys(["cannot_judge", "note", "evidence"], str),
    "seconds": lambda cell: _SECONDS(cell.replace(",", ".")),
    "role": partial(msgspec.convert, type=Literal["assessor", "coordinator", "model"]),
    "excluded": _FLAG,
    "topic_owner": str,
    "topic_round": _ROUND,
    "topic_dropped": _FLAG,
    "copies": _as_json(tuple[_Id, ...], "[]"),
    "seed": _as_json(Annotated[int, msgspec.Meta(ge=-(2**63), le=2**63 - 1)]),
    "restores": _FLAG,
}
_REQUIRED = list(COLUMNS)[:8]
