"""What a judged random sample says of all the candidates, with 95% intervals.

Totals are Horvitz and Thompson's: a drawn document stands for 1/probability of its stratum. Every
figure follows from sums over the strata, so topics can be taken a block at a time.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property, reduce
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
        candidates = unjudged(sample)
        is_drawn = candidates.grades >= 0
        grades = np.where(is_drawn, np.append(qrels.grades, -1)[qrels.find(candidates)], -1)
        if lacking := list(candidates.where(is_drawn & (grades < 0)).pairs()):
            topic, document = lacking[0]
            raise WorkbenchError(
                "the qrels have no grade for {count:,} of the sample's pairs, such as document "
                "{document} for topic {topic}; judge them all, and give the runs, budget, depth "
                "and seed that the sample was drawn with",
                count=len(lacking),
                document=quoted(document),
                topic=quoted(topic),
            )
        assert candidates.strata is not None
        graded = replace(candidates, grades=grades, strata=None)
        return cls(graded, candidates.strata, sample.candidates, sample.remarks)

    @cached_property
    def stratum(self) -> Indices:
        """For each row, its stratum's index among the strata of all topics."""
        numbers, within_topic = np.unique(self.strata, return_inverse=True)
        keys = self.qrels.topic_index().astype(np.int64) * len(numbers) + within_topic
        return np.unique(keys, return_inverse=True)[1]

    def estimates(
        self, runs: Iterable[Run], relevant_from: int = 1, cutoffs: Iterable[int] = ()
    ) -> Estimates:
        sums = self.sums(runs, relevant_from, checked_cutoffs(cutoffs, self.reach))
        return sums.estimates(self.reach, self.remarks)

    def sums(self, runs: Iterable[Run], relevant_from: int, cutoffs: list[int]) -> "SampleSums":
        join = Join.of((run.top(self.reach) for run in runs), self.qrels)
        design, rows = _Design(self, relevant_from), np.arange(len(self.qrels))
        tops = [join.top(cutoff) for cutoff in cutoffs]
        return SampleSums(
            runs=join.runs,
            cutoffs=cutoffs,
            topics=len(join.topics),
            left_out=join.topics_left_out(),
            judged=int(design.drawn.sum()),
            whole=np.array(design.sums(np.zeros_like(rows), rows, 1)),
            tops=np.array([design.of_runs(top) for top in tops]),
            results=np.array([top.lengths.sum(axis=1) for top in tops]),
            candidates=np.array([top.hits.count.sum(axis=1) for top in tops]),
        )


def unjudged(sample: Sample) -> Qrels:
    """Every candidate, with its stratum. The drawn have grade 0, and the others -1."""
    grades: dict[str, dict[str, int]] = {}
    for topic, _, drawn, undrawn in sample.strata:
        grades.setdefault(topic, {}).update(dict.fromkeys(drawn, 0) | dict.fromkeys(undrawn, -1))
    sizes = [len(one.drawn) + len(one.undrawn) for one in sample.strata]
    strata = np.repeat(np.array([one.number for one in sample.strata], np.int64), sizes)
    return replace(Qrels.from_dict(grades), strata=strata)


def checked_cutoffs(asked: Iterable[int], reach: int) -> list[int]:
    cutoffs = sorted(set(asked) or {min(DEFAULT_CUTOFF, reach), reach})
    if not 1 <= cutoffs[0] <= cutoffs[-1] <= reach:
        raise WorkbenchError(
            "the sample reaches only the top {reach} of each run; give a cutoff from 1 to {reach}",
            reach=reach,
        )
    return cutoffs


