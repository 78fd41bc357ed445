"""Does the disagreement matter? Score the runs again with another assessor's grade counting."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from workbench.agreement.coefficients import Figure, Undefined
from workbench.agreement.figures import Row
from workbench.scoring.graded import Graded
from workbench.scoring.join import Indices, Values
from workbench.scoring.measures import Measure

DRAWS = 200
_ALL_TIED = Undefined("it needs two runs whose scores differ")


class OpenPair(NamedTuple):
    """A pair whose grade could as well have been another."""

    rows: Sequence[int]  # of the qrels: its own, and those of identical documents
    grades: Sequence[int]  # one for each assessor


class RankRange(NamedTuple):
    run: str
    rank: int
    best_rank: int
    worst_rank: int
    same_rank: float  # the share of draws that leave it at its official rank
    score: float
    lowest_score: float
    highest_score: float


@dataclass(frozen=True, eq=False)
class Resampled:
    runs: tuple[str, ...]
    official: Values  # by run
    drawn: Values  # by draw and run

    def rank_ranges(self) -> list[RankRange]:
        """Best run first. Runs with equal scores share the better rank."""
        scores = np.vstack([self.official, self.drawn])
        ranks = _ranks(scores)
        kept = (ranks[1:] == ranks[0]).mean(axis=0)
        of_ranks, of_scores = (
            [one[0], one.min(axis=0), one.max(axis=0)] for one in (ranks, scores)
        )
        columns = (column.tolist() for column in (*of_ranks, kept, *of_scores))
        return sorted(map(RankRange, self.runs, *columns), key=lambda row: (row.rank, row.run))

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
