"""Files that come with a request, and what their sender says about reading them."""

import io
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from typing import IO, Any, Literal, cast

from flask import Request, current_app, request
from werkzeug.exceptions import RequestEntityTooLarge

from workbench.campaign.ingest.staging import Sent
from workbench.errors import StorageError, WorkbenchError
from workbench.formats.io.options import DEFAULTS, ReadOptions
from workbench.formats.io.source import MAX_UPLOAD, MB
from workbench.messages import Message, quoted

MOST_FILES = 2000
TOO_MUCH = Message(
    "one upload holds at most {files:,} files and {megabytes:,} MB; "
    "compress the files with gzip, or send them in parts",
    files=MOST_FILES,
    megabytes=MAX_UPLOAD // MB,
)
_OTHER_FIELDS = 20
_COLUMN = "column_"
_ORDERS: dict[str, Literal["rank", "score"] | None] = {"": None, "rank": "rank", "score": "score"}


class OneFileRequest(Request):
    """Keeps all of a form's files in one temporary file.

    Werkzeug would hold each in memory or in an open file of its own, and run out of either.
    """

    _spool: IO[bytes] | None = None

    def _get_file_stream(self, *_: Any, **__: Any) -> IO[bytes]:
        try:
            self._spool = self._spool or tempfile.TemporaryFile()  # noqa: SIM115 (see `close`)
        except OSError as error:
            raise storage_error(error) from error
        return cast(IO[bytes], _Slice(self._spool))

    def close(self) -> None:
        super().close()
        if self._spool:
            with suppress(OSError):  # closing flushes, which fails on a full disk
                self._spool.close()


class _Slice(io.RawIOBase):
    """A part of a file. It starts at the file's end, and is written before the next is made."""

    def __init__(self, whole: IO[bytes]) -> None:
        self._whole = whole
        self._start = self._end = self._position = whole.seek(0, io.SEEK_END)

    def readable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        try:
            self._whole.seek(self._end)
            self._whole.write(data)
            self._whole.flush()
        except OSError as error:
            raise storage_error(error) from error
        self._end += len(data)
        return len(data)

    def readinto(self, buffer: Any) -> int:
        self._whole.seek(self._position)
        data = self._whole.read(max(0, min(len(buffer), self._end - self._position)))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = (self._start, self._position, self._end)[whence] + offset
        return self._position - self._start


def storage_error(error: OSError) -> StorageError:
    return StorageError(
        "the server could not store what was sent ({reason}); try again once there is space in "
        "its folder for temporary files",
        reason=error.strerror,
    )


def size_limit() -> str:
    """The limit on the request in hand, for when it was passed."""
    if request.max_content_length == MAX_UPLOAD:
        return TOO_MUCH
    most = current_app.config["MAX_CONTENT_LENGTH"]
    return Message("a request holds at most {most:,} bytes; send less", most=most)


def allow_upload() -> None:
    """Call this before anything reads the request's body."""
    request.max_content_length = MAX_UPLOAD
    request.max_form_parts = MOST_FILES + _OTHER_FIELDS


def sent_files(field: str | None = None) -> list[Sent]:
    """The files in this field of the form, or in any."""
    try:
        parts = list(request.files.items(multi=True))
    except RequestEntityTooLarge:
        if (request.content_length or 0) > MAX_UPLOAD:
            raise
        raise WorkbenchError(TOO_MUCH) from None
    return [
        (file.filename, file.stream)
        for name, file in parts
        if file.filename and field in (None, name)
    ]


def read_options(given: Mapping[str, str]) -> ReadOptions:
    """From the fields `encoding`, `order` and `column_ROLE`."""
    if (order := given.get("order", "")) not in _ORDERS:
        raise WorkbenchError("{order} is no order; choose rank or score", order=quoted(order))
    return ReadOptions(
        encoding=given.get("encoding") or DEFAULTS.encoding,
        columns={
            field.removeprefix(_COLUMN): name
            for field, name in given.items()
            if field.startswith(_COLUMN) and name
        },
        order=_ORDERS[order],
    )
