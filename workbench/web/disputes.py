"""The list of disputes, the adjudication page and its calls."""

import time
from typing import Any

from flask import Blueprint, abort, flash, redirect, render_template, request
from flask.typing import ResponseReturnValue

from workbench.campaign import disputes, documents
from workbench.campaign.disputes import Dispute, Kind
from workbench.errors import WorkbenchError
from workbench.records import Judgment
from workbench.web.access import current_person, for_coordinators
from workbench.web.connections import current_store
from workbench.web.json_body import Body
from workbench.web.judging_api import judgment_json, named_sender
from workbench.web.paging import paginate
from workbench.web.pair_json import document_json, topic_json

blueprint = Blueprint("disputes", __name__)

_ROWS = 50


@blueprint.get("/disputes")
@for_coordinators
def page() -> ResponseReturnValue:
    store, shown = current_store(), paginate(_listing(), _ROWS)
    return render_template(
        "disputes/page.html",
        kind=_kind(),
        measure=disputes.measure_named(request.args.get("measure")),
        counts=disputes.counts(store),
        page=shown,
        documents={one.doc_id: documents.get(store, one.doc_id) for one in shown.rows},
    )


@blueprint.post("/disputes")
@for_coordinators
def decide() -> ResponseReturnValue:
    topic_id, doc_id, given = (request.form[name] for name in ("topic_id", "doc_id", "grade"))
    grade = request.form.get("grade", type=int)
    if given and grade is None:
        raise WorkbenchError("the grade is not a whole number; use one on the scale")
    disputes.decide(current_store(), current_person(), Judgment(topic_id, doc_id, grade))
    outcome = "no longer has a decision" if grade is None else f"now has grade {grade}"
    flash(f"Document {doc_id} of topic {topic_id} {outcome}.")
    return redirect(request.script_root + request.full_path, 303)


@blueprint.get("/adjudicate")
@for_coordinators
def adjudicate() -> ResponseReturnValue:
    return render_template("disputes/adjudicate.html", kind=_kind())


@blueprint.get("/api/disputes")
@for_coordinators
def queue() -> ResponseReturnValue:
    items = [{"topic_id": one.topic_id, "doc_id": one.doc_id} for one in _listing()]
    return {"items": items, "now": time.time()}


@blueprint.get("/api/dispute")
@for_coordinators
def dispute() -> ResponseReturnValue:
    store = current_store()
    one = disputes.of_pair(store, (request.args["topic_id"], request.args["doc_id"]))
    decision = one.standing.decision
    return {
        "topic": topic_json(store, one.topic_id),
        "document": document_json(store, store.settings, one.doc_id),
        "answers": [_with_assessor(answer) for answer in one.answers],
        "judgment": decision and _with_assessor(decision),
        "reopened": one.standing.reopened,
    }


@blueprint.post("/api/decisions")
@for_coordinators
def save_decision() -> ResponseReturnValue:
    body = Body()
    disputes.decide(current_store(), named_sender(), body.judgment(), body.client_id())
    return {"saved": True}, 201


def _kind() -> Kind:
    show = request.args.get("show", Kind.DISPUTED)
    return Kind(show) if show in list(Kind) else abort(404)


def _listing() -> list[Dispute]:
    measure = disputes.measure_named(request.args.get("measure"))
    return disputes.listing(current_store(), _kind(), measure)


def _with_assessor(judgment: Judgment) -> dict[str, Any]:
    return judgment_json(judgment) | {"assessor": judgment.assessor}
