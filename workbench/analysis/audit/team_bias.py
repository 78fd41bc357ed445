"""Leave one team out: how would a team have fared had it not contributed to the pool?"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from workbench.analysis.audit.finds import Finds, best_ranks
from workbench.pooling.candidates import DEFAULT_CANDIDATES
from workbench.scoring.graded import Graded
from workbench.scoring.measures import Measure
from workbench.scoring.run_ranks import kendall_tau, ranks_by


class RunChange(NamedTuple):
    run: str
    score: float
    score_without: float
    rank: int
    rank_without: int

    @property
    def loss(self) -> float:
        return self.score - self.score_without

    @property
    def drop(self) -> int:
        return self.rank_without - self.rank


class LeftOut(NamedTuple):
    team: str
    unique: int  # relevant documents that only this team brought
    tau: float | None  # between the order of all runs with those documents and without
    runs: list[RunChange]

    @property
    def worst(self) -> RunChange:
        return max(self.runs, key=lambda run: (run.drop, run.loss))


def leave_each_out(graded: Graded, finds: Finds, measure: Measure, depth: int) -> list[LeftOut]:
    """Those who lose most come first. `depth` is the pool's."""
    # A document judged although below the pool's depth was chosen from the deeper candidates.
    reach = np.where(best_ranks(graded) <= depth, depth, max(depth, DEFAULT_CANDIDATES))
    brought = finds.rank <= reach[finds.row]
    alone = brought & (np.bincount(finds.row[brought], minlength=len(reach)) == 1)[finds.row]
    scores = measure.means(graded)
    ranks, outcomes = ranks_by(scores), []
    for number, team in enumerate(finds.teams):
        unique = finds.row[alone & (finds.team == number)]
        grades = graded.grades.copy()
        grades[unique] = -1
        without = measure.means(replace(graded, grades=grades)) if len(unique) else scores
        ranks_without = ranks_by(without)
        figures = (scores, without, ranks, ranks_without)
        runs = [
            RunChange(graded.join.runs[run], *(figure[run].item() for figure in figures))
            for run in np.flatnonzero(finds.team_of_run == number)
        ]
        outcomes.append(LeftOut(team, len(unique), kendall_tau(ranks, ranks_without), runs))
    return sorted(outcomes, key=lambda one: (-one.worst.drop, -one.worst.loss, one.team))
