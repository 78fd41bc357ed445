"""The top of each run, set aside on disk so that it can be read a group of topics at a time."""

import threading
import weakref
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from tempfile import SpooledTemporaryFile

import numpy as np

from workbench.arrays import Indices
from workbench.ids import Ids
from workbench.pooling.candidates import Candidates, topic_groups
from workbench.rankings import Run, batches

_BYTES_IN_MEMORY = 8 << 20


class Spool:
    """A temporary file that lasts as long as any of its tops. Threads may share it."""

    def __init__(self) -> None:
        self._file, self._lock = SpooledTemporaryFile(_BYTES_IN_MEMORY), threading.Lock()  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def top(self, run: Run, depth: int) -> "Top":
        cut = run.top(depth) if np.diff(run.offsets).max(initial=0) > depth else run
        digest = blake2b()
        with self._lock:
            start = self._file.seek(0, 2)
            for _, rows, _ in batches(cut.offsets):
                self._file.write(packed := cut.documents[rows].to_bytes())
                digest.update(packed)
        sizes = np.add.reduceat(cut.documents.lengths + 1, cut.offsets[:-1], dtype=np.int64)
        places = start + np.append(0, np.cumsum(sizes))
        return Top(run.name, cut.topics, cut.offsets, places, digest.digest(), self)

    def read(self, start: int, end: int) -> bytes:
        with self._lock:
            self._file.seek(start)
            return self._file.read(end - start)


@dataclass(frozen=True, eq=False)
class Top:
    """It keeps a run's order, but not its scores."""

    name: str
    topics: tuple[str, ...]
    offsets: Indices
    places: Indices  # in the spool, of each topic's ids
    digest: bytes
    spool: Spool

    def __len__(self) -> int:
        return int(self.offsets[-1])

    def load(self, group: Sequence[str] | None = None) -> Run:
        """All of it, or its topics from the group's first to its last."""
        first = bisect_left(self.topics, group[0]) if group else 0
        end = bisect_right(self.topics, group[-1]) if group else len(self.topics)
        documents = Ids.from_bytes(self.spool.read(self.places[first], self.places[end]))
        return Run(
            name=self.name,
            topics=self.topics[first:end],
            offsets=self.offsets[first : end + 1] - self.offsets[first],
            documents=documents,
            scores=-np.arange(len(documents), dtype=np.float64),
        )


def groups_of(tops: Sequence[Top], depth: int) -> list[Sequence[str]]:
    return topic_groups({topic for top in tops for topic in top.topics}, len(tops), depth)


def pieces(tops: Sequence[Top], depth: int) -> Iterator[list[Run]]:
    """Every run, cut to each group of topics in turn."""
    return ([top.load(group) for top in tops] for group in groups_of(tops, depth))


def candidates_in(tops: Iterable[Top], groups: Iterable[Sequence[str]]) -> Iterator[Candidates]:
    """Each group's part of what `Candidates.of` would give."""
    ordered = sorted(tops, key=lambda top: (top.digest, top.topics, top.offsets.tolist()))
    for group in groups:
        loaded = enumerate(top.load(group) for top in ordered)
        yield Candidates.of_pieces(loaded, len(ordered)).only(group)
