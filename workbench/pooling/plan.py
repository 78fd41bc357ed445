"""What a depth pool would cost, before anything is committed."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.charts.axes import Axis
from workbench.charts.lines import Line, line_chart
from workbench.errors import WorkbenchError
from workbench.messages import counted
from workbench.pooling.candidates import Candidates
from workbench.tables import Table

USUAL_DEPTHS = (1, 2, 3, 5, 10, 15, 20, 30, 40, 50, 75, 100)
ASSUMED_SECONDS = 30.0
LEARNED_COST = 0.57  # from docs/strategies.md, with settings chosen on the other campaigns
LEARNED_OFFER = (
    f"In replays of four public campaigns, the learned strategy needed about {LEARNED_COST:.0%} "
    "of a depth pool's judgments to rank the runs as well and find as many relevant documents. "
    "Your gain will differ, and a depth pool is safer for qrels that later runs will use."
)


class Work(NamedTuple):
    """How far one topic's judging has come."""

    judged: Collection[str]  # documents that need nothing more
    needed: Mapping[str, int]  # judgments still to make, by default the whole overlap

    @classmethod
    def finished(cls, judged: Collection[str]) -> "Work":
        return cls(judged, dict.fromkeys(judged, 0))


class Pace(NamedTuple):
    seconds: float = ASSUMED_SECONDS  # for each judgment
    source: str = "assumed"
    overlap: int = 1

    def unless_given(self, seconds: float | None) -> "Pace":
        _check_amount("the seconds for a judgment", seconds)
        return self if seconds is None else self._replace(seconds=seconds, source="as given")

    def hours(self, judgments: float) -> float:
        return judgments * self.seconds / 3600

    def __str__(self) -> str:
        assessors = counted(self.overlap, "assessor")
        return f"{self.seconds:g} seconds a judgment ({self.source}), {assessors} for each pair."


class Question(NamedTuple):
    """What to plan for. Where there are two budgets, both must hold."""

    depths: Sequence[int] = USUAL_DEPTHS
    hours: float | None = None
    judgments: int | None = None

    def most_judgments(self, pace: Pace) -> float | None:
        in_hours = None if self.hours is None else round(self.hours * 3600 / pace.seconds, 6)
        return min((most for most in (in_hours, self.judgments) if most is not None), default=None)


class Cost(NamedTuple):
    depth: int
    pairs: int
    per_topic: int  # pairs, on average
    judged: int  # pairs that are left out of the work
    judgments: int
    hours: float


@dataclass(frozen=True, eq=False)
class Plan:
    question: Question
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
    def affordable(self) -> int | None:
        """The deepest pool within the budget: 0 where none is, and None without a budget."""
        most = self.question.most_judgments(self.pace)
        if most is None:
            return None
        return int(np.count_nonzero(self.judgments[1:] <= most))

    def costs(self) -> list[Cost]:
        """At the depths asked for and the affordable one. Past the runs' end, one row will do."""
        asked = sorted(self.question.depths)
        within = [depth for depth in asked if depth < self.deepest]
        depths = {*asked[: len(within) + 1], self.affordable or 0} - {0}
        return [self.cost(depth) for depth in sorted(depths)]

    def verdict(self) -> str | None:
        if self.affordable is None:
            return None
        cost = self.cost(max(self.affordable, 1))
        work = f"{cost.judgments:,} judgments, {cost.hours:,.1f} hours"
        if not self.affordable:
            return f"The budget allows no depth pool: depth 1 takes {work}."
        if self.affordable == self.deepest:
            return f"The budget allows depth {cost.depth}, which is every result: {work}."
        return f"The budget allows depth {cost.depth}: {work}."

    def as_table(self) -> Table:
        notes = [f"Runs: {self.runs:,}. Topics: {self.topics:,}. {self.pace}", self.verdict()]
        return Table(Cost._fields, self.costs(), [*filter(None, notes), LEARNED_OFFER])

    def chart(self) -> str:
        depths = range(self.costs()[-1].depth + 1)
        depths = depths[: self.deepest + 1]
        lines = [Line("Hours", depths, [self.cost(depth).hours for depth in depths])]
        if (most := self.question.most_judgments(self.pace)) is not None:
            lines.append(Line("Budget", [0, depths[-1]], [self.pace.hours(most)] * 2))
        axes = Axis("Depth", high=depths[-1], whole=True), Axis("Hours")
        return line_chart("Hours of judging at each depth", lines, *axes)


def make_plan(
    candidates_to: Callable[[int], Candidates],
    work: Mapping[str, Work],
    question: Question,
    pace: Pace,
) -> Plan:
    """`candidates_to(depth)` reads the runs, and is asked to go deeper only if the budget does."""
    _check_amount("the hours", question.hours)
    _check_amount("the judgments", question.judgments)
    depth = max(question.depths)
    while True:
        candidates = candidates_to(depth)
        counts = _counts_by_depth(candidates, work, pace.overlap)
        plan = Plan(question, pace, candidates.run_count, len(candidates.topics), *counts)
        if plan.affordable != depth:
            return plan
        depth *= 4


def _check_amount(name: str, amount: float | None) -> None:
    if amount is not None and not 0.001 <= amount <= 1e9:
        raise WorkbenchError(
            "{name} cannot be {amount}; give a number above 0, up to a billion",
            name=name,
            amount=amount,
        )


def _counts_by_depth(
    candidates: Candidates, work: Mapping[str, Work], overlap: int
) -> NDArray[np.int64]:
    """Three rows: the pairs, those judged, and the judgments to make."""
    counts = np.zeros((3, candidates.depth + 1), np.int64)
    for topic_id, topic in candidates.topics.items():
        judged, needed = work.get(topic_id, Work((), {}))
        done = [topic.numbers[one] for one in judged if one in topic.numbers]
        begun = {topic.numbers[one]: needed[one] for one in needed if one in topic.numbers}
        to_make = np.full(len(topic), overlap)
        to_make[list(begun)] = list(begun.values())
        np.add.at(counts[0], topic.best_rank, 1)
        np.add.at(counts[1], topic.best_rank[done], 1)
        np.add.at(counts[2], topic.best_rank, to_make)
    return counts.cumsum(axis=1)
