"""Possible outcomes of full judging: grades drawn from the model, and scored like real ones."""

from typing import NamedTuple

import numpy as np

from workbench.arrays import Indices, Mask, Values
from workbench.forecasting.regression import Weights
from workbench.forecasting.relevance import RelevanceModel
from workbench.forecasting.scorer import Scorer

# Large forecasts make do with fewer draws, so as to stay quick.
MOST_DRAWS, FEWEST_DRAWS = 400, 80
_WORK = 12_000_000
_BATCH_WORK = 150_000
_KEPT_WORK = 200_000
_MOST_KEPT = 8


class Draws(NamedTuple):
    values: Values  # of the measure, by draw, run and topic
    grades: Indices  # of the open pairs, in the first few draws
    spread: Values  # the variance of each open pair's margins


def draw(model: RelevanceModel, scorer: Scorer, pairs: Indices) -> Draws:
    """Draws come in mirrored twos, which makes their mean much steadier."""
    count = int(np.clip(_WORK // scorer.size, FEWEST_DRAWS, MOST_DRAWS))
    half = int(np.clip(_BATCH_WORK // scorer.size // 2, 1, count // 2))
    margins, posterior = model.margins(pairs), model.posterior
    # Forecasts for different pools should not all share one stroke of luck.
    random = np.random.default_rng(len(model.grades))
    values, spread = [], np.zeros_like(margins.mean)
    kept = np.zeros((0, len(pairs)), np.int64)
    label_noise = model.label_noise(pairs)[:, None, None]
    batches = count // (2 * half)
    normal = _balanced(random.standard_normal((len(posterior.mean.shared), batches * half)))
    for shared in np.split(normal, batches, axis=1):
        own = random.standard_normal((*posterior.mean.own.shape[:-1], half))
        deviations = margins.given(posterior.deviations(Weights(shared, own)))
        spread += np.vecdot(deviations, deviations)
        deviations += random.standard_normal(deviations.shape, np.float32)
        if label_noise.any():
            deviations += label_noise * random.standard_normal((len(pairs), 1, half))
        mean = margins.mean[..., None]
        passed = np.concatenate([deviations > -mean, deviations < mean], axis=-1)
        grades = _grades(model, passed, random)
        values.append(scorer.values(grades))
        if not len(kept):
            kept = grades[: np.clip(_KEPT_WORK // scorer.size, 2, _MOST_KEPT)]
    return Draws(np.concatenate(values), kept, spread / (half * len(values)))


def _balanced(normal: Values) -> Values:
    """The nearest draws whose spread is exactly right, in as many directions as they can span.

    A few shared weights make most of an interval. Left to chance, the spread of their draws would
    be off by several percent.
    """
    left, _, right = np.linalg.svd(normal, full_matrices=False)
    return np.asarray(left @ right * np.sqrt(max(normal.shape)))


def _grades(model: RelevanceModel, passed: Mask, random: np.random.Generator) -> Indices:
    """By draw and pair, given whether each pair would pass each step in each draw."""
    climbing = passed[:, 0]
    levels = climbing.astype(np.int8)
    for step in range(1, passed.shape[1]):
        climbing &= passed[:, step]
        levels += climbing
    scale = model.steps.grades
    if len(scale) == len(model.steps) + 1:
        return scale[levels.T]
    # Each level's shares add up to 1, so level k has the stretch from k to k + 1 of their sum.
    bounds = np.cumsum(model.shares_of_level)[:-1]
    return scale[np.searchsorted(bounds, levels.T + random.random(levels.T.shape))]
