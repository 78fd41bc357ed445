"""The tops of the stored runs, read for a few topics at a time."""

import sys
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from hashlib import blake2b
from itertools import groupby, pairwise

import numpy as np

from workbench.campaign.contents import run_checks, runs, topics
from workbench.campaign.contents.blocks import Block, Blocks
from workbench.campaign.state.store import Store
from workbench.pooling.candidates import Candidates, topic_groups
from workbench.pooling.depth import depth_pool
from workbench.rankings import Rankings, Run
from workbench.tracking import tracked


class Tops:
    def __init__(self, store: Store, stored: Sequence[runs.StoredRun], depth: int) -> None:
        self.blocks, self.depth, self.run_count = Blocks(store, stored), depth, len(stored)
        # One run's part of this many blocks is about a quarter of one block of all runs.
        every, step = self.blocks.all(), max(self.run_count // 4, 1)
        wide = (every[first : first + step] for first in range(0, len(every), step))
        self._lasts = [blocks[-1].last for blocks in wide]

    @cached_property
    def left_out(self) -> set[str]:
        """The dropped topics, and those that the campaign lacks."""
        return topics.dropped_ids(self.blocks.store) | run_checks.stray_topics(self.blocks.store)

    @cached_property
    def topic_ids(self) -> list[str]:
        """All that the runs have."""
        ids: set[str] = set()
        for run in self.blocks.stored:
            ids.update(runs.topic_sizes(self.blocks.store, run))
        return sorted(ids)

    def groups(self) -> list[Sequence[str]]:
        """Of the topics that may be pooled."""
        kept = (id for id in self.topic_ids if id not in self.left_out)
        return topic_groups(kept, self.run_count, self.depth)

    def candidates(self, topic_ids: Sequence[str]) -> Candidates:
        numbered = enumerate(self._order)
        pieces = ((n, top) for n, place in numbered for top in self._pieces(place, topic_ids))
        return Candidates.of_pieces(pieces, self.run_count)

    def pieces(self, topic_ids: Sequence[str]) -> Iterator[Run]:
        return (top for place in range(self.run_count) for top in self._pieces(place, topic_ids))

    def documents(self) -> Iterator[tuple[str, list[str]]]:
        """Each topic that may be pooled, with its distinct documents."""
        for group in tracked(self.groups()):
            yield from depth_pool(self.pieces(group), self.depth).documents.items()

    def in_block(self, block: Block) -> Rankings:
        """For the block's topics that may be pooled."""
        return block.rankings().top(self.depth, self.left_out)

    def _pieces(self, place: int, topic_ids: Sequence[str]) -> Iterator[Run]:
        """`topic_ids` are in ascending order."""
        for _, near in groupby(topic_ids, lambda id: bisect_left(self._lasts, id)):
            wanted = set(near)
            run = self.blocks.read(place, _just_before(min(wanted)), max(wanted)).top(self.depth)
            is_kept = np.array([id in wanted for id in run.topics], np.bool_)
            yield run.where(is_kept[run.topic_index()])

    @cached_property
    def _order(self) -> list[int]:
        """The runs' places, in the order of their content, as `Candidates.of` numbers them."""

        def fingerprint(place: int) -> bytes:
            found = blake2b()
            for after, last in pairwise(["", *self._lasts]):
                top = self.blocks.read(place, after, last).top(self.depth)
                found.update(top.documents.to_bytes())
            return found.digest()

        cache, stored = self.blocks.store.cache, self.blocks.stored
        fingerprints = [
            cache.stored(("top", run.id, self.depth), run.version, bytes, partial(fingerprint, at))
            for at, run in enumerate(tracked(stored))
        ]
        return sorted(range(self.run_count), key=fingerprints.__getitem__)


def _just_before(id: str) -> str:
    """Text that sorts before the id, and after the ids that do."""
    return id[:-1] + chr(ord(id[-1]) - 1) + chr(sys.maxunicode)
