"""What a depth pool would cost, before anything is committed."""

import math
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.arrays import Indices
from workbench.charts.axes import Axis
from workbench.charts.lines import Line, line_chart
from workbench.charts.svg import Words
from workbench.messages import Message, counted
from workbench.pooling.recipe import PER_TEAM
from workbench.rankings import ByTopic, Qrels, Rankings
from workbench.requests import Amount, Count, Request, option
from workbench.tables import Table

USUAL_DEPTHS = (1, 2, 3, 5, 10, 15, 20, 30, 40, 50, 75, 100)
ASSUMED_SECONDS = 30.0
LEARNED_COST = 0.54  # the cautious end of the range in docs/pooling.md
LEARNED_OFFER = Message(
    "In replays of four public campaigns, the learned strategy needed about {cost:.0%} of a depth "
    "pool's judgments to rank the runs as well and find as many relevant documents. Your gain "
    "will differ, and a depth pool is safer for qrels that later runs will use.",
    cost=LEARNED_COST,
)


@dataclass(frozen=True)
class PlanRequest(Request):
    """Where there are two budgets, both must hold."""

    depths: tuple[Count, ...] = option(
        (), "Show this depth; may be repeated.  [default: a dozen from 1 to 100]", "K", name="depth"
    )
    hours: Amount | None = option(None, "Find the deepest pool within H hours.", "H")
    judgments: Count | None = option(None, "Or within N judgments in all.", "N")
    seconds: Amount | None = option(
        None,
        Message(
            "For each judgment.  [default: as timed in the campaign, else {seconds:g}]",
            seconds=ASSUMED_SECONDS,
        ),
        "S",
    )
    overlap: Count | None = option(None, "How many assessors judge each pair.", "N")
    per_team: Count | None = option(None, *PER_TEAM)
    with_judged: bool = option(False, "Count the work of pairs judged already.")


def duration(hours: float) -> Message:
    return counted(math.ceil(hours * 60), "minute") if hours < 2 else counted(round(hours), "hour")


class TopicWork(NamedTuple):
    """How far one topic's judging has come."""

    judged: Collection[str]  # documents that need nothing more
    needed: Mapping[str, int]  # judgments still to make, by default the whole overlap


class Pace(NamedTuple):
    seconds: float = ASSUMED_SECONDS  # for each judgment
    source: str = Message("assumed")
    overlap: int = 1

    def as_requested(self, request: PlanRequest) -> "Pace":
        overlap = request.overlap or self.overlap
        if request.seconds:
            return Pace(request.seconds, Message("as given"), overlap)
        return self._replace(overlap=overlap)

    def hours(self, judgments: float) -> float:
        return judgments * self.seconds / 3600

    def time_for(self, pairs: int) -> Message:
        return duration(self.hours(pairs * self.overlap))

    @property
    def message(self) -> Message:
        text = "{seconds:g} seconds a judgment ({source}), {assessors} for each pair."
        assessors = counted(self.overlap, "assessor")
        return Message(text, seconds=self.seconds, source=self.source, assessors=assessors)


class Cost(NamedTuple):
    depth: int
    pairs: int
    per_topic: int  # pairs, on average
    judged: int  # pairs that are left out of the work
    judgments: int
    hours: float


