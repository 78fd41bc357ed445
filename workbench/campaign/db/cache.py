"""Results kept in a folder beside the campaign, until what they were computed from changes.

Each result is a file that is written whole and checked when read. So any process may use the
folder without a lock, and whatever is missing, damaged or cannot be written is just computed.
"""

import os
import random
import secrets
import threading
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TypeVar
from weakref import WeakValueDictionary

import numpy as np

from workbench.campaign.db.packing import digest, pack, unpack

T = TypeVar("T")

_SUFFIX = ".cached"
_LEAST_LIMIT = 256 << 20  # bytes; a campaign that is larger may have a cache of its own size
_SWEEPS_PER_LIMIT = 20
_LEAST_FILE_SIZE = 4096  # what even an empty result takes on disk


class Cache:
    """The latest version of each result. A thread that wants one under way waits for it."""

    def __init__(self, campaign: Path) -> None:
        self.folder = campaign.with_name(f"{campaign.name}-cache")
        self._campaign, self._code = campaign, _code_digest()
        self._under_way: WeakValueDictionary[bytes, threading.RLock] = WeakValueDictionary()

    def stored(self, key: object, version: object, kind: type[T], compute: Callable[[], T]) -> T:
        """`key` and `version` must between them hold all that the result depends on.

        A new version replaces the old one. Both may be anything that `pack` takes.
        """
        with self._under_way.setdefault(digest(key), threading.RLock()):
            held = self._read(key, version)
            packed = self.write(key, version, compute()) if held is None else held
        # Even a new result is unpacked, so that it cannot differ from one that was kept.
        return unpack(packed, kind)

    def read(self, key: object, version: object, kind: type[T]) -> T | None:
        packed = self._read(key, version)
        return None if packed is None else unpack(packed, kind)

    def write(self, key: object, version: object, result: object) -> memoryview:
        (path, header), packed = self._place(key, version), memoryview(pack(result))
        with suppress(OSError):
            self._write(path, header + _checksum(packed), packed)
        return packed

    def _place(self, key: object, version: object) -> tuple[Path, bytes]:
        """The result's file, and what it must begin with."""
        name = digest(key)
        return self.folder / f"{name[:16].hex()}{_SUFFIX}", digest((name, version, self._code))

    def _read(self, key: object, version: object) -> memoryview | None:
        path, header = self._place(key, version)
        with suppress(OSError), path.open("rb", buffering=0) as file:
            if file.read(len(header)) == header:
                checksum, packed = file.read(4), memoryview(file.read())
                return packed if checksum == _checksum(packed) else None
        return None

    def _write(self, path: Path, header: bytes, packed: memoryview) -> None:
        campaign = self._campaign.stat()
        mode = campaign.st_mode & 0o666
        with suppress(FileExistsError):
            self.folder.mkdir(mode=0o700)
            self.folder.chmod(mode | (mode & 0o444) >> 2)  # whoever may read it may enter it
        limit = max(_LEAST_LIMIT, campaign.st_size)
        # Drawing lots spares the processes from keeping a count between them.
        if random.random() * limit < _SWEEPS_PER_LIMIT * (len(packed) + _LEAST_FILE_SIZE):
            self._sweep(limit)
        partial = path.with_stem(secrets.token_hex(8))
        try:
            with partial.open("xb") as file:
                partial.chmod(mode)
                file.writelines([header, packed])
            # ext4 would write the file to disk before letting it replace another.
            path.unlink(missing_ok=True)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)

    def _sweep(self, limit: int) -> None:
        """Delete the oldest results that take the folder past the limit."""
        found: list[tuple[os.stat_result, Path]] = []
        for path in self.folder.glob(f"*{_SUFFIX}"):
            with suppress(FileNotFoundError):
                found.append((path.stat(), path))
        for status, path in sorted(found, key=lambda one: -one[0].st_mtime):
            limit -= max(status.st_size, _LEAST_FILE_SIZE)
            if limit < 0:
                path.unlink(missing_ok=True)


def _checksum(packed: memoryview) -> bytes:
    return zlib.crc32(packed).to_bytes(4)


@cache
def _code_digest() -> bytes:
    """Results from any other version of the code are never used."""
    sources = sorted(Path(__file__).parents[2].rglob("*.py"))
    return digest([np.__version__, *(digest(source.read_bytes()) for source in sources)])
