"""The assessor's pages."""

from urllib.parse import urlencode

from flask import abort, flash, redirect, render_template, request, send_file
from flask.typing import ResponseReturnValue

from workbench.campaign.contents import documents, pictures, topics
from workbench.campaign.judging import desk, own_changes, practice, saving
from workbench.campaign.judging.preconditions import scale_version
from workbench.errors import ConflictError
from workbench.messages import Message
from workbench.web.judging.judging_api import judgment_json, take_pairs_as_they_are
from workbench.web.support.access import AssessorPages, current_person
from workbench.web.support.connections import current_store
from workbench.web.support.json_body import grade_row
from workbench.web.support.paging import Page, paginate, topic_options
from workbench.web.support.wording import worded

_MOST_TOPICS_OFFERED = 1000  # with so many, `topic_field` lets any id be typed

blueprint = AssessorPages("desk", __name__)
blueprint.add_app_template_global(scale_version)
blueprint.before_request(take_pairs_as_they_are)


@blueprint.get("/judge")
def page() -> ResponseReturnValue:
    if practice.is_due(current_store(), current_person().name):
        return render_template("practice/desk.html")
    return render_template("desk/desk.html")


@blueprint.get("/my-judgments")
def own_judgments() -> ResponseReturnValue:
    store, me = current_store(), current_person()
    page = paginate(own_changes.by_first_answer(store, me, _filter()))
    shown = own_changes.with_ids(store, page.rows)
    offered = own_changes.topic_titles(store, me, _MOST_TOPICS_OFFERED)
    return render_template(
        "desk/own_judgments.html",
        has_any=bool(offered),
        page=Page(shown, page.number, page.size, page.total),
        as_seen=judgment_json,
        titles={one.topic_id: topics.get(store, one.topic_id).title for one in shown},
        topics=topic_options(offered),
        documents=documents.by_id(store, [one.doc_id for one in shown]),
    )


@blueprint.post("/my-judgments")
def change_grade() -> ResponseReturnValue:
    store, me = current_store(), current_person()
    judgment, preconditions = grade_row()
    pair = (judgment.topic_id, judgment.doc_id)
    if judgment.grade is None or saving.latest(store, me.name, pair) is None:
        abort(400, Message("Choose one of your own judgments, and a grade."))
    desk.require_seen(store, me, pair)
    query = list(request.args.items(multi=True))
    try:
        saved = saving.save(store, me, judgment, preconditions=preconditions)
    except ConflictError as error:
        problem = Message("Document {id} was not changed: {reason}.", id=pair[1], reason=error)
        flash(worded(problem), "problem")
    else:
        # A row that was just changed stays, or the next one would move under the pointer.
        wanted, key = _filter(), "\t".join(pair)
        may_leave = wanted.words or wanted.grade not in ("", str(saved.latest.grade))
        if may_leave and key not in wanted.kept:
            query.append(("changed", key))
    return redirect(f"{request.script_root}{request.path}?{urlencode(query)}", 303)


@blueprint.get("/picture")
def picture() -> ResponseReturnValue:
    store = current_store()
    path = pictures.file_of(documents.get(store, request.args["doc_id"]), store.settings)
    return send_file(path) if path else abort(404)


def _filter() -> own_changes.Filter:
    topic_id, grade, words = (request.args.get(name, "") for name in ("topic_id", "grade", "find"))
    return own_changes.Filter(topic_id, grade, words, request.args.getlist("changed"))
