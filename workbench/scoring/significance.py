"""Paired, two-sided tests. Each takes scores by run and topic, and many pairs of runs at once."""

from collections.abc import Iterator

import numpy as np

from workbench.arrays import Indices, Values

TIE = 1e-12  # scores nearer than this differ only by rounding
MOST_SWAPPED = 2000  # topics
_BATCH_CELLS = 1 << 18


def differences(values: Values, first: Indices, second: Indices) -> Values:
    gaps = values[first] - values[second]
    return np.where(np.abs(gaps) < TIE, 0.0, gaps)


def effect_size(gaps: Values) -> Values:
    """The mean difference in standard deviations; infinite where every topic differs alike."""
    return standardised(gaps.mean(axis=1), gaps.std(axis=1, ddof=1))


def standardised(mean: Values, spread: Values) -> Values:
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(np.abs(mean) < TIE, 0.0, mean / np.where(spread < TIE, 0.0, spread))


def t_test(gaps: Values) -> Values:
    from scipy.special import stdtr  # slow to import

    topics = gaps.shape[1]
    return np.asarray(2 * stdtr(topics - 1, -np.abs(effect_size(gaps)) * np.sqrt(topics)))


def randomisation_test(
    values: Values, first: Indices, second: Indices, permutations: int, seed: int
) -> Values:
    """How often swapping the two runs on some topics gives as large a difference.

    Every way of swapping is tried if there are no more than `permutations` of them.
    """
    topics, totals = values.shape[1], values.sum(axis=1)
    observed = np.abs(totals[first] - totals[second]) - TIE * topics * max(np.abs(values).max(), 1)
    as_large: Values = np.zeros(len(first))
    swapping = _swapping_all if topics <= MOST_SWAPPED else _swapping_largest
    for sums in swapping(values, first, second, permutations, seed):
        as_large += np.count_nonzero(np.abs(sums) >= observed[:, None], axis=1)
    if 2**topics <= permutations:
        return np.asarray(as_large / 2**topics)
    return (as_large + 1) / (permutations + 1)


def holm(p_values: Values) -> Values:
    """Corrected so that the chance of any false finding among them is at most the level used."""
    order = np.argsort(p_values, kind="stable")
    corrected = np.empty_like(p_values)
    corrected[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(corrected, 1)


def _swapping_all(
    values: Values, first: Indices, second: Indices, permutations: int, seed: int
) -> Iterator[Values]:
    """Batches of each pair's summed differences, by permutation."""
    for swapped in _swaps(values.shape[1], permutations, seed, len(first)):
        # The statistic is linear, so a sum for each run serves all of its pairs.
        sums = _signed_sums(values, swapped)
        yield sums[first] - sums[second]


def _swapping_largest(
    values: Values, first: Indices, second: Indices, permutations: int, seed: int
) -> Iterator[Values]:
    """Only each pair's largest differences are swapped one by one.

    The others are then so small beside the whole that their sum can be drawn as one normal value.
    """
    largest, spread = np.empty((len(first), MOST_SWAPPED)), np.empty((len(first), 1))
    for pair, (one, other) in enumerate(zip(first, second, strict=True)):
        sizes = np.sort(np.abs(values[one] - values[other]))
        largest[pair], spread[pair] = sizes[-MOST_SWAPPED:], np.linalg.norm(sizes[:-MOST_SWAPPED])
    random = np.random.default_rng([seed % 2**64, 1])
    for swapped in _swaps(MOST_SWAPPED, permutations, seed, len(first)):
        yield _signed_sums(largest, swapped) + spread * random.standard_normal(len(swapped))


def _signed_sums(values: Values, swapped: Values) -> Values:
    """By row and permutation, with the swapped topics counting against."""
    return np.asarray(values.sum(axis=1, keepdims=True) - 2 * (values @ swapped.T))


def _swaps(topics: int, permutations: int, seed: int, pairs: int) -> Iterator[Values]:
    """Batches of rows that hold 1 for each topic to swap."""
    random, count = np.random.default_rng(seed % 2**64), min(2**topics, permutations)
    batch = max(_BATCH_CELLS // max(topics, pairs), 64)
    for start in range(0, count, batch):
        numbers = np.arange(start, min(start + batch, count))
        if count == 2**topics:
            yield (numbers[:, None] >> np.arange(topics) & 1).astype(np.float64)
        else:
            yield random.random((len(numbers), topics)).round()