@dataclass(frozen=True, eq=False)
class Plan:
    request: PlanRequest
    pace: Pace
    runs: int
    topics: int
    pairs: NDArray[np.int64]  # at each depth, from 0
    judged: NDArray[np.int64]
    judgments: NDArray[np.int64]

    def cost(self, depth: int) -> Cost:
        counts = (self.pairs, self.judged, self.judgments)
        pairs, judged, judgments = (int(by_depth[: depth + 1][-1]) for by_depth in counts)
        per_topic = round(pairs / max(self.topics, 1))
        return Cost(depth, pairs, per_topic, judged, judgments, self.pace.hours(judgments))

    @property
    def deepest(self) -> int:
        return len(self.pairs) - 1

    @property
    def most_judgments(self) -> float | None:
        hours, judgments = self.request.hours, self.request.judgments
        in_hours = None if hours is None else round(hours * 3600 / self.pace.seconds, 6)
        return min((most for most in (in_hours, judgments) if most is not None), default=None)

    @property
    def affordable(self) -> int | None:
        """The deepest pool within the budget: 0 where none is, and None without a budget."""
        most = self.most_judgments
        return None if most is None else int(np.count_nonzero(self.judgments[1:] <= most))

    def costs(self) -> list[Cost]:
        """At the depths asked for and the affordable one. Past the runs' end, one row will do."""
        asked = sorted(self.request.depths or USUAL_DEPTHS)
        within = [depth for depth in asked if depth < self.deepest]
        depths = {*asked[: len(within) + 1], self.affordable or 0} - {0}
        return [self.cost(depth) for depth in sorted(depths)]

    def verdict(self) -> str | None:
        if self.affordable is None:
            return None
        cost = self.cost(max(self.affordable, 1))
        if not self.affordable:
            text = "The budget allows no depth pool: depth 1 takes {work}."
        elif self.affordable == self.deepest:
            text = "The budget allows depth {depth}, which is every result: {work}."
        else:
            text = "The budget allows depth {depth}: {work}."
        work = Message("{judgments:,} judgments, {hours:,.1f} hours", **cost._asdict())
        return Message(text, depth=cost.depth, work=work)

    def as_table(self) -> Table:
        text = "Runs: {runs:,}. Topics: {topics:,}. {pace}"
        scope = Message(text, runs=self.runs, topics=self.topics, pace=self.pace.message)
        notes = [scope, self.verdict(), LEARNED_OFFER]
        return Table(Cost._fields, self.costs(), list(filter(None, notes)))

    def chart(self, words: Words = str) -> str:
        depths = range(self.costs()[-1].depth + 1)
        depths = depths[: self.deepest + 1]
        lines = [Line(Message("Hours"), depths, [self.cost(depth).hours for depth in depths])]
        if (most := self.most_judgments) is not None:
            lines.append(Line(Message("Budget"), [0, depths[-1]], [self.pace.hours(most)] * 2))
        axes = Axis(Message("Depth"), high=depths[-1], whole=True), Axis(Message("Hours"))
        return line_chart(Message("Hours of judging at each depth"), lines, *axes, words)


@dataclass(frozen=True, kw_only=True, eq=False)
class BestRanks(ByTopic):
    """Each pair that some run has, with the least depth that pools it."""

    ranks: Indices

    @classmethod
    def of(cls, tops: Rankings) -> "BestRanks":
        topics = sorted(set(tops.topics))
        number = {topic: index for index, topic in enumerate(topics)}
        topic = np.array([number[topic] for topic in tops.topics], np.int64)[tops.topic_index()]
        ranks, documents = tops.ranks(), tops.documents
        order = np.argsort(topic * (ranks.max(initial=0) + 1) + ranks)
        firsts = np.delete(order, documents[order].repeats(topic[order])[0])
        offsets = np.searchsorted(topic[firsts], np.arange(len(topics) + 1))
        return cls(
            topics=tuple(topics), offsets=offsets, documents=documents[firsts], ranks=ranks[firsts]
        )


class DepthCounts(NamedTuple):
    """What some topics add to a plan."""

    runs: int
    topics: int
    counts: Indices  # by best rank, in three rows: the pairs, those judged, the judgments to make

    @classmethod
    def of(
        cls, runs: int, best: BestRanks, work: Mapping[str, TopicWork], overlap: int
    ) -> "DepthCounts":
        needed = Qrels.from_dict({topic: one.needed for topic, one in work.items()})
        judged = Qrels.from_dict({id: dict.fromkeys(one.judged, 0) for id, one in work.items()})
        weights = None, judged.find(best) >= 0, np.append(needed.grades, overlap)[needed.find(best)]
        counts = np.array([np.bincount(best.ranks, one, 1) for one in weights], np.int64)
        return cls(runs, len(best.topics), counts)


def make_plan(
    counts_to: Callable[[int], Iterable[DepthCounts]], request: PlanRequest, pace: Pace
) -> Plan:
    """`counts_to(depth)` reads the runs, and is asked to go deeper only if the budget does."""
    depth = max(request.depths or USUAL_DEPTHS)
    while True:
        runs, topics, blocks = zip(*counts_to(depth), strict=True)
        counts = np.zeros((3, max(block.shape[1] for block in blocks)), np.int64)
        for block in blocks:
            counts[:, : block.shape[1]] += block
        plan = Plan(request, pace, runs[0], sum(topics), *counts.cumsum(axis=1))
        if plan.affordable != depth:
            return plan
        depth *= 4
