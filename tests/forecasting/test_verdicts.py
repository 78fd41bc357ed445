"""The rule for stopping, on statistics whose distribution is known."""

import numpy as np
import pytest
from scipy.stats import norm

from workbench.forecasting.verdicts import Contest


def normal(mean, spread):
    return norm.ppf((np.arange(400) + 0.5) / 400, mean, spread)


# With 50 topics, p is 0.10, 0.05 and 0.02 where t is 1.68, 2.01 and 2.40.
@pytest.mark.parametrize(
    ("mean", "spread", "verdict"),
    [
        (4, 1, "better"),
        (-4, 1, "worse"),
        (4, 2, "undecided"),
        (0, 1, "no clear difference"),
        (0, 1.5, "undecided"),
        (2, 0.6, "undecided"),
        (2.05, 0.1, "better"),
        (1.95, 0.1, "no clear difference"),
    ],
)
def test_a_verdict_needs_the_statistic_well_on_its_side(mean, spread, verdict):
    assert Contest(normal(mean, spread), 50).verdict() == verdict


def test_no_winner_is_named_while_some_draws_have_the_other():
    statistics = normal(5, 0.5)
    statistics[:6] = -0.1
    assert Contest(statistics, 50).verdict() == "undecided"
