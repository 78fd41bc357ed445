"""The judging calls, which the desk and any other client share."""

import time
from typing import Any

import msgspec
from flask import Response, abort, current_app, request
from flask.typing import ResponseReturnValue
from msgspec import UNSET

from workbench.campaign.contents import documents, near_copies
from workbench.campaign.contents.people import Person
from workbench.campaign.judging import (
    assignments,
    desk,
    own_changes,
    practice,
    queues,
    saving,
    twins,
)
from workbench.campaign.judging.preconditions import scale_version
from workbench.campaign.pool import settling
from workbench.campaign.state.pair_judgments import is_answer
from workbench.campaign.state.store import Store
from workbench.messages import Message
from workbench.records import Judgment
from workbench.web.judging.pair_json import document_json, texts_json, topic_json
from workbench.web.support.access import AssessorPages, current_person
from workbench.web.support.connections import current_store
from workbench.web.support.json_body import (
    GuidelinesBody,
    JudgmentBody,
    NotepadBody,
    NotepadTexts,
    PairBody,
    TopicBody,
    read_body,
)
from workbench.web.support.templating import worded_scale

blueprint = AssessorPages("judging_api", __name__, url_prefix="/api")

_USUAL_ITEMS = 10
_UNDOABLE_PAIRS = 200
_OTHER_PERSON = Message("This browser is now signed in as someone else; open your own link again.")


@blueprint.before_request
def take_pairs_as_they_are() -> None:
    """An assessor must not wait while the pairs are derived after a large change."""
    current_store().catches_up = False


@blueprint.get("/next")
def next_pairs() -> ResponseReturnValue:
    store, me = current_store(), named_sender()
    limit = max(1, request.args.get("limit", _USUAL_ITEMS, type=int))
    queued = queues.next_pairs(store, me, limit)
    # A script can outrun the choice of a verdict's next round, and takes no items to mean the end.
    advancing = current_app.extensions.get("advance_steps", settling.advance)
    if not queued and settling.catch_up(store, me.name, advancing):
        queued = queues.next_pairs(store, me, limit)
    items: list[dict[str, Any]] = [{"topic_id": topic, "doc_id": doc} for topic, doc in queued]
    earlier = twins.earlier(store, me, queued)
    for item, pair in zip(items, queued, strict=True):
        if twin := earlier.get(pair):
            judgment = twin.judgment and judgment_json(twin.judgment)
            item["twin"] = {"doc_id": twin.doc_id, "judgment": judgment}
    if request.args.get("text") != "no":
        settings, texts = store.settings, documents.by_id(store, [doc for _, doc in queued])
        shown_topics = {topic_id: topic_json(store, topic_id) for topic_id in dict(queued)}
        for item in items:
            item["topic"] = shown_topics[item["topic_id"]]
            item["document"] = document_json(texts[item["doc_id"]], settings)
    topics = {topic_id: desk.topic_version(store, topic_id) for topic_id in dict(queued)}
    reply = {"items": items, "topic_versions": topics, **versions_json(store)}
    if not items:
        reply["waiting"] = desk.waiting(store)._asdict()
        if me.excluded:
            reply["waiting"]["excluded"] = True
        reply["practice"] = practice.is_due(store, me.name)
    # Flask's encoder would take a sixth of this call's time.
    return Response(msgspec.json.encode(reply), mimetype="application/json")


@blueprint.post("/judgments")
def save_judgment() -> ResponseReturnValue:
    store, me, body = current_store(), named_sender(), read_body(JudgmentBody)
    judgment = body.judgment()
    desk.require_own_work(store, me, body.pair())
    return saved_json(saving.save(store, me, judgment, body.client_id(), body.preconditions())), 201


@blueprint.get("/judgments")
def own_judgments() -> ResponseReturnValue:
    mine = desk.own_judgments(current_store(), named_sender(), request.args.get("topic_id"))
    return {"items": [judgment_json(one) for one in mine[: request.args.get("limit", type=int)]]}


@blueprint.get("/changes")
def changes() -> ResponseReturnValue:
    found = own_changes.in_force(current_store(), named_sender(), _UNDOABLE_PAIRS)
    items = [
        {"judgment": judgment_json(judgment), "before": before and judgment_json(before)}
        for judgment, before in found
    ]
    return {"items": items}


