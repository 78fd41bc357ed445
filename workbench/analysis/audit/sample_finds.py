"""How much of what is relevant the qrels hold, by a judged random sample."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from workbench.analysis.estimates import JudgedSample, SampleSums
from workbench.pooling.candidates import DEFAULT_CANDIDATES
from workbench.rankings import Qrels


class SampleBlock(NamedTuple):
    found: int
    sums: SampleSums

    @classmethod
    def of(cls, judged: JudgedSample, qrels: Qrels, relevant_from: int) -> "SampleBlock":
        is_candidate = judged.qrels.find(qrels) >= 0
        found = int((is_candidate & (qrels.grades >= relevant_from)).sum())
        return cls(found, judged.sums([], relevant_from, []))


class SampleFinds(NamedTuple):
    """All figures are about the sample's candidates. `low` and `high` bound a 95% interval."""

    topics: int
    found: int  # relevant in the qrels, whether drawn or judged for another reason
    relevant: float
    low: float
    high: float

    @classmethod
    def of(cls, blocks: Iterable[SampleBlock]) -> "SampleFinds":
        every_found, every_sums = zip(*blocks, strict=True)
        found, sums = sum(every_found), SampleSums.total(every_sums)
        return cls(sums.topics, found, *(max(figure, found) for figure in sums.relevant.at(0)))

    @property
    def share_found(self) -> float:
        return self.found / self.relevant if self.relevant else 1.0


def in_sampled_qrels(qrels: Qrels, relevant_from: int) -> SampleFinds | None:
    """None unless the qrels have strata, and something was drawn from each."""
    if qrels.strata is None:
        return None
    judged = JudgedSample(qrels, qrels.strata, DEFAULT_CANDIDATES)
    drawn = np.bincount(judged.stratum, qrels.grades >= 0)
    return SampleFinds.of([SampleBlock.of(judged, qrels, relevant_from)]) if drawn.all() else None
