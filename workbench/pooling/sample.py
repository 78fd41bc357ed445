"""A shallow pool judged whole, and a stratified random sample of the candidates below it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from workbench.errors import WorkbenchError
from workbench.messages import Message
from workbench.pooling.candidates import Candidates, TopicCandidates
from workbench.records import Pair
from workbench.seeded import draw

SAMPLE = "sample"
SAMPLE_DESCRIPTION = Message(
    "A shallow pool and a random sample below it, for estimating true recall."
)

_FEWEST_DRAWS = 2  # from a stratum, or its variance cannot be estimated
_DRAWS_FOR_A_STRATUM = 5
_MOST_STRATA = 5


class Stratum(NamedTuple):
    """Some of a topic's candidates, each as likely as the others to have been drawn."""

    topic: str
    number: int  # from 1, the most promising first
    drawn: list[str]
    undrawn: list[str]

    @property
    def probability(self) -> float:
        return len(self.drawn) / (len(self.drawn) + len(self.undrawn))


@dataclass(frozen=True)
class Sample:
    strata: list[Stratum]  # in order of topic and number
    candidates: int  # how far down the runs the strata reach
    remarks: tuple[str, ...] = ()

    def pairs(self) -> Iterator[Pair]:
        """Those to judge. They go by id, so that their order shows an assessor no stratum."""
        return iter(sorted((one.topic, document) for one in self.strata for document in one.drawn))


def draw_sample(groups: Iterable[Candidates], budget: int, depth: int, seed: int) -> Sample:
    """`budget` pairs for each topic, of which the top `depth` of every run comes first.

    With a depth of 0, or one that leaves under a tenth of the budget, a topic has the deepest
    that takes no more than half.
    """
    if budget < _FEWEST_DRAWS:
        raise WorkbenchError("a sample needs a budget of {n} or more; raise it", n=_FEWEST_DRAWS)
    strata, shallower, topics, deepest = [], 0, 0, 0
    for topic, of_topic in (one for group in groups for one in group.topics.items()):
        topics, deepest = topics + 1, max(deepest, int(of_topic.rank.max()))
        whole = int((of_topic.best_rank <= depth).sum())
        if len(of_topic) <= budget:
            whole = len(of_topic)
        elif not depth or budget - whole < max(_FEWEST_DRAWS, budget // 10):
            shallower += depth > 0
            too_deep = of_topic.best_rank[min(budget // 2, budget - _FEWEST_DRAWS)]
            whole = int((of_topic.best_rank < too_deep).sum())
        for number, (members, count) in enumerate(_plan(of_topic, whole, budget - whole), 1):
            # A pair keeps its random number, so a later, larger sample reuses most judgments.
            members.sort(key=lambda document: draw(seed, SAMPLE, topic, document))
            strata.append(Stratum(topic, number, sorted(members[:count]), sorted(members[count:])))
    remark = Message(
        "In {count:,} of the {topics:,} topics the top {depth} would leave too little of the "
        "budget for sampling, so less is judged whole there.",
        count=shallower,
        topics=topics,
        depth=depth,
    )
    return Sample(strata, deepest, (remark,) if shallower else ())


def _plan(topic: TopicCandidates, whole: int, draws: int) -> Iterator[tuple[list[str], int]]:
    """Each stratum's members, and how many of them to draw."""
    if whole:
        yield topic.documents[:whole], whole
    if whole == len(topic):
        return
    # Neyman's allocation samples in proportion to the spread of the grades, which for a rare
    # event goes with the root of its chance. The sum of 1/rank stands in for that chance.
    spread = np.sqrt(topic.sum_by_candidate(1 / topic.rank)[whole:])
    order = np.argsort(-spread.round(9), kind="stable")
    count = int(np.clip(draws // _DRAWS_FOR_A_STRATUM, 1, _MOST_STRATA))
    running = np.cumsum(spread[order])
    cuts = np.searchsorted(running, running[-1] * np.arange(1, count) / count) + 1
    for index, (first, last) in enumerate(pairwise([0, *cuts.tolist(), len(order)])):
        # Strata hold equal spread and grow in size, so what one cannot use passes to the next.
        share = min(last - first, draws // (count - index))
        draws -= share
        if share:
            yield [topic.documents[whole + number] for number in order[first:last].tolist()], share
