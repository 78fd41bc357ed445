"""The coordinator's pages for practice: choosing its pairs, and letting people in."""

from flask import render_template, request, url_for
from flask.typing import ResponseReturnValue

from workbench.campaign.contents import documents
from workbench.campaign.judging import practice, practice_setup
from workbench.campaign.results import disputes
from workbench.campaign.status import practice_waits
from workbench.messages import Message
from workbench.records import Pair
from workbench.web.judging.pair_json import document_json, topic_json
from workbench.web.support import forms
from workbench.web.support.access import CoordinatorPages
from workbench.web.support.connections import current_store
from workbench.web.support.paging import by_number, paginate

blueprint = CoordinatorPages("practice", __name__, url_prefix="/people/practice")

_ROWS = 20


@blueprint.get("")
def page() -> str:
    store = current_store()
    chosen, stranded = practice_setup.listing(store), practice_waits.stranded(store)
    names = paginate(practice_setup.trainees(store), texts=lambda name: (name,))
    trainees = [
        (name, practice.is_due(store, name), practice.attempt_of(store, name))
        for name in names.rows
    ]
    return render_template(
        "practice/page.html",
        chosen=chosen,
        stranded=stranded,
        documents=documents.by_id(store, [one.doc_id for one in chosen]),
        pass_mark=practice.pass_mark(store),
        page=names,
        trainees=trainees,
    )


@blueprint.get("/choose")
def choose() -> str:
    store, topic_id = current_store(), request.args.get("topic_id", "")
    found = practice_setup.candidates(store, topic_id)
    graded = sorted(practice_setup.graded_topics(store), key=lambda topic: by_number(topic[0]))
    if graded and not (found or topic_id):  # with no decision to offer, the page would be empty
        topic_id = graded[0][0]
        found = practice_setup.candidates(store, topic_id)
    shown = paginate(found, _ROWS, texts=lambda row: row[:2])
    return render_template(
        "practice/choose.html",
        topic_id=topic_id,
        topics=[(id, f"{id} {title[:60]}") for id, title in graded],
        page=shown,
        documents=documents.by_id(store, [doc_id for _, doc_id, _ in shown.rows]),
    )


@blueprint.get("/pair")
def pair() -> str:
    """A new practice pair starts from its grade in the qrels, and the note on any decision."""
    store, asked = current_store(), _asked_pair()
    judged, stored = disputes.of_pair(store, asked), practice_setup.answer_to(store, asked)
    decision = judged.judgments.decision
    return render_template(
        "practice/pair.html",
        judged=judged,
        topic=topic_json(store, asked[0]),
        document=document_json(documents.get(store, asked[1]), store.settings),
        stored=stored,
        suggested=stored or (judged.grade, decision.note if decision else ""),
    )


@blueprint.post("/pair")
@forms.shown_again_by(pair)
def save_pair() -> ResponseReturnValue:
    store, asked = current_store(), _asked_pair()
    grade = forms.whole_number(forms.typed("grade"), Message("the grade"), 0, 10**9)
    answer = (grade, forms.typed("explanation"))
    with store.transaction():
        if forms.edits({"answer": answer}, {"answer": practice_setup.answer_to(store, asked)}):
            practice_setup.put(store, asked, *answer, request.form.get("scale"))
    return _done(Message("Document {document} is a practice pair.", document=asked[1]))


@blueprint.post("/remove")
def remove() -> ResponseReturnValue:
    asked = _asked_pair()
    practice_setup.remove(current_store(), asked)
    return _done(Message("Document {document} is no longer a practice pair.", document=asked[1]))


@blueprint.post("/pass-mark")
@forms.shown_again_by(page)
def set_pass_mark() -> ResponseReturnValue:
    store = current_store()
    mark = forms.whole_number(forms.typed("pass_mark") or "0", Message("the pass mark"), 0, 100)
    with store.transaction():
        if forms.edits({"pass_mark": mark}, {"pass_mark": practice.pass_mark(store)}):
            practice_setup.set_pass_mark(store, mark)
    return _done(Message("The pass mark is saved."))


@blueprint.post("/let-in")
def let_in() -> ResponseReturnValue:
    name = request.form["name"]
    practice.let_in(current_store(), name)
    return _done(Message("{name} can start judging.", name=name))


@blueprint.post("/retry")
def allow_retry() -> ResponseReturnValue:
    name = request.form["name"]
    practice.allow_retry(current_store(), name, request.form.get("attempt", 0, type=int))
    return _done(Message("{name} has another attempt.", name=name))


def _asked_pair() -> Pair:
    return request.args["topic_id"], request.args["doc_id"]


def _done(message: str) -> ResponseReturnValue:
    return forms.done(message, url_for("practice.page"))
