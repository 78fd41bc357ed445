"""Reading qrels and judgments, and writing qrels."""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.errors import quoted
from workbench.formats.decimals import parse_decimal
from workbench.formats.grades import GradeRows, read_grades
from workbench.formats.options import DEFAULTS, ReadOptions
from workbench.formats.pair_files import pair_name
from workbench.formats.qrels_text import format_qrels
from workbench.rankings import Qrels, repeats
from workbench.records import Judgment, Scale

__all__ = ["format_qrels", "read_judgments", "read_qrels"]

_LATEST_SECONDS = 1e11  # a larger count is of milliseconds: as seconds it is past the year 5000


def _assessor(cell: str) -> str:
    if not cell.strip():
        raise ValueError(cell)
    return cell.strip()


def _time(cell: str) -> float | None:
    """None where the time is not certain: 03/04/2024 may be in March or in April."""
    cell = cell.strip()
    if not re.fullmatch(r"(19|20)\d{6}", cell) and 0 <= (count := parse_decimal(cell)) < 1e14:
        return count if count < _LATEST_SECONDS else count / 1000
    iso = re.sub(r"^(\d{4})[/.](\d\d)[/.]", r"\1-\2-", cell).removesuffix(" UTC")
    try:
        moment = datetime.fromisoformat(iso)
    except ValueError:
        return None
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


# A table's further columns. For each role: the field of Judgment that it fills, how a cell is
# read (raising ValueError), and the remedy for a cell that cannot be.
COLUMNS: dict[str, tuple[str, Callable[[str], Any], str]] = {
    "assessor": ("assessor", _assessor, "name the assessor in each row"),
    "time": ("made_at", _time, ""),
    "note": ("note", str, ""),
}


def read_qrels(path: str | Path, options: ReadOptions = DEFAULTS) -> Qrels:
    """One grade for each pair. Negative grades are kept."""
    file = read_grades(path, options, ["assessor", "time"])
    pairs = _Pairs(file)
    counted = pairs.counted
    if "assessor" in pairs.fields:
        # An assessor who did not judge a pair does not disagree with one who did.
        counted = counted[np.argsort(pairs.grades[counted] < 0, kind="stable")]
        twice = repeats(pairs.topic_index[counted], pairs.documents[counted])
        remedy = (
            "import it with `workbench add judgments`, which resolves several assessors' grades"
        )
        pairs.report_conflicts(
            [(counted[r], counted[first]) for r, first in twice if pairs.grades[counted[r]] >= 0],
            remedy,
        )
        counted = np.delete(counted, [row for row, _ in twice])
    file.report.raise_errors()
    keep = np.zeros(len(pairs.grades), np.bool_)
    keep[counted] = True
    qrels = Qrels(
        topics=pairs.topics,
        offsets=pairs.offsets,
        documents=pairs.documents,
        grades=pairs.grades.astype(np.int64),
    )
    return qrels if keep.all() else qrels.where(keep)


def read_judgments(
    path: str | Path, options: ReadOptions = DEFAULTS, scale: Scale | None = None
) -> list[Judgment]:
    """The judgment that counts for each pair and assessor, in the file's order.

    A negative grade is no judgment. `assessor` is "" where the file names none.
    """
    file = read_grades(path, options, list(COLUMNS))
    pairs = _Pairs(file)
    if scale:
        _check_scale(file, scale)
    file.report.raise_errors()
    rows = pairs.counted[pairs.grades[pairs.counted] >= 0]
    rows = rows[np.argsort(pairs.order[rows])]
    return [
        Judgment(
            pairs.topics[topic],
            document,
            int(grade),
            **{field: values[row] for field, values in pairs.fields.items()},
        )
        for topic, document, grade, row in zip(
            pairs.topic_index[rows].tolist(),
            pairs.documents[rows].tolist(),
            pairs.grades[rows].tolist(),
            rows.tolist(),
            strict=True,
        )
    ]


class _Pairs:
    """A file's rows by topic. `counted` lists the one that counts for each pair and assessor."""

    def __init__(self, file: GradeRows) -> None:
        self._report = file.report
        self.topics, self.offsets, self.order = file.rows.by_topic()
        self.topic_index = np.repeat(np.arange(len(self.topics)), np.diff(self.offsets))
        self.documents = file.rows.documents[self.order]
        self.grades = file.rows.numbers["grade"][self.order]
        self._lines = file.rows.lines[self.order]
        self.fields = {
            COLUMNS[role][0]: self._read_cells(role, cells) for role, cells in file.cells.items()
        }
        self.counted = self._counted(file.cells.get("time"))

    def report_conflicts(self, twice: list[tuple[int, int]], remedy: str) -> None:
        if not twice:
            return
        rows, others = np.array(sorted(twice, key=lambda pair: self.order[pair[0]])).T

        def what(index: int) -> str:
            row, other = rows[index], others[index]
            pair = pair_name(self.topics[self.topic_index[row]], self.documents.at(row))
            where = f" on line {self._lines[other]}" if self._lines[other] else ""
            return f"{pair} has grade {self.grades[row]:.0f}, but {self.grades[other]:.0f}{where}"

        differ = np.abs(self.grades[rows] - self.grades[others]) > 0
        self._report.errors(self._lines[rows], differ, what, remedy)

    def _counted(self, written_times: list[str] | None) -> NDArray[np.int64]:
        rows = np.arange(len(self.grades))
        if "assessor" not in self.fields and "made_at" not in self.fields:
            twice = repeats(self.topic_index, self.documents)
            remedy = "keep one grade for each pair (grades by subtopic must be merged first)"
            self.report_conflicts(twice, remedy)
            return np.delete(rows, [row for row, _ in twice])
        if times := self.fields.get("made_at"):
            rows = np.argsort([time or 0 for time in times], kind="stable")
        assessors = self.fields.get("assessor") or [""] * len(rows)
        keys = list(zip(self.topic_index.tolist(), self.documents.tolist(), assessors, strict=True))
        last = {keys[row]: row for row in rows.tolist()}
        if times and written_times:
            unsure = [
                (row, last[keys[row]])
                for row, source_row in enumerate(self.order.tolist())
                if times[row] is None and written_times[source_row].strip()
            ]
            remedy = "write the times as 2024-03-31 14:05, so that the later one can be told"
            self.report_conflicts(unsure, remedy)
        return np.sort(list(last.values()))

    def _read_cells(self, role: str, cells: list[str]) -> list[Any]:
        _, read, remedy = COLUMNS[role]
        values = []
        for row, line in zip(self.order.tolist(), self._lines.tolist(), strict=True):
            try:
                values.append(read(cells[row]))
            except ValueError:
                self._report.error(line, f"the {role} {quoted(cells[row])} cannot be read", remedy)
                values.append(None)
        return values


def _check_scale(file: GradeRows, scale: Scale) -> None:
    grades = file.rows.numbers["grade"]
    outside = np.flatnonzero((grades >= 0) & ~np.isin(grades, scale.values))
    found, firsts, counts = np.unique(grades[outside], return_index=True, return_counts=True)
    strays = found.astype(np.int64).tolist()
    offer = " ".join(
        f"--map {grade}={min(scale.values, key=lambda value: abs(value - grade))}"
        for grade in strays[:5]
    )
    for grade, row, count in zip(strays, outside[firsts], counts, strict=True):
        more = f", here and in {count - 1:,} more" if count > 1 else ""
        what = f"the grade {grade} is not on the scale {scale}{more}"
        remedy = f"say what to read it as, such as {offer}, or use a wider scale"
        file.report.error(file.rows.lines[row], what, remedy)
