"""Possible outcomes of full judging: grades drawn from the model, and scored like real ones."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from workbench.arrays import Indices, Mask, Values
from workbench.forecasting.regression import Weights
from workbench.forecasting.relevance import RelevanceModel
from workbench.forecasting.scorer import Scorer
from workbench.scoring import significance
from workbench.scoring.measures import Measure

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


def draw(
    model: RelevanceModel, scorer: Scorer, pairs: Indices, seed: int, part: int | None
) -> Draws:
    """Draws come in mirrored twos, which makes their mean much steadier.

    The parts of one forecast have the same shared weights in each draw, so that their errors add.
    """
    count, half = FEWEST_DRAWS, 1
    if part is None:
        count = int(np.clip(_WORK // scorer.size, FEWEST_DRAWS, MOST_DRAWS))
        half = int(np.clip(_BATCH_WORK // scorer.size // 2, 1, count // 2))
    margins, posterior = model.margins(pairs), model.posterior
    random = np.random.default_rng(seed)
    values, spread = [], np.zeros_like(margins.mean)
    kept = np.zeros((0, len(pairs)), np.int64)
    label_noise = model.label_noise(pairs)[:, None, None]
    batches = count // (2 * half)
    normal = _balanced(random.standard_normal((len(posterior.mean.shared), batches * half)))
    if part is not None:
        random = np.random.default_rng([seed, part, 1])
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


class Totals(NamedTuple):
    """All that scores and t-tests need of the values, in a size that more topics do not raise."""

    scores: Values  # by draw and run
    # By draw, the R of the QR decomposition of a column of ones beside a column for each run.
    # Sums of squares would do too, but would lose a small gap between two runs to rounding.
    root: Values
    topics: int

    @classmethod
    def of(cls, measure: Measure, parts: Iterable[Values]) -> "Totals":
        """Each part has values by draw, run and topic. One with nothing open has a single draw."""
        scores, sizes = [], []
        root: Values | None = None
        for values in parts:
            scores.append(measure.summarise(values))
            sizes.append(values.shape[-1])
            rows = np.insert(values, 0, 1, axis=1).mT
            if root is not None:
                draws = max(len(root), len(rows))
                rows = np.hstack([np.resize(one, (draws, *one.shape[1:])) for one in (root, rows)])
            root = np.asarray(np.linalg.qr(rows, mode="r"))
        assert root is not None
        by_part = np.stack(np.broadcast_arrays(*scores), axis=-1)
        return cls(measure.summarise(by_part, np.divide(sizes, np.mean(sizes))), root, sum(sizes))

    def statistics(self, run: int, against: int) -> Values:
        """By draw, the t statistic of the paired test."""
        gaps = self.root[:, 1:, 1 + run] - self.root[:, 1:, 1 + against]
        spread = np.linalg.norm(gaps, axis=1) / np.sqrt(self.topics - 1)
        mean = self.scores[:, run] - self.scores[:, against]
        return np.asarray(significance.standardised(mean, spread) * np.sqrt(self.topics))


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
