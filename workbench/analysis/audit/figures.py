"""Can these qrels be published? The figures behind the answer, and their tables."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from workbench.analysis.audit.coverage import Coverage, CoverageBlock
from workbench.analysis.audit.finds import Finds, pool_depth, rank_counts
from workbench.analysis.audit.next_judgments import NEXT, Suggestion
from workbench.analysis.audit.sample_finds import SampleFinds
from workbench.analysis.audit.team_bias import LeftOut, TeamSums, leave_each_out
from workbench.arrays import Indices, Values, ratio
from workbench.errors import WorkbenchError
from workbench.messages import Message
from workbench.pooling.candidates import DEFAULT_CANDIDATES
from workbench.requests import Count, Request, option
from workbench.scoring.graded import Graded
from workbench.scoring.measures import Measure
from workbench.scoring.method import RELEVANT_FROM
from workbench.scoring.names import parse_measure
from workbench.tables import Table

LEAST_JUDGED = 0.9

_CHANGE_COLUMNS = ("score", "score_without", "rank", "rank_without")
_NO_TEAMS = Message(
    "Each run counts as a team of its own. If some share a team, say so: runs that resemble each "
    "other make the qrels look fairer and more complete than they are."
)


@dataclass(frozen=True)
class AuditRequest(Request):
    measure_name: str = option("AP", "To rank the runs by.", "MEASURE", name="measure", short="-m")
    cutoff: Count = option(10, "The k of Judged@k.", "K")
    depth: Count | None = option(None, "The pool's depth.  [default: inferred from the qrels]", "K")
    next: Count = option(NEXT, "Judgments to place.", "N")
    relevant_from: Count | None = option(None, *RELEVANT_FROM)

    def check(self) -> None:
        parse_measure(self.measure_name)

    @property
    def measure(self) -> Measure:
        return parse_measure(self.measure_name)


class AuditBlock(NamedTuple):
    """What some topics add to the audit."""

    teams: TeamSums
    coverage: CoverageBlock
    other_topics: list[str]
    judged_shares: Values  # by run: the sum of Judged@k
    answered: Indices  # by run: the topics for which it has results
    has_judged_result: bool
    is_exhausted: bool

    @classmethod
    def of(
        cls, graded: Graded, teams: Mapping[str, str], criteria: AuditRequest, depth: int
    ) -> "AuditBlock":
        """`teams` is by run name, in the order of the runs, and `depth` is the pool's."""
        finds, top = Finds.of(graded, teams), graded.top(DEFAULT_CANDIDATES)
        return cls(
            TeamSums.of(graded, finds, criteria.measure, depth),
            CoverageBlock.of(graded, finds, depth),
            graded.join.topics_left_out(),
            Measure("Judged", criteria.cutoff).values(graded).sum(axis=1),
            (graded.join.lengths > 0).sum(axis=1),
            bool(len(graded.judged.rank)),
            bool((top.judged.count == top.join.lengths).all()),
        )


@dataclass(frozen=True, eq=False)
class Audit:
    criteria: AuditRequest
    depth: int
    teams: list[LeftOut]
    topics: Coverage
    other_topics: list[str]  # which runs have and the qrels lack
    judged: dict[str, float]  # each run's Judged@k over the topics that it answers
    suggest: Callable[[], list[Suggestion]]  # it fits a model, so it is called only when needed
    has_teams: bool  # whether any run's team was stated
    is_exhausted: bool  # every result that could be suggested is judged
    sample: SampleFinds | None = None
    caption: str = ""  # which qrels these are
    unfinished: int = 0  # pairs of a campaign's pool that are still to be judged
    remarks: tuple[str, ...] = ()

    @classmethod
    def of(
        cls,
        blocks: Callable[[], Iterable[Graded]],
        teams: Mapping[str, str],
        suggest: Callable[[], list[Suggestion]],
        criteria: AuditRequest,
    ) -> "Audit":
        """`blocks` is called for each pass over the topics. `teams` is in the order of the runs."""
        depth = criteria.depth or pool_depth(
            lambda reach: (rank_counts(graded, reach) for graded in blocks()), teams
        )
        found = (AuditBlock.of(graded, teams, criteria, depth) for graded in blocks())
        return cls.of_blocks(found, teams, suggest, criteria, depth)

    @classmethod
    def of_blocks(
        cls,
        every_block: Iterable[AuditBlock],
        teams: Mapping[str, str],
        suggest: Callable[[], list[Suggestion]],
        criteria: AuditRequest,
        depth: int,
    ) -> "Audit":
        blocks = list(every_block)
        if not any(block.has_judged_result for block in blocks):
            raise WorkbenchError(
                "no result of any run is judged; check that runs and qrels write ids alike"
            )
        shares = np.sum([block.judged_shares for block in blocks], axis=0)
        answered = np.sum([block.answered for block in blocks], axis=0)
        has_teams = any(team != run for run, team in teams.items())
        return cls(
            criteria=criteria,
            depth=depth,
            teams=leave_each_out((block.teams for block in blocks), teams, criteria.measure),
            topics=Coverage.of([block.coverage for block in blocks], len({*teams.values()})),
            other_topics=[topic for block in blocks for topic in block.other_topics],
            judged=dict(zip(teams, ratio(shares, answered).round(12).tolist(), strict=True)),
            suggest=suggest,
            has_teams=has_teams,
            is_exhausted=all(block.is_exhausted for block in blocks),
            remarks=() if has_teams or len(teams) < 2 else (_NO_TEAMS,),
        )

    @cached_property
    def suggestions(self) -> list[Suggestion]:
        return self.suggest()

    @property
    def relevant(self) -> int:
        return int(self.topics.relevant.sum())

    @property
    def missing(self) -> int | None:
        """A lower bound, or None where there are too few teams to give one."""
        return int(self.topics.missing.sum()) if self.topics.has_bounds else None

    @property
    def most_found(self) -> float:
        """The greatest share of the relevant documents that the qrels can hold."""
        return self.relevant / (self.relevant + self.missing) if self.missing else 1.0

    @property
    def least_tau(self) -> float | None:
        return min((team.tau for team in self.teams if team.tau is not None), default=None)

    @property
    def thinly_judged(self) -> list[str]:
        """Runs, the least judged first."""
        low = (run for run, share in self.judged.items() if share < LEAST_JUDGED)
        return sorted(low, key=lambda run: (self.judged[run], run))

    @cached_property
    def next_by_topic(self) -> Counter[str]:
        return Counter(suggestion.topic for suggestion in self.suggestions)

    def team_table(self) -> Table:
        columns = ["team", "unique_relevant", "worst_run", *_CHANGE_COLUMNS, "tau"]
        return Table(columns, [[one.team, one.unique, *one.worst, one.tau] for one in self.teams])

    def run_table(self) -> Table:
        runs = [(run, team.team) for team in self.teams for run in team.runs]
        runs.sort(key=lambda each: (self.judged[each[0].run], each[0].run))
        return Table(
            ["team", "run", *_CHANGE_COLUMNS, f"Judged@{self.criteria.cutoff}"],
            [[team, *run, self.judged[run.run]] for run, team in runs],
        )

    def topic_table(self) -> Table:
        columns = ["topic", "judged", "relevant", "density", "missing_at_least", "next", "flag"]
        planned = self.next_by_topic
        rows = [[*one[:-1], planned[one.topic], one.flag] for one in self.topics]
        return Table(columns, rows)

    def next_table(self) -> Table:
        return Table(Suggestion._fields, self.suggestions)
