"""Each run's average precision on a topic whose documents are relevant only by some chance."""

import numpy as np
from numpy.typing import NDArray

from workbench.arrays import Values
from workbench.pooling.candidates import TopicCandidates


def expected_ap(
    topic: TopicCandidates, chances: Values, numbers: NDArray[np.intp]
) -> tuple[Values, Values]:
    """Each run's AP, and its change (candidates by runs) if one of `numbers` proves relevant.

    Both are exact where the chances are 0 or 1 and those of `numbers` are 0.
    """
    chance = chances[topic.candidate]
    precision = (1 + topic.sum_above(chance)) / topic.rank
    relevant = chances.sum()
    ap = topic.sum_by_run(chance * precision) / max(relevant, 1)
    # A relevant document adds its own precision, and lifts that of the relevant ones below it.
    lift = chance / topic.rank
    lift_below = topic.sum_by_run(lift)[topic.run] - topic.sum_above(lift) - lift
    return ap, (topic.by_run(numbers, precision + lift_below) - ap) / (relevant + 1)
