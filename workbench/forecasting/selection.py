"""What to judge next: the pairs whose grades would most narrow the gaps that are in doubt."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from workbench.arrays import Indices, Mask, Values, ratio
from workbench.forecasting.regression import Posterior, Weights
from workbench.forecasting.relevance import Linearised, spread_by_topic

SHORTLIST = 3000
# Each of this many picks allows for those before it. Any more go by their worth at that point.
CAREFUL_PICKS = 400
_BATCH_ROWS = 1 << 14
_NEGLIGIBLE = 1e-12
CLOSENESS = 1.0  # how near two runs are to count as close, in standard deviations of their gap
LEAST_WEIGHT = 0.03  # of a gap that is not close


class Picks(NamedTuple):
    pairs: Indices  # most useful first
    settled: Values  # the share of the variance that is gone after each careful pick


def close_contrasts(scores: Values) -> Values:
    """Combinations of the runs, a column each, whose squares add up the gaps that are in doubt.

    `scores` come by draw and run. Every gap keeps some weight, so no run goes unchecked.
    """
    mean, covariance = scores.mean(axis=0), np.atleast_2d(np.cov(scores.T))
    if len(mean) == 1:
        return np.ones((1, 1))
    own = np.diag(covariance)
    variance = np.maximum(own[:, None] + own - 2 * covariance, 0)
    # Without a floor, two runs that are nearly the same would take all the weight.
    variance += 0.01 * variance.mean() + _NEGLIGIBLE
    closeness = (
        np.exp(-((mean[:, None] - mean) ** 2) / (2 * CLOSENESS**2 * variance)) + LEAST_WEIGHT
    )
    weight = closeness / variance
    np.fill_diagonal(weight, 0)
    sizes, directions = np.linalg.eigh(np.diag(weight.sum(axis=1)) - weight)
    return np.asarray(directions[:, 1:] * np.sqrt(np.maximum(sizes[1:], 0)))


def pick(
    posterior: Posterior,
    worth: Linearised,
    effects: csr_array,
    contrasts: Values,
    count: int,
    waiting: Mask,
) -> Picks:
    """`effects` says how each run's total moves with each pair's worth.

    The grades of the pairs that are `waiting` are on their way, so their like is asked for later.
    """
    direct = worth.variance * _squared_lengths(effects, contrasts)
    ranked = np.argsort(-direct, kind="stable")
    coming = ranked[waiting[ranked]][:CAREFUL_PICKS]
    ranked = ranked[~waiting[ranked]]
    listed, rest = np.split(ranked, [SHORTLIST])
    rows = np.concatenate([coming, listed])
    belief = _Belief(posterior, worth, effects, contrasts, rows)
    for row in range(len(coming)):
        belief.observe(row)
    order, gains = [], []
    for _ in range(min(count, len(listed), CAREFUL_PICKS)):
        order.append(row := int(belief.gains().argmax()))
        gains.append(belief.observe(row))
    others = np.argsort(-belief.gains(), kind="stable")[: len(listed) - len(order)]
    pairs = np.concatenate([rows[order], rows[others], rest])[:count]
    return Picks(pairs, ratio(np.cumsum(gains), belief.total))


class _Belief:
    """The joint Gaussian of the contrasts and some pairs' worths, as those come to be known."""

    def __init__(
        self,
        posterior: Posterior,
        worth: Linearised,
        effects: csr_array,
        contrasts: Values,
        rows: Indices,
    ) -> None:
        topics, width, _ = posterior.mean.own.shape
        own = spread_by_topic(worth.own, worth.topic, topics, width)
        by_own = ((own.T @ effects) @ contrasts).reshape(topics, width, -1)
        moved = posterior.loadings(Weights((worth.shared.T @ effects) @ contrasts, by_own))

        shared_root, own_root, coupling = posterior.factors
        self._topic = worth.topic[rows]
        own = own[rows]
        coupled = own @ coupling.reshape(topics * width, -1)
        self._shared = (worth.shared[rows].toarray() - coupled) @ shared_root
        self._own = own @ own_root.reshape(topics * width, width)
        explained = np.vecdot(self._shared, self._shared) + np.vecdot(self._own, self._own)
        variance = worth.variance[rows]
        self._noise = np.maximum(variance - explained, 0.1 * variance + _NEGLIGIBLE)
        self._variance = explained + self._noise

        through_own = spread_by_topic(csr_array(self._own), self._topic, topics, width)
        self._covariance = (
            self._shared @ moved.shared
            + through_own @ moved.own.reshape(topics * width, -1)
            + (effects[rows] @ contrasts) * self._noise[:, None]
        )
        noise_share = self._noise.sum() / max(variance.sum(), _NEGLIGIBLE)
        from_noise = noise_share * worth.variance @ _squared_lengths(effects, contrasts)
        self.total = float((moved.shared**2).sum() + (moved.own**2).sum() + from_noise)
        self._is_known = np.zeros(len(rows), np.bool_)
        self._updates = np.empty((2 * CAREFUL_PICKS, len(rows)))

    def gains(self) -> Values:
        """How much knowing each pair would take off the contrasts' variance."""
        gains = np.vecdot(self._covariance, self._covariance) / self._variance
        return np.where(self._is_known, -1.0, gains)

    def observe(self, row: int) -> float:
        """Condition on one pair, whatever its grade turns out to be. Returns the gain."""
        earlier = self._updates[: self._is_known.sum()]
        shared = self._shared @ self._shared[row] - earlier[:, row] @ earlier
        same_topic = np.flatnonzero(self._topic == self._topic[row])
        shared[same_topic] += self._own[same_topic] @ self._own[row]
        scale = np.sqrt(self._variance[row])
        update = self._updates[len(earlier)] = shared / scale
        moved = self._covariance[row] / scale
        self._covariance -= update[:, None] * moved
        self._variance = np.maximum(self._variance - update**2, self._noise)
        self._is_known[row] = True
        return float(moved @ moved)


def _squared_lengths(effects: csr_array, contrasts: Values) -> Values:
    starts = range(0, effects.shape[0], _BATCH_ROWS)
    moved = (effects[start : start + _BATCH_ROWS] @ contrasts for start in starts)
    return np.concatenate([np.vecdot(part, part) for part in moved])
