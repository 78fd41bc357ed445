"""When enough is known to say what a paired t-test would find after full judging."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import ndtr, ndtri, stdtrit

from workbench.arrays import Mask, Values

Verdict = Literal["better", "worse", "no clear difference", "undecided"]

ALPHA = 0.05
# A p-value between these may go either way, since settling it would take nearly every judgment.
LENIENT, STRICT = 0.10, 0.02
# A verdict is settled once the t statistic is expected to miss its side of those lines by no more
# than this. A near miss thus counts for less than a gross one.
SHORTFALL = 0.04
MOST_RISK = 0.15  # of any miss, however near
REVERSAL_RISK = 0.003  # of naming the wrong winner
_FUTURES = 41
_FAR = 12.0  # a t statistic is infinite where every topic differs alike


@dataclass(frozen=True, eq=False)
class Contest:
    """The t statistics that full judging might give for one run against another."""

    statistics: Values
    topics: int

    @classmethod
    def of(cls, statistics: Values, topics: int) -> "Contest":
        far = _FAR + _critical(STRICT, topics)
        return cls(np.clip(statistics, -far, far), topics)

    def verdict(self) -> Verdict:
        statistics = self.statistics
        mean, spread = statistics.mean(), statistics.std()
        is_clear, is_unclear = self._settled(abs(mean), spread)
        # The normal curve smooths the few draws in the tails, but they need not follow it.
        is_clear &= _are_slight(self._critical(LENIENT) - statistics * np.sign(mean))
        # A winner is never named beside an interval for the gap that includes 0.
        reversals = np.count_nonzero(statistics * mean <= 0)
        is_clear &= reversals < max(len(statistics) // 100, 1)
        is_unclear &= _are_slight(np.abs(statistics) - self._critical(STRICT))
        if is_clear and (abs(mean) > self._critical(ALPHA) or not is_unclear):
            return "better" if mean > 0 else "worse"
        return "no clear difference" if is_unclear else "undecided"

    def chances_of_settling(self, left: Values) -> Values:
        """If these shares of the statistic's variance were left, how likely a verdict would be."""
        mean, spread = self.statistics.mean(), self.statistics.std()
        futures = ndtri((np.arange(_FUTURES) + 0.5) / _FUTURES)[:, None]
        means = mean + spread * np.sqrt(1 - left) * futures
        is_clear, is_unclear = self._settled(np.abs(means), spread * np.sqrt(left))
        return np.asarray((is_clear | is_unclear).mean(axis=0))

    def _settled(self, size: Values, spread: Values) -> tuple[Mask, Mask]:
        """For a normal statistic: whether a clear difference may be declared, and whether none."""
        spread = spread + 1e-9
        lenient, strict = self._critical(LENIENT), self._critical(STRICT)
        is_clear = _shortfall(size - lenient, spread) <= SHORTFALL
        is_clear &= ndtr(-size / spread) <= REVERSAL_RISK
        beyond = _shortfall(strict - size, spread) + _shortfall(strict + size, spread)
        return is_clear, beyond <= SHORTFALL

    def _critical(self, p: float) -> float:
        return _critical(p, self.topics)


def _critical(p: float, topics: int) -> float:
    return float(stdtrit(topics - 1, 1 - p / 2))


def _are_slight(misses: Values) -> bool:
    """Whether the draws miss seldom and by little, with some room for their own noise."""
    return bool(np.mean(misses > 0) <= MOST_RISK and misses.clip(0).mean() <= 1.5 * SHORTFALL)


def _shortfall(margin: Values, spread: Values) -> Values:
    """How far below 0 a normal value falls on average, counting 0 where it does not."""
    z = margin / spread
    return np.asarray(spread * np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi) - margin * ndtr(-z))
