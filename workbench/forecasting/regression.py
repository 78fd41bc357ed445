"""Bayesian probit regression with weights that all topics share and weights of each topic's own.

The posterior is approximated by expectation propagation, and the prior variance of each group of
weights is learned along with it by empirical Bayes. A topic's own weights are eliminated one topic
at a time, so the work grows in proportion to the number of topics.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import log_ndtr

from workbench.arrays import Indices, Mask, Values
from workbench.forecasting.priors import Prior

# A fixed number of rounds, from a fixed start, makes the fit a function of the examples alone.
ROUNDS = 10
_TAILS = 3  # so that one run, or its labels, can differ far more than the others do
_DAMPING = 0.8
_BATCH_CELLS = 1 << 21


class Group(NamedTuple):
    """Weights that have one prior variance."""

    name: str
    size: int
    prior: Prior


class Examples(NamedTuple):
    """Outcomes of yes or no, a row each, in order of topic."""

    topic: Indices
    shared: csr_array
    own: csr_array
    offset: Values  # the prediction when every weight is 0
    outcome: Mask


class Weights(NamedTuple):
    """Several sets of weights, along the last axis."""

    shared: Values
    own: Values  # by topic


@dataclass(frozen=True, eq=False)
class Posterior:
    """A Gaussian. Given the shared weights, the topics' own are independent of each other."""

    mean: Weights
    shared_covariance: Values
    own_covariance: Values  # by topic, given the shared weights
    coupling: Values  # by topic: how far its own weights fall as each shared weight rises

    def deviations(self, normal: Weights) -> Weights:
        """Draws of the weights less their mean, from standard normal draws."""
        shared_root, own_root = self.roots
        shared = shared_root @ normal.shared
        return Weights(shared, own_root @ normal.own - self.coupling @ shared)

    def loadings(self, gradient: Weights) -> Weights:
        """How linear functions of the weights depend on the normal draws of `deviations`."""
        shared_root, own_root = self.roots
        through_own = np.tensordot(self.coupling, gradient.own, axes=([0, 1], [0, 1]))
        shared = shared_root.T @ (gradient.shared - through_own)
        return Weights(shared, own_root.mT @ gradient.own)

    @cached_property
    def roots(self) -> tuple[Values, Values]:
        shared, own = map(np.linalg.cholesky, (self.shared_covariance, self.own_covariance))
        return np.asarray(shared), np.asarray(own)


def fit(
    examples: Examples, topics: int, shared_groups: Sequence[Group], own_groups: Sequence[Group]
) -> Posterior:
    batches = list(_batches(examples))
    shared_prior, own_prior = _Variances(shared_groups, _TAILS), _Variances(own_groups)
    for round_number in range(ROUNDS):
        precision, pull = np.diag(1 / shared_prior.variances), np.zeros(examples.shared.shape[1])
        for batch in batches:
            more_precision, more_pull = batch.eliminate_own(own_prior.variances)
            precision += more_precision
            pull += more_pull
        covariance = np.asarray(np.linalg.inv(precision))
        shared = covariance @ pull
        if round_number == ROUNDS - 1 or not batches:
            break
        moments = [batch.update(shared, covariance) for batch in batches]
        if round_number:  # The first round rests on a rough start.
            shared_prior.learn(shared[None], np.diag(covariance)[None])
            own_prior.learn(*map(np.concatenate, zip(*moments, strict=True)))

    width = len(own_prior.variances)
    own, coupling = np.zeros((topics, width)), np.zeros((topics, width, len(shared)))
    own_covariance = np.tile(np.diag(own_prior.variances), (topics, 1, 1))
    for batch in batches:
        own[batch.topics] = batch.own_mean(shared)
        coupling[batch.topics] = batch.coupling
        own_covariance[batch.topics] = batch.own_covariance
    return Posterior(Weights(shared[:, None], own[..., None]), covariance, own_covariance, coupling)


class _Variances:
    """The prior variance of each weight."""

    def __init__(self, groups: Sequence[Group], tails: float | None = None) -> None:
        """With `tails`, weights follow Student's t with that many degrees of freedom."""
        spreads, self._firmness, self._of_label = np.array([group.prior for group in groups]).T
        self._group = np.repeat(np.arange(len(groups)), [group.size for group in groups])
        self._is_label = np.array([group.name == "label" for group in groups])
        self._guess, self._tails = spreads**2, tails
        self.variances: Values = self._guesses(self._guess)[self._group]

    def learn(self, means: Values, variances: Values) -> None:
        """MacKay's update: the squared weights over how many of them the data determine."""
        squares = (means**2).sum(axis=0)
        determined = np.maximum(1 - variances / self.variances, 0).sum(axis=0)
        above = np.bincount(self._group, squares)
        below = np.bincount(self._group, determined) + self._firmness
        guesses = self._guesses((above + self._firmness * self._guess) / below)
        self.variances = ((above + self._firmness * guesses) / below)[self._group]
        if self._tails:
            self.variances = (squares + self._tails * self.variances) / (determined + self._tails)

    def _guesses(self, variances: Values) -> Values:
        return np.asarray(self._guess + self._of_label**2 * variances[self._is_label].sum())


