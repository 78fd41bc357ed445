"""Reading a file of grades, in any of its formats, into rows. Qrels and judgments start here."""

import re
from collections.abc import Sequence

import numpy as np

from workbench.errors import InputError
from workbench.formats.columns import plain
from workbench.formats.fields import split_line
from workbench.formats.options import ReadOptions
from workbench.formats.pair_files import Kind, PairFile, is_number
from workbench.formats.pair_rows import Layout, Numbers, PairRows, Piece, read_pair_rows
from workbench.formats.report import Report
from workbench.formats.run_order import are_ranks
from workbench.formats.source import empty_file
from workbench.formats.table import ITERATIONS, Header
from workbench.ids import Ids
from workbench.wording import counted

_LARGEST_GRADE = 10**9
_LONGEST_SCALE = 5  # grades that count up further than this in a topic are ranks
_TRUTHS = {"false": 0, "true": 1}  # a spreadsheet's tick boxes
_TREC = "topic, 0, document and grade"
_LINES = {
    3: ["topic", "document", "grade"],
    4: ["topic", "0", "document", "grade"],
    5: ["topic", "0", "document", "stratum", "grade"],
}


def read_grades(file: PairFile, options: ReadOptions, further: Sequence[str]) -> PairRows:
    """A grade is NaN where it was reported. `further` has the roles of a table's other columns."""
    if not file.sample:
        raise empty_file(file.path, "grades")
    comments = Report.warning if options.lenient else Report.error
    layout = file.layout(Kind(_LINES[3], further, "grade", _LINES, _fits, _is_trec_line, comments))
    if layout is None:
        raise _not_qrels(file)
    if layout.header and layout.header.line:
        _check_header(file, layout.header, options)
    elif not layout.header and not file.is_json() and not options.lenient:
        _check_fields(file, layout)
    rows = read_pair_rows(layout, _numbers, file.report)
    if not len(rows):
        file.report.raise_errors()
        raise empty_file(file.path, "grades")
    is_named = file.is_json() or (layout.header and layout.header.line)
    if len(layout.places) == 3 and not is_named:
        _check_third_field(file, rows)
    as_written = rows.numbers["grade"].copy()
    for written, meant in options.grade_map.items():
        if abs(meant) > _LARGEST_GRADE or abs(written) > _LARGEST_GRADE:
            what = "a grade in --map is too large"
            raise InputError.at(file.path, None, what, "give a smaller one")
        rows.numbers["grade"][as_written == written] = meant
    return rows


def _fits(fields: list[str]) -> bool:
    return len(fields) in _LINES and is_number(re.sub(r"^L(?=\d$)", "", fields[-1]))


def _is_trec_line(fields: list[str]) -> bool:
    return len(fields) == 4 and fields[1] in ITERATIONS


def _numbers(piece: Piece) -> Numbers:
    column = piece.column("grade")
    marked = (column.buffer[column.starts] == ord("L")) & (column.lengths == 2)  # NTCIR's L0, L1...
    grades = piece.numbers(Ids(column.buffer, column.starts + marked, column.lengths - marked))
    others = np.flatnonzero(np.isnan(grades))
    grades[others] = [_TRUTHS.get(text.lower(), np.nan) for text in column[others].tolist()]
    faulty = (grades != np.rint(grades)) | (np.abs(grades) > _LARGEST_GRADE)
    remedy = "write 0, 1, 2 and so on, or -1 for a pair that was not judged"
    piece.refuse("grade", faulty, lambda _: "is not a whole number in range", remedy)
    grades[faulty] = np.nan
    if "stratum" in piece.layout.places:  # or these are four fields, with a space in the document
        faulty = np.isnan(piece.numbers(piece.column("stratum")))
        remedy = "put tabs between the fields if ids hold spaces"
        piece.refuse("stratum", faulty, lambda _: "is not a number", remedy)
    return {"grade": grades}


def _check_header(file: PairFile, header: Header, options: ReadOptions) -> None:
    names = list(map(plain, header.names))
    is_run = "rank" in names and names[header.columns["grade"]] == "score"
    if is_run and "grade" not in options.columns:
        what = "the table has ranks and scores, so it looks like a run"
        remedy = "check which file goes where, or pass --column grade=score"
        raise InputError.at(file.path, header.line, what, remedy)


def _check_fields(file: PairFile, layout: Layout) -> None:
    """Refuse other layouts of four or five fields that end in a number."""
    width = len(layout.places)
    rows = [split_line(text, by_tabs=text.count("\t") >= width - 1) for _, text in file.sample]
    if width == 5 and len(rows[0]) == 5 and rows[0][1] not in ITERATIONS:
        what = (
            "the line has 5 fields, but not topic, 0, document, stratum and grade: it may hold "
            "an id with a space, or be prels (topic, document, grade, method, probability)"
        )
        remedy = f"write {_TREC}, with tabs between them if ids hold spaces"
        raise InputError.at(file.path, file.first_line()[0], what, remedy)
    if width == 4:
        seconds, thirds = ({row[at] for row in rows if len(row) == 4} for at in (1, 2))
        are_small = all(re.fullmatch(r"\d{1,3}(\.\d+)?", third) for third in thirds)
        if are_small and len(seconds.difference(ITERATIONS)) >= max(2, len(thirds) - 1):
            what = f"the document seems to be the second field, so these are not {_TREC}"
            remedy = "if they are grades, add a header, such as: user, item, rating, time"
            raise InputError.at(file.path, file.first_line()[0], what, remedy)


def _check_third_field(file: PairFile, rows: PairRows) -> None:
    grouping = rows.by_topic()
    is_long = np.diff(grouping.offsets).max() > _LONGEST_SCALE
    if is_long and are_ranks(rows.numbers["grade"], grouping):
        what = "the third field counts 1, 2, 3... in each topic, so this looks like a run"
        remedy = "check which file goes where, or add the header: topic, document, grade"
        raise InputError.at(file.path, file.first_line()[0], what, remedy)


def _not_qrels(file: PairFile) -> InputError:
    line, text = file.first_line()
    fields = split_line(text, by_tabs=False)
    what = f"the line has {counted(len(fields), 'field')}, and is not {_TREC}"
    if len(fields) == 6 and is_number(fields[4]):
        remedy = "this looks like a run, so check which file goes where"
    else:
        remedy = "write it so, or add a header that names the columns"
    return InputError.at(file.path, line, what, remedy)
