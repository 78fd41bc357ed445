"""Scores from the stored runs and judgments."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from workbench.agreement.qrels_choice import OFFICIAL, QrelsChoice
from workbench.campaign.contents import documents, runs
from workbench.campaign.qrels import releases, resolve
from workbench.campaign.results.block_scores import Scorer
from workbench.campaign.results.stored_scores import StoredScores
from workbench.campaign.state.store import Store
from workbench.errors import NotFoundError, WorkbenchError
from workbench.messages import Message, Remedy, counted
from workbench.records import Document
from workbench.scoring import unmatched
from workbench.scoring.evaluation import Evaluation
from workbench.scoring.join import run_index
from workbench.scoring.method import Method, described, no_consensus

AS_USUAL = Method()
# A sample of the results is enough to show whether runs and qrels write ids alike.
_IDS_COMPARED, _DEPTH_COMPARED = 20_000, 100


class Result(NamedTuple):
    rank: int
    document: Document
    score: float
    grade: int | None


def evaluation(
    store: Store, choice: QrelsChoice = OFFICIAL, method: Method = AS_USUAL
) -> Evaluation:
    """Of the `scored_runs`. It has no runs or no topics while the campaign has none."""
    with store.snapshot():
        method = completed(store, method, choice)
        teams = {run.name: run.team for run in scored_runs(store, choice)}
        for name in method.reference:
            run_index(list(teams), name)
        scored = StoredScores(store, choice, method)
        found = described(scored, method)
        if method.consensus:
            if not scored.topics:
                raise no_consensus(teams, method)
            return found
        if choice.residual and not scored.topics:
            resolve.Resolver(store, choice)  # it says why, if the release left nothing
        remarks = *_unmatched(scored), *resolve.caveats(store, choice), *run_remarks(store, choice)
        source = tuple(resolve.source(store, choice))
        return replace(found, source=source, remarks=remarks, own_ids=scored.own_ids)


def scorer(
    store: Store, choice: QrelsChoice = OFFICIAL, relevant_from: int | None = None
) -> Scorer:
    """For an analysis that scores the runs again under other grades."""
    return Scorer(store, choice, completed(store, Method(relevant_from), choice))


def scored_runs(store: Store, choice: QrelsChoice) -> list[runs.StoredRun]:
    """A release's own runs, or else those that stand."""
    stored = runs.listing(store, release=choice.runs_of)
    if choice.runs_of and not stored:
        raise NotFoundError(
            "release {name!r} was frozen with no runs, so it has no results of its own; score "
            "the current runs against it",
            name=releases.named(store, choice.runs_of).name,
        )
    return stored


def run_remarks(store: Store, choice: QrelsChoice) -> list[str]:
    """How a release's runs differ from those that stand now. This is not for teams to see."""
    if not choice.release:
        return []
    then, now = (
        {run.id for run in runs.listing(store, release=name)} for name in (choice.release, None)
    )
    is_inferred = releases.named(store, choice.release).runs_inferred
    remarks: list[str] = [releases.RUNS_INFERRED] if is_inferred else []
    if then != now:
        text = (
            "The campaign has since gained {gained} and lost {lost:,}, which changes nothing in "
            "the release."
        )
        remarks.append(Message(text, gained=counted(len(now - then), "run"), lost=len(then - now)))
    return remarks


def require_scores(found: Evaluation) -> Evaluation:
    if not found.runs:
        raise WorkbenchError(
            "the campaign has no runs to score; {remedy}", remedy=Remedy("add some runs")
        )
    if not found.topics:
        raise WorkbenchError(
            "nothing has been judged yet; {remedy}",
            remedy=Remedy("judge the pool, or get an unjudged estimate with a consensus of teams"),
        )
    return found


def completed(store: Store, method: Method, choice: QrelsChoice = OFFICIAL) -> Method:
    """With the qrels' lowest relevant grade, unless the method names another.

    On a residual collection, it also takes the earlier release's pairs out of the runs.
    """
    if choice.residual:
        method = replace(method, without=releases.judged_in(store, choice.residual, method.without))
    if method.relevant_from or method.consensus:
        return method
    return replace(method, relevant_from=resolve.scale_of(store, choice).relevant_from)


class Ranking:
    """A run's results for one topic, with the grades that it is scored by."""

    def __init__(
        self, store: Store, choice: QrelsChoice, method: Method, name: str, topic_id: str
    ) -> None:
        with store.snapshot():
            scorer = Scorer(store, choice, method)
            block = next(block for block in scorer.blocks.all() if topic_id <= block.last)
            qrels = scorer.grades(block).qrels
            (run,) = scorer.runs(block, [run_index(scorer.names, name)])
        rows, judged = run.rows(topic_id), qrels.rows(topic_id)
        self._store, self._scores = store, run.scores[rows].tolist()
        self.doc_ids = run.documents[rows].tolist()
        grades = zip(qrels.documents[judged].tolist(), qrels.grades[judged].tolist(), strict=True)
        self._grades = {doc_id: grade for doc_id, grade in grades if grade >= 0}

    def results(self, ranks: Iterable[int]) -> list[Result]:
        """At those of the ranks that it has."""
        shown = ((rank, self.doc_ids[rank - 1]) for rank in ranks if rank <= len(self.doc_ids))
        return [
            Result(
                rank, documents.get(self._store, id), self._scores[rank - 1], self._grades.get(id)
            )
            for rank, id in shown
        ]


def _unmatched(scored: StoredScores) -> tuple[str, ...]:
    """On the runs with no judged result. One team's spelling must not cost others their scores."""
    empty = [run for run, hits in enumerate(scored.hit_counts.tolist()) if not hits]
    if not (empty and scored.topics):
        return ()
    ours: dict[str, set[str]] = {scored.runs[run]: set() for run in empty}
    theirs: set[str] = set()
    for block, grades in sorted(scored.parts, key=lambda part: not part[1].qrels):
        if sum(map(len, ours.values())) < _IDS_COMPARED:
            theirs.update(grades.qrels.documents.tolist())
            for run in scored.scorer.runs(block, empty):
                ours[run.name].update(run.top(_DEPTH_COMPARED).documents.tolist())
    found = [(name, unmatched.between(ids, theirs)) for name, ids in ours.items()]
    return unmatched.remarks(found, refuse=len(empty) == len(scored.runs))
