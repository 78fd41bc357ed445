"""The assessor's pages."""

from flask import Blueprint, abort, redirect, render_template, request, send_file
from flask.typing import ResponseReturnValue

from workbench.campaign import desk, documents, judging, pictures, topics
from workbench.records import Judgment
from workbench.web.access import current_person, for_assessors
from workbench.web.connections import current_store
from workbench.web.paging import paginate

blueprint = Blueprint("desk", __name__)


@blueprint.get("/judge")
@for_assessors
def page() -> ResponseReturnValue:
    return render_template("desk/desk.html")


@blueprint.get("/my-judgments")
@for_assessors
def own_judgments() -> ResponseReturnValue:
    store = current_store()
    mine = desk.own_judgments(store, current_person())
    shown = paginate([judgment for judgment in mine if _passes_filters(judgment)])
    return render_template(
        "desk/own_judgments.html",
        has_any=bool(mine),
        page=shown,
        topics={id: topics.get(store, id) for id in sorted({one.topic_id for one in mine})},
        documents={one.doc_id: documents.get(store, one.doc_id) for one in shown.rows},
    )


@blueprint.post("/my-judgments")
@for_assessors
def change_grade() -> ResponseReturnValue:
    store, me = current_store(), current_person()
    earlier = judging.latest(store, me.name, (request.form["topic_id"], request.form["doc_id"]))
    grade = request.form.get("grade", type=int)
    if earlier is None or grade is None:
        abort(400, "Choose one of your own judgments, and a grade.")
    changed = earlier._replace(grade=grade, cannot_judge="", made_at=None, seconds=None)
    judging.save(store, me, changed)
    return redirect(request.script_root + request.full_path, 303)


@blueprint.get("/picture")
@for_assessors
def picture() -> ResponseReturnValue:
    store = current_store()
    path = pictures.file_of(documents.get(store, request.args["doc_id"]), store.settings)
    return send_file(path) if path else abort(404)


def _passes_filters(judgment: Judgment) -> bool:
    topic_id, grade, words = (request.args.get(name, "") for name in ("topic_id", "grade", "find"))
    written = "\n".join((judgment.doc_id, judgment.note, judgment.evidence, judgment.cannot_judge))
    return (
        topic_id in ("", judgment.topic_id)
        and grade in ("", "none" if judgment.grade is None else str(judgment.grade))
        and words.casefold() in written.casefold()
    )
