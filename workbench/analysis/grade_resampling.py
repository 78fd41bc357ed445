"""Does the disagreement matter? Score the runs again with another assessor's grade counting."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import NamedTuple

import numpy as np

from workbench.agreement.coefficients import Undefined
from workbench.agreement.figures import Row
from workbench.arrays import Indices, Values
from workbench.messages import Message
from workbench.scoring.graded import Graded
from workbench.scoring.measures import Measure
from workbench.scoring.run_ranks import kendall_tau, ranks_by

DRAWS = 200
_ALL_TIED = Undefined(Message("Kendall’s tau needs two runs whose scores differ"))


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
        same = (ranks[1:] == ranks[0]).mean(axis=0)
        of_ranks, of_scores = (
            [one[0], one.min(axis=0), one.max(axis=0)] for one in (ranks, scores)
        )
        columns = (column.tolist() for column in (*of_ranks, same, *of_scores))
        return sorted(map(RankRange, self.runs, *columns), key=lambda row: (row.rank, row.run))

    def summary(self) -> Row:
        official, drawn = ranks_by(self.official), _ranks(self.drawn)
        taus = [tau for ranks in drawn if (tau := kendall_tau(official, ranks)) is not None]
        return {
            "draws": len(drawn),
            "tau_mean": fmean(taus) if taus else _ALL_TIED,
            "tau_lowest": min(taus) if taus else _ALL_TIED,
            "same_best_run": float(((drawn == 1) & (official == 1)).any(axis=1).mean()),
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
    return np.array([ranks_by(row) for row in scores])
