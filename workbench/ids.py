"""A column of document ids."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray


class Ids:
    """Many ids in a row. Indexing by a slice or an array gives another `Ids`."""

    def __init__(self, values: NDArray[np.object_]) -> None:
        self._values = values

    @classmethod
    def of(cls, ids: Iterable[str]) -> "Ids":
        return cls(np.array(list(ids), dtype=object))

    @classmethod
    def from_bytes(cls, packed: bytes) -> "Ids":
        return cls.of(packed.decode().split("\0")[:-1])

    def to_bytes(self) -> bytes:
        """The stored form: UTF-8, with a NUL after each id."""
        return "".join(f"{value}\0" for value in self._values).encode()

    def tolist(self) -> list[str]:
        return list(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __getitem__(self, rows: slice | NDArray[np.integer] | NDArray[np.bool_]) -> "Ids":
        return Ids(self._values[rows])
