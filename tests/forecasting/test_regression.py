"""The fit against the exact posterior, which importance sampling gives for a small problem."""

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.stats import norm

from workbench.forecasting.priors import Prior
from workbench.forecasting.propagation import Examples, ShortBatch, in_batches
from workbench.forecasting.regression import Group, Posterior, Weights


@pytest.mark.parametrize(("own_width", "is_short"), [(2, False), (9, True)])
def test_the_posterior_is_that_of_importance_sampling(own_width, is_short):
    random = np.random.default_rng(3)
    topic = np.repeat([0, 2], [3, 5])  # The topic between them has no examples.
    shared, own = random.normal(size=(8, 2)), random.normal(size=(8, own_width))
    offset, outcome = random.normal(size=8) / 2, random.random(8) < 0.5
    examples = Examples(topic, csr_array(shared), csr_array(own), offset, outcome, np.zeros(8))
    assert {isinstance(batch, ShortBatch) for batch in in_batches(examples)} == {is_short}
    groups = [Group("", 2, Prior(0.8, 1e9))], [Group("", own_width, Prior(0.4, 1e9))]
    posterior = Posterior(examples, 3, *groups)

    tried = np.hstack(
        [random.normal(0, 0.8, (150_000, 2)), random.normal(0, 0.4, (150_000, 3 * own_width))]
    )
    spread_own = (np.eye(3)[topic, :, None] * own[:, None]).reshape(8, -1)
    margins = (tried @ np.hstack([shared, spread_own]).T + offset) * np.where(outcome, 1, -1)
    likelihood = norm.cdf(margins).prod(axis=1)

    def flat(weights):
        return np.vstack([weights.shared, weights.own.reshape(3 * own_width, -1)])

    units = np.eye(2 + 3 * own_width)
    units = Weights(units[:2], units[2:].reshape(3, own_width, -1))
    root = flat(posterior.deviations(units))
    mean = np.average(tried, axis=0, weights=likelihood)
    assert flat(posterior.mean)[:, 0] == pytest.approx(mean, abs=0.02)
    assert root @ root.T == pytest.approx(np.cov(tried.T, aweights=likelihood), abs=0.02)
    assert flat(posterior.loadings(units)) == pytest.approx(root.T)


@pytest.mark.parametrize("spread", [0.2, 1.5])
@pytest.mark.parametrize(("rows", "width"), [(30, 1), (8, 12)])
def test_how_much_topics_differ_is_learned_from_the_examples(spread, rows, width):
    random = np.random.default_rng(0)
    topic = np.repeat(np.arange(300), rows)
    own = random.normal(size=(len(topic), width)) / np.sqrt(width)
    own[:, 0] = 3**0.5 if width > 1 else 1
    margin = np.vecdot(own, random.normal(0, spread, (301, width))[topic])
    outcome = margin + random.normal(size=len(topic)) > 0
    level, zeros = csr_array(np.ones((len(topic), 1))), np.zeros(len(topic))
    examples = Examples(topic, level, csr_array(own), zeros, outcome, zeros)
    groups = [Group("", 1, Prior(1, 1))], [Group("", width, Prior(0.6, 2))]
    unseen = Posterior(examples, 301, *groups, rounds=60).factors.own[-1]
    assert unseen[0, 0] == pytest.approx(spread, rel=0.25)
