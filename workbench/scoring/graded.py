"""A join with grades: all that a measure needs to know."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from workbench.arrays import Indices, Mask, Values
from workbench.scoring.join import Hits, Join


class SampleJoin(NamedTuple):
    """The runs joined to all that a sample could have drawn, beside qrels of the same topics."""

    join: Join
    strata: Indices
    graded_rows: Indices  # for each row, that of the qrels if it was drawn, and otherwise -1


@dataclass(frozen=True, eq=False)
class Graded:
    """Arrays come by run and topic, or by topic alone where the run makes no difference."""

    join: Join
    grades: Indices  # for each row of the qrels; negative where the pair is unjudged
    relevant_from: int = 1
    version: int = 10  # of trec_eval, which settles how recall levels are rounded
    # For relative recall: the rows of the qrels that the reference runs found.
    reference: Mask | None = None
    cutoff: int | None = None
    strata: Indices | None = None  # for each row, where the qrels are a stratified sample
    sample: SampleJoin | None = None  # where they only include one
    labelled: Mask | None = None  # the rows that hold a model's label
    _cuts: dict[int, "Graded"] = field(default_factory=dict, init=False, repr=False)

    def top(self, cutoff: int) -> "Graded":
        if cutoff not in self._cuts:
            self._cuts[cutoff] = replace(self, join=self.join.top(cutoff), cutoff=cutoff)
        return self._cuts[cutoff]

    def judged_only(self) -> "Graded":
        """With unjudged results taken out and the gaps closed."""
        hits = replace(self.judged, rank=self.judged.ordinal)
        return replace(self, join=replace(self.join, hits=hits, lengths=hits.count))

    def sample_only(self) -> "Graded":
        """Without the grades of pairs that chance did not choose, if there is a sample."""
        if self.sample is None:
            return self
        join, strata, rows = self.sample
        grades = np.where(rows >= 0, self.grades[rows], -1)
        return Graded(join, grades, self.relevant_from, strata=strata)

    @property
    def depth(self) -> Indices | int:
        """What precision divides by."""
        return self.cutoff or self.join.lengths

    @cached_property
    def is_relevant(self) -> Mask:
        return self.grades >= self.relevant_from

    @property
    def counts_for_recall(self) -> Mask:
        return self.is_relevant if self.reference is None else self.is_relevant & self.reference

    @cached_property
    def relevant(self) -> Hits:
        return self.hits_among(self.is_relevant)

    @cached_property
    def judged(self) -> Hits:
        return self.hits_among(self.grades >= 0)

    @property
    def recalled(self) -> Hits:
        return self.relevant if self.reference is None else self.hits_among(self.counts_for_recall)

    @property
    def found(self) -> Indices:
        return self.relevant.count

    @cached_property
    def all_relevant(self) -> Indices:
        return self.per_topic(self.is_relevant)

    def hits_among(self, rows: Mask) -> Hits:
        hits = self.join.hits
        return hits if rows.all() else hits.where(rows[hits.row])

    def per_topic(self, rows: Mask) -> Indices:
        """How many of each topic's rows of the qrels are marked."""
        return np.diff(np.searchsorted(np.flatnonzero(rows), self.join.offsets))

    def ideal(self, gains: Values) -> Hits:
        """The best possible run, given a gain for each row of the qrels."""
        rows, counts = np.flatnonzero(gains > 0), self.per_topic(gains > 0)
        # One key that is nearly in order sorts in half the time that two keys take.
        # Unless it is asked for more, `unique` loads numpy.ma, which slows a short command.
        levels, _ = np.unique(gains[rows], return_counts=True)
        keys = np.repeat(np.arange(len(counts)) * len(levels), counts)
        rows = rows[np.argsort(keys - levels.searchsorted(gains[rows]), kind="stable")]
        unranked = Hits(counts[None], rows, rows)
        return replace(unranked, rank=unranked.ordinal)
