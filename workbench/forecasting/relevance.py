"""The one model of relevance: how likely each grade is for each pair, given the grades so far.

A pair climbs the scale a step at a time until it fails one (a sequential probit model). Each step
has its own difficulty, overall and in each topic.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack
from scipy.special import ndtr

from workbench.arrays import Indices, Values
from workbench.forecasting.features import Features
from workbench.forecasting.priors import OWN, SHARED
from workbench.forecasting.propagation import Examples
from workbench.forecasting.regression import ROUNDS, Group, Learned, Posterior, Weights

MOST_STEPS = 4
_STEP_TREND = 0.6


@dataclass(frozen=True, eq=False)
class Steps:
    """The scale as levels. A level is one grade, or on a wide scale a band of grades."""

    grades: Indices  # ascending
    floors: Indices  # the lowest grade of each level but the first

    @classmethod
    def of(cls, grades: Indices, relevant_from: int) -> "Steps":
        """No level holds both relevant and other grades."""
        floors = grades[1:]
        if len(floors) > MOST_STEPS:
            kept = np.linspace(0, len(floors), MOST_STEPS, endpoint=False).astype(np.int64)
            floors = np.union1d(floors[kept], floors[floors >= relevant_from][:1])
        return cls(grades, floors)

    def __len__(self) -> int:
        return len(self.floors)

    @property
    def ease(self) -> Values:
        """What each step adds to a margin before any grade is seen. Later ones are harder."""
        return _STEP_TREND * ((len(self) - 1) / 2 - np.arange(len(self)))

    def level(self, grades: Indices) -> Indices:
        return np.searchsorted(self.floors, grades, side="right")


class Linearised(NamedTuple):
    """What some pairs' grades are worth, as a linear function of the weights plus noise."""

    topic: Indices
    shared: csr_array
    own: csr_array
    variance: Values  # of each worth, in all


class Fit(NamedTuple):
    """All that a model of some topics hands on to a model of others."""

    learned: Learned
    shares_of_level: Values


@dataclass(eq=False)
class RelevanceModel:
    features: Features
    grades: Indices  # for each pair; negative where there is none
    steps: Steps
    rounds: int = ROUNDS
    fit: Fit | None = None

    @cached_property
    def posterior(self) -> Posterior:
        features, count = self.features, len(self.steps)
        judged = np.flatnonzero(self.grades >= 0)
        levels = self.steps.level(self.grades[judged])
        example, step = np.nonzero(np.arange(count) <= levels[:, None])
        pairs = judged[example]
        examples = Examples(
            features.topic[pairs],
            *self._columns(pairs, np.eye(count)[step]),
            features.offset[pairs] + self.steps.ease[step],
            levels[example] > step,
            features.label_doubt[pairs],
        )
        shared = [
            *features.shared_groups,
            Group("steps", count, SHARED["steps"]),
            Group("step traits", count * (features.by_step.shape[1] - 1), SHARED["step traits"]),
        ]
        own = [*features.own_groups, Group("steps", count, OWN["steps"])]
        learned = self.fit.learned if self.fit else None
        return Posterior(examples, features.topic_count, shared, own, self.rounds, learned)

    def chances(self, grade: int) -> Values:
        """For each pair, the chance of this grade or a higher one, by the likeliest weights."""
        margins = self.margins(np.arange(len(self.grades))).mean
        reached = ndtr(margins[:, : np.searchsorted(self.steps.floors, grade) + 1]).prod(axis=1)
        return np.where(self.grades >= 0, self.grades >= grade, reached)

    def label_noise(self, pairs: Indices) -> Values:
        """The standard deviation of what each pair's missing label would add at every step."""
        variance = self.posterior.learned.label_variance
        return np.asarray(np.sqrt(variance * self.features.label_doubt[pairs]))

    def margins(self, pairs: Indices) -> "Margins":
        return Margins(self, pairs)

    def linearised(self, pairs: Indices, worth: Values, spread: Values) -> Linearised:
        """`worth` has a value for each grade, and `spread` is the variance of each margin."""
        shares = self.shares_of_level
        level_of = self.steps.level(self.steps.grades)
        mean, square = (np.bincount(level_of, shares * worth**power) for power in (1, 2))
        scale = np.sqrt(1 + self.label_noise(pairs)[:, None] ** 2 + spread)
        margin = self.margins(pairs).mean / scale
        passing = ndtr(margin)
        reached = np.cumprod(passing, axis=1)
        gained = reached * np.diff(mean)
        at_stake = np.cumsum(gained[:, ::-1], axis=1)[:, ::-1]
        density = np.exp(-(margin**2) / 2) / np.sqrt(2 * np.pi)
        slopes = at_stake * density / (np.maximum(passing, 1e-12) * scale)
        variance = square[0] + reached @ np.diff(square) - (mean[0] + gained.sum(axis=1)) ** 2
        return Linearised(self.features.topic[pairs], *self._columns(pairs, slopes), variance)

    @cached_property
    def shares_of_level(self) -> Values:
        """For each grade, how often it is the one given among those of its level."""
        if self.fit:
            return self.fit.shares_of_level
        scale = self.steps.grades
        given = np.searchsorted(scale, self.grades[self.grades >= 0])
        counts, level = np.bincount(given, minlength=len(scale)) + 0.5, self.steps.level(scale)
        return np.asarray(counts / np.bincount(level, counts)[level])

    def _columns(self, pairs: Indices, by_step: Values) -> tuple[csr_array, csr_array]:
        """The shared and own columns for a weighted sum of each pair's margins at its steps."""
        features, total = self.features, by_step.sum(axis=1, keepdims=True)
        traits = features.by_step[pairs, :, None] * by_step[:, None]
        traits = traits.reshape(len(pairs), features.by_step.shape[1] * len(self.steps))
        shared, own = (
            hstack([columns[pairs].multiply(total).tocsr(), csr_array(steps)], format="csr")
            for columns, steps in [(features.shared, traits), (features.own, by_step)]
        )
        return shared, own


class Margins:
    """How far above each step some pairs stand, in standard deviations of the noise."""

    def __init__(self, model: RelevanceModel, pairs: Indices) -> None:
        features = model.features
        self._model, self._topic = model, features.topic[pairs]
        self._shared, self._by_step = features.shared[pairs], features.by_step[pairs]
        width = features.own.shape[1] + len(model.steps)
        self._own = spread_by_topic(features.own[pairs], self._topic, features.topic_count, width)
        self.mean: Values = (
            self.given(model.posterior.mean)[..., 0]
            + features.offset[pairs, None]
            + model.steps.ease
        )

    def given(self, weights: Weights) -> Values:
        """What the weights add, by pair, step and set of weights."""
        count = len(self._model.steps)
        for_all, for_steps = np.split(weights.shared, [self._shared.shape[1]])
        common = self._shared @ for_all
        common += self._own @ weights.own.reshape(-1, weights.own.shape[-1])
        margins = weights.own[:, -count:][self._topic]
        margins += (self._by_step @ for_steps.reshape(self._by_step.shape[1], -1)).reshape(
            margins.shape
        )
        margins += common[:, None]
        return np.asarray(margins)


def spread_by_topic(own: csr_array, topic: Indices, topics: int, width: int) -> csr_array:
    """Each row's values moved to its topic's columns, of which every topic has `width`."""
    columns = own.indices + np.repeat(topic * width, np.diff(own.indptr))
    return csr_array((own.data, columns, own.indptr), shape=(len(topic), topics * width))
