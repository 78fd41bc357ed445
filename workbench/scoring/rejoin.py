"""Keeping a join in step with qrels that change a few pairs at a time."""

from collections.abc import Sequence

import numpy as np

from workbench.ids import ranges
from workbench.rankings import Qrels, Run
from workbench.scoring.join import Hits, Indices, Join


def rejoined(join: Join, runs: Sequence[Run], before: Qrels, now: Qrels) -> Join:
    """The same as `Join.of(runs, now)`, given the join of those runs to `before`.

    Only the topics whose pairs have changed are joined again.
    """
    was = _unchanged_topics(before, now)
    if now.topics == before.topics and (was >= 0).all():
        return join
    if 2 * (was < 0).sum() >= len(was):
        return Join.of(runs, now)
    changed = {now.topics[index] for index in np.flatnonzero(was < 0)}
    fresh = Join.of((_only(run, changed) for run in runs), now)

    def merged(old: Indices, new: Indices) -> Indices:
        return np.where(was >= 0, old[:, was], new)

    # Each ranking's hits are one stretch of either the old hits or the fresh ones after them.
    old, new = join.hits, fresh.hits
    counts = merged(old.count, new.count).reshape(-1)
    starts = merged(_first_hits(old), _first_hits(new) + len(old.rank))
    taken = ranges(starts.reshape(-1), counts)
    rows = np.concatenate([old.row, new.row])[taken]
    moved = np.where(was >= 0, now.offsets[:-1] - before.offsets[was], 0)
    rows += np.repeat(np.tile(moved, len(runs)), counts)
    ranks = np.concatenate([old.rank, new.rank])[taken]
    hits = Hits(new.shape, np.repeat(np.arange(len(counts)), counts), ranks, rows)
    judged = set(now.topics)
    others = tuple(tuple(topic for topic in run.topics if topic not in judged) for run in runs)
    lengths = merged(join.lengths, fresh.lengths)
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


def _first_hits(hits: Hits) -> Indices:
    return hits.starts[:-1].reshape(hits.shape)


def _only(run: Run, topics: set[str]) -> Run:
    wanted = np.array([topic in topics for topic in run.topics], dtype=np.bool_)
    return run.where(np.repeat(wanted, np.diff(run.offsets)))
