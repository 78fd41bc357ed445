"""Which teams found each relevant document, and how far down the runs the judging went."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import reduce

import numpy as np

from workbench.arrays import Indices, tally
from workbench.scoring.graded import Graded

WHOLLY_JUDGED = 0.95
_FIRST_REACH = 128


def numbered(teams: Mapping[str, str]) -> tuple[list[str], Indices]:
    """The distinct teams, and each run's among them. `teams` is by run name, in the runs' order."""
    names = sorted(set(teams.values()))
    return names, np.array([names.index(team) for team in teams.values()], np.int64)


@dataclass(frozen=True, eq=False)
class Finds:
    """`row`, `team` and `rank` list each relevant pair once for each team that returns it."""

    team_count: int
    row: Indices  # of the qrels
    team: Indices
    rank: Indices  # the best in the team's runs

    @classmethod
    def of(cls, graded: Graded, teams: Mapping[str, str]) -> "Finds":
        names, team_of_run = numbered(teams)
        hits, count = graded.relevant, len(names)
        keys = hits.row * count + team_of_run[hits.ranking // hits.shape[1]]
        distinct, place = np.unique(keys, return_inverse=True)
        rank = np.full(len(distinct), hits.rank.max(initial=0))
        np.minimum.at(rank, place, hits.rank)
        return cls(count, distinct // count, distinct % count, rank)


def best_ranks(graded: Graded) -> Indices:
    """For each row of the qrels, its best rank in any run; a huge one if no run has it."""
    best = np.full(len(graded.grades), np.iinfo(np.int64).max)
    np.minimum.at(best, graded.join.hits.row, graded.join.hits.rank)
    return best


def rank_counts(graded: Graded, reach: int) -> Indices:
    """Two tables by run and rank, from 1 to `reach`: the judged results, and all results."""
    top = graded.top(reach)
    lengths, hits = top.join.lengths, top.judged
    shape = (len(lengths), reach + 1)
    judged = tally(hits.ranking // hits.shape[1], hits.rank, shape)
    ending = tally(np.arange(len(lengths)).repeat(lengths.shape[1]), lengths.ravel(), shape)
    return np.array([judged, ending[:, ::-1].cumsum(axis=1)[:, ::-1]])[..., 1:]


def pool_depth(counts_to: Callable[[int], Iterable[Indices]], teams: Mapping[str, str]) -> int:
    """The rank down to which the median team has a run judged. Its other runs may be unpooled.

    `counts_to(reach)` gives each block's `rank_counts`. Few pools need a second, deeper look.
    """
    reach, (names, team_of_run) = _FIRST_REACH, numbered(teams)
    while True:
        judged, results = reduce(np.add, counts_to(reach))
        is_whole = (judged >= WHOLLY_JUDGED * results) & (results > 0)
        by_team = np.zeros(len(names), np.int64)
        np.maximum.at(by_team, team_of_run, is_whole.cumprod(axis=1).sum(axis=1))
        if np.sort(by_team)[len(by_team) // 2] < reach:
            return int(np.median(by_team))
        reach *= 8
