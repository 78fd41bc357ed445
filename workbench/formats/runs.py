"""Reading one file of runs, in any of their formats."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from workbench.errors import InputError, quoted
from workbench.formats.decimals import parse_decimal
from workbench.formats.fields import Fields, Shape, count_of_fields, split_line
from workbench.formats.options import DEFAULTS, ReadOptions
from workbench.formats.pair_files import ITERATIONS, PairFile, cell_number, has_number_at, pair_name
from workbench.formats.pair_rows import Layout, Numbers, PairRows
from workbench.formats.report import Report
from workbench.formats.run_order import ReadRun, rank_rows, third_field_role
from workbench.formats.table import Header, Required, find_header, no_header
from workbench.rankings import Run

_REQUIRED: Required = ["topic", "document", ("score", "rank")]
_SIX = "write topic, Q0, document, rank, score and tag, with tabs between them if ids hold spaces"
_THREE = "write topic, document and rank, with tabs between them if ids hold spaces"
_has_run_fields = has_number_at({6: 4, 3: 2})

Tagged = list[tuple[str | None, PairRows]]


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
    tagged = [(tag, rows) for tag, rows in _read(file, options) if len(rows)]
    if not tagged and not file.report.has_errors():
        file.report.error(0, "the file holds no results", "check that it is the right one")
    return [rank_rows(rows, tag, options, file.report) for tag, rows in tagged], file.report


def _read(file: PairFile, options: ReadOptions) -> Tagged:
    if file.is_empty():
        return []
    if file.is_json():
        return [(None, _read_json(file, options))]

    def fits(fields: list[str]) -> bool:
        return _has_run_fields(fields[:6] if options.lenient else fields)

    tabs = not options.lenient
    shape = file.plain_shape(fits, tabs)
    if shape is None:
        if header := find_header(file.head, file.path, _REQUIRED, ["run"], options):
            return _read_table(file, header, options)
        if file.starts_with_names():
            raise no_header(file.head, file.path, _REQUIRED)
        shape = file.likely_shape(fits, tabs) or file.likely_shape(lambda f: len(f) == 6, tabs)
    if shape is None:
        raise _not_a_run(file)
    if shape.width == 3:
        return [(None, _read_three_fields(file, shape, options))]
    return [_read_six_fields(file, Shape(6, shape.by_tabs, surplus=options.lenient), options)]


def _read_six_fields(
    file: PairFile, shape: Shape, options: ReadOptions
) -> tuple[str | None, PairRows]:
    ignores_ranks = options.lenient and options.order != "rank"
    places = {"score": 4} if ignores_ranks else {"rank": 3, "score": 4}

    def numbers(fields: Fields, report: Report) -> Numbers:
        return {role: _field(fields, at, role, report, options) for role, at in places.items()}

    layout = Layout(shape, 2, {"topic": 0, "tag": 5}, numbers, _SIX)
    rows = file.field_rows(layout)
    tags, starts = rows.labels["tag"]
    seen = set(tags[:1])
    for tag, row in zip(tags, starts, strict=True):
        if tag not in seen and not options.lenient:
            seen.add(tag)
            what = f"the tag changes from {quoted(tags[0])} to {quoted(tag)}"
            remedy = "give each run a file of its own, and check that no line is cut short"
            file.report.error(rows.lines[row], what, remedy)
    return (tags[-1] if tags else None), rows


def _read_three_fields(file: PairFile, shape: Shape, options: ReadOptions) -> PairRows:
    def numbers(fields: Fields, report: Report) -> Numbers:
        return {"third": _field(fields, 2, "third field", report, options)}

    rows = file.field_rows(Layout(shape, 1, {"topic": 0}, numbers, _THREE))
    third = rows.numbers.pop("third")
    rows.numbers[third_field_role(rows, third, options, file.report)] = third
    return rows


def _read_json(file: PairFile, options: ReadOptions) -> PairRows:
    topics, documents, texts = list(zip(*file.json_rows("score"), strict=True)) or ((), (), ())
    scores = list(map(parse_decimal, texts))
    rows = PairRows.of(topics, documents, {"score": scores}, [0] * len(scores))
    file.report.errors(
        rows.lines,
        _is_faulty(rows.numbers["score"], "score", options),
        lambda row: f"{pair_name(topics[row], documents[row])} has the score {quoted(texts[row])}",
        "give it a finite number",
    )
    return rows


def _read_table(file: PairFile, header: Header, options: ReadOptions) -> Tagged:
    roles: list[str] = [role for role in ("rank", "score") if role in header.columns]
    tables: dict[str | None, tuple[list[int], dict[str, list[str]]]] = {}
    for line, row in file.table_rows(header):
        tag = row["run"].strip() if "run" in row else None
        if tag == "" or (tag and not tag.isprintable()):
            what = f"the run's name is {quoted(tag) if tag else 'empty'}"
            file.report.error(line, what, "name the run in each row, in plain text")
            continue
        if tag not in tables:
            tables[tag] = ([], {role: [] for role in row})
        lines, columns = tables[tag]
        lines.append(line)
        for role, cell in row.items():
            columns[role].append(cell)

    tagged: Tagged = []
    for tag, (lines, columns) in tables.items():
        numbers = {role: list(map(partial(cell_number, header), columns[role])) for role in roles}
        rows = PairRows.of(columns["topic"], columns["document"], numbers, lines)
        for role, values in rows.numbers.items():
            _check(values, role, columns[role].__getitem__, rows.lines, file.report, options)
        tagged.append((tag, rows))
    return tagged


def _field(
    fields: Fields, at: int, role: str, report: Report, options: ReadOptions
) -> NDArray[np.float64]:
    values = fields.numbers(at)
    _check(values, role, lambda row: fields.column(at).at(row), fields.lines, report, options)
    return values


def _check(
    values: NDArray[np.float64],
    role: str,
    text_of: Callable[[int], str],
    lines: NDArray[np.integer],
    report: Report,
    options: ReadOptions,
) -> None:
    def what(row: int) -> str:
        text = text_of(row)
        if re.fullmatch(r"[-+]?[\d.]*,[\d,.]+", text):
            return f"the {role} {quoted(text)} is written with a comma"
        return f"the {role} {quoted(text)} is not a finite number"

    example = "12.5" if role == "score" else "12"
    faulty = _is_faulty(values, role, options)
    report.errors(lines, faulty, what, f"write each {role} as a plain number, such as {example}")
    if role == "rank" and options.order is None and (values != np.rint(values)).any():
        # Swapped columns would otherwise agree on a ranking that is upside down. Halves are ties.
        report.errors(
            lines,
            ~faulty & (np.abs(np.modf(values)[0]) % 0.5 > 0),
            lambda row: f"the rank {quoted(text_of(row))} is not a whole number",
            "check that rank and score are not swapped; if they are right, pass --order score",
        )


def _is_faulty(values: NDArray[np.float64], role: str, options: ReadOptions) -> NDArray[np.bool_]:
    return np.isnan(values) if options.lenient and role == "score" else ~np.isfinite(values)


def _not_a_run(file: PairFile) -> InputError:
    line, text = file.first_line()
    fields = split_line(text, by_tabs=False)
    what = f"the line has {count_of_fields(len(fields))}, and a run has 6 or 3"
    if len(fields) == 4 and fields[1] in ITERATIONS and fields[3].lstrip("-").isdigit():
        remedy = "this looks like qrels, so check which file goes where"
    else:
        remedy = f"{_SIX}, or add a header that names the columns"
    return InputError.at(file.path, line, what, remedy)
