"""What a judged random sample says of all the candidates, with 95% intervals.

Totals are Horvitz and Thompson's: a drawn document stands for 1/probability of its stratum.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from workbench.arrays import Indices, Mask, Values, ratio, tally
from workbench.errors import WorkbenchError
from workbench.messages import Message, first_few, quoted
from workbench.pooling.sample import Sample
from workbench.rankings import Qrels, Run
from workbench.scoring.join import Join
from workbench.tables import Cell, Table

DEFAULT_CUTOFF = 10
_Z = 1.959964


class Estimate(NamedTuple):
    """Arrays by run, or of one element for a figure of the whole campaign."""

    value: Values
    low: Values
    high: Values

    def at(self, index: int) -> list[float]:
        return [float(array[index]) for array in self]


class AtCutoff(NamedTuple):
    cutoff: int
    precision: Estimate
    recall: Estimate  # summed over topics
    outside: Mask  # the runs with results that the sample could not have drawn


@dataclass(frozen=True, eq=False)
class Estimates:
    runs: tuple[str, ...]
    topics: int
    candidates: int  # how far down the runs the sample reaches
    judged: int
    found: int
    relevant: Estimate
    cutoffs: list[AtCutoff]
    remarks: tuple[str, ...]

    def table(self) -> Table:
        rows: list[list[Cell]] = [["all", "relevant", *self.relevant.at(0)]]
        for index, run in enumerate(self.runs):
            for one in self.cutoffs:
                if not one.outside[index]:
                    rows.append([run, f"P@{one.cutoff}", *one.precision.at(index)])
                    rows.append([run, f"SummedR@{one.cutoff}", *one.recall.at(index)])
        return Table(["run", "measure", "estimate", "low", "high"], rows, self.notes())

    def notes(self) -> list[str]:
        scope = Message(
            "From {judged:,} judgments in {topics:,} topics, with 95% intervals. Relevant "
            "documents outside every sampled run's top {depth} are not counted. Recall is summed "
            "over topics, so topics with many relevant documents weigh more.",
            judged=self.judged,
            topics=self.topics,
            depth=self.candidates,
        )
        notes = [scope, *self.remarks]
        for one in self.cutoffs:
            if strays := [self.runs[index] for index in np.flatnonzero(one.outside)]:
                note = Message(
                    "No estimate at {cutoff} for {runs}: some of those results were not "
                    "candidates when the sample was drawn; draw a new one with every run.",
                    cutoff=one.cutoff,
                    runs=first_few(strays),
                )
                notes.append(note)
        return notes


@dataclass(frozen=True, eq=False)
class JudgedSample:
    """Every candidate as qrels, in which only the drawn have grades."""

    qrels: Qrels
    strata: Indices  # for each row, its stratum's number within its topic
    reach: int  # how far down the runs the candidates go
    remarks: tuple[str, ...] = ()

    @classmethod
    def of(cls, sample: Sample, qrels: Qrels) -> "JudgedSample":
        """Grades of pairs that were not drawn are ignored, since chance did not choose them."""
        known, lacking = qrels.to_dict(), []
        grades: dict[str, dict[str, int]] = {}
        for topic, _, drawn, undrawn in sample.strata:
            own = {document: known.get(topic, {}).get(document, -1) for document in drawn}
            lacking += [(topic, document) for document, grade in own.items() if grade < 0]
            grades.setdefault(topic, {}).update(own | dict.fromkeys(undrawn, -1))
        if lacking:
            topic, document = lacking[0]
            raise WorkbenchError(
                "the qrels have no grade for {count:,} of the sample's pairs, such as document "
                "{document} for topic {topic}; judge them all, and give the runs, budget, depth "
                "and seed that the sample was drawn with",
                count=len(lacking),
                document=quoted(document),
                topic=quoted(topic),
            )
        sizes = [len(one.drawn) + len(one.undrawn) for one in sample.strata]
        strata = np.repeat([one.number for one in sample.strata], sizes)
        return cls(Qrels.from_dict(grades), strata, sample.candidates, sample.remarks)

    @cached_property
    def stratum(self) -> Indices:
        """For each row, its stratum's index among the strata of all topics."""
        numbers, within_topic = np.unique(self.strata, return_inverse=True)
        keys = self.qrels.topic_index().astype(np.int64) * len(numbers) + within_topic
        return np.unique(keys, return_inverse=True)[1]

    def estimates(
        self, runs: Iterable[Run], relevant_from: int = 1, cutoffs: Iterable[int] = ()
    ) -> Estimates:
        reach = self.reach
        cutoffs = sorted(set(cutoffs) or {min(DEFAULT_CUTOFF, reach), reach})
        if not 1 <= cutoffs[0] <= cutoffs[-1] <= reach:
            raise WorkbenchError(
                "the sample reaches only the top {reach} of each run; give a cutoff from 1 to "
                "{reach}",
                reach=reach,
            )
        join = Join.of((run.top(reach) for run in runs), self.qrels)
        design, rows = _Design(self, relevant_from), np.arange(len(self.qrels))
        everything = design.count(np.zeros_like(rows), rows, 1)
        left_out = first_few(join.topics_left_out())
        text = "Topics that are dropped or were not sampled are left out: {ids}."
        return Estimates(
            runs=join.runs,
            topics=len(join.topics),
            candidates=reach,
            judged=int(design.drawn.sum()),
            found=int(everything.found.sum()),
            relevant=design.total(everything),
            cutoffs=[_at_cutoff(design, everything, join, cutoff) for cutoff in cutoffs],
            remarks=(*self.remarks, Message(text, ids=left_out)) if left_out else self.remarks,
        )


