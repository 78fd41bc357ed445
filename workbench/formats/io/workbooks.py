"""Excel workbooks and Parquet files as lines of TSV, which the table reader then takes."""

import io
import warnings
import zipfile
from collections.abc import Callable, Iterator, Sequence

from workbench.formats.io.problems import file_error
from workbench.messages import Message
from workbench.tables import quote

_EXACT_DIGITS = 1e15  # Excel rounds a longer number

Rows = Iterator[Sequence[object]]
CheckSize = Callable[[int], None]  # is told how far the file expands, before it is read


def as_tsv(content: bytes, path: object, check_size: CheckSize, size: int) -> Iterator[bytes]:
    """In blocks of about `size` bytes."""
    read = _workbook_rows if content.startswith(b"PK") else _parquet_rows
    block, width = bytearray(), 0
    for row in read(io.BytesIO(content), path, check_size):
        width = max(width, len(row))  # a workbook leaves out the empty cells that end a row
        cells = [*map(_cell, row), *[""] * (width - len(row))]
        block += "\t".join(cells).encode(errors="replace") + b"\n"
        if len(block) >= size:
            yield bytes(block)
            block.clear()
    yield bytes(block)


def _workbook_rows(file: io.BytesIO, path: object, check_size: CheckSize) -> Rows:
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
        names = ", ".join(sheet.title for sheet in filled)
        what = Message("the workbook has several sheets ({names})", names=names)
        raise file_error(path, None, what, "hide the others, or save the one to read on its own")
    return (row for sheet in filled for row in sheet.values)


def _parquet_rows(file: io.BytesIO, path: object, check_size: CheckSize) -> Rows:
    try:
        from pyarrow.parquet import ParquetFile
    except ImportError:
        remedy = Message("install the `parquet` extra (pip install pyarrow), or export it as CSV")
        raise file_error(path, None, "this is a Parquet file", remedy) from None
    table = ParquetFile(file)
    groups = map(table.metadata.row_group, range(table.num_row_groups))
    check_size(sum(group.total_byte_size for group in groups))
    yield table.schema_arrow.names
    for batch in table.iter_batches(256):
        yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)


def _cell(value: object) -> str:
    if isinstance(value, float) and abs(value) >= _EXACT_DIGITS:
        return f"{value:.16E}"  # which is refused as an id
    text = "" if value is None else str(value)
    if "\n" in text:
        text = text.replace("\t", " ")  # or its lines could pass for rows
    needs_quotes = text.startswith('"') or "\t" in text or "\n" in text or "\r" in text
    return quote(text) if needs_quotes else text
