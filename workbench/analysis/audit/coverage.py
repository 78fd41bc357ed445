"""What the judging found in each topic, and how much it must have missed."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.analysis.audit.finds import Finds, best_ranks
from workbench.arrays import Indices
from workbench.scoring.graded import Graded

FEWEST_TEAMS = 3  # with two, the bound rests on one overlap and often overshoots
FEWEST_RELEVANT = 3
MOST_DENSE = 1 / 3

NONE, TOO_FEW, TOO_DENSE = "none relevant", "too few", "too dense"
_DEPTHS = (1, 2, 3, 5, 10, 20, 50, 100)


class TopicCoverage(NamedTuple):
    topic: str
    relevant_in_turn: NDArray[np.bool_]  # for each judged pair, by its best rank in any run
    missing: int | None  # a lower bound

    @property
    def judged(self) -> int:
        return len(self.relevant_in_turn)

    @property
    def relevant(self) -> int:
        return int(self.relevant_in_turn.sum())

    @property
    def density(self) -> float:
        return self.relevant / max(self.judged, 1)

    @property
    def flag(self) -> str:
        if self.relevant < FEWEST_RELEVANT:
            return TOO_FEW if self.relevant else NONE
        return TOO_DENSE if self.density > MOST_DENSE else ""


def coverage(graded: Graded, finds: Finds, depth: int) -> list[TopicCoverage]:
    """`depth` is the pool's."""
    best, join = best_ranks(graded), graded.join
    missing = _missing(graded, finds, depth)
    topics = []
    for topic, (first, last), bound in zip(
        join.topics, pairwise(join.offsets), missing, strict=True
    ):
        rows = first + np.flatnonzero(graded.grades[first:last] >= 0)
        in_turn = rows[np.argsort(best[rows], kind="stable")]
        topics.append(TopicCoverage(topic, graded.is_relevant[in_turn], bound))
    return topics


def _missing(graded: Graded, finds: Finds, depth: int) -> list[int | None]:
    if len(finds.teams) < FEWEST_TEAMS:
        return [None] * len(graded.join.topics)
    # Every depth gives a bound. One topic's is noisy, so their total chooses the depth, and
    # settles whether anything is shown to be missing at all.
    bounds = (_all_relevant(graded, finds, each) for each in sorted({*_DEPTHS, depth}))
    beyond = max(bounds, key=sum) - graded.all_relevant
    return list((np.maximum(beyond, 0) * (beyond.sum() > 0)).tolist())


def _all_relevant(graded: Graded, finds: Finds, depth: int) -> Indices:
    """Chao's lower bound for each topic, with each team's top `depth` as one try at finding them.

    Many documents that one team found, against few that two found, imply many that none found.
    """
    finders = np.bincount(finds.row[finds.rank <= depth], minlength=len(graded.grades))
    once, twice = graded.per_topic(finders == 1), graded.per_topic(finders == 2)
    teams = len(finds.teams)
    unseen = (teams - 1) * once * (once - 1) // (2 * teams * (twice + 1))
    return graded.per_topic(finders > 0) + unseen
