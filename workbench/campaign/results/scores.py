"""Scores from the stored runs and judgments.

The runs, the qrels and their join are cached between calls, so that a new judgment costs only its
own topic's work.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from workbench.agreement.qrels_choice import OFFICIAL, QrelsChoice
from workbench.campaign.contents import documents, runs, topics
from workbench.campaign.qrels import releases, resolve
from workbench.campaign.results.sample_scores import finished_sample, with_sample
from workbench.campaign.state.store import Store
from workbench.errors import NotFoundError, WorkbenchError
from workbench.messages import Message, Remedy, counted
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
    method = completed(store, method, choice)
    # Read first, so that a judgment made meanwhile leaves the cached value marked as old.
    revisions, stored = tuple(store.revisions().items()), scored_runs(store, choice)
    on_runs = tuple(run_remarks(store, choice))
    version = (tuple(stored), on_runs, revisions, store.settings, choice, method)
    return store.cache.get("scores", version, lambda: _evaluate(store, choice, method, stored))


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


class _LoadedRuns:
    """Runs with their latest join, from which the next one takes the topics that are unchanged."""

    def __init__(self, loaded: list[Run]) -> None:
        self.runs = loaded
        self.own_ids = {run.name: topics_retrieving_own_id(run) for run in loaded}
        self._join, self._qrels = Join.of(loaded, _NO_QRELS), _NO_QRELS

    def joined(self, qrels: Qrels) -> Join:
        self._join, self._qrels = rejoined(self._join, self.runs, self._qrels, qrels), qrels
        return self._join


def _evaluate(
    store: Store, choice: QrelsChoice, method: Method, stored: list[runs.StoredRun]
) -> Evaluation:
    """The cache lets only one thread at a time in here."""
    loaded = store.cache.get(
        "scored runs",
        (tuple((run.id, run.name) for run in stored), method.version, method.without),
        lambda: _LoadedRuns([method.prepare(run) for run in runs.load(store, stored)]),
    )
    if method.consensus:
        agreed = consensus_qrels(loaded.runs, {run.name: run.team for run in stored}, method)
        dropped = topics.dropped_ids(store)
        in_play = np.array([topic not in dropped for topic in agreed.topics])
        agreed = agreed.where(in_play[agreed.topic_index()])
        return estimated(loaded.joined(agreed), agreed, method)
    qrels = method.remaining(_resolved(store, choice))
    join = loaded.joined(qrels)
    apart = unmatched.remarks_on(join, loaded.runs, qrels)
    found = replace(
        judged(join, qrels, method),
        source=tuple(resolve.source(store, choice)),
        remarks=(*apart, *resolve.caveats(store, choice), *run_remarks(store, choice)),
        own_ids=loaded.own_ids,
        labelled=resolve.labelled(store, choice, qrels),
        ranked={run.name: run for run in loaded.runs},
    )
    return with_sample(found, finished_sample(store, choice), loaded.runs, qrels, method)


def _resolved(store: Store, choice: QrelsChoice) -> Qrels:
    def read(topic_ids: list[str]) -> dict[str, dict[str, int]]:
        return {id: {} for id in topic_ids} | resolve.official(store, topic_ids).to_dict()

    if choice != OFFICIAL:
        return resolve.resolved(store, choice)
    return Qrels.from_dict(store.cached_by_topic("official grades", read))
