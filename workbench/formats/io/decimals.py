"""A column of decimal numbers to float64, each to the very bit that Python's float() gives."""

import math

import numpy as np
from numpy.typing import NDArray

from workbench.ids import WORD, Ids, Words, read_words

WIDEST = 3 * WORD  # longer numbers, and other rare forms, are left to float()

_MOST_PLACES = 25  # past this, `_round_rightly` could overflow
_TENS = np.array([10 ** min(power, 19) for power in range(WIDEST + 1)], np.uint64)
_FLOAT_TENS = np.array([float(10**power) for power in range(_MOST_PLACES + 1)])
_FIVES = np.array([5**power for power in range(_MOST_PLACES + 1)], np.int64)
_ZEROS = np.uint64(int.from_bytes(b"0" * WORD))
_POINT = ord(".") ^ ord("0")
# For each width in words, and each length, the mask that keeps that many bytes at the end.
_MASKS = {
    words: (np.tri(words * WORD + 1, words * WORD, -1, np.uint8)[:, ::-1] * 255).view("<u8")
    for words in (1, 2, 3)
}


def parse_decimals(column: Ids) -> NDArray[np.float64]:
    """NaN stands for what is no number. The buffer must have `WIDEST` bytes before any field."""
    values, done = _parse_plain(column)
    if not done.all():
        rows, mantissas, exponents = _with_negative_exponents(column, np.flatnonzero(~done))
        values[rows], done[rows] = _parse_plain(mantissas, exponents)
        others = np.flatnonzero(~done)
        values[others] = list(map(parse_decimal, column[others].tolist()))
    return values


def parse_decimal(text: str) -> float:
    """NaN stands for what is no number."""
    try:
        return float(text) if text.isascii() and "_" not in text else math.nan
    except ValueError:
        return math.nan


def _with_negative_exponents(
    column: Ids, among: NDArray[np.int64]
) -> tuple[NDArray[np.int64], Ids, NDArray[np.int64]]:
    """The rows that end as 1.5e-07 does, their mantissas, and their exponents less the sign."""
    starts, lengths = column.starts[among], column.lengths[among] - len("e-07")
    e, sign, tens, units = (column.buffer.take(starts + lengths + at) for at in range(4))
    tens, units = tens - np.uint8(ord("0")), units - np.uint8(ord("0"))
    fits = (lengths > 0) & (e | 32 == ord("e")) & (sign == ord("-")) & (tens < 10) & (units < 10)
    exponents = (10 * tens + units)[fits].astype(np.int64)
    return among[fits], Ids(column.buffer, starts[fits], lengths[fits]), exponents


def _parse_plain(
    column: Ids, further_places: NDArray[np.int64] | None = None
) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """The values of numbers such as -12.5, and which rows were such."""
    negative = column.buffer.take(column.starts) == ord("-")
    lengths = column.lengths - negative
    words = min(-(-int(lengths.max(initial=1)) // WORD), WIDEST // WORD)
    block = read_words(column.buffer, column.starts + (column.lengths - words * WORD), words)
    block ^= _ZEROS
    block &= _MASKS[words].take(lengths, axis=0, mode="clip")

    plain = (lengths > 0) & (lengths <= WIDEST)
    places = _remove_points(block, lengths, plain)
    whole = _join_digits(block, plain)
    if places is not None:
        # The 0 that stands for the point has made the part before it ten times too large.
        before = whole // _TENS.take(places + 1) * (places >= 0)
        places = np.maximum(places, 0)
        whole = whole - before * np.uint64(9) * _TENS.take(places)
    if further_places is not None:
        places = further_places if places is None else places + further_places
        plain &= places <= _MOST_PLACES
        places = np.minimum(places, _MOST_PLACES)
    signed = whole.view(np.int64)
    values = signed.astype(np.float64) if places is None else _divide(signed, places, plain)
    if negative.any():
        values *= 1.0 - 2.0 * negative
    return values, plain


def _remove_points(
    block: Words, lengths: NDArray[np.integer], plain: NDArray[np.bool_]
) -> NDArray[np.int64] | None:
    """Make each point a 0, and give the number of digits after it: -1 where there is no point.

    Here and below, a row that cannot be converted exactly loses its mark in `plain`.
    """
    digits = block.view(np.uint8).ravel()
    marks = np.flatnonzero(digits > 9)
    if not len(marks):
        return None
    width = block.shape[1] * WORD
    rows = marks // width
    plain[rows[digits[marks] != _POINT]] = False
    plain[rows[1:][rows[1:] == rows[:-1]]] = False
    digits[marks] = 0
    places = np.full(len(block), -1)
    places[rows] = rows * width + (width - 1) - marks
    plain &= (lengths > 1) | (places < 0)
    return places


def _join_digits(block: Words, plain: NDArray[np.bool_]) -> Words:
    """Each row of digits as one integer, by joining them into pairs, fours and eights in place."""
    for size in (1, 2, 4):
        lanes = block.view(f"<u{2 * size}")
        lanes *= (10**size << 8 * size) + 1
        lanes >>= 8 * size
    whole = block[:, 0]
    if block.shape[1] == 3:
        plain &= whole < 900  # or the integer could pass 2**63
    for word in range(1, block.shape[1]):
        whole = whole * _TENS[WORD] + block[:, word]
    return whole


def _divide(
    whole: NDArray[np.int64], places: NDArray[np.int64], plain: NDArray[np.bool_]
) -> NDArray[np.float64]:
    values: NDArray[np.float64] = whole / _FLOAT_TENS.take(places)
    # The quotient of two exact floats is rightly rounded. Any other may be a step or two out.
    rough = np.flatnonzero((whole > 2**53) | (places > 22))
    if len(rough):
        values[rough], exact = _round_rightly(values[rough], whole[rough], places[rough])
        plain[rough] &= exact
    return values


def _round_rightly(
    guess: NDArray[np.float64], whole: NDArray[np.int64], places: NDArray[np.int64]
) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """The floats nearest `whole / 10**places`, and which of them are sure.

    With the guess as m * 2**e, it is short by (whole * 2**(-e - places) - m * 5**places) over
    5**places steps. That numerator is small, so arithmetic that wraps at 64 bits gets it exactly,
    and the denominator is odd, so no quotient lies half way.
    """
    bits = guess.view(np.int64)
    fraction = bits & (2**52 - 1)
    shift = 1075 - (bits >> 52) - places
    fives = _FIVES.take(places)
    short = (whole << np.maximum(shift, 0)) - (fraction + 2**52) * fives
    steps = (2 * short + fives) // (2 * fives)
    # Steps change size at a power of two.
    sure = (shift >= 0) & (fraction > 8) & (fraction < 2**52 - 8)
    return (bits + steps * sure).view(np.float64), sure
