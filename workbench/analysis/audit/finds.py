"""Which teams found each relevant document, and how far down the runs the judging went."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from workbench.arrays import Indices, tally
from workbench.scoring.graded import Graded

WHOLLY_JUDGED = 0.95


@dataclass(frozen=True, eq=False)
class Finds:
    """`row`, `team` and `rank` list each relevant pair once for each team that returns it."""

    teams: list[str]
    team_of_run: Indices
    row: Indices  # of the qrels
    team: Indices
    rank: Indices  # the best in the team's runs

    @classmethod
    def of(cls, graded: Graded, teams: Mapping[str, str]) -> "Finds":
        """`teams` is by run name."""
        names = sorted({teams[run] for run in graded.join.runs})
        number = {name: index for index, name in enumerate(names)}
        team_of_run = np.array([number[teams[run]] for run in graded.join.runs])
        hits = graded.relevant
        keys = hits.row * len(names) + team_of_run[hits.ranking // hits.shape[1]]
        distinct, place = np.unique(keys, return_inverse=True)
        rank = np.full(len(distinct), hits.rank.max(initial=0))
        np.minimum.at(rank, place, hits.rank)
        return cls(names, team_of_run, distinct // len(names), distinct % len(names), rank)


def best_ranks(graded: Graded) -> Indices:
    """For each row of the qrels, its best rank in any run; a huge one if no run has it."""
    best = np.full(len(graded.grades), np.iinfo(np.int64).max)
    np.minimum.at(best, graded.join.hits.row, graded.join.hits.rank)
    return best


def pool_depth(graded: Graded, finds: Finds) -> int:
    """The rank down to which the median team has a run judged. Its other runs may be unpooled."""
    lengths, hits = graded.join.lengths, graded.judged
    shape = (len(lengths), int(lengths.max()) + 2)
    judged = tally(hits.ranking // hits.shape[1], hits.rank, shape)
    ending = tally(np.arange(lengths.size) // lengths.shape[1], lengths.ravel(), shape)
    results = ending[:, ::-1].cumsum(axis=1)[:, ::-1]
    depths = ((judged < WHOLLY_JUDGED * results) | (results == 0))[:, 1:].argmax(axis=1)
    by_team = np.zeros(len(finds.teams), np.int64)
    np.maximum.at(by_team, finds.team_of_run, depths)
    return int(np.median(by_team))
