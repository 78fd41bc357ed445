"""The Audit page: can these qrels be published?"""

import numpy as np
from flask import render_template, request, url_for
from flask.typing import ResponseReturnValue

from workbench.analysis.audit import findings
from workbench.analysis.audit.charts import MOST_TEAMS, charts
from workbench.analysis.audit.coverage import FLAGS
from workbench.analysis.audit.figures import LEAST_JUDGED, AuditRequest
from workbench.campaign.pool import pool_steps
from workbench.campaign.results import audit, estimates
from workbench.errors import NotFoundError
from workbench.messages import Message, joined
from workbench.web.support import forms
from workbench.web.support.access import CoordinatorPages
from workbench.web.support.connections import current_store
from workbench.web.support.paging import paginate

blueprint = CoordinatorPages("audit", __name__)


@blueprint.get("/audit")
def page() -> ResponseReturnValue:
    asked = forms.read(AuditRequest, request.args)
    try:
        found = audit.audit(current_store(), request=asked)
    except NotFoundError:
        return render_template("audit/page.html", audit=None)
    verdict, *checks = findings.findings(found)
    topics, flag = found.topics, request.args.get("flag")
    order = np.lexsort((-topics.missing, topics.flags == ""))
    kept = order[topics.flags[order] == flag] if flag else order
    return render_template(
        "audit/page.html",
        audit=found,
        verdict=verdict,
        checks=checks,
        charts=charts(found, request.args.get("topic_id")),
        topics=paginate(kept.tolist(), texts=lambda index: [topics.ids[index]]),
        flags=FLAGS,
        most_teams=MOST_TEAMS,
        least_judged=LEAST_JUDGED,
        has_sample=bool(estimates.active_samples(current_store())),
    )


@blueprint.get("/audit/next")
def next_judgments() -> ResponseReturnValue:
    """Apart from the audit, since it fits a model."""
    store = current_store()
    with store.snapshot():
        found = audit.audit(store, request=forms.read(AuditRequest, request.args))
        return render_template(
            "audit/next.html",
            audit=found,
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
