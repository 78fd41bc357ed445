"""The work of expectation propagation, for a batch of topics at a time.

Each example's probit likelihood is stood in for by a Gaussian, held as its precision and its pull,
which is the precision times the mean. Single precision halves the time of the large products.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import log_ndtr

from workbench.arrays import Indices, Mask, Values

Floats = NDArray[np.floating]

_DAMPING = 0.8
_BATCH_CELLS = 1 << 21


class Examples(NamedTuple):
    """Outcomes of yes or no, a row each, in order of topic."""

    topic: Indices
    shared: csr_array
    own: csr_array
    offset: Values  # the prediction when every weight is 0
    outcome: Mask
    label_doubt: Values  # the noise grows by this times the variance of the label's weight


def in_batches(examples: Examples) -> Iterator["Batch"]:
    topics, starts, sizes = np.unique(examples.topic, return_index=True, return_counts=True)
    width = examples.shared.shape[1] + examples.own.shape[1]
    order = np.argsort(-sizes, kind="stable")
    while len(order):
        largest = sizes[order[0]]
        alike = np.count_nonzero(sizes[order] >= 0.85 * largest - 8)
        taken, order = np.split(order, [min(alike, 1 + _BATCH_CELLS // (largest * width))])
        kind = ShortBatch if largest < 0.75 * examples.own.shape[1] else Batch
        yield kind(examples, topics[taken], starts[taken], sizes[taken])


class Batch:
    """Topics with about as many examples, padded to one size so that numpy takes them together.

    In each round, `eliminate_own` comes before `own_mean` and `update`.
    """

    def __init__(self, examples: Examples, topics: Indices, starts: Indices, sizes: Indices):
        place = np.arange(sizes.max())
        is_real = place < sizes[:, None]
        rows = np.where(is_real, starts[:, None] + place, 0)
        self.topics, self.offset = topics, examples.offset[rows]
        self.label_doubt = examples.label_doubt[rows]
        self.shared, self.own = (
            features[rows.ravel()].astype(np.float32).toarray().reshape(*rows.shape, -1)
            for features in (examples.shared, examples.own)
        )
        self.sign = np.where(examples.outcome[rows], 1.0, -1.0) * is_real
        # Starting near the outcomes keeps the first rounds from overshooting.
        self.precision = 0.4 * is_real
        self.pull = self.precision * (1.3 * self.sign - self.offset)

    def conditional(self, prior: Values) -> tuple[Floats, Floats]:
        """Given the shared weights: the own weights' covariance, and their coupling to those."""
        weighted = (self.own * _single(self.precision)[..., None]).mT
        covariance = _single(np.linalg.inv(weighted @ self.own + np.diag(1 / prior)))
        return covariance, covariance @ (weighted @ self.shared)

    def eliminate_own(self, prior: Values) -> tuple[Floats, Floats]:
        """What these topics add to the precision and the pull of the shared weights."""
        self._covariance, self._coupling = self.conditional(prior)
        self._residual = self.shared - self.own @ self._coupling
        # Written as sums of squares, the precision stays positive definite despite rounding.
        data = _rows(self._residual * _single(np.sqrt(self.precision))[..., None])
        penalty = _rows(self._coupling * _single(prior**-0.5)[:, None])
        pull = _single(self.pull).ravel() @ _rows(self._residual)
        return data.T @ data + penalty.T @ penalty, pull

    def own_mean(self, shared: Values) -> Floats:
        pull = _times(self.own.mT, self.pull)
        return _times(self._covariance, pull) - _times(self._coupling, shared)

    def update(
        self, shared: Values, covariance: Values, label_variance: float
    ) -> tuple[Floats, Floats]:
        """Refit each example's Gaussian. Returns the means and variances of the own weights."""
        own = self.own_mean(shared)
        mean = _times(self.shared, shared) + _times(self.own, own)
        variance, own_variance = self._variances(covariance)
        # The cavity is the prediction for an example from all the others.
        kept = np.maximum(1 - variance * self.precision, 1e-3)
        cavity_mean, cavity_variance = (mean - variance * self.pull) / kept, variance / kept
        scale = np.sqrt(1 + label_variance * self.label_doubt + cavity_variance)
        margin = self.sign * (cavity_mean + self.offset) / scale
        hazard = np.exp(-(margin**2) / 2 - log_ndtr(margin)) / np.sqrt(2 * np.pi)
        slope = self.sign * hazard / scale
        curvature = self.sign**2 * hazard * (margin + hazard) / scale**2
        shrink = 1 - curvature * cavity_variance
        self.precision += _DAMPING * (curvature / shrink - self.precision)
        self.pull += _DAMPING * ((slope + curvature * cavity_mean) / shrink - self.pull)
        return own, own_variance

    def _variances(self, shared: Values) -> tuple[Floats, Floats]:
        """Of the examples' predictions and of the own weights, from the shared covariance."""
        given_shared = np.diagonal(self._covariance, axis1=1, axis2=2)
        return (
            _quadratic(self._residual, shared) + _quadratic(self.own, self._covariance),
            _quadratic(self._coupling, shared) + given_shared,
        )


class ShortBatch(Batch):
    """The same sums by Woodbury's identity, for topics with fewer examples than own weights."""

    def eliminate_own(self, prior: Values) -> tuple[Floats, Floats]:
        self._scaled = self.own * _single(prior)
        self._prior, self._kernel = prior, self._scaled @ self.own.mT
        root, identity = np.sqrt(self.precision)[:, None], np.eye(self.own.shape[1])
        factor = np.linalg.cholesky(identity + root.mT * self._kernel * root)
        whitener = _single(np.linalg.inv(factor) * root)
        self._inverse = whitener.mT @ whitener  # of the examples' covariance, given shared weights
        self._unexplained = _single(identity) - self._kernel @ self._inverse
        self._free_pull = _times(self._unexplained.mT, self.pull)
        data = _rows(whitener @ self.shared)
        return data.T @ data, self._free_pull.ravel() @ _rows(self.shared)

    def own_mean(self, shared: Values) -> Floats:
        pull = self._free_pull - _times(self._inverse, _times(self.shared, shared))
        return _times(self._scaled.mT, pull)

    def _variances(self, shared: Values) -> tuple[Floats, Floats]:
        common = self.shared @ _single(shared) @ self.shared.mT
        learned = self._inverse - self._inverse @ common @ self._inverse
        return (
            _quadratic(self._unexplained, common) + np.vecdot(self._unexplained, self._kernel),
            self._prior - _quadratic(self._scaled.mT, learned),
        )


def _times(matrices: Floats, vectors: Floats) -> Floats:
    return (matrices @ _single(vectors)[..., None])[..., 0]


def _quadratic(vectors: Floats, matrix: Floats) -> Floats:
    return np.asarray(np.vecdot(vectors @ _single(matrix), vectors), np.float64)


def _rows(stacked: Floats) -> Floats:
    return stacked.reshape(-1, stacked.shape[-1])


def _single(values: Floats) -> Floats:
    return values.astype(np.float32, copy=False)
