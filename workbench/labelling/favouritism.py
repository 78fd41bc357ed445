"""Whether a model labels one run's results higher than others that people graded the same."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from workbench.arrays import Indices, Mask, Values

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


class Checked(NamedTuple):
    """Some topics' pairs that have both a label and a grade, and that some run returned."""

    topic: Indices  # a number for each pair's, in ascending order
    label: Indices
    grade: Indices
    returned: Mask  # by run and pair


def run_biases(runs: Sequence[str], blocks: Iterable[Checked]) -> list[RunBias]:
    """For each run with enough pairs, the most favoured first.

    The bias is the run's coefficient when the label is regressed on people's grade, as a category,
    and on whether the run returned the pair. Label less grade would not do: a model's errors point
    towards the middle of the scale, so every model would seem to favour the worst runs. The
    intervals are Bonferroni's, and hold for all the runs at once 95% of the time.
    """
    from scipy.special import stdtrit

    of_topics, *columns = zip(*blocks, strict=True)
    labels, grades, returned = (np.concatenate(column, axis=-1) for column in columns)
    topic = np.concatenate([np.diff(one, prepend=-1) > 0 for one in of_topics]).cumsum()
    grade = np.unique(grades, return_inverse=True)[1]
    label, found = _centred(labels.astype(float), grade), []
    for run, is_in in zip(runs, returned, strict=True):
        own = int(is_in.sum())
        topics = min(np.count_nonzero(np.bincount(topic[side])) for side in (is_in, ~is_in))
        if min(own, len(is_in) - own) < FEWEST_PAIRS or topics < FEWEST_TOPICS:
            continue
        member = _centred(is_in.astype(float), grade)
        if not (spread := member @ member):
            continue
        bias = float(member @ label / spread)
        residual = label - bias * member
        # A model errs alike within a topic. With few topics, that estimate can come out too small.
        by_topic = np.square(np.bincount(topic, member * residual)).sum() * topics / (topics - 1)
        error = np.sqrt(max(by_topic / spread**2, residual.var(ddof=2) / spread))
        margin = float(error * stdtrit(topics - 1, 1 - 0.025 / len(runs)))
        found.append(RunBias(run, own, bias, bias - margin, bias + margin))
    return sorted(found, key=lambda one: (-one.bias, one.run))


def _centred(values: Values, group: Indices) -> Values:
    return np.asarray(values - (np.bincount(group, values) / np.bincount(group))[group])
