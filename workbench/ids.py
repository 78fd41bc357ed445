"""A column of ids, held as spans of one byte buffer so that numpy can work on all at once."""

from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from workbench.errors import WorkbenchError
from workbench.messages import Message

Rows = slice | NDArray[np.integer] | NDArray[np.bool_]
Words = NDArray[np.uint64]

WORD = 8
SLACK = bytes(128)  # after a buffer's last id, so that whole words can be read without a copy
_BLOCK_ROWS = 1 << 16
_SIEVE_WORDS = 1 << 22
_ODD = np.uint64(0x9E3779B97F4A7C15)


class Ids:
    """Many ids in a row. Indexing by a slice or an array gives another `Ids` on the same buffer.

    No id holds a NUL, so ids padded with NULs compare as the ids themselves do.
    """

    def __init__(
        self,
        buffer: NDArray[np.uint8],
        starts: NDArray[np.integer],
        lengths: NDArray[np.integer],
        hashes: NDArray[np.uint32] | None = None,
    ) -> None:
        self.buffer = buffer
        self.starts = starts
        self.lengths = lengths
        self._hashes = hashes
        self._is_packed = False  # whether the buffer is just the stored form

    @classmethod
    def of(cls, ids: Iterable[str]) -> "Ids":
        texts = [*ids, ""]
        try:
            column = cls.from_bytes("\0".join(texts).encode())
        except (TypeError, UnicodeEncodeError):
            column = None
        if column is None or len(column) != len(texts) - 1:
            raise WorkbenchError(next(filter(None, map(id_fault, texts))))
        return column

    @classmethod
    def from_bytes(cls, packed: bytes) -> "Ids":
        buffer = np.frombuffer(packed + SLACK, np.uint8)
        ends = np.flatnonzero(buffer[: len(packed)] == 0)
        lengths = np.diff(ends, prepend=-1) - 1
        ids = cls(buffer, ends - lengths, lengths.astype(np.int32))
        ids._is_packed = packed.endswith(b"\0")
        return ids

    def to_bytes(self) -> bytes:
        """The stored form: UTF-8, with a NUL after each id."""
        if self._is_packed:
            return self.buffer[: -len(SLACK)].tobytes()
        parts = []
        for first in range(0, len(self), _BLOCK_ROWS):
            rows = slice(first, first + _BLOCK_ROWS)
            sizes = self.lengths[rows] + 1
            part = self.buffer.take(ranges(self.starts[rows], sizes))
            part[np.cumsum(sizes) - 1] = 0
            parts.append(part.data)
        return b"".join(parts)

    def tolist(self) -> list[str]:
        return self.to_bytes().decode().split("\0")[:-1]

    def fixed_width(self) -> NDArray[np.bytes_]:
        """Each id in UTF-8, with NULs after it up to the length of the longest."""
        letters = self.padded(slice(None), self._words()).view(np.uint8)
        longest = int(self.lengths.max(initial=1))
        return letters[:, :longest].view(f"S{longest}")[:, 0]

    def at(self, row: int) -> str:
        start = self.starts[row]
        return self.buffer[start : start + self.lengths[row]].tobytes().decode()

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, rows: Rows) -> "Ids":
        hashes = None if self._hashes is None else self._hashes[rows]
        return Ids(self.buffer, self.starts[rows], self.lengths[rows], hashes)

    def __reduce__(self) -> tuple[Callable[[bytes], "Ids"], tuple[bytes]]:
        return Ids.from_bytes, (self.to_bytes(),)

    def reorder(self, order: NDArray[np.int64]) -> None:
        """Become `self[order]`, with only one array at a time held twice."""
        self._is_packed = False
        self.starts = self.starts[order]
        self.lengths = self.lengths[order]
        self._hashes = None if self._hashes is None else self._hashes[order]

    def compact(self) -> "Ids":
        """The same ids on a buffer of their own, so that a larger one can be freed."""
        starts = np.empty(len(self), np.int64)
        hashes = np.empty(len(self), np.uint32)
        parts, size = [], 0
        for rows, block in self._blocks():
            starts[rows] = np.arange(size, size + block.nbytes, block.shape[1] * WORD)
            hashes[rows] = _hash(block) if self._hashes is None else self._hashes[rows]
            parts.append(block.view(np.uint8).ravel())
            size += block.nbytes
        buffer = np.concatenate([*parts, np.frombuffer(SLACK, np.uint8)])
        return Ids(buffer, starts, self.lengths.astype(np.int32), hashes)

    def hashes(self) -> NDArray[np.uint32]:
        """Equal ids have equal hashes. Unequal ones may too, so confirm a match with `equals`."""
        if self._hashes is None:
            hashes = np.empty(len(self), np.uint32)
            for rows, block in self._blocks():
                hashes[rows] = _hash(block)
            self._hashes = hashes
        return self._hashes

    def equals(self, other: "Ids") -> NDArray[np.bool_]:
        """For each row, whether both columns hold the same id there."""
        same: NDArray[np.bool_] = self.lengths == other.lengths
        for rows, block in self._blocks():
            theirs = other.padded(rows, block.shape[1])
            same[rows] &= ~_any_word(block != theirs)
        return same

    def changes(self) -> NDArray[np.int64]:
        """The rows whose id is not that of the row before, the first among them."""
        changed = np.ones(len(self), np.bool_)
        if self._are_of_a_size():
            block = self.padded(slice(None), self._words())
            changed[1:] = _any_word(block[1:] != block[:-1])
        else:
            changed[1:] = ~self[1:].equals(self[:-1])
        return np.flatnonzero(changed)

    def repeats(self, groups: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The rows whose id is in an earlier row of their group, and the first such row of each."""
        keys = groups << 32
        keys |= self.hashes()
        ordered = np.sort(keys)
        rows = np.flatnonzero(ordered[1:] == ordered[:-1])
        if not len(rows):
            return rows, rows
        rows = np.flatnonzero(np.isin(keys, np.unique(ordered[rows])))
        _, at, inverse = np.unique(keys[rows], return_index=True, return_inverse=True)
        firsts = rows[at][inverse]
        clashes = np.flatnonzero(~self[rows].equals(self[firsts]))  # of hashes, which is rare
        clashing = rows[clashes]
        first_row: dict[tuple[int, str], int] = {}
        pairs = zip(groups[clashing].tolist(), self[clashing].tolist(), strict=True)
        firsts[clashes] = list(map(first_row.setdefault, pairs, clashing.tolist()))
        return rows[rows != firsts], firsts[rows != firsts]

    def descending_within(self, groups: NDArray[np.integer]) -> NDArray[np.int64]:
        """The order that keeps the ascending `groups`, and has each one's ids descend in bytes."""
        words = min(self._words(), self._affordable_words())
        keys = np.empty(len(self), [("group", ">u4"), ("id", f"V{words * WORD}")])
        keys["group"] = groups
        keys["id"] = (~self.padded(slice(None), words)).view(f"V{words * WORD}").ravel()
        texts = keys.view(f"S{keys.itemsize}")
        order = np.argsort(texts, kind="stable")
        if words < self._words():
            # Keys that were cut may tie. Text sorts by code point, which is the order of UTF-8.
            texts = texts[order]
            ties = np.flatnonzero(texts[1:] == texts[:-1])
            places = np.union1d(ties, ties + 1)
            rows = order[places]
            whole = zip((-groups[rows]).tolist(), self[rows].tolist(), rows.tolist(), strict=True)
            order[places] = [row for _, _, row in sorted(whole, reverse=True)]
        return order

    def _words(self) -> int:
        return -(-int(self.lengths.max(initial=1)) // WORD)

    def _affordable_words(self) -> int:
        """The most words to which every id can be padded without wasting much."""
        return 2 + 2 * int(self.lengths.sum()) // (WORD * len(self) or 1)

    def _are_of_a_size(self) -> bool:
        words = self._words()
        return words <= 2 or words <= self._affordable_words()

    def _blocks(self) -> Iterator[tuple[Rows, Words]]:
        """Every id once, as a row of words. Long ids are kept apart, so as not to widen others."""
        for first in range(0, len(self), _BLOCK_ROWS):
            rows = slice(first, first + _BLOCK_ROWS)
            part = self[rows]
            if part._are_of_a_size():
                yield rows, self.padded(rows, part._words())
                continue
            doublings = np.frexp(part.lengths // WORD)[1]
            for doubling in np.flatnonzero(np.bincount(doublings)).tolist():
                alike = first + np.flatnonzero(doublings == doubling)
                yield alike, self.padded(alike, 1 << doubling)

    def padded(self, rows: Rows, words: int) -> Words:
        width = words * WORD
        block = _read_words(self.buffer, self.starts[rows], words)
        lengths = self.lengths[rows]
        if width <= len(SLACK):
            block &= _MASKS[words].take(lengths, axis=0, mode="clip")
        else:
            block.view(np.uint8)[np.arange(width) >= lengths[:, None]] = 0
        return block


# For each width in words, and each length, the mask that keeps that many bytes.
_MASKS = {
    words: (np.tri(words * WORD + 1, words * WORD, -1, np.uint8) * 255).view("<u8")
    for words in range(1, len(SLACK) // WORD + 1)
}


def distinct(columns: Iterable[Ids]) -> set[str]:
    """Every id in these columns. It is quickest where repeats come close together.

    Making a string of each takes the time, so a table that keeps the last id seen for each hash
    sieves out most repeats first.
    """
    found: set[str] = set()
    tables: dict[int, Words] = {}
    for column in columns:
        for rows, block in column._blocks():
            words = block.shape[1]
            if words not in tables:
                tables[words] = np.zeros((_SIEVE_WORDS // words or 1, words), np.uint64)
            table = tables[words]
            slots = _hash(block) % np.uint32(len(table))
            new = np.flatnonzero(_any_word(table.take(slots, axis=0) != block))
            table[slots[new]] = block[new]
            found.update(column[rows][new].tolist())
    return found


def id_fault(value: object) -> str | None:
    """Why `value` cannot be held as an id, and what to do."""
    if not isinstance(value, str):
        return Message("the id {id} is not text; convert ids with str()", id=repr(value))
    if any(letter == "\0" or "\ud800" <= letter <= "\udfff" for letter in value):
        return Message("the id {id!r} holds a NUL or half a character; remove it", id=value[:80])
    return None


def ranges(starts: NDArray[np.integer], sizes: NDArray[np.integer]) -> NDArray[np.int64]:
    """The ranges with these starts and sizes, one after another."""
    joined = np.repeat(starts - np.cumsum(sizes) + sizes, sizes).astype(np.int64, copy=False)
    for first, last in pairwise([*range(0, len(joined), _BLOCK_ROWS), len(joined)]):
        joined[first:last] += np.arange(first, last)
    return joined


def _read_words(buffer: NDArray[np.uint8], starts: NDArray[np.integer], words: int) -> Words:
    """A row of little-endian words from each start."""
    width = words * WORD
    if int(starts.max(initial=0)) + width > len(buffer):
        buffer = np.concatenate([buffer, np.zeros(width, np.uint8)])
    windows = np.ndarray(len(buffer) - width + 1, f"V{width}", buffer.data, strides=(1,))
    block: Words = windows[starts].view("<u8").reshape(len(starts), words)
    return block


def _any_word(marks: NDArray[np.bool_]) -> NDArray[np.bool_]:
    # Several times quicker than any(axis=1) on rows this short.
    return np.asarray(np.ascontiguousarray(marks.T).any(axis=0))


def _hash(block: Words) -> NDArray[np.uint32]:
    # A word of padding adds nothing, so the hash does not depend on the block's width.
    mixed = block * _ODD
    mixed ^= mixed >> np.uint64(32)
    hashes: Words = mixed @ np.cumprod(np.full(block.shape[1], _ODD))
    return (hashes >> np.uint64(32)).astype(np.uint32)
