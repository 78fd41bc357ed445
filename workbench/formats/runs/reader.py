"""Reading one file of runs, in any of their formats."""

import math
import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from workbench.formats.io.decimals import parse_decimal
from workbench.formats.io.options import DEFAULTS, ReadOptions
from workbench.formats.io.problems import MOST_OF_A_KIND, Report, file_error
from workbench.formats.io.table import ITERATIONS, Header, Required
from workbench.formats.pairs.pair_files import PairFile, PairFormats, is_number
from workbench.formats.pairs.pair_rows import Numbers, PairRows, Piece, read_pair_rows
from workbench.formats.runs.run_order import ReadRun, are_ranks, rank_rows, third_field_role
from workbench.messages import Message, Remedy, chained, quoted
from workbench.rankings import Run, has_neighbour

_THIRD = Message("rank or score")
_BEIR_QRELS = ["query-id", "corpus-id", "score"]
_HIGHEST_GRADE = 4
_FEWEST_TO_TELL = 10  # a run made by hand may well score its few results 1 and 0
_MOST_IGNORED = 8
_SHORTEST_LISTS = 1.5  # on average; a column of titles makes a list of each row
_CHOOSE_THE_RUNS = Remedy("choose its column, or none for the run's")

Tagged = Sequence[tuple[str | None, PairRows]]


def _fits(fields: list[str]) -> bool:
    if len(fields) == 4:
        return fields[1] not in ITERATIONS and fields[2].isdigit() and is_number(fields[3])
    return len(fields) in (3, 6) and is_number(fields[2 if len(fields) == 3 else 4])


_LINES = {
    6: (Message("a TREC run"), ["topic", "Q0", "document", "rank", "score", "tag"]),
    3: (Message("MS MARCO's three fields"), ["topic", "document", _THIRD]),
    4: (Message("ColBERT's four fields"), ["topic", "document", "rank", "score"]),
}
_REQUIRED: Required = ["topic", "document", ("score", "rank")]
_RUNS = PairFormats(_REQUIRED, ["run"], "score", _LINES, _fits, lambda fields: len(fields) == 6)


def read_runs(path: str | Path, options: ReadOptions = DEFAULTS) -> list[Run]:
    """The runs in one file; only a table can hold several. Raises with all the file's errors."""
    runs, report = examine_runs(path, options)
    report.raise_errors()
    return [read.run for read in runs]


def examine_runs(path: str | Path, options: ReadOptions) -> tuple[list[ReadRun], Report]:
    """As much of the file as can be read, and all that is wrong with it.

    Raises only where nothing can be made of the file.
    """
    file = PairFile(path, options)
    tagged = _read(file, options)
    if not tagged and not file.report.has_errors():
        file.report.error(0, "the file holds no results", "check that it is the right one")
    return [rank_rows(rows, tag, options, file.report) for tag, rows in tagged], file.report


def _read(file: PairFile, options: ReadOptions) -> Tagged:
    if not file.sample:
        return []
    header, _ = layout = file.layout(_RUNS)
    ignored = header.ignored()
    compared = [] if header.columns.keys() & {"rank", "run"} else ignored[:_MOST_IGNORED]
    rows = read_pair_rows(file, layout, partial(_numbers, options, compared))
    if not len(rows):
        return []
    if "tag" in rows.labels:
        return [(_only_tag(rows, options, file.report), rows)]
    check_one_run(rows, ignored, lambda n: rows.numbers.pop(f"column {n}"), options, file.report)
    if _THIRD in rows.numbers:
        third = rows.numbers.pop(_THIRD)
        rows.numbers[third_field_role(rows, third, options, file.report)] = third
    elif "run" in rows.labels:
        return sorted(rows.apart("run"), key=lambda each: each[1].lines[0])
    elif options.order is None and not file.report.has_errors():
        _refuse_grades(rows, header, file.report)
    return [(None, rows)]


def _only_tag(rows: PairRows, options: ReadOptions, report: Report) -> str:
    tags, starts = rows.labels["tag"]
    for tag in [] if options.lenient else list(dict.fromkeys(tags))[1 : MOST_OF_A_KIND + 1]:
        what = Message("the tag changes from {tag} to {new}", tag=quoted(tags[0]), new=quoted(tag))
        remedy = "give each run a file of its own, and check that no line is cut short"
        report.error(rows.lines[starts[tags.index(tag)]], what, remedy)
    return tags[-1]


def check_one_run(
    rows: PairRows,
    ignored: list[str],
    hashes: Callable[[str], NDArray[np.float64]],
    options: ReadOptions,
    report: Report,
) -> None:
    """Refuse a table whose `ignored` columns may part two runs. `hashes` gives one's cells."""
    if not ignored or "run" in rows.labels or "run" in options.columns:
        return
    if "rank" in rows.numbers:
        _check_ranks_once(rows, ignored, report)
    else:
        for name in dict.fromkeys(ignored[:_MOST_IGNORED]):
            _check_one_system(rows, name, hashes(name), report)


