"""Files, or objects that a Python caller holds, as the source of runs, teams and qrels."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

from workbench.errors import RequestError, WorkbenchError
from workbench.formats.io.options import DEFAULTS, ReadOptions
from workbench.formats.runs.teams import Teams, read_teams
from workbench.messages import Message, Remedy, counted
from workbench.pooling.candidates import DEFAULT_CANDIDATES, Candidates, topic_groups
from workbench.pooling.per_team import first_choices
from workbench.rankings import Qrels, Run
from workbench.scoring import unmatched
from workbench.scoring.evaluation import Evaluation
from workbench.scoring.join import Join
from workbench.scoring.method import Method, agreed_pairs, judged, no_consensus
from workbench.scoring.own_ids import topics_retrieving_own_id
from workbench.usecases.inputs import File, QrelsLike, Runs, TeamsLike, as_qrels, each_run
from workbench.usecases.source import PoolResult, Source

if TYPE_CHECKING:
    from workbench.analysis.audit.figures import Audit, AuditRequest
    from workbench.analysis.estimates import Estimates
    from workbench.analysis.replay.replayer import Replayer
    from workbench.pooling.plan import DepthCounts, Pace, PlanRequest
    from workbench.pooling.recipe import Recipe
    from workbench.usecases.requests import EstimateRequest

T = TypeVar("T")


class Submitted(NamedTuple, Generic[T]):
    """A run, of which only what was computed from it is held."""

    name: str
    team: str
    priority: int | None
    value: T


class _Joined(NamedTuple):
    join: Join
    own_ids: list[str]  # the topics for which the run retrieved the topic's own id
    unmatched: unmatched.Unmatched | None
    top: Run | None
    whole: Run | None


@dataclass(frozen=True)
class FileSource(Source):
    runs: Runs
    qrels: QrelsLike | None = None
    teams: TeamsLike = None
    options: ReadOptions = DEFAULTS
    keeps_runs: bool = False  # whether an evaluation holds on to them, for a forecast

    def read(self, compute: Callable[[Run], T]) -> list[Submitted[T]]:
        """`compute(run)` for each run, in order of name. A run with no team is its own team."""
        given = self.teams
        teams = read_teams(given, self.options) if isinstance(given, File) else Teams(given or {})
        return [
            Submitted(
                name,
                teams.of(source, tag) or teams.by_run.get(name) or name,
                teams.priority(source, tag),
                value,
            )
            for (name, tag, source), value in each_run(self.runs, compute, self.options)
        ]

    def tops(self, depth: int, per_team: int | None = None) -> list[Run]:
        if per_team and not self.teams:
            remedy = Remedy("say whose each run is")
            raise RequestError("a limit on runs per team needs the teams; {remedy}", remedy=remedy)
        return _named(first_choices(self.read(lambda run: run.top(depth)), per_team))

    def depth_counts(self, request: "PlanRequest", overlap: int, depth: int) -> list["DepthCounts"]:
        from workbench.pooling.plan import BestRanks, DepthCounts, TopicWork

        judged = {} if request.with_judged else self._judged()
        work = {topic: TopicWork(ids, dict.fromkeys(ids, 0)) for topic, ids in judged.items()}
        tops = self.tops(depth, request.per_team)
        return [DepthCounts.of(len(tops), BestRanks.of(tops), work, overlap)]

    def pace(self) -> "Pace":
        from workbench.pooling.plan import Pace

        return Pace()

    def pool(self, recipe: "Recipe", dry_run: bool = False) -> PoolResult:
        from workbench.pooling.selection import PoolState, select

        if recipe.is_adaptive and self.qrels is None:
            raise WorkbenchError(
                "{strategy} chooses from grades as they arrive, and run files have none; give the "
                "qrels so far, use it in a campaign, or {remedy}",
                remedy=Remedy("replay it on known grades", strategy=recipe.strategy),
                strategy=recipe.strategy,
            )
        tops, grades = self.tops(recipe.reach, recipe.per_team), {}
        if self.qrels is not None:
            qrels = self._qrels()
            _require_same_spelling(tops, qrels)
            grades = _graded(qrels)

        def groups() -> Iterator[Candidates]:
            whole = Candidates.of(tops, recipe.reach)
            return map(whole.only, topic_groups(whole.topics, len(tops), recipe.reach))

        picks, remarks, *_ = select(recipe, [tops], groups, lambda _: PoolState(grades))
        chosen = ((pick.topic_id, doc_id) for pick in picks for doc_id in pick.documents)
        new = sorted(pair for pair in chosen if pair[1] not in grades.get(pair[0], ()))
        results, pairs = counted(sum(map(len, tops)), "result"), counted(len(new), "pair")
        summary = Message("{results} in, {pairs} out.", results=results, pairs=pairs)
        return PoolResult([*remarks, summary], new)

    def evaluation(self, method: Method) -> Evaluation:
        if bool(method.consensus) == (self.qrels is not None):
            raise WorkbenchError("runs are scored by qrels or by a consensus; give one of the two")
        if method.consensus:
            read = self.read(method.prepare)
            loaded, teams = _named(read), {one.name: one.team for one in read}
            if not (agreed := agreed_pairs(loaded, teams, method)):
                raise no_consensus(teams, method)
            return judged(Join.of(loaded, agreed), agreed, method)
        qrels = method.remaining(self._qrels())
        return self._evaluation(qrels, method, *self._join(qrels, method))

    def audit(self, request: "AuditRequest") -> "Audit":
        from workbench.analysis.audit.figures import Audit
        from workbench.analysis.audit.next_judgments import Suggestion, best_next
        from workbench.analysis.audit.sample_finds import in_sampled_qrels

        qrels, level = self._qrels(), request.relevant_from or 1
        join, read = self._join(qrels, Method(), top=DEFAULT_CANDIDATES)
        evaluation = self._evaluation(qrels, Method(level), join, read)

        def suggest() -> list[Suggestion]:
            candidates = Candidates.of(one.value.top for one in read if one.value.top is not None)
            return best_next(candidates, _graded(qrels), level, request.next)

        teams = {one.name: one.team for one in read}
        found = Audit.of(evaluation.graded, teams, suggest, request)
        return replace(
            found,
            sample=in_sampled_qrels(qrels, level),
            caption=evaluation.caption,
            remarks=(*found.remarks, *evaluation.remarks),
        )

    def estimates(self, request: "EstimateRequest", sample: "Recipe | None" = None) -> "Estimates":
        from workbench.analysis.estimates import JudgedSample

        if sample is None:
            raise RequestError("run files need the budget that the sample was drawn with; give it")
        qrels, tops = self._qrels(), self.tops(sample.reach)
        _require_same_spelling(tops, qrels)
        drawn = JudgedSample.of(sample.draw([Candidates.of(tops, sample.reach)]), qrels)
        return drawn.estimates(tops, request.relevant_from or 1, request.cutoffs)

    def replayer(
        self, relevant_from: int = 1, candidates: int = DEFAULT_CANDIDATES
    ) -> tuple["Replayer", dict[str, list[str]]]:
        """Also gives the names of each team's runs."""
        from workbench.analysis.replay.replayer import Replayer

        qrels, read = self._qrels(), self.read(lambda run: run.top(candidates))
        members: dict[str, list[str]] = {}
        for one in read:
            members.setdefault(one.team, []).append(one.name)
        made = Replayer(_named(read), qrels, relevant_from=relevant_from, candidates=candidates)
        return made, members

    def _qrels(self) -> Qrels:
        if self.qrels is None:
            raise RequestError("run files hold no grades; give qrels with them")
        return as_qrels(self.qrels, self.options)

    def _judged(self) -> dict[str, dict[str, int]]:
        return {} if self.qrels is None else _graded(self._qrels())

    def _join(
        self, qrels: Qrels, method: Method, top: int = 0
    ) -> tuple[Join, list[Submitted[_Joined]]]:
        """Each run is read once. Only its `top` results are held."""

        def compute(run: Run) -> _Joined:
            run = method.prepare(run)
            join = Join.of_run(run, qrels)
            apart = None if join.hits.count.any() else unmatched.unmatched_documents(run, qrels)
            own_ids = topics_retrieving_own_id(run)
            whole = run if self.keeps_runs else None
            return _Joined(join, own_ids, apart, run.top(top) if top else None, whole)

        read = self.read(compute)
        join = Join.stack([replace(one.value.join, runs=(one.name,)) for one in read], qrels)
        join.require_shared_topics()
        return join, read

    def _evaluation(
        self, qrels: Qrels, method: Method, join: Join, read: list[Submitted[_Joined]]
    ) -> Evaluation:
        files = [name for name in method.reference if name not in join.runs and Path(name).exists()]
        reference, every = None, read
        if files:
            named = join.select(name for name in method.reference if name not in files)
            others, more = replace(self, runs=files)._join(qrels, method)
            every = [*read, *more]
            reference = Join.stack([named, others], qrels)
        found = replace(
            judged(join, qrels, method, reference),
            own_ids={one.name: one.value.own_ids for one in read},
            remarks=unmatched.remarks([(one.name, one.value.unmatched) for one in read]),
            ranked={
                one.name: replace(one.value.whole, name=one.name)
                for one in every
                if one.value.whole is not None
            },
            qrels=qrels,
        )
        if not isinstance(self.qrels, File):
            return found
        return replace(
            found, source=(Message("The qrels are {file}.", file=Path(self.qrels).name),)
        )


def _require_same_spelling(runs: list[Run], qrels: Qrels) -> None:
    apart = (run for run in runs if not Join.of_run(run, qrels).hits.count.any())
    unmatched.remarks([(run.name, unmatched.unmatched_documents(run, qrels)) for run in apart])


def _named(read: list[Submitted[Run]]) -> list[Run]:
    return [replace(one.value, name=one.name) for one in read]


def _graded(qrels: Qrels) -> dict[str, dict[str, int]]:
    """A negative grade marks a pair that was pooled and never judged."""
    return qrels.where(qrels.grades >= 0).to_dict()
