"""What the judging found in each topic, and how much it must have missed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.analysis.audit.finds import Finds, best_ranks
from workbench.analysis.topic_sums import topic_of
from workbench.arrays import Indices, Mask, ratio
from workbench.scoring.graded import Graded

FEWEST_TEAMS = 3  # with two, the bound rests on one overlap and often overshoots
FEWEST_RELEVANT = 3
MOST_DENSE = 1 / 3

FLAGS = NONE, TOO_FEW, TOO_DENSE = "none relevant", "too few", "too dense"
_DEPTHS = (1, 2, 3, 5, 10, 20, 50, 100)


class CoverageBlock(NamedTuple):
    """Some topics' counts."""

    topics: tuple[str, ...]
    judged: Indices
    relevant: Indices
    bounds: Indices  # on all relevant documents, by depth and topic
    relevant_in_turn: Mask  # for each judged pair, by topic and then its best rank in any run

    @classmethod
    def of(cls, graded: Graded, finds: Finds, depth: int) -> "CoverageBlock":
        """`depth` is the pool's."""
        rows = np.flatnonzero(graded.grades >= 0)
        in_turn = rows[np.lexsort((best_ranks(graded)[rows], topic_of(graded, rows)))]
        return cls(
            graded.join.topics,
            graded.per_topic(graded.grades >= 0),
            graded.all_relevant,
            np.array([_all_relevant(graded, finds, each) for each in sorted({*_DEPTHS, depth})]),
            graded.is_relevant[in_turn],
        )


class TopicCoverage(NamedTuple):
    topic: str
    judged: int
    relevant: int
    density: float
    missing: int | None  # a lower bound
    flag: str


@dataclass(frozen=True, eq=False)
class Coverage:
    """Arrays by topic."""

    ids: list[str]
    judged: Indices
    relevant: Indices
    missing: Indices  # a lower bound
    has_bounds: bool  # otherwise there are too few teams, and `missing` is all zero
    relevant_in_turn: Mask

    @classmethod
    def of(cls, blocks: Sequence[CoverageBlock], team_count: int) -> "Coverage":
        ids, *columns = zip(*blocks, strict=True)
        judged, relevant, bounds, in_turn = (np.concatenate(one, axis=-1) for one in columns)
        # Every depth gives a bound. One topic's is noisy, so their total chooses the depth, and
        # settles whether anything is shown to be missing at all.
        beyond = bounds[bounds.sum(axis=1).argmax()] - relevant
        has_bounds = team_count >= FEWEST_TEAMS
        missing = np.maximum(beyond, 0) * (has_bounds and beyond.sum() > 0)
        return cls([*chain(*ids)], judged, relevant, missing, has_bounds, in_turn)

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, index: int) -> TopicCoverage:
        judged, relevant = int(self.judged[index]), int(self.relevant[index])
        missing = int(self.missing[index]) if self.has_bounds else None
        density, flag = relevant / max(judged, 1), str(self.flags[index])
        return TopicCoverage(self.ids[index], judged, relevant, density, missing, flag)

    def __iter__(self) -> Iterator[TopicCoverage]:
        return map(self.__getitem__, range(len(self)))

    @cached_property
    def flags(self) -> NDArray[np.str_]:
        is_dense = ratio(self.relevant, self.judged) > MOST_DENSE
        faults = [self.relevant == 0, self.relevant < FEWEST_RELEVANT, is_dense]
        return np.select(faults, FLAGS, "")

    def found_in_turn(self, index: int) -> Indices:
        """The topic's relevant documents after each number of judgments, from none."""
        first = self.judged[:index].sum()
        return np.append(0, np.cumsum(self.relevant_in_turn[first : first + self.judged[index]]))


def _all_relevant(graded: Graded, finds: Finds, depth: int) -> Indices:
    """Chao's lower bound for each topic, with each team's top `depth` as one try at finding them.

    Many documents that one team found, against few that two found, imply many that none found.
    """
    finders = np.bincount(finds.row[finds.rank <= depth], minlength=len(graded.grades))
    once, twice = graded.per_topic(finders == 1), graded.per_topic(finders == 2)
    teams = finds.team_count
    unseen = (teams - 1) * once * (once - 1) // (2 * teams * (twice + 1))
    return graded.per_topic(finders > 0) + unseen
