"""Files, or objects that a Python caller holds, as the source of runs, teams and qrels.

Modules that scoring does not need are imported late, to keep `score` quick to start.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

import numpy as np

from workbench.errors import RequestError, WorkbenchError
from workbench.formats.io.options import DEFAULTS, ReadOptions
from workbench.formats.runs.reader import read_runs
from workbench.formats.runs.run_files import can_be_read_again
from workbench.formats.runs.teams import Teams, read_teams
from workbench.messages import Message, Remedy, counted
from workbench.pooling.candidates import DEFAULT_CANDIDATES
from workbench.pooling.per_team import first_choices
from workbench.rankings import Qrels, Rankings, Run
from workbench.records import Pair
from workbench.requests import LARGEST
from workbench.scoring import unmatched
from workbench.scoring.evaluation import Evaluation
from workbench.scoring.in_memory import InMemory
from workbench.scoring.join import Join, run_index
from workbench.scoring.method import CONSENSUS_DEPTH, Method, agreed_pairs, described, no_consensus
from workbench.scoring.own_ids import topics_retrieving_own_id
from workbench.usecases.inputs import File, QrelsLike, Runs, TeamsLike, as_qrels, each_run

if TYPE_CHECKING:
    from workbench.analysis.audit.figures import Audit, AuditRequest
    from workbench.analysis.estimates import Estimates
    from workbench.analysis.replay.replayer import Replayer
    from workbench.pooling.plan import Plan, PlanRequest
    from workbench.pooling.recipe import Recipe
    from workbench.pooling.tops import Top
    from workbench.usecases.requests import EstimateRequest

T = TypeVar("T")


class Submitted(NamedTuple, Generic[T]):
    """A run, of which only what was computed from it is held."""

    name: str
    team: str
    priority: int | None
    value: T


class PoolResult(NamedTuple):
    remarks: Sequence[str]
    pairs: Iterable[Pair] = ()  # from files, which have no pool to add them to; read it only once
    step_id: int | None = None  # of a step that added to a campaign's pool


class _Joined(NamedTuple):
    join: Join
    own_ids: list[str]  # the topics for which the run retrieved the topic's own id
    unmatched: unmatched.Unmatched | None
    top: "Top | None"
    source: str
    tag: str | None
    whole: Run | None  # if a forecast may need it, and it cannot be read again


@dataclass(frozen=True)
class FileSource:
    runs: Runs
    qrels: QrelsLike | None = None
    teams: TeamsLike = None
    options: ReadOptions = DEFAULTS
    keeps_runs: bool = False  # whether an evaluation can give them again, for a forecast

    def read(self, compute: Callable[[Run], T], is_pure: bool = False) -> list[Submitted[T]]:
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
            for (name, tag, source), value in each_run(self.runs, compute, self.options, is_pure)
        ]

    def tops(self, depth: int, per_team: int | None = None) -> list["Top"]:
        if per_team and not self.teams:
            remedy = Remedy("say whose each run is")
            raise RequestError("a limit on runs per team needs the teams; {remedy}", remedy=remedy)
        return _named(first_choices(self.read(_setting_aside(depth)), per_team))

    def plan(self, request: "PlanRequest") -> "Plan":
        from workbench.pooling.plan import BestRanks, DepthCounts, Pace, TopicWork, make_plan
        from workbench.pooling.tops import pieces

        def counts_to(depth: int) -> Iterator[DepthCounts]:
            tops = self.tops(depth, request.per_team)
            judged = {} if request.with_judged else self._judged(tops)
            for runs in pieces(tops, depth):
                best = BestRanks.of(Rankings.of(runs))
                own = ((topic, judged[topic]) for topic in best.topics if topic in judged)
                work = {topic: TopicWork(ids, dict.fromkeys(ids, 0)) for topic, ids in own}
                yield DepthCounts.of(len(runs), best, work, pace.overlap)

        pace = Pace().as_requested(request)
        return make_plan(counts_to, request, pace)

    def pool(self, recipe: "Recipe", dry_run: bool = False) -> PoolResult:
        from workbench.pooling.selection import PoolState, select
        from workbench.pooling.tops import candidates_in, groups_of, pieces

        if recipe.is_adaptive and self.qrels is None:
            raise WorkbenchError(
                "{strategy} chooses from grades as they arrive, and run files have none; give the "
                "qrels so far, use it in a campaign, or {remedy}",
                remedy=Remedy("replay it on known grades", strategy=recipe.strategy),
                strategy=recipe.strategy,
            )
        tops = self.tops(recipe.reach, recipe.per_team)
        grades = self._judged(tops)
        picks, remarks, *_ = select(
            recipe,
            pieces(tops, recipe.reach),
            lambda: candidates_in(tops, groups_of(tops, recipe.reach)),
            lambda _: PoolState(grades),
        )
        new: dict[str, list[str]] = {}
        for pick in picks:
            known = grades.get(pick.topic_id, ())
            new.setdefault(pick.topic_id, []).extend(id for id in pick.documents if id not in known)
        results = counted(sum(map(len, tops)), "result")
        pairs = counted(sum(map(len, new.values())), "pair")
        summary = Message("{results} in, {pairs} out.", results=results, pairs=pairs)
        return PoolResult([*remarks, summary], _drained(new))

    def evaluation(self, method: Method) -> Evaluation:
        if bool(method.consensus) == (self.qrels is not None):
            raise WorkbenchError("runs are scored by qrels or by a consensus; give one of the two")
        if method.consensus:
            return self._by_consensus(method)
        qrels = method.remaining(self._qrels())
        return self._evaluation(qrels, method, self._join(qrels, method))

    def audit(self, request: "AuditRequest") -> "Audit":
        from workbench.analysis.audit.figures import Audit
        from workbench.analysis.audit.next_judgments import Suggestion, best_next
        from workbench.analysis.audit.sample_finds import in_sampled_qrels

        qrels, level = self._qrels(), request.relevant_from or 1
        read = self._join(qrels, Method(), _setting_aside(DEFAULT_CANDIDATES))
        evaluation = self._evaluation(qrels, Method(level), read)
        assert isinstance(evaluation.scored, InMemory)
        tops = [one.value.top for one in read if one.value.top is not None]

        def suggest() -> list[Suggestion]:
            return best_next(tops, _graded(qrels), level, request.next)

        teams = {one.name: one.team for one in read}
        found = Audit.of(evaluation.scored.blocks, teams, suggest, request)
        return replace(
            found,
            sample=in_sampled_qrels(qrels, level),
            caption=evaluation.caption,
            remarks=(*found.remarks, *evaluation.remarks),
        )

    def estimates(self, request: "EstimateRequest", sample: "Recipe | None" = None) -> "Estimates":
        """`sample` says how the sample was drawn. A campaign knows its own."""
        from workbench.analysis.estimates import JudgedSample
        from workbench.pooling.tops import candidates_in, groups_of

        if sample is None:
            raise RequestError("run files need the budget that the sample was drawn with; give it")
        qrels, tops = self._qrels(), self.tops(sample.reach)
        _require_same_spelling(tops, qrels)
        groups = candidates_in(tops, groups_of(tops, sample.reach))
        drawn, runs = JudgedSample.of(sample.draw(groups), qrels), [top.load() for top in tops]
        return drawn.estimates(runs, request.relevant_from or 1, request.cutoffs)

    def replayer(
        self, relevant_from: int = 1, candidates: int = DEFAULT_CANDIDATES
    ) -> tuple["Replayer", dict[str, list[str]]]:
        """Also gives the names of each team's runs."""
        from workbench.analysis.replay.replayer import Replayer

        qrels, read = self._qrels(), self.read(_setting_aside(candidates))
        members: dict[str, list[str]] = {}
        for one in read:
            members.setdefault(one.team, []).append(one.name)
        runs = (top.load() for top in _named(read))
        return Replayer(runs, qrels, relevant_from=relevant_from, candidates=candidates), members

    def _qrels(self) -> Qrels:
        if self.qrels is None:
            raise RequestError("run files hold no grades; give qrels with them")
        return as_qrels(self.qrels, self.options)

    def _judged(self, tops: Sequence["Top"]) -> dict[str, dict[str, int]]:
        if self.qrels is None:
            return {}
        qrels = self._qrels()
        _require_same_spelling(tops, qrels)
        return _graded(qrels)

    def _by_consensus(self, method: Method) -> Evaluation:
        from workbench.pooling.tops import pieces

        set_aside, depth = _setting_aside(LARGEST), method.depth or CONSENSUS_DEPTH
        read = self.read(lambda run: set_aside(method.prepare(run)))
        tops, teams = _named(read), {one.name: one.team for one in read}
        deepest = max(int(np.diff(top.offsets).max(initial=depth)) for top in tops)
        parts = [agreed_pairs(runs, teams, method) for runs in pieces(tops, deepest)]
        if not any(parts):
            raise no_consensus(teams, method)
        agreed = Qrels.joined(parts)
        joins = [Join.of_run(top.load(), agreed).packed() for top in tops]
        return described(InMemory(joins, agreed, method), method)

    def _join(
        self, qrels: Qrels, method: Method, set_aside: Callable[[Run], "Top"] | None = None
    ) -> list[Submitted[_Joined]]:
        """Each run is read once, and is not held."""

        def compute(given: Run) -> _Joined:
            run = method.prepare(given)
            join = Join.of_run(run, qrels).packed()
            (own_ids,) = topics_retrieving_own_id(Rankings.of([run]))
            apart = None if join.hits.count.any() else unmatched.unmatched_documents(run, qrels)
            top = set_aside(run) if set_aside else None
            whole = given if self.keeps_runs and not can_be_read_again(Path(run.source)) else None
            return _Joined(join, own_ids, apart, top, run.source, run.tag, whole)

        read = self.read(compute, is_pure=set_aside is None)
        for join in _joins(read):
            join.require_shared_topics()
        return read

    def _read_again(self, read: Iterable[Submitted[_Joined]], names: Collection[str]) -> list[Run]:
        """The runs that have these names, or came from these files."""
        found = []
        for name, _, _, one in read:
            if name in names or one.source in names:
                runs = [one.whole] if one.whole is not None else read_runs(one.source, self.options)
                found += [replace(run, name=name) for run in runs if run.tag == one.tag]
        return found

    def _evaluation(
        self, qrels: Qrels, method: Method, read: list[Submitted[_Joined]]
    ) -> Evaluation:
        joins, names = _joins(read), [one.name for one in read]
        files = [name for name in method.reference if name not in names and Path(name).exists()]
        more = replace(self, runs=files)._join(qrels, method) if files else []
        named = dict.fromkeys(name for name in method.reference if name not in files)
        reference = [*(joins[run_index(names, name)] for name in named), *_joins(more)]
        scored = InMemory(joins, qrels, method, reference)
        found = replace(
            described(scored, method, [join.runs[0] for join in reference]),
            own_ids={one.name: one.value.own_ids for one in read},
            remarks=unmatched.remarks([(one.name, one.value.unmatched) for one in read]),
            ranked=partial(self._read_again, [*read, *more]) if self.keeps_runs else None,
            qrels=qrels,
        )
        if not isinstance(self.qrels, File):
            return found
        return replace(
            found, source=(Message("The qrels are {file}.", file=Path(self.qrels).name),)
        )


def _setting_aside(depth: int) -> Callable[[Run], "Top"]:
    from workbench.pooling.tops import Spool

    return partial(Spool().top, depth=depth)


def _require_same_spelling(tops: Sequence["Top"], qrels: Qrels) -> None:
    runs = (top.load() for top in tops)
    apart = (run for run in runs if not Join.of_run(run, qrels).hits.count.any())
    unmatched.remarks([(run.name, unmatched.unmatched_documents(run, qrels)) for run in apart])


def _named(read: list[Submitted["Top"]]) -> list["Top"]:
    return [replace(one.value, name=one.name) for one in read]


def _joins(read: list[Submitted[_Joined]]) -> list[Join]:
    return [replace(one.value.join, runs=(one.name,)) for one in read]


def _drained(documents: dict[str, list[str]]) -> Iterator[Pair]:
    """The pairs in order. Each topic's are let go once they have been given."""
    for topic in sorted(documents):
        yield from ((topic, id) for id in sorted(documents.pop(topic)))


def _graded(qrels: Qrels) -> dict[str, dict[str, int]]:
    """A negative grade marks a pair that was pooled and never judged."""
    return qrels.where(qrels.grades >= 0).to_dict()
