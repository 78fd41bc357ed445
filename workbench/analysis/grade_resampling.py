"""Does the disagreement matter? Score the runs again with another assessor's grade counting."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from statistics import fmean
from typing import NamedTuple, Self

import numpy as np

from workbench.agreement.coefficients import Undefined
from workbench.agreement.figures import Row
from workbench.analysis import topic_sums
from workbench.arrays import Indices, Values
from workbench.messages import Message
from workbench.scoring.graded import Graded
from workbench.scoring.measures import Measure
from workbench.scoring.run_ranks import kendall_tau, ranks_by
from workbench.seeded import draw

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


class DrawSums(NamedTuple):
    """What some topics add to each run's score."""

    topics: int
    official: Values  # by run
    changes: Values  # by draw and run; no draws where there is no open pair

    @classmethod
    def of(cls, graded: Graded, measure: Measure, pairs: Sequence[OpenPair], seed: int) -> Self:
        """In each draw, every pair takes the grade of one of its assessors, chosen evenly.

        The pairs are in order of topic. A topic's draws do not depend on which others are here.
        """
        graded = topic_sums.as_far_as_read(measure, graded)
        official, count = topic_sums.terms(measure, graded).sum(axis=1), len(graded.join.topics)
        if not pairs:
            return cls(count, official, np.zeros((0, len(official))))
        rows = np.array([row for pair in pairs for row in pair.rows], dtype=np.int64)
        copies = np.array([len(pair.rows) for pair in pairs], dtype=np.int64)
        topic = topic_sums.topic_of(graded, rows)
        ids = [graded.join.topics[one] for one in topic[np.cumsum(copies) - 1]]
        if not measure.definition.uses_sample:  # the other topics cannot change
            topics, place = np.unique(topic, return_inverse=True)
            graded, moved = topic_sums.taken(graded, topics)
            rows += moved[place]
        before, changes = topic_sums.terms(measure, graded), []
        for drawn in _drawn_grades(pairs, ids, seed):
            grades = graded.grades.copy()
            grades[rows] = np.repeat(drawn, copies)
            after = topic_sums.terms(measure, replace(graded, grades=grades))
            changes.append((after - before).sum(axis=1))
        return cls(count, official, np.array(changes))


def resampled(runs: Sequence[str], measure: Measure, blocks: Iterable[DrawSums]) -> Resampled:
    topics, sums = 0, np.zeros((1 + DRAWS, len(runs)))
    for block in blocks:
        topics += block.topics
        sums += block.official
        sums[1 : 1 + len(block.changes)] += block.changes
    scores = topic_sums.scores(measure, sums, topics)
    return Resampled(tuple(runs), scores[0], scores[1:])


def _drawn_grades(pairs: Sequence[OpenPair], topic_ids: Sequence[str], seed: int) -> Indices:
    """By draw and pair."""
    sizes = np.array([len(pair.grades) for pair in pairs], dtype=np.int64)
    given = np.array([grade for pair in pairs for grade in pair.grades], dtype=np.int64)
    lots = [
        np.random.default_rng(int(draw(seed, "resample", id) * 2**48)).random((DRAWS, len([*same])))
        for id, same in groupby(topic_ids)
    ]
    return np.asarray(given[np.cumsum(sizes) - sizes + (np.hstack(lots) * sizes).astype(np.int64)])


def _ranks(scores: Values) -> Indices:
    return np.array([ranks_by(row) for row in scores])
