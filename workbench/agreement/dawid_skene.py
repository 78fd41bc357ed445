"""Dawid and Skene's model, which learns how each assessor errs and weighs their grades by it."""

from collections.abc import Mapping, Sequence

import numpy as np

from workbench.agreement.matrix import GradeMatrix
from workbench.arrays import Values

_MOST_ROUNDS = 100
_TOLERANCE = 1e-4
# Pseudo-counts for each assessor and true grade, so that a few real ones prove little.
_PRIOR_ERRORS = 0.5
_PRIOR_RIGHT = 1.0


def likeliest_grades(by_pair: Sequence[Mapping[str, int]]) -> list[list[int]]:
    """For each pair, the likeliest of the grades that it was given; several if they tie."""
    if not by_pair:
        return []
    matrix = GradeMatrix.of(by_pair)
    belief = np.where(matrix.counts > 0, _beliefs(matrix).T, -1).round(9)
    best = (belief == belief.max(axis=1, keepdims=True)).tolist()
    return [[g for g, is_best in zip(matrix.grades, row, strict=True) if is_best] for row in best]


def _beliefs(matrix: GradeMatrix) -> Values:
    """The probability of each true grade for each pair, by expectation-maximisation."""
    levels, people = len(matrix.grades), len(matrix.assessors)
    answer = matrix.assessor * levels + matrix.level
    prior = (_PRIOR_ERRORS + _PRIOR_RIGHT * np.eye(levels))[:, None, :]
    belief: Values = matrix.counts.T / matrix.counts.sum(axis=1)
    for _ in range(_MOST_ROUNDS):
        seen = np.array([np.bincount(answer, row[matrix.pair], people * levels) for row in belief])
        # By true grade, assessor and answer.
        confusions = seen.reshape(levels, people, levels) + prior
        chances = np.log(confusions / confusions.sum(axis=2, keepdims=True)).reshape(levels, -1)
        evidence = np.array([np.bincount(matrix.pair, row[answer]) for row in chances])
        evidence += np.log(belief.sum(axis=1, keepdims=True) + 1)
        odds = np.exp(evidence - evidence.max(axis=0))
        belief, before = odds / odds.sum(axis=0), belief
        if abs(belief - before).max() < _TOLERANCE:
            break
    return belief