@dataclass(frozen=True, eq=False)
class SampleSums:
    """What some topics add to the estimates."""

    runs: tuple[str, ...]
    cutoffs: list[int]
    topics: int
    left_out: list[str]  # topics that only the runs have
    judged: int
    whole: Values  # the `_Sums` of all candidates
    tops: Values  # by cutoff, the `_Sums` of the runs' results
    results: Indices  # by cutoff and run
    candidates: Indices  # how many of those results the sample could have drawn

    @classmethod
    def total(cls, blocks: Iterable["SampleSums"]) -> "SampleSums":
        def add(one: SampleSums, other: SampleSums) -> SampleSums:
            names = [field.name for field in fields(cls)][2:]
            return replace(one, **{id: getattr(one, id) + getattr(other, id) for id in names})

        return reduce(add, blocks)

    @property
    def relevant(self) -> Estimate:
        return _Sums(*self.whole).total()

    def estimates(self, reach: int, remarks: Sequence[str]) -> Estimates:
        whole, left_out = _Sums(*self.whole), first_few(self.left_out)
        text = "Topics that are dropped or were not sampled are left out: {ids}."
        outside = (self.results > self.candidates) | (self.results == 0)
        cutoffs = [
            AtCutoff(
                cutoff,
                Estimate(*(array / (cutoff * self.topics) for array in _Sums(*top).total())),
                _Sums(*top).share_of(whole),
                strays,
            )
            for cutoff, top, strays in zip(self.cutoffs, self.tops, outside, strict=True)
        ]
        return Estimates(
            runs=self.runs,
            topics=self.topics,
            candidates=reach,
            judged=self.judged,
            found=int(whole.found[0]),
            relevant=self.relevant,
            cutoffs=cutoffs,
            remarks=(*remarks, Message(text, ids=left_out)) if left_out else tuple(remarks),
        )


class _Sums(NamedTuple):
    """For each of some sets of candidates."""

    found: Values  # drawn, and relevant
    relevant: Values  # estimated
    variance: Values  # of that estimate
    covariance: Values  # with the estimate for all candidates
    undrawn: Values
    steps: Values  # summed over the undrawn: how many of them one draw of the stratum stands for

    def total(self) -> Estimate:
        """The relevant documents in each set: no fewer than were seen, nor more than could be."""
        value, step = self.relevant, ratio(self.steps, self.undrawn)
        ends = value - _margin(self.variance, 0), value + _margin(self.variance, step)
        return _clipped([value, *ends], self.found, self.found + self.undrawn)

    def share_of(self, whole: "_Sums") -> Estimate:
        """Each set's share of all relevant documents. The ratio's variance is linearised."""
        total = whole.relevant
        value = ratio(self.relevant, total)
        variance = (self.variance - 2 * value * self.covariance + value**2 * whole.variance).clip(0)
        step = ratio(self.steps, self.undrawn)
        step_of_rest = ratio(whole.steps - self.steps, whole.undrawn - self.undrawn)
        below = ratio(_margin(variance, value * step_of_rest), total)
        above = ratio(_margin(variance, (1 - value) * step), total) if total else 1
        return _clipped([value, value - below, value + above], 0, 1)


class _Design:
    def __init__(self, judged: JudgedSample, relevant_from: int) -> None:
        self._stratum = judged.stratum
        self._is_relevant = judged.qrels.grades >= relevant_from
        self._is_undrawn = judged.qrels.grades < 0
        self.drawn = np.bincount(self._stratum[~self._is_undrawn])
        self._weight = np.bincount(self._stratum) / self.drawn
        self._all_found = np.bincount(self._stratum[self._is_relevant], minlength=len(self.drawn))

    def of_runs(self, join: Join) -> _Sums:
        return self.sums(join.hits.ranking // len(join.topics), join.hits.row, len(join.runs))

    def sums(self, sets: Indices, rows: Indices, set_count: int) -> _Sums:
        strata, drawn, weight = self._stratum[rows], self.drawn, self._weight
        found, undrawn = (
            tally(sets[marked[rows]], strata[marked[rows]], (set_count, len(drawn)))
            for marked in (self._is_relevant, self._is_undrawn)
        )
        scale = ratio(drawn * weight * (weight - 1), drawn - 1)
        return _Sums(
            found=found.sum(axis=1, dtype=np.float64),
            relevant=found @ weight,
            variance=(found * (1 - found / drawn)) @ scale,
            covariance=(found * (1 - self._all_found / drawn)) @ scale,
            undrawn=undrawn.sum(axis=1, dtype=np.float64),
            steps=undrawn @ (weight - 1),
        )


def _margin(variance: Values, step: Values | float) -> Values:
    """The distance to one end of an interval, as in the score interval of a Poisson count.

    A sample that happens to draw few relevant documents also shows little variance, so the plain
    normal interval falls short on the side where more of them would lie.
    """
    shift = _Z**2 / 2 * step
    return np.asarray(shift + np.sqrt(_Z**2 * variance + shift**2))


def _clipped(arrays: Sequence[Values], least: Values | int, most: Values | int) -> Estimate:
    return Estimate(*(np.clip(array, least, most) for array in arrays))
