"""Excel workbooks and Parquet files as lines of TSV, which the table reader then takes."""

import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import BinaryIO

from workbench.formats.io.problems import file_error
from workbench.messages import Message
from workbench.tables import quote

_EXACT_DIGITS = 1e15  # Excel rounds a longer number


def workbook_lines(
    file: BinaryIO, path: object, check_size: Callable[[int], None]
) -> Iterator[str]:
    from openpyxl import load_workbook

    members = zipfile.ZipFile(file).infolist()
    if not any(member.filename == "xl/workbook.xml" for member in members):
        what = Message("this is a zip archive, or a workbook that is not xlsx")
        raise file_error(path, None, what, "unpack it, or save it as xlsx or CSV")
    check_size(sum(member.file_size for member in members))
    with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
        book = load_workbook(file, read_only=True, data_only=True)
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # some programs state them wrongly
    shown = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    filled = [sheet for sheet in shown if any(map(any, sheet.values))]
    if len(filled) > 1:
        what = Message(
            "the workbook has several sheets ({names})",
            names=", ".join(sheet.title for sheet in filled),
        )
        raise file_error(path, None, what, "hide the others, or save the one to read on its own")
    return _lines(row for sheet in filled for row in sheet.values)


def parquet_lines(file: BinaryIO, path: object, check_size: Callable[[int], None]) -> Iterator[str]:
    try:
        from pyarrow.parquet import ParquetFile
    except ImportError:
        remedy = Message("install the `parquet` extra (pip install pyarrow), or export it as CSV")
        raise file_error(path, None, "this is a Parquet file", remedy) from None
    table = ParquetFile(file)
    check_size(
        sum(table.metadata.row_group(n).total_byte_size for n in range(table.num_row_groups))
    )
    yield from _lines([table.schema_arrow.names])
    for batch in table.iter_batches(256):
        yield from _lines(zip(*(column.to_pylist() for column in batch.columns), strict=True))


def _lines(rows: Iterable[Sequence[object]]) -> Iterator[str]:
    width = 0  # a workbook leaves out the empty cells that end a row
    for row in rows:
        width = max(width, len(row))
        yield "\t".join([*map(_cell, row), *[""] * (width - len(row))]) + "\n"


def _cell(value: object) -> str:
    if isinstance(value, float) and abs(value) >= _EXACT_DIGITS:
        return f"{value:.16E}"  # which is refused as an id
    text = "" if value is None else str(value)
    if "\n" in text:
        text = text.replace("\t", " ")  # or its lines could pass for rows
    needs_quotes = text.startswith('"') or "\t" in text or "\n" in text or "\r" in text
    return quote(text) if needs_quotes else text
