"""When enough is known to say what a paired t-test would find after full judging."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import ndtr, ndtri, stdtrit

from workbench.arrays import Values
from workbench.scoring import significance

Verdict = Literal["better", "worse", "no clear difference", "undecided"]

ALPHA = 0.05
# A p-value between these may go either way, since settling it would take nearly every judgment.
LENIENT, STRICT = 0.10, 0.02
# The greatest chances of a wrong verdict, and of naming the wrong winner, that settle a verdict.
RISK, REVERSAL_RISK = 0.05, 0.005
_FAR = 12.0  # a t statistic is infinite where every topic differs alike


@dataclass(frozen=True, eq=False)
class Contest:
    """The t statistics that full judging might give for one run against another."""

    statistics: Values
    topics: int

    @classmethod
    def of(cls, gaps: Values) -> "Contest":
        """From the gaps by draw and topic."""
        topics = gaps.shape[1]
        statistics = significance.effect_size(gaps) * np.sqrt(topics)
        far = _FAR + _critical(STRICT, topics)
        return cls(np.clip(statistics, -far, far), topics)

    def verdict(self) -> Verdict:
        middle = float(np.median(self.statistics))
        toward = self.statistics * (1 if middle > 0 else -1)
        lenient, line, strict = (_critical(p, self.topics) for p in (LENIENT, ALPHA, STRICT))
        is_clear = _below(toward, lenient) <= RISK and _below(toward, 0) <= REVERSAL_RISK
        is_unclear = _below(toward, -strict) + _below(-toward, -strict) <= RISK
        if is_clear and (abs(middle) > line or not is_unclear):
            return "better" if middle > 0 else "worse"
        return "no clear difference" if is_unclear else "undecided"

    def chances_of_settling(self, left: Values) -> Values:
        """If these shares of the statistic's variance were left, how likely a verdict would be."""
        mean, spread = abs(self.statistics.mean()), self.statistics.std()
        doubt, drift = spread * np.sqrt(left), spread * np.sqrt(1 - left) + 1e-9
        clear_from = _critical(LENIENT, self.topics) - ndtri(RISK) * doubt
        unclear_to = np.clip(_critical(STRICT, self.topics) + ndtri(RISK) * doubt, 0, clear_from)
        undecided = sum(
            ndtr((clear_from - side) / drift) - ndtr((unclear_to - side) / drift)
            for side in (mean, -mean)
        )
        return np.asarray(1 - undecided)


def _critical(p: float, topics: int) -> float:
    return float(stdtrit(topics - 1, 1 - p / 2))


def _below(statistics: Values, line: float) -> float:
    """The chance of falling short. A normal curve smooths the few draws that are in the tail."""
    smooth = ndtr((line - statistics.mean()) / (statistics.std() + 1e-9))
    return float((smooth + np.mean(statistics < line)) / 2)
