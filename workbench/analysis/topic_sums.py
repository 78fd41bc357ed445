"""Scoring some topics under other grades, in a form that adds up over blocks of topics."""

from dataclasses import replace

import numpy as np

from workbench.arrays import Indices, Values
from workbench.ids import ranges
from workbench.scoring.graded import Graded
from workbench.scoring.join import Hits
from workbench.scoring.measures import Measure


def terms(measure: Measure, graded: Graded) -> Values:
    """By run and topic: what is added up on the way to a run's score."""
    return measure.terms(measure.values(graded))


def scores(measure: Measure, sums: Values, topics: int) -> Values:
    """From the sums of that many topics' terms."""
    if measure.definition.summary == "sum":
        return sums
    means = sums / max(topics, 1)
    return np.exp(means) if measure.definition.summary == "geometric" else means


def as_far_as_read(measure: Measure, graded: Graded) -> Graded:
    """Without the results below the measure's cutoff, which makes scoring again much quicker."""
    if measure.cutoff and not dict(measure.parameters).get("judged_only"):
        return replace(graded, join=graded.join.top(measure.cutoff))
    return graded


def topic_of(graded: Graded, rows: Indices) -> Indices:
    return np.searchsorted(graded.join.offsets, rows, side="right") - 1


def taken(graded: Graded, topics: Indices) -> tuple[Graded, Indices]:
    """These topics, which may repeat, and how far that moves each one's rows of the qrels."""
    join, hits = graded.join, graded.join.hits
    sizes = np.diff(join.offsets)[topics]
    offsets, rows = np.append(0, np.cumsum(sizes)), ranges(join.offsets[topics], sizes)
    moved = offsets[:-1] - join.offsets[topics]
    counts = hits.count[:, topics]
    kept = ranges(hits.starts[:-1].reshape(hits.shape)[:, topics].ravel(), counts.ravel())
    new_rows = hits.row[kept] + np.repeat(np.tile(moved, len(counts)), counts.ravel())
    join = replace(
        join,
        topics=tuple(join.topics[topic] for topic in topics.tolist()),
        offsets=offsets,
        lengths=join.lengths[:, topics],
        hits=Hits(counts, hits.rank[kept], new_rows),
    )
    return Graded(join, graded.grades[rows], graded.relevant_from, graded.version), moved
