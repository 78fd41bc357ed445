"""Reading qrels and judgments."""

import re
from itertools import repeat
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.formats.io.options import DEFAULTS, ReadOptions
from workbench.formats.io.problems import Report, file_error
from workbench.formats.io.times import read_times
from workbench.formats.pairs.cells import pair_name
from workbench.formats.pairs.pair_files import PairFile
from workbench.formats.pairs.pair_rows import PairRows, read_pair_rows
from workbench.formats.qrels.grades import read_grades
from workbench.formats.qrels.judgment_log import is_judgment_log
from workbench.messages import Message, Remedy, joined, quoted
from workbench.rankings import Qrels
from workbench.records import Judgment, Scale


class Sheet(NamedTuple):
    judgments: list[Judgment]
    names_assessors: bool


def read_qrels(path: str | Path, options: ReadOptions = DEFAULTS) -> Qrels:
    """One grade for each pair. Negative grades are kept."""
    file = PairFile(path, options)
    if is_judgment_log(file):
        what = Message(
            "these are a campaign's judgments, with undone grades and second opinions among them"
        )
        remedy = Remedy("export its qrels, or import them as judgments")
        raise file_error(path, None, what, remedy)
    rows = read_grades(file, options, ["assessor", "time"])
    pairs, strata = _Pairs(rows, file.report), rows.numbers.get("stratum")
    del rows
    counted = pairs.counted
    if "assessor" in pairs.fields:
        # An assessor who did not judge a pair does not disagree with one who did.
        counted = counted[np.argsort(pairs.grades[counted] < 0, kind="stable")]
        twice, firsts = pairs.documents[counted].repeats(pairs.topic_index[counted])
        remedy = Remedy("import it as judgments, which resolves several assessors' grades")
        is_judged = pairs.grades[counted[twice]] >= 0
        pairs.report_conflicts(counted[twice[is_judged]], counted[firsts[is_judged]], remedy)
        counted = np.delete(counted, twice)
    file.report.raise_errors()
    keep = np.zeros(len(pairs.grades), np.bool_)
    keep[counted] = True
    qrels = Qrels(
        topics=pairs.topics,
        offsets=pairs.offsets,
        documents=pairs.documents,
        grades=pairs.grades.astype(np.int64),
        strata=None if strata is None else np.unique(strata[pairs.order], return_inverse=True)[1],
    )
    return qrels if keep.all() else qrels.where(keep)


def read_pairs(path: str | Path, options: ReadOptions = DEFAULTS) -> Qrels:
    """The pairs of any table, such as users' histories, or of qrels. Their grades mean nothing."""
    file = PairFile(path, options)
    layout = None if file.is_json() else file.table_layout(["topic", "document"])
    if layout is None:
        rows = read_grades(file, options, [])
    else:
        rows = read_pair_rows(layout, lambda _: {}, options, file.report)
    file.report.raise_errors()
    topics, offsets, order = rows.by_topic()
    zeros = np.zeros(len(rows), np.int64)
    pairs = Qrels(topics=topics, offsets=offsets, documents=rows.documents[order], grades=zeros)
    twice, _ = pairs.documents.repeats(pairs.topic_index())
    return pairs.where(~np.isin(np.arange(len(rows)), twice))


def judgments_in(
    file: PairFile, options: ReadOptions, scale: Scale | None, assessor: str = ""
) -> Sheet:
    """The judgment that counts for each pair and assessor, in the file's order.

    A negative grade is no judgment. `assessor` stands in where the file names none.
    """
    graded = read_grades(file, options, ["time", "assessor", "note"], scale)
    pairs = _Pairs(graded, file.report)
    if scale:
        _check_scale(graded, scale, file.report)
    file.report.raise_errors()
    rows = pairs.counted[pairs.grades[pairs.counted] >= 0]
    rows = rows[np.argsort(pairs.order[rows])]
    given: dict[str, Any] = {
        "topic_id": np.array(pairs.topics, object)[pairs.topic_index[rows]].tolist(),
        "doc_id": pairs.documents[rows].tolist(),
        "grade": pairs.grades[rows].astype(np.int64).tolist(),
        **{field: map(values.__getitem__, rows.tolist()) for field, values in pairs.fields.items()},
    }
    usual = Judgment("", "", None, assessor)._asdict()
    columns = (given[name] if name in given else repeat(one) for name, one in usual.items())
    return Sheet(list(map(Judgment._make, zip(*columns, strict=False))), "assessor" in given)


