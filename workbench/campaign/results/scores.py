"""Scores from the stored runs and judgments.

The runs, the qrels and their join are kept between calls, so that a new judgment costs only its
own topic's work.
"""

import threading
from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from workbench.campaign.contents import documents, runs, topics
from workbench.campaign.qrels import releases, resolve
from workbench.campaign.qrels.resolve import OFFICIAL, QrelsChoice
from workbench.campaign.results.sample_scores import finished_sample, with_sample
from workbench.campaign.state.store import Store
from workbench.errors import NotFoundError, WorkbenchError
from workbench.messages import Remedy, counted
from workbench.rankings import Qrels, Run
from workbench.records import Document
from workbench.scoring import unmatched
from workbench.scoring.evaluation import Evaluation
from workbench.scoring.join import Join
from workbench.scoring.method import Method, consensus_qrels, estimated, judged
from workbench.scoring.own_ids import topics_retrieving_own_id
from workbench.scoring.rejoin import rejoined

AS_USUAL = Method()
_NO_QRELS = Qrels.from_dict({})


class Result(NamedTuple):
    rank: int
    document: Document
    score: float
    grade: int | None


def evaluation(
    store: Store, choice: QrelsChoice = OFFICIAL, method: Method = AS_USUAL
) -> Evaluation:
    """Of the `scored_runs`. It has no runs or no topics while the campaign has none."""
    scorer = store.cache.get("scores", None, _Scorer)
    with scorer.lock:
        return scorer.evaluation(store, choice, completed(store, method, choice))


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
    said = [releases.RUNS_INFERRED] if releases.named(store, choice.release).runs_inferred else []
    if then != now:
        said.append(
            f"The campaign has since gained {counted(len(now - then), 'run')} and lost "
            f"{len(then - now):,}, which changes nothing in the release."
        )
    return said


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


def ranking(
    store: Store,
    choice: QrelsChoice,
    one_run: Evaluation,
    method: Method,
    topic_id: str,
    ranks: Iterable[int],
) -> list[Result]:
    """Some of a run's results for a topic, with the grades that it was scored by."""
    stored = {run.name: run for run in scored_runs(store, choice)}
    run = method.prepare(runs.load_one(store, stored[one_run.runs[0]]))
    rows, hits = run.rows(topic_id), one_run.graded.judged
    hits = hits.where(hits.topic == one_run.topics.index(topic_id))
    grades = dict(zip(hits.rank.tolist(), one_run.graded.grades[hits.row].tolist(), strict=True))
    doc_ids, scores = run.documents[rows].tolist(), run.scores[rows].tolist()
    return [
        Result(rank, documents.get(store, doc_ids[rank - 1]), scores[rank - 1], grades.get(rank))
        for rank in ranks
    ]


class _Scorer:
    """Holds what was last worked out for one campaign."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self._evaluations: dict[Hashable, Evaluation] = {}
        self._runs_key: Hashable = None
        self._runs: list[Run] = []
        self._own_ids: dict[str, list[str]] = {}
        self._qrels = _NO_QRELS
        self._join = Join.of([], _NO_QRELS)
        self._revisions: dict[str, int] = {}
        self._grades: dict[str, dict[str, int]] = {}

    def evaluation(self, store: Store, choice: QrelsChoice, method: Method) -> Evaluation:
        # Read first, so that a judgment made meanwhile leaves what is kept marked as old.
        revisions, stored = store.revisions(), tuple(scored_runs(store, choice))
        on_runs = tuple(run_remarks(store, choice))
        key = (stored, on_runs, tuple(revisions.items()), store.settings, choice, method)
        if key not in self._evaluations:
            self._load(store, stored, method)
            if method.consensus:
                found = self._estimate(store, stored, method)
            else:
                chosen = method.remaining(self._resolved(store, choice, revisions))
                found = judged(self._joined(chosen), chosen, method)
                apart = unmatched.remarks_on(self._join, self._runs, chosen)
                found = replace(
                    found,
                    source=tuple(resolve.source(store, choice)),
                    remarks=(*apart, *resolve.caveats(store, choice), *on_runs),
                    own_ids=self._own_ids,
                )
                sample = finished_sample(store, choice)
                found = with_sample(found, sample, self._runs, chosen, method)
            self._evaluations = {key: found}
        return self._evaluations[key]

    def _load(self, store: Store, stored: tuple[runs.StoredRun, ...], method: Method) -> None:
        key = (tuple((run.id, run.name) for run in stored), method.version, method.without)
        if key != self._runs_key:
            self._runs = [method.prepare(run) for run in runs.load(store, stored)]
            self._own_ids = {run.name: topics_retrieving_own_id(run) for run in self._runs}
            self._qrels, self._join = _NO_QRELS, Join.of(self._runs, _NO_QRELS)
            self._runs_key = key

    def _resolved(self, store: Store, choice: QrelsChoice, revisions: dict[str, int]) -> Qrels:
        if choice != OFFICIAL:
            return resolve.resolved(store, choice)
        changed = [topic for topic in revisions if revisions[topic] != self._revisions.get(topic)]
        unchanged = {topic: self._grades.get(topic, {}) for topic in revisions.keys() - changed}
        self._grades = unchanged | resolve.official(store, changed).to_dict()
        self._revisions = revisions
        return Qrels.from_dict(self._grades)

    def _joined(self, now: Qrels) -> Join:
        self._join, self._qrels = rejoined(self._join, self._runs, self._qrels, now), now
        return self._join

    def _estimate(
        self, store: Store, stored: tuple[runs.StoredRun, ...], method: Method
    ) -> Evaluation:
        agreed = consensus_qrels(self._runs, {run.name: run.team for run in stored}, method)
        dropped = topics.dropped_ids(store)
        in_play = np.array([topic not in dropped for topic in agreed.topics])
        agreed = agreed.where(in_play[agreed.topic_index()])
        return estimated(self._joined(agreed), agreed, method)
