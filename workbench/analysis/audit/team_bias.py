"""Leave one team out: how would a team have fared had it not contributed to the pool?"""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from workbench.analysis import topic_sums
from workbench.analysis.audit.finds import Finds, best_ranks, numbered
from workbench.arrays import Indices, Values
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
        """Rounded, so that the order of adding breaks no tie."""
        return round(self.score - self.score_without, 12)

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


class TeamSums(NamedTuple):
    """What some topics add to each run's score, with and without each team's own finds."""

    topics: int
    official: Values  # by run
    unique: Indices  # by team
    changes: Values  # by run, for each team that has unique finds

    @classmethod
    def of(cls, graded: Graded, finds: Finds, measure: Measure, depth: int) -> "TeamSums":
        """`depth` is the pool's."""
        # A document judged although below the pool's depth was chosen from the deeper candidates.
        reach = np.where(best_ranks(graded) <= depth, depth, max(depth, DEFAULT_CANDIDATES))
        brought = finds.rank <= reach[finds.row]
        alone = brought & (np.bincount(finds.row[brought], minlength=len(reach)) == 1)[finds.row]
        unique = np.bincount(finds.team[alone], minlength=finds.team_count)
        graded = topic_sums.as_far_as_read(measure, graded)
        official = topic_sums.terms(measure, graded)
        changes = np.zeros((np.count_nonzero(unique), len(official)))
        for change, team in zip(changes, np.flatnonzero(unique), strict=True):
            grades = graded.grades.copy()
            grades[finds.row[alone & (finds.team == team)]] = -1
            without = topic_sums.terms(measure, replace(graded, grades=grades))
            change[:] = (without - official).sum(axis=1)
        return cls(official.shape[1], official.sum(axis=1), unique, changes)


def leave_each_out(
    blocks: Iterable[TeamSums], teams: Mapping[str, str], measure: Measure
) -> list[LeftOut]:
    """`teams` is by run name, in the order of the runs. Those who lose most come first."""
    runs, (names, team_of_run) = list(teams), numbered(teams)
    topics, official = 0, np.zeros(len(runs))
    unique, changes = np.zeros(len(names), np.int64), np.zeros((len(names), len(runs)))
    for block in blocks:
        topics += block.topics
        official += block.official
        unique += block.unique
        changes[block.unique > 0] += block.changes
    scores = topic_sums.scores(measure, official, topics)
    ranks, outcomes = ranks_by(scores), []
    for team, without in enumerate(topic_sums.scores(measure, official + changes, topics)):
        ranks_without = ranks_by(without)
        figures = (scores, without, ranks, ranks_without)
        own = [
            RunChange(runs[run], *(figure[run].item() for figure in figures))
            for run in np.flatnonzero(team_of_run == team)
        ]
        tau = kendall_tau(ranks, ranks_without)
        outcomes.append(LeftOut(names[team], int(unique[team]), tau, own))
    return sorted(outcomes, key=lambda one: (-one.worst.drop, -one.worst.loss, one.team))
