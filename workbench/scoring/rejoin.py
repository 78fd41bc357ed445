"""Keeping a join in step with qrels that change a few pairs at a time."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from workbench.arrays import Indices
from workbench.ids import Ids, ranges
from workbench.rankings import ByTopic, Qrels, Run
from workbench.scoring.join import Hits, Join

_MOST_CHANGED_TOPICS = 100


def rejoined(join: Join, runs: Sequence[Run], before: Qrels, now: Qrels) -> Join:
    """The same as `Join.of(runs, now)`, given the join of those runs to `before`.

    Only the topics whose pairs have changed are joined again, unless they are many.
    """
    was = _unchanged_topics(before, now)
    changed = np.flatnonzero(was < 0).tolist()
    if now.topics == before.topics and not changed:
        return join
    if not runs or len(changed) >= min(len(was) / 2, _MOST_CHANGED_TOPICS):
        return Join.of(runs, now)

    # Between two changed topics, a run's hits are one stretch of the old ones.
    old, width = join.hits, len(before.topics)
    lengths, counts = join.lengths[:, was], old.count[:, was]
    moved = now.offsets[:-1] - before.offsets[was]
    apart = (was[1:] < 0) | (was[:-1] < 0) | (np.diff(was) != 1)
    stretches: list[tuple[Hits, Indices, Indices, int]] = []
    for first, end in pairwise([0, *(np.flatnonzero(apart) + 1).tolist(), len(was)]):
        if was[first] < 0:
            lengths[:, first], fresh = _join_topic(runs, now, now.topics[first])
            counts[:, first] = fresh.count[:, 0]
            stretches.append((fresh, fresh.starts[:-1], fresh.starts[1:], 0))
        else:
            rankings = np.arange(len(runs)) * width + was[first]
            ends = old.starts[rankings + end - first]
            stretches.append((old, old.starts[rankings], ends, moved[first]))

    hits = Hits(counts, np.empty(counts.sum(), np.int64), np.empty(counts.sum(), np.int64))
    filled = 0
    for run in range(len(runs)):
        for source, starts, ends, shift in stretches:
            taken = slice(starts[run], ends[run])
            place = slice(filled, filled := filled + ends[run] - starts[run])
            hits.rank[place] = source.rank[taken]
            np.add(source.row[taken], shift, out=hits.row[place])
    judged = set(now.topics)
    others = tuple(tuple(topic for topic in run.topics if topic not in judged) for run in runs)
    return Join(join.runs, now.topics, now.offsets, lengths, hits, others)


def _unchanged_topics(before: Qrels, now: Qrels) -> Indices:
    """For each topic now, its index before if it had the same documents in that order, else -1."""
    index_of = {topic: index for index, topic in enumerate(before.topics)}
    was = np.array([index_of.get(topic, -1) for topic in now.topics], dtype=np.int64)
    sizes = np.diff(now.offsets)
    alike = np.flatnonzero(np.append(np.diff(before.offsets), 0)[was] == sizes)
    rows = ranges(now.offsets[alike], sizes[alike])
    same = np.zeros(len(now), dtype=np.bool_)
    earlier = before.documents[ranges(before.offsets[was[alike]], sizes[alike])]
    same[rows] = now.documents[rows].equals(earlier)
    was[now.topic_index()[~same]] = -1
    return was


def _join_topic(runs: Sequence[Run], qrels: Qrels, topic: str) -> tuple[Indices, Hits]:
    """Each run's length and hits for one topic. One search for all runs is much the quickest."""
    rankings = [run.documents[run.rows(topic)] for run in runs]
    lengths = np.array([len(ranking) for ranking in rankings], dtype=np.int64)
    documents = Ids.from_bytes(b"".join(ranking.to_bytes() for ranking in rankings))
    rows = qrels.find(
        ByTopic(topics=(topic,), offsets=np.array([0, len(documents)]), documents=documents)
    )
    results = Hits(lengths[:, None], ranges(np.ones_like(lengths), lengths), rows)
    return lengths, results.where(rows >= 0)
