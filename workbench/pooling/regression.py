"""Logistic regression with weights that all topics share and weights of each topic's own."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from workbench.arrays import Values

# A fixed number, from a fixed start, makes the fit a function of the examples alone.
NEWTON_STEPS = 4
_LEAST_CURVATURE = 0.005


class Examples(NamedTuple):
    """One topic's judged documents, a row each."""

    shared: Values  # features whose weights all topics share
    own: Values  # features whose weights are this topic's
    offset: Values  # the log-odds when every weight is 0
    target: Values  # from 0 to 1
    importance: Values


def logistic(log_odds: Values) -> Values:
    return np.asarray(0.5 + 0.5 * np.tanh(log_odds / 2))


def fit(topics: Sequence[Examples]) -> tuple[Values, list[Values]]:
    """The shared weights and each topic's own, with a standard normal prior on every weight.

    Each step is a weighted least-squares fit. A topic's own weights are eliminated from it one
    topic at a time, so the work grows in proportion to the number of topics.
    """
    width = topics[0].shared.shape[1]
    narrow = [_narrowed(topic.own) for topic in topics]
    # Starting near the targets keeps the first steps from overshooting.
    log_odds = [3 * topic.target - 1.5 for topic in topics]
    for _ in range(NEWTON_STEPS):
        system, eliminated = np.eye(width + 1), []
        for topic, own, odds in zip(topics, narrow, log_odds, strict=True):
            chance = logistic(odds)
            curvature = np.maximum(chance * (1 - chance), _LEAST_CURVATURE)
            aim = odds - topic.offset + (topic.target - chance) / curvature
            weight = curvature * topic.importance
            root = np.sqrt(weight)[:, None]
            left, right = root * own, np.column_stack([topic.shared, aim])
            right *= root
            cross = left.T @ right
            solved = np.linalg.solve(left.T @ left + np.eye(own.shape[1]), cross)
            system += right.T @ right - cross.T @ solved
            eliminated.append((solved, aim, weight))
        shared = np.linalg.solve(system[:width, :width], system[:width, width])
        log_odds, own_weights = [], []
        for topic, own, (solved, aim, weight) in zip(topics, narrow, eliminated, strict=True):
            fitted = topic.shared @ shared + own @ (solved @ np.append(-shared, 1))
            log_odds.append(topic.offset + fitted)
            own_weights.append((weight * (aim - fitted)) @ topic.own)
    return np.asarray(shared), own_weights


def _narrowed(features: Values) -> Values:
    """Features with the same inner products, and so the same fit, in no more columns than rows."""
    rows, columns = features.shape
    return np.asarray(np.linalg.qr(features.T, mode="r")).T if rows < columns else features
