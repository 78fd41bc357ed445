"""Reading a file of grades, in any of its formats, into rows. Qrels and judgments start here."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

import numpy as np

from workbench.formats.io.columns import plain
from workbench.formats.io.decimals import parse_decimal
from workbench.formats.io.fields import split_line
from workbench.formats.io.options import ReadOptions
from workbench.formats.io.problems import Report, file_error
from workbench.formats.io.source import empty_file, text_lines
from workbench.formats.io.table import ITERATIONS, Header, Row
from workbench.formats.pairs.pair_files import PairFile, PairFormats, is_number
from workbench.formats.pairs.pair_rows import Layout, Numbers, PairRows, Piece, read_pair_rows
from workbench.formats.runs.run_order import are_ranks
from workbench.ids import Ids
from workbench.messages import Message, Remedy
from workbench.records import Scale

_LARGEST_GRADE = 10**9
_LONGEST_SCALE = 5  # grades that count up further than this in a topic are ranks
_LARGEST_UNNAMED = 1000  # a larger third field is a time or an id, unless a header says otherwise
_ROLES = ["topic", "document", "grade"]
_LINES = {
    3: (Message("qrels of three fields"), _ROLES),
    4: (Message("TREC qrels"), ["topic", "0", "document", "grade"]),
    5: (Message("sampled qrels"), ["topic", "0", "document", "stratum", "grade"]),
}
_RANKLIB = re.compile(r"\s*(\S+)\s+qid:([^\s#]+)[^#]*(?:#\s*(?:docid\s*[=:]\s*)?(\S+))?", re.I)

Conversions = Mapping[float | str, int]  # from a number, or a word in lower case


def read_grades(
    file: PairFile, options: ReadOptions, further: Sequence[str], scale: Scale | None = None
) -> PairRows:
    """A grade is NaN where it was reported. `further` has the roles of a table's other columns."""
    if not file.sample:
        raise empty_file(file.path, "grades")
    converted: dict[float | str, int] = {"false": 0, "true": 1}  # a spreadsheet's tick boxes
    converted.update((one.label.casefold(), one.value) for one in (scale.grades if scale else ()))
    converted.update(conversions(options, file.path))
    formats = PairFormats(
        required=_ROLES,
        optional=further,
        number="grade",
        lines=_LINES,
        fits=partial(_fits, converted),
        resembles=lambda fields: len(fields) == 4 and fields[1] in ITERATIONS,
        comments=Report.warning if options.lenient else Report.error,
        usual=Message("topic, 0, document and grade"),
        remedy=_remedy,
    )
    is_ranklib = not file.is_json() and _RANKLIB.match(file.first_line()[1])
    layout = (
        file.rows_layout("RankLib", _ROLES, _ranklib(file)) if is_ranklib else file.layout(formats)
    )
    is_named = is_ranklib or file.is_json() or (layout.header and layout.header.line)
    if layout.header and layout.header.line:
        _check_header(file, layout.header, options)
    elif not (is_named or layout.header or options.lenient):
        _check_fields(file, layout)
    rows = read_pair_rows(layout, partial(_numbers, converted), options, file.report)
    if not len(rows):
        file.report.raise_errors()
        raise empty_file(file.path, "grades")
    if len(layout.places) == 3 and not is_named:
        _check_three_fields(file, rows)
    return rows


def conversions(options: ReadOptions, path: object) -> Conversions:
    if any(abs(meant) > _LARGEST_GRADE for meant in options.grade_map.values()):
        remedy = Message("give a smaller one")
        raise file_error(path, None, Remedy("a grade to convert is too large"), remedy)
    texts = {str(written).strip(): meant for written, meant in options.grade_map.items()}
    return {
        parse_decimal(number)
        if is_number(number := text.replace(",", "."))
        else text.casefold(): to
        for text, to in texts.items()
    }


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
    if len(fields) not in _LINES:
        return False
    return is_number(re.sub(r"^L(?=\d$)", "", fields[-1])) or fields[-1].casefold() in converted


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
    if "stratum" not in piece.layout.places:
        return {"grade": grades}
    strata = piece.numbers(piece.column("stratum"))
    # These may be four fields, with a space in the document.
    remedy = Message("put tabs between the fields if ids hold spaces")
    piece.refuse("stratum", np.isnan(strata), lambda _: Message("is not a number"), remedy)
    return {"grade": grades, "stratum": strata}


def _check_header(file: PairFile, header: Header, options: ReadOptions) -> None:
    names = list(map(plain, header.names))
    is_run = "rank" in names and names[header.columns["grade"]] == "score"
    if is_run and "grade" not in options.columns:
        what = Message("the table has ranks and scores, so it looks like a run")
        remedy = Message(
            "check which file goes where, or {remedy}",
            remedy=Remedy("choose the score as the grade's column"),
        )
        raise file_error(file.path, header.line, what, remedy)


def _check_fields(file: PairFile, layout: Layout) -> None:
    """Refuse other layouts of four or five fields that end in a number."""
    width = len(layout.places)
    rows = [split_line(text, by_tabs=text.count("\t") >= width - 1) for _, text in file.sample]
    if width == 5 and len(rows[0]) == 5 and rows[0][1] not in ITERATIONS:
        raise file_error(
            file.path,
            file.first_line()[0],
            "the line has 5 fields, but not topic, 0, document, stratum and grade: it may hold an"
            " id with a space, or be prels (topic, document, grade, method, probability)",
            "write topic, 0, document and grade, with tabs between them if ids hold spaces",
        )
    if width == 4:
        seconds, thirds = ({row[at] for row in rows if len(row) == 4} for at in (1, 2))
        seconds.difference_update(ITERATIONS)
        # An iteration, a round or a subtopic is a number, and has fewer values than the documents.
        are_ids = len(seconds) >= len(thirds) - 1 and all(map(_is_small_number, thirds))
        are_ids = len(seconds) > 1 and (are_ids or not all(map(is_number, seconds)))
        if are_ids or (seconds and thirds == {"0"}):  # SMART's files have 0 where a document goes
            raise file_error(
                file.path,
                file.first_line()[0],
                "the second field seems to hold ids, so these are not topic, 0, document and grade",
                "add a header that names the columns, such as: user, item, rating, time",
            )


def _is_small_number(text: str) -> bool:
    return re.fullmatch(r"\d{1,3}(\.\d+)?", text) is not None


def _check_three_fields(file: PairFile, rows: PairRows) -> None:
    grades, grouping = rows.numbers["grade"], rows.by_topic()
    if np.diff(grouping.offsets).max() > _LONGEST_SCALE and are_ranks(grades, grouping):
        what = Message("the third field counts 1, 2, 3... in each topic, so this looks like a run")
    elif len(rows) > 1 and set(rows.documents[:100].tolist()) <= set(ITERATIONS):
        what = Message("the second field is always 0, so it is not the document")
    elif (grades > _LARGEST_UNNAMED).any():
        what = Message("the third field is too large to be a grade")
    else:
        return
    remedy = Message("check which file goes where, or add the header: topic, document, grade")
    raise file_error(file.path, file.first_line()[0], what, remedy)


def _remedy(fields: list[str]) -> str:
    if len(fields) == 6 and is_number(fields[4]):
        return Message("this looks like a run, so check which file goes where")
    return Message("write it so, or add a header that names the columns")
