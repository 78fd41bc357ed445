"""Reading some topics of a stored run, without loading the rest."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from weakref import WeakValueDictionary

import numpy as np

from workbench.arrays import Indices
from workbench.campaign.contents.runs import StoredRun, topic_sizes
from workbench.campaign.db.packing import digest
from workbench.campaign.state.store import Store
from workbench.ids import Ids
from workbench.rankings import Rankings, Run, batches

_SCORE = np.dtype("<f8")
# Runs mostly have the same topics, whose ids then need to be held only once.
_topic_lists: WeakValueDictionary[bytes, Ids] = WeakValueDictionary()
_LOOKUPS_KEPT = 8  # in those lists, since one run after another asks for the same block


@dataclass(frozen=True)
class RunIndex:
    """Where each topic, and each stored part, begins in a run. Each array ends with the total."""

    topics: Ids
    topic_rows: Indices
    topic_bytes: Indices  # in the run's document ids
    part_rows: Indices
    part_bytes: Indices

    @classmethod
    def of(cls, store: Store, run: StoredRun) -> "RunIndex":
        key = "run index", run.id
        index = store.cache.stored(key, run.version, cls, lambda: _index(store, run))
        return replace(index, topics=_topic_lists.setdefault(digest(index.topics), index.topics))

    def between(self, after: str, last: str) -> tuple[int, int]:
        """The first place and the end of the topics after the one id, and up to the other."""
        return _place_after(self.topics, after), _place_after(self.topics, last)

    def documents_at(self, store: Store, run: StoredRun, first: int, end: int) -> bytes:
        return _bytes(store, run, "documents", self.part_bytes, self.topic_bytes[[first, end]])

    def topics_at(self, store: Store, run: StoredRun, first: int, end: int) -> Run:
        rows = self.topic_rows[first : end + 1]
        size = _SCORE.itemsize
        scores = _bytes(store, run, "scores", size * self.part_rows, size * rows[[0, -1]])
        return Run(
            name=run.name,
            tag=run.tag,
            source=run.file,
            topics=_listed(self.topics, first, end),
            offsets=rows - rows[0],
            documents=Ids.from_bytes(self.documents_at(store, run, first, end)),
            scores=np.frombuffer(scores, _SCORE),
        )


def rankings_between(
    store: Store, indexed: Sequence[tuple[StoredRun, RunIndex]], after: str, last: str
) -> Rankings:
    """The runs' topics after the one id, and up to the other."""
    topics: list[str] = []
    sizes, counts, documents = [0], [], []
    for run, index in indexed:
        first, end = index.between(after, last)
        rows = index.topic_rows[first : end + 1]
        topics += _listed(index.topics, first, end)
        sizes += (rows[1:] - rows[:-1]).tolist()
        counts.append(end - first)
        documents.append(index.documents_at(store, run, first, end))
    return Rankings(
        names=tuple(run.name for run, _ in indexed),
        run=np.arange(len(counts)).repeat(counts),
        topics=tuple(topics),
        offsets=np.cumsum(sizes),
        documents=Ids.from_bytes(b"".join(documents)),
    )


def pieces_of(store: Store, run: StoredRun) -> Iterator[Run]:
    """The whole run, a few topics at a time."""
    index = RunIndex.of(store, run)
    for topics, _, _ in batches(index.topic_rows):
        yield index.topics_at(store, run, topics.start, topics.stop)


@lru_cache(_LOOKUPS_KEPT)
def _place_after(topics: Ids, id: str) -> int:
    return bisect_right(range(len(topics)), id, key=topics.at)


@lru_cache(_LOOKUPS_KEPT)
def _listed(topics: Ids, first: int, end: int) -> tuple[str, ...]:
    return tuple(topics[first:end].tolist())


def _index(store: Store, run: StoredRun) -> RunIndex:
    sizes = topic_sizes(store, run)
    topic_rows = np.cumsum([0, *sizes.values()])
    topic_bytes, part_rows, part_bytes = np.zeros_like(topic_rows), [0], [0]
    sql = "SELECT documents FROM run_parts WHERE run_id = ? ORDER BY part"
    for (documents,) in store.execute(sql, (run.id,)):
        ends = np.flatnonzero(np.frombuffer(documents, np.uint8) == 0) + 1
        before = part_rows[-1]
        ending_here = slice(*np.searchsorted(topic_rows, [before, before + len(ends)], "right"))
        topic_bytes[ending_here] = part_bytes[-1] + ends[topic_rows[ending_here] - before - 1]
        part_rows.append(before + len(ends))
        part_bytes.append(part_bytes[-1] + len(documents))
    return RunIndex(Ids.of(sizes), topic_rows, topic_bytes, *map(np.array, (part_rows, part_bytes)))


def _bytes(store: Store, run: StoredRun, column: str, parts: Indices, span: Indices) -> bytes:
    """A span of a column, taken as if its parts were joined. `parts` is where each begins."""
    begins, (start, end), pieces = parts.tolist(), span.tolist(), []
    while start < end:
        part = bisect_right(begins, start) - 1
        sql = "SELECT rowid FROM run_parts WHERE run_id = ? AND part = ?"
        row, stop = store.value(sql, (run.id, part)), min(end, begins[part + 1])
        pieces.append(store.blob("run_parts", column, row, start - begins[part], stop - start))
        start = stop
    return b"".join(pieces)
