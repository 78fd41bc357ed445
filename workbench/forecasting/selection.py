"""What to judge next: the pairs whose grades would most narrow the gaps that are in doubt."""

from collections.abc import Iterable
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from workbench.arrays import Indices, Mask, Values, ratio
from workbench.forecasting.regression import Posterior, Weights
from workbench.forecasting.relevance import Linearised, spread_by_topic
from workbench.rankings import ByTopic
from workbench.records import Pair

SHORTLIST = 3000
# Each of this many picks allows for those before it. Any more go by their worth at that point.
CAREFUL_PICKS = 400
_BATCH_ROWS = 1 << 14
_NEGLIGIBLE = 1e-12
CLOSENESS = 1.0  # how near two runs are to count as close, in standard deviations of their gap
LEAST_WEIGHT = 0.03  # of a gap that is not close


class Stakes(NamedTuple):
    """The open pairs of one part of a forecast, and what hangs on their grades."""

    pairs: ByTopic
    posterior: Posterior
    worth: Linearised
    effects: csr_array  # how each run's total moves with each pair's worth
    waiting: Mask  # their grades are on the way, so their like is asked for later


class Picks(NamedTuple):
    pairs: list[Pair]  # most useful first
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


def pick(parts: Iterable[Stakes], contrasts: Values, count: int) -> Picks:
    shortlist = _Shortlist(contrasts, max(count, SHORTLIST))
    for stakes in parts:
        shortlist.add(stakes)
        del stakes  # before the next part is fitted
    belief, coming = _Belief(shortlist), int(shortlist.rows.is_waiting.sum())
    listed = len(shortlist.rows.topic) - coming
    for row in range(coming):
        belief.observe(row)
    order, gains = [], []
    for _ in range(min(count, listed, CAREFUL_PICKS)):
        order.append(row := int(belief.gains().argmax()))
        gains.append(belief.observe(row))
    order += np.argsort(-belief.gains(), kind="stable")[: listed - len(order)].tolist()
    free = [pair for _, pair in shortlist.free]
    pairs = [*(free[row - coming] for row in order), *free[listed:]][:count]
    return Picks(pairs, ratio(np.cumsum(gains), belief.total))


class _Rows(NamedTuple):
    """Some pairs' worths, as linear functions of the normal draws behind the weights."""

    is_waiting: Mask
    direct: Values  # the variance of the contrasts that is due to the pair alone
    topic: Indices
    shared: Values
    own: Values
    variance: Values
    effects: Values  # on the contrasts
    through_own: Values  # the covariance with the contrasts that own weights bring


class _Shortlist:
    """The likeliest picks of the parts so far, after those that are waiting."""

    rows: _Rows

    def __init__(self, contrasts: Values, count: int) -> None:
        self._contrasts, self._count, self._topics = contrasts, count, 0
        self.free: list[tuple[float, Pair]] = []  # it starts with the rows that are not waiting
        self.by_shared: Values = np.zeros((1, 1))  # how the contrasts load on the shared draws
        self.from_own = self.direct = 0.0  # variances of the contrasts

    def add(self, stakes: Stakes) -> None:
        pairs, posterior, worth, effects, waiting = stakes
        contrasts, (topics, width, _) = self._contrasts, posterior.mean.own.shape
        own = spread_by_topic(worth.own, worth.topic, topics, width)
        by_own = ((own.T @ effects) @ contrasts).reshape(topics, width, -1)
        moved = posterior.loadings(Weights((worth.shared.T @ effects) @ contrasts, by_own))
        direct = worth.variance * _squared_lengths(effects, contrasts)
        self.by_shared = self.by_shared + moved.shared
        self.from_own += (moved.own**2).sum()
        self.direct += direct.sum()

        free = _best(direct, ~waiting, self._count)
        ids = [pairs.topics[topic] for topic in worth.topic[free].tolist()]
        named = zip(ids, pairs.documents[free].tolist(), strict=True)
        self.free += zip((-direct[free]).tolist(), named, strict=True)
        self.free = sorted(self.free, key=itemgetter(0))[: self._count]

        shared_root, own_root, coupling = posterior.factors
        kept = _shortlisted(direct, waiting)
        coupled = own[kept] @ coupling.reshape(topics * width, -1)
        loadings = own[kept] @ own_root.reshape(topics * width, width)
        through_own = spread_by_topic(csr_array(loadings), worth.topic[kept], topics, width)
        rows = _Rows(
            waiting[kept],
            direct[kept],
            self._topics + worth.topic[kept],
            (worth.shared[kept].toarray() - coupled) @ shared_root,
            loadings,
            worth.variance[kept],
            effects[kept] @ contrasts,
            through_own @ moved.own.reshape(topics * width, -1),
        )
        if self._topics:
            both = _Rows._make(map(np.concatenate, zip(self.rows, rows, strict=True)))
            kept = _shortlisted(both.direct, both.is_waiting)
            rows = _Rows._make(column[kept] for column in both)
        self.rows, self._topics = rows, self._topics + topics


def _shortlisted(direct: Values, waiting: Mask) -> Indices:
    return np.append(_best(direct, waiting, CAREFUL_PICKS), _best(direct, ~waiting, SHORTLIST))


def _best(direct: Values, among: Mask, count: int) -> Indices:
    rows = np.flatnonzero(among)
    return rows[np.argsort(-direct[rows], kind="stable")[:count]]


class _Belief:
    """The joint Gaussian of the contrasts and some pairs' worths, as those come to be known."""

    def __init__(self, shortlist: _Shortlist) -> None:
        rows, by_shared = shortlist.rows, shortlist.by_shared
        self._topic, self._shared, self._own = rows.topic, rows.shared, rows.own
        explained = np.vecdot(rows.shared, rows.shared) + np.vecdot(rows.own, rows.own)
        self._noise = np.maximum(rows.variance - explained, 0.1 * rows.variance + _NEGLIGIBLE)
        self._variance = explained + self._noise
        self._covariance = (
            rows.shared @ by_shared + rows.through_own + rows.effects * self._noise[:, None]
        )
        noise_share = self._noise.sum() / max(rows.variance.sum(), _NEGLIGIBLE)
        self.total = (by_shared**2).sum() + shortlist.from_own + noise_share * shortlist.direct
        self._is_known = np.zeros(len(rows.topic), np.bool_)
        self._updates = np.empty((2 * CAREFUL_PICKS, len(rows.topic)))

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
