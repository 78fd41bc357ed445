"""Bayesian probit regression with weights that all topics share and weights of each topic's own.

The posterior is approximated by expectation propagation, and the prior variance of each group of
weights is learned along with it by empirical Bayes. A topic's own weights are eliminated one topic
at a time, so the work grows in proportion to the number of topics.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from workbench.arrays import Values
from workbench.forecasting.priors import Prior
from workbench.forecasting.propagation import Batch, Examples, in_batches

# A fixed number of rounds, from a fixed start, makes the fit a function of the examples alone.
ROUNDS = 10
_OWN_ROUNDS = 4  # where only the topics' own weights are fitted
_TAILS = 3  # degrees of freedom of Student's t, for the weights of a group that has outliers


class Group(NamedTuple):
    """Weights that have one prior variance."""

    name: str
    size: int
    prior: Prior


class Weights(NamedTuple):
    """Several sets of weights, along the last axis."""

    shared: Values
    own: Values  # by topic


class Factors(NamedTuple):
    """The weights' covariance, in a form that is quick to draw from."""

    shared: Values  # a Cholesky factor
    own: Values  # one for each topic, given the shared weights
    coupling: Values  # by topic: how far its own weights fall as each shared weight rises


class Learned(NamedTuple):
    """What some topics teach about all of them."""

    shared: Values  # the mean of the shared weights
    covariance: Values
    own_prior: Values  # the variance of each of a topic's own weights
    label_variance: float  # of the label's weight


class Posterior:
    """A Gaussian. Given the shared weights, the topics' own are independent of each other."""

    def __init__(
        self,
        examples: Examples,
        topics: int,
        shared_groups: Sequence[Group],
        own_groups: Sequence[Group],
        rounds: int = ROUNDS,
        learned: Learned | None = None,
    ) -> None:
        """What was `learned` from other topics stands, and only own weights are then fitted."""
        self._batches = list(in_batches(examples))
        if learned is None:
            learned = _learn(self._batches, shared_groups, own_groups, rounds)
        else:
            for batch in self._batches:
                batch.eliminate_own(learned.own_prior)
                for _ in range(_OWN_ROUNDS):
                    batch.update(learned.shared, learned.covariance, learned.label_variance)
                    batch.eliminate_own(learned.own_prior)
        own = np.zeros((topics, len(learned.own_prior)))
        for batch in self._batches:
            own[batch.topics] = batch.own_mean(learned.shared)
        self.learned, self.mean = learned, Weights(learned.shared[:, None], own[..., None])

    def deviations(self, normal: Weights) -> Weights:
        """Draws of the weights less their mean, from standard normal draws."""
        shared_root, own_root, coupling = self.factors
        shared = shared_root @ normal.shared
        return Weights(shared, own_root @ normal.own - coupling @ shared)

    def loadings(self, gradient: Weights) -> Weights:
        """How linear functions of the weights depend on the normal draws of `deviations`."""
        shared_root, own_root, coupling = self.factors
        through_own = np.tensordot(coupling, gradient.own, axes=([0, 1], [0, 1]))
        shared = shared_root.T @ (gradient.shared - through_own)
        return Weights(shared, own_root.mT @ gradient.own)

    @cached_property
    def factors(self) -> Factors:
        topics, width, _ = self.mean.own.shape
        _, shared, own_prior, _ = self.learned
        own = np.tile(np.diag(np.sqrt(own_prior)), (topics, 1, 1))
        coupling = np.zeros((topics, width, len(shared)))
        while self._batches:  # They are large, and nothing needs them after this.
            batch = self._batches.pop()
            covariance, coupling[batch.topics] = batch.conditional(own_prior)
            own[batch.topics] = np.linalg.cholesky(covariance)
        return Factors(np.asarray(np.linalg.cholesky(shared)), own, coupling)


def _learn(
    batches: Sequence[Batch],
    shared_groups: Sequence[Group],
    own_groups: Sequence[Group],
    rounds: int,
) -> Learned:
    shared_prior, own_prior = _Variances(shared_groups), _Variances(own_groups)
    for round_number in range(rounds):
        precision = np.diag(1 / shared_prior.variances)
        pull = np.zeros(len(precision))
        for batch in batches:
            more_precision, more_pull = batch.eliminate_own(own_prior.variances)
            precision += more_precision
            pull += more_pull
        covariance = np.asarray(np.linalg.inv(precision))
        shared = covariance @ pull
        if round_number == rounds - 1 or not batches:
            break
        moments = [
            batch.update(shared, covariance, shared_prior.label_variance) for batch in batches
        ]
        if round_number:  # The first round rests on a rough start.
            shared_prior.learn(shared[None], np.diag(covariance)[None], shared_prior.label_variance)
            means, variances = map(np.concatenate, zip(*moments, strict=True))
            own_prior.learn(means, variances, shared_prior.label_variance)
    return Learned(shared, covariance, own_prior.variances, shared_prior.label_variance)


class _Variances:
    """The prior variance of each weight."""

    def __init__(self, groups: Sequence[Group]) -> None:
        priors = np.array([group.prior for group in groups])
        spreads, self._firmness, self._of_label, self._has_outliers = priors.T
        self._group = np.repeat(np.arange(len(groups)), [group.size for group in groups])
        self._is_label = np.array([group.name == "label" for group in groups])
        self._guess = spreads**2
        self.label_variance = float(self._guess[self._is_label].sum())  # of the label's weight
        self.variances: Values = self._guesses(self.label_variance)[self._group]

    def learn(self, means: Values, variances: Values, label_variance: float) -> None:
        """MacKay's update: the squared weights over how many of them the data determine."""
        squares = (means**2).sum(axis=0)
        determined = np.maximum(1 - variances / self.variances, 0).sum(axis=0)
        above = np.bincount(self._group, squares)
        below = np.bincount(self._group, determined) + self._firmness
        learned = (above + self._firmness * self._guesses(label_variance)) / below
        self.label_variance = float(learned[self._is_label].sum())
        self.variances = learned[self._group]
        alone = (squares + _TAILS * self.variances) / (determined + _TAILS)
        self.variances = np.where(self._has_outliers[self._group], alone, self.variances)

    def _guesses(self, label_variance: float) -> Values:
        return np.asarray(self._guess + self._of_label**2 * label_variance)