def _check_ranks_once(rows: PairRows, ignored: list[str], report: Report) -> None:
    """Where a topic has one rank twice and it is no tie, an ignored column may part two runs."""
    _, offsets, order = grouping = rows.grouping()
    ranks, same_topic = rows.numbers["rank"], has_neighbour(offsets)
    if (np.diff(ranks[order])[same_topic] > 0).all() or ranks.min() == ranks.max() != 1:
        return
    order = order[np.lexsort((ranks[order], grouping.topic_index()))]
    again = same_topic & (np.diff(ranks[order]) == 0)
    if "score" in rows.numbers:
        again &= np.diff(rows.numbers["score"][order]) != 0
    if again.any():
        names = chained("{one} or {other}", map(quoted, ignored[:_MOST_IGNORED]))
        what = "the ranks start again within a topic, so {names} may tell runs or topics apart"
        line = int(rows.lines[order[1:][again]].min())
        raise file_error(report.file, line or None, what, _CHOOSE_THE_RUNS, names=names)


def _check_one_system(
    rows: PairRows, name: str, values: NDArray[np.float64], report: Report
) -> None:
    """Refuse a column that cuts the topics into lists of one length, or into sorted ones."""
    _, offsets, order = grouping = rows.grouping()
    distinct, value_index = np.unique(values[order], return_inverse=True)
    lists = grouping.topic_index() * len(distinct) + value_index
    sizes = np.unique(lists, return_counts=True)[1]
    if len(sizes) == len(grouping.topics) or sizes.mean() < _SHORTEST_LISTS:
        return
    scores, by_list = rows.numbers["score"][order], np.argsort(lists, kind="stable")
    rises = (np.diff(scores) > 0) & has_neighbour(offsets)
    rises_in_a_list = (np.diff(scores[by_list]) > 0) & (np.diff(lists[by_list]) == 0)
    are_alike = len(sizes) == len(grouping.topics) * len(distinct) and sizes.min() == sizes.max()
    if are_alike or (rises.any() and not rises_in_a_list.any()):
        what = "a topic has a list for each value of {name}, which may tell runs or topics apart"
        raise file_error(report.file, None, what, _CHOOSE_THE_RUNS, name=quoted(name))


def _refuse_grades(rows: PairRows, header: Header, report: Report) -> None:
    """Refuse grades that have a run's layout, unless the user says that they rank."""
    if "rank" in rows.numbers:
        if not header.separator and not are_ranks(rows.numbers["rank"], rows.grouping()):
            what = "the third of the four fields does not count 1, 2, 3... in each topic"
            report.error(rows.lines[0], what, "add a header that names the columns")
        return
    scores = rows.numbers["score"]
    if np.abs(scores).max() > _HIGHEST_GRADE or (scores != np.rint(scores)).any():
        return
    grouping = rows.grouping()
    distinct = np.unique(grouping.topic_index() * 4 * _HIGHEST_GRADE + scores[grouping.order])
    has_ties = len(distinct) < len(scores) or scores.min() == scores.max()
    if header.names == _BEIR_QRELS or (has_ties and len(scores) >= _FEWEST_TO_TELL):
        what = "the scores are all small whole numbers, as grades are, so this looks like qrels"
        remedy = Remedy("check which file goes where, or order the results by score if it is a run")
        report.error(0, what, remedy)


def _numbers(options: ReadOptions, compared: list[str], piece: Piece) -> Numbers:
    """Of the `compared` columns, only a hash of each cell is kept."""
    roles = [role for role in ("rank", "score", _THIRD) if role in piece.header.columns]
    if options.lenient and options.order != "rank" and "tag" in piece.header.columns:
        roles.remove("rank")
    cells = {f"column {n}": piece.fields.column(piece.header.names.index(n)) for n in compared}
    hashes = {name: column.hashes().astype(float) for name, column in cells.items()}
    return {role: _checked(piece, role, options) for role in roles} | hashes


def _checked(piece: Piece, role: str, options: ReadOptions) -> NDArray[np.float64]:
    values = piece.numbers(piece.column(role))
    faulty = np.isnan(values) if options.lenient and role == "score" else ~np.isfinite(values)
    example = "12.5" if role == "score" else "12"
    remedy = Message("write each {role} as a plain number, such as {n}", role=role, n=example)
    piece.refuse(role, faulty, _fault, remedy)
    if role == "rank" and options.order is None and (values != np.rint(values)).any():
        # Swapped columns would otherwise agree on a ranking that is upside down. Halves are ties.
        is_fraction = ~faulty & (np.abs(np.modf(values)[0]) % 0.5 > 0)
        remedy = Remedy(
            "check that rank and score are not swapped; if they are right, order the "
            "results by score"
        )
        piece.refuse(role, is_fraction, lambda _: Message("is not a whole number"), remedy)
    return values


def _fault(text: str) -> str:
    if re.fullmatch(r"[-+]?[\d.]*,[\d,.]+", text):
        return Message("is written with a comma")
    if math.isfinite(parse_decimal(text)):
        return Message("has a point that may mark thousands, since others have a decimal comma")
    return Message("is not a finite number")
