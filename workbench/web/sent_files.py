"""Files that come with a request, and what their sender says about reading them."""

import re
from collections.abc import Mapping
from typing import Literal

from flask import request
from werkzeug.exceptions import RequestEntityTooLarge

from workbench.campaign.staging import Sent
from workbench.errors import WorkbenchError, quoted
from workbench.formats.options import DEFAULTS, ReadOptions
from workbench.formats.source import MAX_UPLOAD, MB

MOST_FILES = 2000
TOO_MUCH = (
    f"one upload holds at most {MOST_FILES:,} files and {MAX_UPLOAD // MB:,} MB; "
    "compress the files with gzip, or send them in parts"
)
_OTHER_FIELDS = 20
_COLUMN = "column_"
_ORDERS: dict[str, Literal["rank", "score"] | None] = {"": None, "rank": "rank", "score": "score"}


def allow_upload() -> None:
    """Call this before anything reads the request's body."""
    request.max_content_length = MAX_UPLOAD
    request.max_form_parts = MOST_FILES + _OTHER_FIELDS


def sent_files(field: str | None = None) -> list[Sent]:
    """The files in this field of the form, or in any."""
    try:
        parts = list(request.files.items(multi=True))
    except RequestEntityTooLarge:
        raise WorkbenchError(TOO_MUCH) from None
    return [
        (file.filename, file.stream)
        for name, file in parts
        if file.filename and field in (None, name)
    ]


def read_options(given: Mapping[str, str]) -> ReadOptions:
    """From the fields `encoding`, `order`, `map` and `column_ROLE`."""
    if (order := given.get("order", "")) not in _ORDERS:
        raise WorkbenchError(f"{quoted(order)} is no order; choose rank or score")
    return ReadOptions(
        encoding=given.get("encoding") or DEFAULTS.encoding,
        columns={
            field.removeprefix(_COLUMN): name
            for field, name in given.items()
            if field.startswith(_COLUMN) and name
        },
        grade_map=dict(map(_conversion, re.findall(r"[^\s,]+", given.get("map", "")))),
        order=_ORDERS[order],
    )


def _conversion(text: str) -> tuple[int, int]:
    if found := re.fullmatch(r"(-?\d{1,9})=(-?\d{1,9})", text):
        return int(found[1]), int(found[2])
    raise WorkbenchError(f"{quoted(text)} converts no grade; write each like 5=3, with no spaces")
