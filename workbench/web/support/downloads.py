"""Replies that a browser saves as files."""

import io
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import gettempdir

from flask import Response, send_file

from workbench.campaign.db.scratch import scratch_folder
from workbench.campaign.export.exports import TABLE_FORMATS
from workbench.errors import StorageError
from workbench.tables import Cell, in_pieces

_TYPES = {
    ".txt": "text/plain",
    ".tsv": "text/tab-separated-values",
    ".csv": "text/csv",
    ".json": "application/json",
    ".svg": "image/svg+xml",
    ".tex": "text/x-tex",
    ".zip": "application/zip",
    ".db": "application/vnd.sqlite3",
}


def text_download(name: str, text: str) -> Response:
    return _attachment(name, io.BytesIO(text.encode()))


def table_download(name: str, columns: Sequence[str], rows: Iterable[Sequence[Cell]]) -> Response:
    """In the format that the name ends with, without holding all the rows."""
    pieces = in_pieces(columns, rows, TABLE_FORMATS[name.rpartition(".")[2]])

    def write(path: Path) -> None:
        with path.open("wb") as file:
            file.writelines(map(str.encode, pieces))

    return file_download(name, write)


def file_download(name: str, write: Callable[[Path], object]) -> Response:
    """For what is too large for memory. `write` makes the file, which goes once it is sent."""
    try:
        with ExitStack() as stack:
            path = stack.enter_context(scratch_folder(Path(gettempdir()))) / "download"
            write(path)
            response = _attachment(name, stack.enter_context(path.open("rb")))
            response.content_length = path.stat().st_size
            response.direct_passthrough = False  # or the server would not call back on closing
            response.call_on_close(stack.pop_all().close)
            return response
    except OSError as error:
        raise StorageError(
            "the download could not be prepared: {reason}; free some space in the server's "
            "temporary folder",
            reason=error.strerror,
        ) from error


def _attachment(name: str, file: io.BufferedReader | io.BytesIO) -> Response:
    mimetype = _TYPES[Path(name).suffix]
    return send_file(file, mimetype, as_attachment=True, download_name=name, conditional=False)