@blueprint.get("/pair")
def pair() -> ResponseReturnValue:
    store, me = current_store(), named_sender()
    asked = request.args["topic_id"], request.args["doc_id"]
    desk.require_seen(store, me, asked)
    mine = saving.latest(store, me.name, asked)
    judgment = judgment_json(mine) if mine and is_answer(mine) else None
    return texts_json(store, asked) | {"judgment": judgment}


@blueprint.post("/near-copies")
def search_for_near_copies() -> ResponseReturnValue:
    topic_id = read_body(TopicBody).topic_id
    return {"found": queues.bring_twins_together(current_store(), named_sender(), topic_id)}


@blueprint.get("/differences")
def differences() -> ResponseReturnValue:
    store, doc_ids = current_store(), [request.args[name] for name in ("twin_id", "doc_id")]
    for doc_id in doc_ids:
        desk.require_seen(store, named_sender(), (request.args["topic_id"], doc_id))
    found = near_copies.differences(*(documents.get(store, doc_id) for doc_id in doc_ids))
    return {"differences": found and found._asdict()}


@blueprint.post("/later")
def later() -> ResponseReturnValue:
    body = read_body(PairBody)
    queues.put_off(current_store(), named_sender(), body.pair(), body.client_id())
    return {"saved": True}


@blueprint.get("/topic")
def own_work_on_topic() -> ResponseReturnValue:
    store, me, topic_id = current_store(), named_sender(), request.args["topic_id"]
    return {
        "progress": desk.progress(store, me, topic_id)._asdict(),
        "notepad": desk.notepad(store, me, topic_id)._asdict(),
    }


@blueprint.post("/notepad")
def save_notepad() -> ResponseReturnValue:
    body = read_body(NotepadBody)
    replaces = None if body.replaces is UNSET else _notepad_in(body.replaces or NotepadTexts())
    desk.save_notepad(current_store(), named_sender(), body.topic_id, _notepad_in(body), replaces)
    return {"saved": True}


@blueprint.post("/give-back")
def give_back() -> ResponseReturnValue:
    assignments.give_back(current_store(), read_body(TopicBody).topic_id, named_sender().name)
    return {"saved": True}


@blueprint.get("/guidelines")
def guidelines() -> ResponseReturnValue:
    store, settings = current_store(), current_store().settings
    return {
        "text": settings.guidelines,
        "grades": [grade._asdict() for grade in worded_scale(settings.scale).grades],
        "scale": scale_version(settings.scale),
        "version": desk.guidelines_version(settings),
        "read": desk.guidelines_read(store, current_person()),
    }


@blueprint.post("/guidelines")
def mark_guidelines_read() -> ResponseReturnValue:
    desk.mark_guidelines_read(current_store(), named_sender(), read_body(GuidelinesBody).read)
    return {"saved": True}


def named_sender() -> Person:
    """The desk names its assessor, since another tab may since have signed in as someone else."""
    person = current_person()
    if request.args.get("as", person.name) != person.name:
        abort(403, _OTHER_PERSON)
    return person


def versions_json(store: Store) -> dict[str, Any]:
    """What an open page compares with its own, to follow changes."""
    settings = store.settings
    guidelines, scale = desk.guidelines_version(settings), scale_version(settings.scale)
    return {"now": time.time(), "guidelines": guidelines, "scale": scale}


def saved_json(saved: saving.Saved) -> dict[str, Any]:
    judgment = judgment_json(saved.latest) if is_answer(saved.latest) else None
    return {"saved": True, "counts": saved.counts, "judgment": judgment}


def judgment_json(judgment: Judgment) -> dict[str, Any]:
    """The purpose is left out, since it would give away checks and second opinions."""
    shown = ("topic_id", "doc_id", "grade", "cannot_judge", "note", "evidence", "made_at")
    return {name: getattr(judgment, name) for name in shown}


def _notepad_in(texts: NotepadTexts) -> desk.Notepad:
    return desk.Notepad(texts.text or "", texts.words or "")
