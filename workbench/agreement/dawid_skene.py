"""Dawid and Skene's model, which learns how each assessor errs and weighs their grades by it."""

from collections.abc import Mapping
from itertools import compress

import numpy as np

from workbench.agreement.matrix import Given, GradeMatrix
from workbench.arrays import Values

_MOST_ROUNDS = 100
_TOLERANCE = 1e-4
# Pseudo-counts for each assessor and true grade, so that a few real ones prove little.
_PRIOR_ERRORS = 0.5
_PRIOR_RIGHT = 1.0


def likeliest_grades(by_pair: Mapping[Given, int]) -> dict[Given, list[int]]:
    """For each way that pairs were graded, the likeliest of those grades; several if they tie."""
    # A lone grade stands, and shows nothing about how its assessor errs.
    shared = {given: by_pair[given] for given in sorted(by_pair) if len(given) > 1}
    if not shared:
        return {}
    matrix = GradeMatrix.of(shared)
    belief = np.where(matrix.counts > 0, _beliefs(matrix).T, -1).round(9)
    best = (belief == belief.max(axis=1, keepdims=True)).tolist()
    return {given: [*compress(matrix.grades, row)] for given, row in zip(shared, best, strict=True)}


def _beliefs(matrix: GradeMatrix) -> Values:
    """The probability of each true grade for each pair, by expectation-maximisation."""
    levels, people = len(matrix.grades), len(matrix.assessors)
    answer = matrix.assessor * levels + matrix.level
    prior = (_PRIOR_ERRORS + _PRIOR_RIGHT * np.eye(levels))[:, None, :]
    belief: Values = matrix.counts.T / matrix.counts.sum(axis=1)
    for _ in range(_MOST_ROUNDS):
        pairs = belief * matrix.times
        seen = np.array([np.bincount(answer, row[matrix.pair], people * levels) for row in pairs])
        # By true grade, assessor and answer.
        confusions = seen.reshape(levels, people, levels) + prior
        chances = np.log(confusions / confusions.sum(axis=2, keepdims=True)).reshape(levels, -1)
        evidence = np.array([np.bincount(matrix.pair, row[answer]) for row in chances])
        evidence += np.log(pairs.sum(axis=1, keepdims=True) + 1)
        odds = np.exp(evidence - evidence.max(axis=0))
        belief, before = odds / odds.sum(axis=0), belief
        if abs(belief - before).max() < _TOLERANCE:
            break
    return belief
