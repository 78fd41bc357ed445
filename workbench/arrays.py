"""The array types and sums that scoring, agreement and analysis share."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

T = TypeVar("T")

Values = NDArray[np.float64]
Indices = NDArray[np.int64]
Mask = NDArray[np.bool_]


def ratio(above: ArrayLike, below: ArrayLike) -> Values:
    """Division in which dividing by zero gives zero."""
    zeros = np.zeros(np.broadcast_shapes(np.shape(above), np.shape(below)))
    np.divide(above, below, out=zeros, where=np.not_equal(below, 0))
    return zeros


def summed(counts: Iterable[Mapping[T, int]]) -> Counter[T]:
    total = Counter[T]()
    for some in counts:
        total.update(some)
    return total


def tally(rows: Indices, columns: Indices, shape: tuple[int, int]) -> Indices:
    """How often each row and column occur together."""
    return np.bincount(rows * shape[1] + columns, minlength=shape[0] * shape[1]).reshape(shape)
