"""Reading a file of grades, in any of its formats, into rows. Qrels and judgments start here."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

import numpy as np

from workbench.formats.io.columns import plain
from workbench.formats.io.fields import split_line
from workbench.formats.io.problems import file_error
from workbench.formats.io.source import empty_file, text_lines
from workbench.formats.io.table import ITERATIONS, Header, Row, implied
from workbench.formats.pairs.pair_files import PairFile, PairFormats, is_number
from workbench.formats.pairs.pair_rows import Numbers, PairRows, Piece, read_pair_rows
from workbench.formats.runs.run_order import are_ranks
from workbench.ids import Ids
from workbench.messages import Message, Remedy
from workbench.records import Scale

_LARGEST_GRADE = 10**9
_LONGEST_SCALE = 5  # grades that count up further than this in a topic are ranks
_LARGEST_UNNAMED = 1000  # a larger third field is a time or an id, unless a header says otherwise
_ROLES = ["topic", "document", "grade"]
_LINES = {
    4: (Message("TREC qrels"), ["topic", "0", "document", "grade"]),
    3: (Message("qrels of three fields"), _ROLES),
    5: (Message("sampled qrels"), ["topic", "0", "document", "stratum", "grade"]),
}
_SMALL_NUMBER = re.compile(r"\d{1,3}(\.\d+)?")
_RANKLIB = re.compile(r"\s*(\S+)\s+qid:([^\s#]+)[^#]*(?:#\s*(?:docid\s*[=:]\s*)?(\S+))?", re.I)

Conversions = Mapping[float | str, int]  # from a number, or a word in lower case


def read_grades(file: PairFile, further: Sequence[str], scale: Scale | None = None) -> PairRows:
    """A grade is NaN where it was reported. `further` has the roles of a table's other columns."""
    if not file.sample:
        raise empty_file(file.path, "grades")
    converted: dict[float | str, int] = {"false": 0, "true": 1}  # a spreadsheet's tick boxes
    converted.update((one.label.casefold(), one.value) for one in (scale.grades if scale else ()))
    converted.update(conversions(file))
    formats = PairFormats(_ROLES, further, "grade", _LINES, partial(_fits, converted), _resembles)
    is_named = file.is_json or _RANKLIB.match(file.first_text)
    if is_named and not file.is_json:
        header, _ = layout = file.rows_layout(implied(_ROLES, "RankLib"), _ranklib(file))
    else:
        header, _ = layout = file.layout(formats)
    if header.line:
        _check_header(file, header)
    elif not (is_named or header.separator or file.options.lenient):
        _refuse_if(_doubt_of_fields(file, len(header.names)), file)
    rows = read_pair_rows(file, layout, partial(_numbers, converted))
    if not len(rows):
        file.report.raise_errors()
        raise empty_file(file.path, "grades")
    if len(header.names) == 3 and not (is_named or header.line):
        _refuse_if(_doubt_of_three_fields(rows), file)
    return rows


def conversions(file: PairFile) -> Conversions:
    converted: dict[float | str, int] = {}
    for written, meant in file.options.grade_map.items():
        if abs(meant) > _LARGEST_GRADE:
            what = Remedy("a grade to convert is too large")
            raise file_error(file.path, None, what, "give a smaller one")
        text = str(written).strip().casefold()
        converted[float(number) if is_number(number := text.replace(",", ".")) else text] = meant
    return converted


def _ranklib(file: PairFile) -> Iterator[Row]:
    """Lines of grade, qid:topic, features, and a comment that starts with the document."""
    for line, text in enumerate(text_lines(file.pieces()), 1):
        if text.lstrip()[:1] in ("", "#"):
            continue
        if (found := _RANKLIB.match(text)) and found[3]:
            yield line, [found[2], found[3], found[1]]
        else:
            what = Message("the line does not name its topic and its document")
            file.report.error(line, what, "write it like `2 qid:7 1:0.5 # doc42`")


def _fits(converted: Conversions, fields: list[str]) -> bool:
    last = re.sub(r"^L(?=\d$)", "", "".join(fields[-1:]))
    return len(fields) in _LINES and (is_number(last) or last.casefold() in converted)


