"""Whether a model labels one run's results higher than others that people graded the same."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from workbench.arrays import Indices, Values
from workbench.records import Pair

FEWEST_PAIRS = 10  # among a run's results, and among the rest
FEWEST_TOPICS = 5


class RunBias(NamedTuple):
    run: str
    pairs: int  # of its results, with both a label and a grade
    bias: float  # in grades
    low: float
    high: float

    @property
    def is_clear(self) -> bool:
        return self.low > 0 or self.high < 0


def run_biases(
    results: Mapping[str, Collection[Pair]], labels: Mapping[Pair, int], grades: Mapping[Pair, int]
) -> list[RunBias]:
    """For each run with enough pairs, the most favoured first.

    The bias is the run's coefficient when the label is regressed on people's grade, as a category,
    and on whether the run returned the pair. Label less grade would not do: a model's errors point
    towards the middle of the scale, so every model would seem to favour the worst runs. The
    intervals are Bonferroni's, and hold for all the runs at once 95% of the time.
    """
    from scipy.special import stdtrit

    pairs = sorted(set().union(*results.values()) & labels.keys() & grades.keys())
    topic = np.unique([topic_id for topic_id, _ in pairs], return_inverse=True)[1]
    grade = np.unique([grades[pair] for pair in pairs], return_inverse=True)[1]
    label = _centred(np.array([labels[pair] for pair in pairs], dtype=float), grade)
    found = []
    for run, returned in results.items():
        is_in = np.array([pair in returned for pair in pairs], dtype=bool)
        own, topics = int(is_in.sum()), min(len(set(topic[side])) for side in (is_in, ~is_in))
        if min(own, len(pairs) - own) < FEWEST_PAIRS or topics < FEWEST_TOPICS:
            continue
        member = _centred(is_in.astype(float), grade)
        if not (spread := member @ member):
            continue
        bias = float(member @ label / spread)
        residual = label - bias * member
        # A model errs alike within a topic. With few topics, that estimate can come out too small.
        by_topic = np.square(np.bincount(topic, member * residual)).sum() * topics / (topics - 1)
        error = np.sqrt(max(by_topic / spread**2, residual.var(ddof=2) / spread))
        margin = float(error * stdtrit(topics - 1, 1 - 0.025 / len(results)))
        found.append(RunBias(run, own, bias, bias - margin, bias + margin))
    return sorted(found, key=lambda one: (-one.bias, one.run))


def _centred(values: Values, group: Indices) -> Values:
    return np.asarray(values - (np.bincount(group, values) / np.bincount(group))[group])
