"""The list of disputes, the adjudication page and its calls."""

from typing import Any

from flask import redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from workbench.answers.agreement import disputes_sentence
from workbench.campaign.contents import documents
from workbench.campaign.judging.preconditions import answers_version
from workbench.campaign.results import disputes, near_copy_groups
from workbench.campaign.results.disputes import Dispute, DisputesRequest
from workbench.errors import ConflictError
from workbench.messages import Message
from workbench.records import Judgment
from workbench.web.judging import near_copy_list
from workbench.web.judging.judging_api import judgment_json, named_sender, saved_json, versions_json
from workbench.web.judging.pair_json import texts_json
from workbench.web.support import forms
from workbench.web.support.access import CoordinatorPages, current_person
from workbench.web.support.connections import current_store
from workbench.web.support.json_body import JudgmentBody, grade_row, read_body
from workbench.web.support.paging import Page, paginate, place_in_list

blueprint = CoordinatorPages("disputes", __name__)

_ROWS = 50


@blueprint.get("/disputes")
def page() -> ResponseReturnValue:
    store, asked = current_store(), forms.read(DisputesRequest, request.args)
    if asked.show == "near-copies":
        return redirect(_near_copies_url())
    with store.snapshot():
        every = disputes.listing(store, asked)
        listed = paginate(every, _ROWS, lambda one: one[:2])
        rows = list(disputes.with_judgments(store, listed.rows))
    counts, swaps = disputes.counts(store), [one.effect.swaps for one in every if one.effect]
    return render_template(
        "disputes/page.html",
        answer=disputes_sentence(counts["disputed"], sum(map(bool, swaps)) if swaps else None),
        page=Page(rows, listed.number, listed.size, listed.total),
        documents={one.doc_id: documents.get(store, one.doc_id) for one in rows},
        asked=asked,
        counts=counts,
        as_seen=_as_seen,
    )


@blueprint.get("/near-copies")
def near_copies() -> ResponseReturnValue:
    values = near_copy_list.page_values(current_store())
    return render_template("disputes/near_copies.html", **values, as_seen=_as_seen)


@blueprint.post("/disputes")
@blueprint.post("/near-copies")
def decide() -> ResponseReturnValue:
    decision, preconditions = grade_row()
    values = {"document": decision.doc_id, "topic": decision.topic_id, "grade": decision.grade}
    back = request.script_root + request.full_path
    try:
        disputes.decide(current_store(), current_person(), decision, preconditions=preconditions)
    except ConflictError as error:
        refusal = Message(
            "Document {document} of topic {topic} was not changed: {reason}.",
            reason=error,
            **values,
        )
        return forms.not_done(refusal, back)
    taken_back = Message("Document {document} of topic {topic} no longer has a decision.", **values)
    decided = Message("Document {document} of topic {topic} now has grade {grade}.", **values)
    return forms.done(taken_back if decision.grade is None else decided, back)


@blueprint.post("/near-copies/share")
def share_grade() -> ResponseReturnValue:
    form, back = request.form, _near_copies_url()
    try:
        near_copy_groups.share(current_store(), form["topic_id"], form["doc_id"], form["version"])
    except ConflictError as error:
        return forms.not_done(Message("Nothing was shared: {reason}.", reason=error), back)
    done = Message(
        "Document {id} and its near-copies now share a grade, unless they have their own.",
        id=form["doc_id"],
    )
    return forms.done(done, back)


@blueprint.post("/near-copies/stop-sharing")
def stop_sharing() -> ResponseReturnValue:
    form = request.form
    near_copy_groups.stop_sharing(current_store(), form["topic_id"], form["doc_id"])
    done = Message("Document {id} and its near-copies are judged one by one.", id=form["doc_id"])
    return forms.done(done, _near_copies_url())


@blueprint.get("/adjudicate")
def adjudicate() -> ResponseReturnValue:
    return render_template(
        "disputes/adjudicate.html", asked=forms.read(DisputesRequest, request.args)
    )


@blueprint.get("/api/disputes")
def queue() -> ResponseReturnValue:
    found = disputes.listing(current_store(), forms.read(DisputesRequest, request.args))
    items = [{"topic_id": one.topic_id, "doc_id": one.doc_id} for one in found]
    return {"items": items, **versions_json(current_store())}


@blueprint.get("/api/dispute")
def dispute() -> ResponseReturnValue:
    store = current_store()
    one = disputes.of_pair(store, (request.args["topic_id"], request.args["doc_id"]))
    decision = one.judgments.decision
    return {
        **texts_json(store, (one.topic_id, one.doc_id)),
        **versions_json(store),
        "answers_version": answers_version(one.answers),
        "answers": [_with_assessor(answer) for answer in one.answers],
        "judgment": decision and _with_assessor(decision),
        "reopened": one.judgments.reopened,
    }


@blueprint.post("/api/decisions")
def save_decision() -> ResponseReturnValue:
    body = read_body(JudgmentBody)
    store, me = current_store(), named_sender()
    saved = disputes.decide(store, me, body.judgment(), body.client_id(), body.preconditions())
    return saved_json(saved), 201


def _near_copies_url() -> str:
    return url_for("disputes.near_copies", **place_in_list())


def _as_seen(one: Dispute) -> dict[str, Any]:
    decision = one.judgments.decision
    replaces = decision and _with_assessor(decision)
    return {"replaces": replaces, "answers_version": answers_version(one.answers)}


def _with_assessor(judgment: Judgment) -> dict[str, Any]:
    return judgment_json(judgment) | {"assessor": judgment.assessor}