class _Counts(NamedTuple):
    """Of some sets of candidates, by set and stratum."""

    found: Indices  # drawn, and relevant
    undrawn: Indices


class _Design:
    def __init__(self, judged: JudgedSample, relevant_from: int) -> None:
        self._stratum = judged.stratum
        self._is_relevant = judged.qrels.grades >= relevant_from
        self._is_undrawn = judged.qrels.grades < 0
        self.drawn = np.bincount(self._stratum[~self._is_undrawn])
        self.weight = np.bincount(self._stratum) / self.drawn

    def count(self, sets: Indices, rows: Indices, set_count: int) -> _Counts:
        strata = self._stratum[rows]

        def among(marked: Mask) -> Indices:
            chosen = marked[rows]
            return tally(sets[chosen], strata[chosen], (set_count, len(self.drawn)))

        return _Counts(among(self._is_relevant), among(self._is_undrawn))

    def total(self, counts: _Counts) -> Estimate:
        """The relevant documents in each set: no fewer than were seen, nor more than could be."""
        value, variance = counts.found @ self.weight, self.variance(counts.found, counts.found)
        ends = value - _margin(variance, 0), value + _margin(variance, self.step(counts))
        least = counts.found.sum(axis=1)
        return _clipped([value, *ends], least, least + counts.undrawn.sum(axis=1))

    def share(self, part: _Counts, whole: _Counts) -> Estimate:
        """Each set's share of all relevant documents. The ratio's variance is linearised."""
        rest = _Counts(whole.found - part.found, whole.undrawn - part.undrawn)
        total = whole.found @ self.weight
        value = ratio(part.found @ self.weight, total)
        inside, outside = 1 - value[:, None], value[:, None]
        variance = self.variance(
            part.found * inside - rest.found * outside,
            part.found * inside**2 + rest.found * outside**2,
        )
        below = ratio(_margin(variance, value * self.step(rest)), total)
        above = ratio(_margin(variance, (1 - value) * self.step(part)), total) if total else 1
        return _clipped([value, value - below, value + above], 0, 1)

    def variance(self, sums: Values | Indices, squares: Values | Indices) -> Values:
        """Of a total, given each stratum's sum and sum of squares over its drawn documents."""
        spread = ratio(np.maximum(squares - sums**2 / self.drawn, 0), self.drawn - 1)
        return np.asarray(spread @ (self.drawn * self.weight * (self.weight - 1)))

    def step(self, counts: _Counts) -> Values:
        """How many undrawn documents one more relevant draw from each set would stand for."""
        return ratio(counts.undrawn @ (self.weight - 1), counts.undrawn.sum(axis=1))


def _margin(variance: Values, step: Values | float) -> Values:
    """The distance to one end of an interval, as in the score interval of a Poisson count.

    A sample that happens to draw few relevant documents also shows little variance, so the plain
    normal interval falls short on the side where more of them would lie.
    """
    shift = _Z**2 / 2 * step
    return np.asarray(shift + np.sqrt(_Z**2 * variance + shift**2))


def _clipped(arrays: Sequence[Values], least: Indices | int, most: Indices | int) -> Estimate:
    return Estimate(*(np.clip(array, least, most) for array in arrays))


def _at_cutoff(design: _Design, everything: _Counts, join: Join, cutoff: int) -> AtCutoff:
    top, topics = join.top(cutoff), len(join.topics)
    counts = design.count(top.hits.ranking // topics, top.hits.row, len(join.runs))
    precision = Estimate(*(array / (cutoff * topics) for array in design.total(counts)))
    outside = ((top.lengths - top.hits.count).sum(axis=1) > 0) | (top.lengths.sum(axis=1) == 0)
    return AtCutoff(cutoff, precision, design.share(counts, everything), outside)
