"""The order of runs, and how alike two orders are."""

import numpy as np

from workbench.arrays import Indices, Values


def ranks_by(scores: Values) -> Indices:
    """From 1 for the highest. Scores that differ only by the order of adding share a rank."""
    worse = -scores.round(12)
    return np.asarray(np.searchsorted(np.sort(worse), worse) + 1)


def kendall_tau(one: Indices, other: Indices) -> float | None:
    """Kendall's tau-b. There is none where either order is a single tie."""
    first, second = (np.sign(ranks[:, None] - ranks) for ranks in (one, other))
    untied = int(np.count_nonzero(first)) * int(np.count_nonzero(second))
    return float((first * second).sum() / untied**0.5) if untied else None
