"""Grouping near-copies in time that is near linear in the length of the texts.

Two texts are near-copies if the Jaccard similarity of their shingles reaches `THRESHOLD`. MinHash
with banding proposes the pairs (Leskovec, Rajaraman and Ullman, Mining of Massive Datasets,
chapter 3), and each is then compared exactly.
"""

import unicodedata
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import lru_cache
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

THRESHOLD = 0.7
LONGEST_TEXT = 100_000  # characters

Hashes = NDArray[np.uint32]
Key = TypeVar("Key", bound=Hashable)

# A shingle is eight bytes of UTF-8, which is eight Latin letters or nearly three Korean, Chinese
# or Thai ones. So no script needs to be split into words.
_SHINGLE = np.dtype("<u8")
_SPACES_AND_PUNCTUATION = bytes(code for code in range(128) if not chr(code).isalnum())
# A pair at the threshold shares a band with probability 1 - (1 - 0.7 ** 4) ** 24, or 99.9%.
_BANDS, _ROWS = 24, 4
_FEWEST_EQUAL_HASHES = 52  # which is over three standard deviations below such a pair's mean
# Comparing all texts in a bucket would be quadratic where many are made from one template.
_NEIGHBOURS = 3
_ROWS_AT_ONCE = 4096
_CACHED_TEXTS = 64
_CACHED_SIGNATURES = 60_000  # about 45 MB

_ODD = np.random.PCG64(0).random_raw((2, _BANDS * _ROWS)) | np.uint64(1)
_PERMUTATIONS = _ODD[0].astype(np.uint32)[:, None]
_BAND_WEIGHTS = _ODD[1].reshape(_BANDS, _ROWS)
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Grouper(Generic[Key]):
    """Groups texts that it reads by key. Few texts are held at once.

    Signatures are remembered, since a recommender's items come up again for user after user.
    """

    def __init__(self, text_of: Callable[[Key], str]) -> None:
        self._shingles = shingles = lru_cache(_CACHED_TEXTS)(lambda key: _shingles(text_of(key)))
        self._signature = lru_cache(_CACHED_SIGNATURES)(lambda key: _signature(shingles(key)))

    def groups(self, keys: Iterable[Key]) -> list[list[Key]]:
        """The keys that near-copies link together, in their given order."""
        signatures = {key: found for key in keys if (found := self._signature(key))}
        kept = list(signatures)
        group_of: dict[int, list[int]] = {}
        for one, other in _candidates(np.frombuffer(b"".join(signatures.values()), np.uint32)):
            smaller, larger = sorted((group_of.get(at, [at]) for at in (one, other)), key=len)
            if smaller is not larger and self._are_alike(kept[one], kept[other]):
                larger += smaller
                group_of |= dict.fromkeys([*smaller, one, other], larger)
        distinct = {group[0]: group for group in group_of.values()}
        return [[kept[at] for at in group] for group in sorted(map(sorted, distinct.values()))]

    def _are_alike(self, one: Key, other: Key) -> bool:
        first, second = (set(self._shingles(key).tolist()) for key in (one, other))
        shared = len(first & second)
        return shared >= THRESHOLD * (len(first) + len(second) - shared)


def _shingles(text: str) -> Hashes:
    """A hash for each shingle, whatever its case and spacing. Too long a text has none."""
    if len(text) > LONGEST_TEXT:
        return np.empty(0, np.uint32)
    folded = unicodedata.normalize("NFKC", text).casefold().encode()
    letters = folded.translate(None, _SPACES_AND_PUNCTUATION)
    count = max(0, len(letters) - _SHINGLE.itemsize + 1)
    windows = np.ndarray(count, _SHINGLE, letters, strides=1)
    hashes: Hashes = (windows * _MIXER >> np.uint64(32)).astype(np.uint32)
    return hashes


def _signature(shingles: Hashes) -> bytes:
    return (_PERMUTATIONS * shingles).min(axis=1).tobytes() if len(shingles) else b""


def _candidates(signatures: Hashes) -> Iterator[list[int]]:
    """The pairs of signatures that share a band, and most of their hashes."""
    signatures = signatures.reshape(-1, _BANDS * _ROWS)
    count = len(signatures)
    keys = np.einsum("tbr,br->tb", signatures.reshape(count, _BANDS, _ROWS), _BAND_WEIGHTS).ravel()
    order = np.argsort(keys, kind="stable")
    keys, rows = keys[order], order // _BANDS
    for gap in range(1, _NEIGHBOURS + 1):
        is_shared = keys[gap:] == keys[:-gap]
        if not is_shared.any():
            return
        codes = np.unique(rows[:-gap][is_shared] * count + rows[gap:][is_shared])
        for start in range(0, len(codes), _ROWS_AT_ONCE):
            pairs = np.column_stack(np.divmod(codes[start : start + _ROWS_AT_ONCE], count))
            equal = (signatures[pairs[:, 0]] == signatures[pairs[:, 1]]).sum(axis=1)
            yield from pairs[equal >= _FEWEST_EQUAL_HASHES].tolist()
