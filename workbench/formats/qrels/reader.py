"""Reading qrels and judgments."""

from collections.abc import Iterable
from itertools import repeat
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from workbench.arrays import Indices, Mask
from workbench.formats.io.options import DEFAULTS, ReadOptions
from workbench.formats.io.problems import Report, file_error
from workbench.formats.io.table import HeaderFinder
from workbench.formats.io.times import read_times
from workbench.formats.pairs.cells import pair_name
from workbench.formats.pairs.pair_files import PairFile
from workbench.formats.pairs.pair_rows import PairRows, read_pair_rows
from workbench.formats.qrels.grades import read_grades
from workbench.formats.qrels.judgment_log import is_judgment_log
from workbench.messages import Message, Remedy, joined
from workbench.rankings import Qrels
from workbench.records import Judgment, Scale


class Sheet(NamedTuple):
    judgments: list[Judgment]
    names_assessors: bool


def read_qrels(path: str | Path, options: ReadOptions = DEFAULTS) -> Qrels:
    """One grade for each pair. Negative grades are kept."""
    file = PairFile(path, options)
    if is_judgment_log(file):
        what = "these are a campaign's judgments, with undone grades and second opinions among them"
        raise file_error(path, None, what, Remedy("export its qrels, or import them as judgments"))
    rows = read_grades(file, ["assessor", "time"])
    keep, _ = _counted(rows, file.report)
    if "assessor" in rows.labels:
        # An assessor who did not judge a pair does not disagree with one who did.
        is_judged = rows.numbers["grade"] >= 0
        order = np.concatenate([np.flatnonzero(keep & mark) for mark in (is_judged, ~is_judged)])
        remedy = Remedy("import it as judgments, which resolves several assessors' grades")
        keep = _once_each(rows, order, rows.groups("topic"), is_judged, remedy, file.report)
    file.report.raise_errors()
    return _qrels(rows, keep)


def read_pairs(path: str | Path, options: ReadOptions = DEFAULTS) -> Qrels:
    """The pairs of any table, such as users' histories, or of qrels. Their grades mean nothing."""
    file, finder = PairFile(path, options), HeaderFinder(path, ["topic", "document"], (), options)
    if header := None if file.is_json else finder.find(file.head):
        rows = read_pair_rows(file, file.table_layout(header), lambda _: {})
    else:
        rows = read_grades(file, [])
    file.report.raise_errors()
    rows.numbers = {"grade": np.zeros(len(rows))}
    return _qrels(rows, _counted(rows, file.report)[0])


def judgments_in(
    file: PairFile, options: ReadOptions, scale: Scale | None, assessor: str = ""
) -> Sheet:
    """The judgment that counts for each pair and assessor, in the file's order.

    A negative grade is no judgment. `assessor` stands in where the file names none.
    """
    rows = read_grades(file, ["time", "assessor", "note"], scale)
    keep, times = _counted(rows, file.report)
    if scale:
        _check_scale(rows, scale, file.report)
    file.report.raise_errors()
    kept = np.flatnonzero(keep & (rows.numbers["grade"] >= 0))
    given: dict[str, Iterable[Any]] = {role: one.at(kept) for role, one in rows.labels.items()}
    given["topic_id"], given["doc_id"] = given["topic"], rows.documents[kept].tolist()
    given["grade"] = rows.numbers["grade"][kept].astype(np.int64).tolist()
    given["made_at"] = map(times.__getitem__, kept.tolist()) if times else repeat(None)
    usual = Judgment("", "", None, assessor)._asdict()
    columns = zip(*(given.get(name, repeat(one)) for name, one in usual.items()), strict=False)
    judgments: Any = map(tuple.__new__, repeat(Judgment), columns)  # twice as quick as `_make`
    return Sheet(list(judgments), "assessor" in given)


def _qrels(rows: PairRows, keep: Mask) -> Qrels:
    topics, offsets, order = rows.grouping()
    strata = rows.numbers.get("stratum")
    qrels = Qrels(
        topics=topics,
        offsets=offsets,
        documents=rows.documents[order],
        grades=rows.numbers["grade"][order].astype(np.int64),
        strata=None if strata is None else np.unique(strata[order], return_inverse=True)[1],
    )
    return qrels if keep.all() else qrels.where(keep[order])


def _counted(rows: PairRows, report: Report) -> tuple[Mask, list[float | None]]:
    """Marks the row that counts for each pair and assessor, and gives the rows' times, if any."""
    order, groups = np.arange(len(rows)), rows.groups("topic", "assessor")
    if not rows.labels.keys() & {"assessor", "time"}:
        remedy = Message("keep one grade for each pair (grades by subtopic must be merged first)")
        return _once_each(rows, order, groups, np.ones(len(rows), np.bool_), remedy, report), []
    cells = rows.labels["time"].at(order) if "time" in rows.labels else []
    times, is_unsure = read_times(cells), np.zeros(len(rows), np.bool_)
    if any(map(str.strip, cells)):  # the last by time counts, and then by place in the file
        order = np.argsort([time or 0 for time in times], kind="stable")
        is_unsure = np.array([time is None for time in times])
    remedy = Message("write every time as 2024-03-31 14:05, so that the later one can be told")
    return _once_each(rows, order[::-1], groups, is_unsure, remedy, report), times


def _once_each(
    rows: PairRows, order: Indices, groups: Indices, must_agree: Mask, remedy: str, report: Report
) -> Mask:
    """Marks the first in `order` of each document in each group. Reports grades that conflict."""
    twice, firsts = (order[at] for at in rows.documents[order].repeats(groups[order]))
    keep, grades = np.zeros(len(rows), np.bool_), rows.numbers["grade"]
    keep[order], keep[twice] = True, False
    twice, firsts = np.sort(twice), firsts[np.argsort(twice)]

    def what(index: int) -> str:
        row, first = twice[index], firsts[index]
        pair = pair_name(rows.labels["topic"].at(twice[[index]])[0], rows.documents.at(row))
        values = {"pair": pair, "one": grades[row], "other": grades[first]}
        what = Message("{pair} has grade {one:.0f}, but {other:.0f}", **values)
        line = rows.lines[first]
        return Message("{what} on line {line}", what=what, line=line) if line else what

    differ = must_agree[twice] & (np.abs(grades[twice] - grades[firsts]) > 0)
    report.errors(rows.lines[twice], differ, what, remedy)
    return keep


def _check_scale(rows: PairRows, scale: Scale, report: Report) -> None:
    grades = rows.numbers["grade"]
    outside = np.flatnonzero((grades >= 0) & ~np.isin(grades, scale.values))
    found, firsts, counts = np.unique(grades[outside], return_index=True, return_counts=True)
    strays = found.astype(np.int64).tolist()
    nearest = {one: min(scale.values, key=lambda value: abs(value - one)) for one in strays[:5]}
    offer = joined(Remedy("{grade}={nearest}", grade=g, nearest=n) for g, n in nearest.items())
    for grade, row, count in zip(strays, outside[firsts], counts, strict=True):
        what = Message("the grade {grade} is not on the scale {scale}", grade=grade, scale=scale)
        if count > 1:
            what = Message("{what}, here and in {more:,} more", what=what, more=count - 1)
        remedy = "say what to read it as, such as {offer}, or use a wider scale"
        report.error(rows.lines[row], what, remedy, offer=offer)
