"""The audit of a campaign's qrels, and acting on its advice."""

from dataclasses import replace

from workbench.agreement.qrels_choice import OFFICIAL, QrelsChoice
from workbench.analysis.audit.figures import Audit, AuditRequest
from workbench.analysis.audit.next_judgments import Suggestion, best_next
from workbench.analysis.audit.sample_finds import SampleFinds
from workbench.campaign.contents import documents
from workbench.campaign.pool import budgets, planning, pool_steps
from workbench.campaign.qrels import resolve
from workbench.campaign.qrels.revisions import fingerprint
from workbench.campaign.results import scores
from workbench.campaign.results.sample_scores import finished_sample
from workbench.campaign.state.store import Store
from workbench.campaign.status import progress
from workbench.errors import NotFoundError, WorkbenchError
from workbench.messages import Message, Remedy, counted
from workbench.pooling.candidates import DEFAULT_CANDIDATES
from workbench.scoring.method import Method

AS_USUAL = AuditRequest()


def audit(store: Store, choice: QrelsChoice = OFFICIAL, request: AuditRequest = AS_USUAL) -> Audit:
    """A NotFoundError means that there is nothing to audit yet."""
    if choice.residual:
        raise WorkbenchError(
            "an audit needs all that the pool found; {remedy}",
            remedy=Remedy("keep the pairs of earlier releases"),
        )
    level = request.relevant_from or resolve.scale_of(store, choice).relevant_from
    asked = (choice, request, level)
    return store.cache.get("audit", (fingerprint(store), asked), lambda: _audit(store, *asked))


def add_next(store: Store, found: Audit) -> pool_steps.Extension:
    """Add the audit's next judgments to the pool as one step."""
    if not found.suggestions:
        raise WorkbenchError("there is nothing to add; the runs' top results are all in the pool")
    chosen = [(one.topic, one.document) for one in found.suggestions]
    reason = "among the likeliest to be relevant, by the audit"
    step = pool_steps.listed_step("audit", chosen, reason, pairs=len(chosen))
    doc_ids = {doc_id for _, doc_id in chosen}
    if documents.count(store) and (lacking := documents.unknown(store, doc_ids)):
        count, remedy = counted(len(lacking), "document"), Remedy("add the text")
        remark = Message("No text yet for {documents}; {remedy}.", documents=count, remedy=remedy)
        step = step._replace(remarks=[remark])
    return pool_steps.extend(store, step)


def _audit(store: Store, choice: QrelsChoice, request: AuditRequest, relevant_from: int) -> Audit:
    evaluation = scores.evaluation(store, choice, Method(relevant_from))
    if not evaluation.runs or not evaluation.topics:
        raise NotFoundError(
            "there is nothing to audit yet; add runs, pool them and judge some of the pool"
        )
    asked = (choice, relevant_from, request.next)
    suggestions = store.cache.get(
        "next judgments", (fingerprint(store), asked), lambda: _suggestions(store, *asked)
    )
    teams = {run.name: run.team for run in scores.scored_runs(store, choice)}
    found = Audit.of(evaluation.graded, teams, suggestions, request)
    unfinished = 0 if choice.release else progress.status(store).total("unfinished")
    if judged := finished_sample(store, choice):
        grades = resolve.resolved(store, choice)
        found = replace(found, sample=SampleFinds.of(judged, grades, relevant_from))
    return replace(
        found,
        unfinished=unfinished,
        caption=evaluation.caption,
        remarks=(*found.remarks, evaluation.caption, *evaluation.remarks),
    )


def _suggestions(
    store: Store, choice: QrelsChoice, relevant_from: int, count: int
) -> list[Suggestion]:
    known = budgets.pool_state(store).grades
    grades = resolve.resolved(store, choice).to_dict()
    pooled = {topic: dict.fromkeys(known.get(topic, ())) | grades[topic] for topic in grades}
    candidates = planning.candidates(store, scores.scored_runs(store, choice), DEFAULT_CANDIDATES)
    return best_next(candidates, pooled, relevant_from, count)
