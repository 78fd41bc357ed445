"""The depth-k pool: every run's top k, each pair once."""

import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from workbench.rankings import Run


@dataclass(frozen=True)
class Pool:
    """Each topic's distinct documents. Topics and documents are in ascending order."""

    documents: dict[str, list[str]]
    results_in: int  # the results that were merged, counting repeats

    def __len__(self) -> int:
        return sum(map(len, self.documents.values()))

    def pairs(self) -> Iterator[tuple[str, str]]:
        return ((topic, document) for topic, ids in self.documents.items() for document in ids)


def depth_pool(runs: Iterable[Run], depth: int) -> Pool:
    merged: defaultdict[str, set[str]] = defaultdict(set)
    results_in = 0
    for run in runs:
        top = run.top(depth)
        documents = top.documents.tolist()
        results_in += len(documents)
        for topic, (start, end) in zip(top.topics, pairwise(top.offsets.tolist()), strict=True):
            merged[topic].update(documents[start:end])
    # A recommender's items recur for user after user, and each would be held every time.
    return Pool({id: sorted(map(sys.intern, merged[id])) for id in sorted(merged)}, results_in)
