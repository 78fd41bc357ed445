"""Keeping a join in step with qrels that change a few pairs at a time."""

from collections.abc import Sequence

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

    # Each ranking's hits are one stretch of the old hits, or of the fresh ones put after them.
    old = join.hits
    ranks, rows = [old.rank], [old.row]
    lengths, counts = join.lengths[:, was], old.count[:, was]
    starts = old.starts[:-1].reshape(old.shape)[:, was]
    for topic in changed:
        lengths[:, topic], fresh = _join_topic(runs, now, now.topics[topic])
        counts[:, topic] = fresh.count[:, 0]
        starts[:, topic] = fresh.starts[:-1] + sum(map(len, ranks))
        ranks.append(fresh.rank)
        rows.append(fresh.row)

    sizes = counts.reshape(-1)
    taken = ranges(starts.reshape(-1), sizes)
    moved = np.tile(np.where(was < 0, 0, now.offsets[:-1] - before.offsets[was]), len(runs))
    hits = Hits(
        (len(runs), len(now.topics)),
        np.repeat(np.arange(len(sizes)), sizes),
        np.concatenate(ranks)[taken],
        np.concatenate(rows)[taken] + np.repeat(moved, sizes),
    )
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
    owners = np.repeat(np.arange(len(runs)), lengths)
    results = Hits((len(runs), 1), owners, ranges(np.ones_like(lengths), lengths), rows)
    return lengths, results.where(rows >= 0)
