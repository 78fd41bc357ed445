"""Results as bytes. Unlike a pickle, they can only ever become the type that the reader names."""

from hashlib import sha256
from typing import Any, TypeVar

import numpy as np
from msgspec import msgpack
from numpy.typing import NDArray

from workbench.ids import Ids

T = TypeVar("T")


def pack(value: object) -> bytes:
    """It may hold whatever msgspec knows, such as dataclasses, and also arrays and `Ids`."""
    return msgpack.encode(value, enc_hook=_plain)


def unpack(packed: bytes | memoryview, kind: type[T]) -> T:
    return msgpack.decode(packed, type=kind, dec_hook=_rebuilt)


def digest(value: object) -> bytes:
    """The same for values with the same contents, in any process."""
    return sha256(msgpack.encode(value, enc_hook=_plain, order="deterministic")).digest()


def _plain(value: object) -> object:
    if isinstance(value, Ids):
        return value.to_bytes()
    if isinstance(value, np.ndarray):
        narrow = _narrowed(value)
        return value.dtype.str, value.shape, narrow.dtype.str, narrow.tobytes()
    if isinstance(value, np.generic):
        return value.item()
    raise NotImplementedError(f"a {type(value).__name__} cannot be kept in the cache")


def _narrowed(array: NDArray[Any]) -> NDArray[Any]:
    """Ranks, rows and grades take a quarter of the space in the smallest type that holds them."""
    if array.dtype != np.int64:
        return array
    most_negative = min(int(array.min(initial=0)), -1 - int(array.max(initial=0)))
    return array.astype(np.min_scalar_type(most_negative))


def _rebuilt(kind: type, plain: Any) -> object:
    if kind is Ids:
        return Ids.from_bytes(plain)
    dtype, shape, narrow, data = plain
    return np.frombuffer(data, narrow).astype(dtype).reshape(shape)