def _resembles(fields: list[str]) -> bool:
    return len(fields) == 4 and fields[1] in ITERATIONS


def _numbers(converted: Conversions, piece: Piece) -> Numbers:
    column = piece.column("grade")
    marked = (column.buffer[column.starts] == ord("L")) & (column.lengths == 2)  # NTCIR's L0, L1...
    written = piece.numbers(Ids(column.buffer, column.starts + marked, column.lengths - marked))
    grades = written.copy()
    for number, meant in converted.items():
        if not isinstance(number, str):
            grades[written == number] = meant
    others = np.flatnonzero(np.isnan(written))
    grades[others] = [converted.get(text.casefold(), np.nan) for text in column[others].tolist()]
    faulty = (grades != np.rint(grades)) | (np.abs(grades) > _LARGEST_GRADE)
    remedy = Message(
        "write 0, 1, 2 and so on (-1 for a pair that was not judged), or {remedy}",
        remedy=Remedy("say what to read it as, such as Exact=2 or 4.5=4"),
    )
    piece.refuse("grade", faulty, lambda _: Message("is not a whole number in range"), remedy)
    grades[faulty] = np.nan
    if "stratum" not in piece.header.columns:
        return {"grade": grades}
    strata = piece.numbers(piece.column("stratum"))
    # These may be four fields, with a space in the document.
    remedy = Message("put tabs between the fields if ids hold spaces")
    piece.refuse("stratum", np.isnan(strata), lambda _: Message("is not a number"), remedy)
    return {"grade": grades, "stratum": strata}


def _check_header(file: PairFile, header: Header) -> None:
    names = list(map(plain, header.names))
    is_run = "rank" in names and names[header.columns["grade"]] == "score"
    if is_run and "grade" not in file.options.columns:
        what = "the table has ranks and scores, so it looks like a run"
        choose = Remedy("choose the score as the grade's column")
        remedy = Message("check which file goes where, or {remedy}", remedy=choose)
        raise file_error(file.path, header.line, what, remedy)


def _refuse_if(doubt: str | None, file: PairFile) -> None:
    if doubt:
        remedy = "check which file goes where, or add a header such as: topic, document, grade"
        raise file_error(file.path, file.first_line, doubt, remedy)


def _doubt_of_fields(file: PairFile, width: int) -> str | None:
    """Other layouts of four or five fields end in a number too."""
    rows = [split_line(text, by_tabs=text.count("\t") >= width - 1) for _, text in file.sample]
    if width == 5 == len(rows[0]) and rows[0][1] not in ITERATIONS:
        return Message(
            "the line has 5 fields, but not topic, 0, document, stratum and grade: it may hold an"
            " id with a space, or be prels (topic, document, grade, method, probability)"
        )
    seconds, thirds = ({row[at] for row in rows if len(row) == 4 == width} for at in (1, 2))
    seconds.difference_update(ITERATIONS)
    # An iteration, a round or a subtopic is a number, and has fewer values than the documents.
    are_ids = len(seconds) >= len(thirds) - 1 and all(map(_SMALL_NUMBER.fullmatch, thirds))
    are_ids = len(seconds) > 1 and (are_ids or not all(map(is_number, seconds)))
    if are_ids or (seconds and thirds == {"0"}):  # SMART's files have 0 where a document goes
        return Message("the second field seems to hold ids, and not TREC's 0")
    return None


def _doubt_of_three_fields(rows: PairRows) -> str | None:
    grades, grouping = rows.numbers["grade"], rows.grouping()
    if np.diff(grouping.offsets).max() > _LONGEST_SCALE and are_ranks(grades, grouping):
        return Message("the third field counts 1, 2, 3... in each topic, so this looks like a run")
    if len(rows) > 1 and set(rows.documents[:100].tolist()) <= set(ITERATIONS):
        return Message("the second field is always 0, so it is not the document")
    is_large = (grades > _LARGEST_UNNAMED).any()
    return Message("the third field is too large to be a grade") if is_large else None
