"""Runs that were joined to the qrels as they were read, scored a block of topics at a time."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from workbench.arrays import Mask, Values
from workbench.rankings import Qrels
from workbench.scoring.graded import Graded
from workbench.scoring.join import Join, run_index
from workbench.scoring.method import Method, with_grades
from workbench.scoring.scored import Formula, Scored

# A measure's working arrays take many times the memory of the hits that they are made from.
HITS_IN_A_BLOCK = 1_000_000


@dataclass(eq=False)
class InMemory(Scored):
    joins: Sequence[Join]  # one for each run
    qrels: Qrels
    method: Method
    reference: Sequence[Join] = ()  # of the method's reference runs
    labelled: Mask | None = None  # the rows of the qrels that hold a model's label
    _values: dict[Formula, Values] = field(default_factory=dict, init=False, repr=False)

    def __post_init__(self) -> None:
        self.runs, self.topics = tuple(join.runs[0] for join in self.joins), self.qrels.topics
        self.relevant_from = self.method.relevant_from or 1
        self.is_relative, self.has_labels = bool(self.reference), self.labelled is not None

    def values(self, formula: Formula) -> Values:
        self.prepare([formula])
        return self._values[formula]

    def prepare(self, formulas: Iterable[Formula]) -> None:
        shape = len(self.runs), len(self.topics)
        wanted = {one: np.empty(shape) for one in formulas if one not in self._values}
        for (first, end), graded in zip(self._spans, self.blocks(), strict=True) if wanted else ():
            for formula, values in wanted.items():
                values[:, first:end] = formula.values(graded)
        self._values |= wanted

    def blocks(self) -> Iterator[Graded]:
        """In order of topic. The first one tells of the topics that the qrels lack."""
        if len(self._spans) == 1:
            return iter([self._whole])
        return (self._block(*span) for span in self._spans)

    def select(self, runs: Iterable[str]) -> "InMemory":
        chosen = [self.joins[run_index(self.runs, run)] for run in dict.fromkeys(runs)]
        return replace(self, joins=chosen)

    def topics_left_out(self) -> list[str]:
        return sorted({topic for join in self.joins for topic in join.other_topics[0]})

    @property
    def has_strata(self) -> bool:
        return self.qrels.strata is not None

    @property
    def has_unjudged(self) -> bool:
        return bool((self.qrels.grades < 0).any())

    @cached_property
    def _spans(self) -> list[tuple[int, int]]:
        sizes = sum((join.hits.count[0] + 1 for join in self.joins), np.diff(self.qrels.offsets))
        firsts = np.flatnonzero(np.diff(np.cumsum(sizes) // HITS_IN_A_BLOCK, prepend=0))
        return list(pairwise([0, *firsts[firsts > 0].tolist(), len(self.topics)]))

    @cached_property
    def _whole(self) -> Graded:
        return self._block(0, len(self.topics))

    def _block(self, first: int, end: int) -> Graded:
        qrels = self.qrels.part(first, end)
        join, reference = (
            Join.stack([one.part(first, end) for one in joins], qrels)
            for joins in (self.joins, self.reference)
        )
        rows = slice(self.qrels.offsets[first], self.qrels.offsets[end])
        labelled = None if self.labelled is None else self.labelled[rows]
        return replace(with_grades(join, qrels, self.method, reference), labelled=labelled)
