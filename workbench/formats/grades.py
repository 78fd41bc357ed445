"""Reading a file of grades, in any of its formats, into rows. Qrels and judgments start here."""

import math
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.errors import InputError, quoted
from workbench.formats.decimals import parse_decimal, parse_decimals
from workbench.formats.fields import Fields, Shape, count_of_fields, split_line
from workbench.formats.options import ReadOptions
from workbench.formats.pair_files import ITERATIONS, PairFile, cell_number, has_number_at, pair_name
from workbench.formats.pair_rows import Layout, Numbers, PairRows
from workbench.formats.report import Report
from workbench.formats.run_order import are_ranks
from workbench.formats.table import Header, find_header, no_header
from workbench.ids import Ids

_REQUIRED = ["topic", "document", "grade"]
_LARGEST_GRADE = 10**9
_LONGEST_SCALE = 5  # grades that count up further than this in a topic are ranks
# For each number of fields: where the document is, and what the fields are. The grade is last.
_LINES = {
    3: (1, "topic, document and grade"),
    4: (2, "topic, 0, document and grade"),
    5: (2, "topic, 0, document, stratum and grade"),
}
_ends_in_number = has_number_at(dict.fromkeys(_LINES, -1))


class GradeRows(NamedTuple):
    rows: PairRows  # with a "grade" that is NaN where it was reported
    cells: dict[str, list[str]]  # a table's further columns, by role
    report: Report


def read_grades(file: PairFile, options: ReadOptions, further: Sequence[str]) -> GradeRows:
    """`further` names the roles of the columns to keep, where a table has them."""
    path = file.path
    cells: dict[str, list[str]] = {}
    if file.is_empty():
        rows = PairRows.of([], [], {"grade": []}, [])
    elif file.is_json():
        rows = _read_json(file)
    elif shape := file.plain_shape(_fits):
        rows = _read_fields(file, shape)
    elif header := find_header(file.head, path, _REQUIRED, further, options):
        rows, cells = _read_table(file, header)
    elif file.starts_with_names():
        raise no_header(file.head, path, _REQUIRED)
    elif shape := file.likely_shape(_fits) or file.likely_shape(_is_trec_line):
        rows = _read_fields(file, shape)
    else:
        raise _not_qrels(file)
    if not len(rows):
        file.report.raise_errors()
        raise InputError.at(
            path, None, "the file holds no grades", "check that it is the right one"
        )
    as_written = rows.numbers["grade"].copy()
    for written, meant in options.grade_map.items():
        if abs(meant) > _LARGEST_GRADE or abs(written) > _LARGEST_GRADE:
            raise InputError.at(path, None, "a grade in --map is too large", "give a smaller one")
        rows.numbers["grade"][as_written == written] = meant
    return GradeRows(rows, cells, file.report)


def _fits(fields: list[str]) -> bool:
    return _ends_in_number([*fields[:-1], *map(_without_level_mark, fields[-1:])])


def _is_trec_line(fields: list[str]) -> bool:
    return len(fields) == 4 and fields[1] in ITERATIONS


def _without_level_mark(text: str) -> str:
    """NTCIR writes its grades L0, L1 and so on."""
    return text[1:] if re.fullmatch(r"L\d", text) else text


def _read_fields(file: PairFile, shape: Shape) -> PairRows:
    document, names = _LINES[shape.width]
    line, text = file.first_line()
    first = split_line(text, shape.by_tabs)
    if len(first) == shape.width == 5 and first[1] not in ITERATIONS:
        what = (
            f"the line has 5 fields, but not {names}: it may hold an id with a space, or be prels "
            "(topic, document, grade, method, probability)"
        )
        remedy = f"write {_LINES[4][1]}, with tabs between them if ids hold spaces"
        raise InputError.at(file.path, line, what, remedy)

    def numbers(fields: Fields, report: Report) -> Numbers:
        column = fields.column(shape.width - 1)
        marked = (column.buffer[column.starts] == ord("L")) & (column.lengths == 2)
        grades = parse_decimals(Ids(column.buffer, column.starts + marked, column.lengths - marked))
        _check(grades, lambda row: f"the grade {quoted(column.at(row))}", fields.lines, report)
        if shape.width == 5:
            # Or these are four fields, with a space in the document id.
            report.errors(
                fields.lines,
                np.isnan(fields.numbers(3)),
                lambda row: f"the stratum {quoted(fields.column(3).at(row))} is not a number",
                "put tabs between the fields if ids hold spaces",
            )
        return {"grade": grades}

    remedy = f"write {names}, with tabs between them if ids hold spaces"
    layout = Layout(shape, document, {"topic": 0}, numbers, remedy)
    rows = file.field_rows(layout)
    grades = rows.numbers["grade"]
    if shape.width == 3 and len(rows):
        grouping = rows.by_topic()
        if np.diff(grouping.offsets).max() > _LONGEST_SCALE and are_ranks(grades, grouping):
            what = "the third field counts 1, 2, 3... in each topic, so this looks like a run"
            remedy = "check which file goes where, or add the header: topic, document, grade"
            raise InputError.at(file.path, line, what, remedy)
    return rows


def _read_json(file: PairFile) -> PairRows:
    topics, documents, texts = list(zip(*file.json_rows("grade"), strict=True)) or ((), (), ())
    grades = [parse_decimal(_without_level_mark(text)) for text in texts]
    rows = PairRows.of(topics, documents, {"grade": grades}, [0] * len(grades))

    def which(row: int) -> str:
        return f"the grade {quoted(texts[row])} for {pair_name(topics[row], documents[row])}"

    _check(rows.numbers["grade"], which, rows.lines, file.report)
    return rows


def _read_table(file: PairFile, header: Header) -> tuple[PairRows, dict[str, list[str]]]:
    lines: list[int] = []
    cells: dict[str, list[str]] = {role: [] for role in header.columns}
    for line, row in file.table_rows(header):
        lines.append(line)
        for role, cell in row.items():
            cells[role].append(cell)
    topics, documents, texts = (cells.pop(role) for role in _REQUIRED)
    value_of = {text: cell_number(header, _without_level_mark(text.strip())) for text in set(texts)}
    rows = PairRows.of(topics, documents, {"grade": [value_of[text] for text in texts]}, lines)
    grades = rows.numbers["grade"]
    _check(grades, lambda row: f"the grade {quoted(texts[row])}", rows.lines, file.report)
    return rows, cells


def _check(
    grades: NDArray[np.float64],
    which: Callable[[int], str],
    lines: NDArray[np.integer],
    report: Report,
) -> None:
    faulty = (grades != np.rint(grades)) | (np.abs(grades) > _LARGEST_GRADE)
    remedy = "write 0, 1, 2 and so on, or -1 for a pair that was not judged"
    report.errors(lines, faulty, lambda row: f"{which(row)} is not a whole number in range", remedy)
    grades[faulty] = np.nan


def _not_qrels(file: PairFile) -> InputError:
    line, text = file.first_line()
    fields = split_line(text, by_tabs=False)
    what = f"the line has {count_of_fields(len(fields))}, and is not {_LINES[4][1]}"
    if len(fields) == 6 and not math.isnan(parse_decimal(fields[4])):
        remedy = "this looks like a run, so check which file goes where"
    else:
        remedy = "write it so, or add a header that names the columns"
    return InputError.at(file.path, line, what, remedy)
