"""The order that scores put runs in, and how far two such orders agree."""

import numpy as np

from workbench.scoring.join import Indices, Values


def ranks(scores: Values) -> Indices:
    """From 1 for the highest. Scores that differ only by the order of adding share a rank."""
    worse = -scores.round(12)
    return np.searchsorted(np.sort(worse), worse) + 1


def kendall_tau(one: Values, other: Values) -> float | None:
    """Kendall's tau-b, or None where either side ties all runs."""
    first, second = (np.sign(place[:, None] - place) for place in (ranks(one), ranks(other)))
    untied = np.count_nonzero(first) * np.count_nonzero(second)
    return float((first * second).sum() / np.sqrt(untied)) if untied else None
