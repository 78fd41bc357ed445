"""A column of decimal numbers to float64, each to the very bit that Python's float() gives."""

import math
from contextlib import suppress

import msgspec
import numpy as np
from numpy.typing import NDArray

from workbench.ids import WORD, Ids

_WIDEST = 8 * WORD  # one longer field would widen every row
_ZEROS = np.uint64(int.from_bytes(b"0" * WORD))
_FLOATS = msgspec.json.Decoder(list[float])
_PACKED_FLOAT = np.dtype([("marker", "u1"), ("value", ">f8")])  # MessagePack's float 64


def parse_decimals(column: Ids) -> NDArray[np.float64]:
    """NaN stands for what is no number. Rare forms, such as +1 and .5, are left to float()."""
    widest = int(column.lengths.max(initial=0))
    with suppress(ValueError, msgspec.DecodeError):
        if 0 < widest <= WORD and column.lengths.all():
            # Shifting puts the last digit of each in the last byte, with 0s before the first.
            words = column.padded(slice(None), 1).ravel() ^ _ZEROS
            words <<= (8 * (WORD - column.lengths)).astype(np.uint64)
            if words.view(np.uint8).max() <= 9:
                return _joined_digits(words).astype(np.float64)
        if 0 < widest < _WIDEST:
            return _as_json(column.padded(slice(None), widest // WORD + 1).view(np.uint8))
    return np.array(list(map(parse_decimal, column.tolist())), np.float64)


def parse_decimal(text: str) -> float:
    """NaN stands for what is no number."""
    try:
        return float(text) if text.isascii() and "_" not in text else math.nan
    except ValueError:
        return math.nan


def _joined_digits(words: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """By pairs, fours and eights, in place. For ranks and grades it is thrice as quick as JSON."""
    for size in (1, 2, 4):
        lanes = words.view(f"<u{2 * size}")
        lanes *= (10**size << 8 * size) + 1
        lanes >>= 8 * size
    return words


def _as_json(rows: NDArray[np.uint8]) -> NDArray[np.float64]:
    """Rows that end in NULs, as one array. msgspec rounds rightly, and far faster than float()."""
    rows |= (rows == 0) * np.uint8(ord(" "))
    rows[:, -1], rows[-1, -1] = b",]"
    numbers = _FLOATS.decode(b"[" + rows.data)
    if len(numbers) != len(rows):
        raise ValueError("a field holds a comma")
    # numpy takes six times as long to convert the list itself.
    packed = msgspec.msgpack.encode(numbers)
    offset = len(packed) - len(numbers) * _PACKED_FLOAT.itemsize
    values = np.frombuffer(packed, _PACKED_FLOAT, offset=offset)["value"].astype(np.float64)
    if not values.all():  # JSON's whole number -0 has no sign
        values[(values == 0) & (rows[:, 0] == ord("-"))] = -0.0
    return values
