"""Does the disagreement matter? Score the runs again with another assessor's grade counting."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from workbench.agreement.coefficients import Figure, Undefined
from workbench.agreement.figures import Figures, Row
from workbench.scoring.graded import Graded
from workbench.scoring.join import Indices, Values
from workbench.scoring.measures import Measure

DRAWS = 200
_ALL_TIED = Undefined("it needs two runs whose scores differ")


class OpenPair(NamedTuple):
    """A pair whose grade could as well have been another."""

    rows: Sequence[int]  # of the qrels: its own, and those of identical documents
    grades: Sequence[int]  # one for each assessor


@dataclass(frozen=True, eq=False)
class Resampled:
    runs: tuple[str, ...]
    official: Values  # by run
    drawn: Values  # by draw and run

    def rank_ranges(self) -> Figures:
        """Best run first. Runs with equal scores share the better rank."""
        official, drawn = _ranks(self.official[None])[0], _ranks(self.drawn)
        ranks, scores = np.vstack([official, drawn]), np.vstack([self.official, self.drawn])
        columns = {
            "run": list(self.runs),
            "rank": official.tolist(),
            "best_rank": ranks.min(axis=0).tolist(),
            "worst_rank": ranks.max(axis=0).tolist(),
            "same_rank": (drawn == official).mean(axis=0).tolist(),
            "score": self.official.tolist(),
            "lowest_score": scores.min(axis=0).tolist(),
            "highest_score": scores.max(axis=0).tolist(),
        }
        order = sorted(range(len(self.runs)), key=lambda run: (official[run], self.runs[run]))
        return Figures([*columns], [{name: columns[name][i] for name in columns} for i in order])

    def summary(self) -> Row:
        taus = _kendall_taus(self.official, self.drawn)

        def of_taus(summarise: Callable[[Values], np.floating]) -> Figure:
            return float(summarise(taus)) if len(taus) else _ALL_TIED

        stays_best = (_ranks(self.drawn) == 1) & (_ranks(self.official[None]) == 1)
        return {
            "draws": len(self.drawn),
            "tau_mean": of_taus(np.mean),
            "tau_lowest": of_taus(np.min),
            "same_best_run": float(stays_best.any(axis=1).mean()),
        }


def resample(
    graded: Graded,
    measure: Measure,
    pairs: Sequence[OpenPair],
    seed: int,
    on_progress: Callable[[float], None] = lambda _: None,
) -> Resampled:
    """In each draw, every pair takes the grade of one of its assessors, chosen evenly."""
    sizes = np.array([len(pair.grades) for pair in pairs], dtype=np.int64)
    firsts = np.cumsum(sizes) - sizes
    given = np.array([grade for pair in pairs for grade in pair.grades], dtype=np.int64)
    rows = np.array([row for pair in pairs for row in pair.rows], dtype=np.int64)
    copies = np.array([len(pair.rows) for pair in pairs], dtype=np.int64)
    random, drawn = np.random.default_rng(seed % 2**64), []
    for draw in range(DRAWS):
        grades = graded.grades.copy()
        grades[rows] = np.repeat(given[firsts + random.integers(sizes)], copies)
        drawn.append(measure.means(replace(graded, grades=grades)))
        on_progress((draw + 1) / DRAWS)
    return Resampled(graded.join.runs, measure.means(graded), np.array(drawn))


def _ranks(scores: Values) -> Indices:
    """Rounded, so that scores which differ only by the order of adding tie."""
    worse = -scores.round(12)
    return np.array([np.searchsorted(np.sort(row), row) + 1 for row in worse])


def _kendall_taus(official: Values, drawn: Values) -> Values:
    """Kendall's tau-b for each draw that has one."""
    first, second = np.triu_indices(len(official), 1)
    before, *after = (
        np.sign(row[first] - row[second]) for row in _ranks(np.vstack([official, drawn]))
    )
    untied = np.array([np.count_nonzero(one) for one in after]) * np.count_nonzero(before)
    agreeing = np.array([before @ one for one in after])
    return np.asarray(agreeing[untied > 0] / np.sqrt(untied[untied > 0]))
