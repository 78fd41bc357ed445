"""A column of times, as seconds since 1970. A time with no zone is taken as UTC."""

import re
from collections.abc import Callable, Collection
from datetime import UTC, datetime
from functools import partial

from workbench.formats.io.decimals import parse_decimal

_DATES = ["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y"]
_CLOCKS = ["", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p"]
_DAY = 86_400
_SPREADSHEET_1970 = 25_569  # spreadsheets count days from the end of 1899
_LATEST = 1e11  # past the year 5000


def read_times(cells: list[str]) -> list[float | None]:
    """None for an empty cell, and for all if the column has no one certain reading.

    03/04/2024 may be in March or in April, unless another cell settles it.
    """
    written = {cell for cell in cells if cell.strip()}
    times = _read_all(written, from_iso) or _read_all(written, _from_count)
    if not times:
        readings = [_read_all(written, partial(_from_date, date)) for date in _DATES]
        times = next(filter(None, readings), {})
        if any(reading and reading != times for reading in readings):
            times = {}
    return [times.get(cell) for cell in cells]


def _read_all(cells: Collection[str], read: Callable[[str], float]) -> dict[str, float]:
    try:
        return {cell: read(cell.strip()) for cell in cells}
    except ValueError:
        return {}


def from_iso(text: str) -> float:
    if text.isdigit() and len(text) != len("20240331"):
        raise ValueError(text)
    iso = re.sub(r"^(\d{4})[/.](\d\d)[/.]", r"\1-\2-", text).removesuffix(" UTC")
    moment = datetime.fromisoformat(iso)
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def _from_count(text: str) -> float:
    """Of days, seconds or milliseconds: only one of them gives a likely year."""
    count = parse_decimal(text)
    if not 0 <= count < 1000 * _LATEST:
        raise ValueError(text)
    if _SPREADSHEET_1970 < count < 3 * _SPREADSHEET_1970:
        return round((count - _SPREADSHEET_1970) * _DAY)
    return count if count < _LATEST else count / 1000


def _from_date(date: str, text: str) -> float:
    clock = _CLOCKS[min(text.count(":"), 2) + 2 * text.upper().endswith(("AM", "PM"))]
    return datetime.strptime(text, date + clock).replace(tzinfo=UTC).timestamp()
