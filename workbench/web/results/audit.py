"""The Audit page: can these qrels be published, and what does a random sample say of them?"""

from dataclasses import replace
from typing import Any

import numpy as np
from flask import render_template, request, url_for
from flask.typing import ResponseReturnValue

from workbench.agreement.qrels_choice import QrelsChoice
from workbench.analysis.audit import findings
from workbench.analysis.audit.charts import MOST_TEAMS, charts
from workbench.analysis.audit.coverage import FLAGS
from workbench.analysis.audit.figures import LEAST_JUDGED, Audit, AuditRequest
from workbench.analysis.estimates import Estimate
from workbench.answers import estimates as estimate_answers
from workbench.answers.brief import MOST_ROWS
from workbench.campaign.pool import pool_steps
from workbench.campaign.results import audit, estimates, fitted
from workbench.charts.axes import Axis
from workbench.charts.ranges import Range, range_chart
from workbench.errors import NotFoundError, StorageError, WorkbenchError
from workbench.messages import Message, joined, lines_of
from workbench.terms import term
from workbench.usecases.requests import EstimateRequest
from workbench.web.results.score_query import is_on, qrels_choice, ranking_measure
from workbench.web.support import forms
from workbench.web.support.access import CoordinatorPages
from workbench.web.support.connections import current_store
from workbench.web.support.paging import paginate
from workbench.web.support.wording import worded

blueprint = CoordinatorPages("audit", __name__)


@blueprint.get("/audit")
def page() -> ResponseReturnValue:
    # An audit needs all that the pool found, so it keeps the pairs of earlier releases.
    asked, choice = _asked(), replace(qrels_choice(), residual=None)
    try:
        found = audit.audit(current_store(), choice, asked)
    except NotFoundError:
        if choice.release:
            raise
        return render_template("audit/page.html", audit=None)
    verdict, *checks = findings.findings(found)
    shown, details = request.args.get("show"), {}
    if shown == "estimates":
        details = _estimates(choice)
    elif shown:
        details = _figures(found)
    return render_template(
        "audit/page.html", audit=found, qrels=choice, verdict=verdict, checks=checks, **details
    )


@blueprint.get("/audit/next")
def next_judgments() -> ResponseReturnValue:
    """Apart from the audit, since it fits a model."""
    store = current_store()
    with store.snapshot():
        found = audit.audit(store, request=_asked())
        found, behind = fitted.next_judgments(store, found, not is_on("current"))
        return render_template(
            "audit/next.html",
            audit=found,
            behind=behind,
            advice=findings.advice(found),
            page=paginate(found.suggestions, texts=lambda one: one[:2]),
            pool_size=pool_steps.size(store),
        )


@blueprint.post("/audit/next")
def add_next() -> ResponseReturnValue:
    store = current_store()
    # Otherwise a second click, or the back button, would add as many again.
    if request.form.get("pool_size", type=int) != pool_steps.size(store):
        problem = Message("The pool has changed since that page was shown, so nothing was added.")
        return forms.not_done(problem, url_for("audit.page"))
    found = audit.audit(store, request=forms.read(AuditRequest, request.form))
    added = audit.add_next(store, found)
    undo = Message("To undo this, withdraw step {step} on the Pool page.", step=added.step_id)
    return forms.done(joined([added.message, *added.remarks, undo]), url_for("audit.page"))


def _asked() -> AuditRequest:
    # In an address, `depth` is that of the leaderboard's reference runs and not the pool's.
    measure = ranking_measure(AuditRequest.measure_name)
    return forms.read(AuditRequest, request.args, measure_name=measure, depth=None)


def _figures(found: Audit) -> dict[str, Any]:
    topics, flag = found.topics, request.args.get("flag")
    order = np.lexsort((-topics.missing, topics.flags == ""))
    kept = order[topics.flags[order] == flag] if flag else order
    return {
        "charts": charts(found, request.args.get("topic_id"), worded),
        "page": paginate(kept.tolist(), MOST_ROWS, lambda index: [topics.ids[index]]),
        "flags": [(one, term(one)) for one in FLAGS],
        "most_teams": MOST_TEAMS,
        "least_judged": LEAST_JUDGED,
    }


def _estimates(choice: QrelsChoice) -> dict[str, Any]:
    asked = forms.read(EstimateRequest, request.args)
    try:
        found = estimates.estimates(current_store(), choice, asked.cutoffs, asked.relevant_from)
    except StorageError:
        raise
    except WorkbenchError as refusal:
        can_draw = isinstance(refusal, NotFoundError) and not choice.release
        return {"estimates": None, "cause": lines_of(refusal.message), "can_draw": can_draw}
    top = found.cutoffs[-1]
    order = [run for run in np.argsort(-top.recall.value, kind="stable") if not top.outside[run]]
    page = paginate(order, MOST_ROWS, lambda run: [found.runs[run]])

    def chart(title: str, estimate: Estimate) -> tuple[str, str]:
        ranges = [Range(found.runs[run], *estimate.at(run)) for run in page.rows]
        return title, range_chart(title, ranges, Axis(title, percent=True), worded)

    drawn = [
        chart(Message("Precision at {cutoff}", cutoff=top.cutoff), top.precision),
        chart(Message("Recall at {cutoff}", cutoff=top.cutoff), top.recall),
    ]
    answer = estimate_answers.sentence(found)
    return {"estimates": found, "answer": answer, "top": top, "page": page, "charts": drawn}
