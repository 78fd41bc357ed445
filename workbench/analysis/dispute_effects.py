"""How far the leaderboard would move if one dispute were decided another way.

A grade touches only its own topic, so `topic_changes` is the slow part and can be cached until that
topic changes. `effects` then applies the changes to the current leaderboard.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from workbench.analysis.grade_resampling import OpenPair
from workbench.arrays import Indices, Values
from workbench.ids import ranges
from workbench.scoring.graded import Graded
from workbench.scoring.join import Hits, Join
from workbench.scoring.measures import Measure
from workbench.scoring.significance import TIE

_CELLS_AT_ONCE = 500_000


class Effect(NamedTuple):
    """The larger effect of grading the pair lowest or highest."""

    swaps: int  # how many times two runs would change their order, a tie being an order too
    shift: float  # the most that the gap between two runs' scores would change


def topic_changes(
    graded: Graded, measure: Measure, topic: int, pairs: Sequence[OpenPair]
) -> Values:
    """The change in the topic's scores, by pair, its lowest or highest grade, and run."""
    if measure.cutoff and not dict(measure.parameters).get("judged_only"):
        graded = graded.top(measure.cutoff)
    join, width = graded.join, len(graded.join.topics)
    first, end = join.offsets[topic : topic + 2]
    official = graded.grades[first:end]
    variants = [
        (index, side, np.array(pair.rows) - first, grade)
        for index, pair in enumerate(pairs)
        for side, grade in enumerate((min(pair.grades), max(pair.grades)))
        if grade != graded.grades[pair.rows[0]]
    ]
    changes = np.zeros((len(pairs), 2, len(join.runs)))
    hits = np.diff(join.hits.starts)[topic::width].sum()
    step = max(1, int(_CELLS_AT_ONCE // (hits + len(official))))
    for start in range(0, len(variants), step):
        # Each variant is scored as a topic of its own, after the topic as it stands.
        indexes, sides, rows, grades = zip(*variants[start : start + step], strict=True)
        copies = np.tile(official, (len(grades) + 1, 1))
        for copy, changed, grade in zip(copies[1:], rows, grades, strict=True):
            copy[changed] = grade
        side_by_side = replace(
            graded,
            join=_repeated(join, topic, len(copies)),
            grades=copies.reshape(-1),
            cutoff=None,
            sample=None,
        )
        values = measure.values(side_by_side).T
        changes[indexes, sides] = values[1:] - values[0]
    return changes


def effects(
    values: Values, measure: Measure, changes: Sequence[tuple[int, Values]]
) -> list[Effect]:
    """`values` are by run and topic, and `changes` has topics with their `topic_changes`."""
    means, width = measure.summarise(values), values.shape[1]
    found: list[Effect] = []
    first, second = np.triu_indices(len(means), 1)
    gaps = means[first] - means[second]
    for topic, change in changes:
        before = values[:, topic]
        moved = _moved(measure, means, before, before + change, width)
        shifts = np.ptp(moved, axis=2).max(axis=1)
        near = np.flatnonzero(abs(gaps) <= shifts.max(initial=0) + TIE)
        after = gaps[near] + moved[..., first[near]] - moved[..., second[near]]
        swaps = (_order(after) != _order(gaps[near])).sum(axis=2).max(axis=1)
        found += map(Effect, swaps.tolist(), shifts.round(12).tolist())
    return found


def _moved(measure: Measure, means: Values, before: Values, after: Values, topics: int) -> Values:
    """How the runs' scores over all topics change when those of one topic do."""
    old, new = (measure.summarise(one[..., None]) for one in (before, after))
    if measure.definition.summary == "geometric":
        return np.asarray(means * ((new / old) ** (1 / topics) - 1))
    return (new - old) / (1 if measure.definition.summary == "sum" else topics)


def _order(gaps: Values) -> Indices:
    return np.asarray((gaps > TIE).astype(np.int8) - (gaps < -TIE))


def _repeated(join: Join, topic: int, times: int) -> Join:
    """One topic of the join, as if it were several."""
    hits, width = join.hits, len(join.topics)
    first, end = join.offsets[topic : topic + 2]
    counts = np.repeat(np.diff(hits.starts)[topic::width], times)
    taken = ranges(np.repeat(hits.starts[topic:-1:width], times), counts)
    ranking = np.repeat(np.arange(len(counts)), counts)
    rows = hits.row[taken] - first + ranking % times * (end - first)
    return replace(
        join,
        topics=(join.topics[topic],) * times,
        offsets=np.arange(times + 1) * (end - first),
        lengths=np.repeat(join.lengths[:, [topic]], times, axis=1),
        hits=Hits(counts.reshape(-1, times), hits.rank[taken], rows),
    )