class _Pairs:
    """A file's rows by topic. `counted` lists the one that counts for each pair and assessor."""

    def __init__(self, rows: PairRows, report: Report) -> None:
        self._report = report
        self.topics, self.offsets, self.order = grouping = rows.by_topic()
        self.topic_index = grouping.topic_index()
        self.documents = rows.documents[self.order]
        self.grades = rows.numbers["grade"][self.order]
        self._lines = rows.lines[self.order]
        cells = {
            role: label.at(self.order) for role, label in rows.labels.items() if role != "topic"
        }
        self.fields: dict[str, list[Any]] = {}  # further fields of Judgment, from a table
        if "assessor" in cells:
            self.fields["assessor"] = names = list(map(str.strip, cells["assessor"]))
            bad = {name for name in set(names) if not re.fullmatch(r"[^\0-\x1f]+", name)}
            faulty = np.array([name in bad for name in names])
            remedy = Message("name the assessor in each row, in plain text")
            report.errors(self._lines, faulty, lambda row: _bad_assessor(names[row]), remedy)
        if "note" in cells:
            self.fields["note"] = cells["note"]
        if "time" in cells:
            self.fields["made_at"] = read_times(cells["time"])
        if "time" in cells or "assessor" in cells:
            self.counted = self._latest(has_times=any(map(str.strip, cells.get("time", []))))
        else:
            self.counted = self._only()

    def report_conflicts(
        self, rows: NDArray[np.int64], others: NDArray[np.int64], remedy: str
    ) -> None:
        in_order = np.argsort(self.order[rows])
        rows, others = rows[in_order], others[in_order]

        def what(index: int) -> str:
            row, other = rows[index], others[index]
            pair = pair_name(self.topics[self.topic_index[row]], self.documents.at(row))
            what = Message(
                "{pair} has grade {one:.0f}, but {other:.0f}",
                pair=pair,
                one=self.grades[row],
                other=self.grades[other],
            )
            line = self._lines[other]
            return Message("{what} on line {line}", what=what, line=line) if line else what

        differ = np.abs(self.grades[rows] - self.grades[others]) > 0
        self._report.errors(self._lines[rows], differ, what, remedy)

    def _only(self) -> NDArray[np.int64]:
        twice, firsts = self.documents.repeats(self.topic_index)
        remedy = Message("keep one grade for each pair (grades by subtopic must be merged first)")
        self.report_conflicts(twice, firsts, remedy)
        return np.delete(np.arange(len(self.grades)), twice)

    def _latest(self, has_times: bool) -> NDArray[np.int64]:
        """The last by time, and then by place in the file."""
        times = self.fields.get("made_at") or [None] * len(self.grades)
        assessors = self.fields.get("assessor") or [""] * len(self.grades)
        keys = list(zip(self.topic_index.tolist(), self.documents.tolist(), assessors, strict=True))
        last = {keys[row]: row for row in sorted(range(len(keys)), key=lambda r: times[r] or 0)}
        if has_times:
            unsure = np.flatnonzero([time is None for time in times])
            counting = np.array([last[keys[row]] for row in unsure], np.int64)
            remedy = Message(
                "write every time as 2024-03-31 14:05, so that the later one can be told"
            )
            self.report_conflicts(unsure, counting, remedy)
        return np.sort(list(last.values()))


def _bad_assessor(name: str) -> str:
    return Message("the assessor is {name}", name=quoted(name) if name else Message("empty"))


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
        remedy = Message(
            "say what to read it as, such as {offer}, or use a wider scale", offer=offer
        )
        report.error(rows.lines[row], what, remedy)