class _Batch:
    """Topics with about as many examples, padded to one size so that numpy takes them together.

    Each example's likelihood is stood in for by a Gaussian, held as its precision and its pull,
    which is the precision times the mean. Single precision halves the time of the large products.
    """

    def __init__(self, examples: Examples, topics: Indices, starts: Indices, sizes: Indices):
        place = np.arange(sizes.max())
        is_real = place < sizes[:, None]
        rows = np.where(is_real, starts[:, None] + place, 0)
        self.topics, self.offset = topics, examples.offset[rows]
        self.shared, self.own = (
            features[rows.ravel()].astype(np.float32).toarray().reshape(*rows.shape, -1)
            for features in (examples.shared, examples.own)
        )
        self.sign = np.where(examples.outcome[rows], 1.0, -1.0) * is_real
        self.precision = 0.4 * is_real
        self.pull = self.precision * (1.3 * self.sign - self.offset)

    def eliminate_own(self, prior: Values) -> tuple[Values, Values]:
        """What these topics add to the precision and the pull of the shared weights."""
        weighted = (self.own * _single(self.precision)[..., None]).mT
        self.own_covariance = np.asarray(np.linalg.inv(weighted @ self.own + np.diag(1 / prior)))
        self.coupling = _single(self.own_covariance) @ (weighted @ self.shared)
        self.residual = self.shared - self.own @ self.coupling
        # Written as sums of squares, the precision stays positive definite despite rounding.
        data = _rows(self.residual * _single(np.sqrt(self.precision))[..., None])
        penalty = _rows(self.coupling * _single(prior**-0.5)[:, None])
        pull = _single(self.pull).ravel() @ _rows(self.residual)
        return np.asarray(data.T @ data + penalty.T @ penalty), np.asarray(pull)

    def own_mean(self, shared: Values) -> Values:
        pull = self.own.mT @ _single(self.pull)[..., None]
        return np.asarray((self.own_covariance @ pull)[..., 0] - self.coupling @ _single(shared))

    def update(self, shared: Values, covariance: Values) -> tuple[Values, Values]:
        """Refit each example's Gaussian. Returns the means and variances of the own weights."""
        own = self.own_mean(shared)
        mean = self.shared @ _single(shared) + (self.own @ _single(own)[..., None])[..., 0]
        variance = _quadratic(self.residual, covariance) + _quadratic(self.own, self.own_covariance)
        # The cavity is the prediction for an example from all the others.
        kept = np.maximum(1 - variance * self.precision, 1e-3)
        cavity_mean, cavity_variance = (mean - variance * self.pull) / kept, variance / kept
        scale = np.sqrt(1 + cavity_variance)
        margin = self.sign * (cavity_mean + self.offset) / scale
        hazard = np.exp(-(margin**2) / 2 - log_ndtr(margin)) / np.sqrt(2 * np.pi)
        slope = self.sign * hazard / scale
        curvature = self.sign**2 * hazard * (margin + hazard) / scale**2
        shrink = 1 - curvature * cavity_variance
        self.precision += _DAMPING * (curvature / shrink - self.precision)
        self.pull += _DAMPING * ((slope + curvature * cavity_mean) / shrink - self.pull)
        given_shared = np.diagonal(self.own_covariance, axis1=1, axis2=2)
        return own, given_shared + _quadratic(self.coupling, covariance)


def _batches(examples: Examples) -> Iterator[_Batch]:
    topics, starts, sizes = np.unique(examples.topic, return_index=True, return_counts=True)
    width = examples.shared.shape[1] + examples.own.shape[1]
    order = np.argsort(-sizes, kind="stable")
    while len(order):
        largest = sizes[order[0]]
        alike = np.count_nonzero(sizes[order] >= 0.75 * largest - 16)
        taken, order = np.split(order, [min(alike, 1 + _BATCH_CELLS // (largest * width))])
        yield _Batch(examples, topics[taken], starts[taken], sizes[taken])


def _quadratic(vectors: NDArray[np.float32], matrix: Values) -> Values:
    return np.asarray(np.vecdot(vectors @ _single(matrix), vectors), np.float64)


def _rows(stacked: NDArray[np.float32]) -> NDArray[np.float32]:
    return stacked.reshape(-1, stacked.shape[-1])


def _single(values: NDArray[np.floating]) -> NDArray[np.float32]:
    return values.astype(np.float32)
