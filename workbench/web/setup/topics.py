"""The topics' progress, who judges them, and their text."""

from flask import render_template, request, url_for
from flask.typing import ResponseReturnValue

from workbench.answers import lists
from workbench.answers.brief import idle_columns
from workbench.campaign.contents import people, topics
from workbench.campaign.contents.people import Role
from workbench.campaign.judging import assignments
from workbench.campaign.pool import changed_documents
from workbench.campaign.status import progress
from workbench.errors import ConflictError, WorkbenchError
from workbench.messages import Message, counted, first_few
from workbench.records import Topic
from workbench.web.support import forms
from workbench.web.support.access import CoordinatorPages
from workbench.web.support.connections import current_store
from workbench.web.support.paging import paginate
from workbench.web.support.wording import worded

blueprint = CoordinatorPages("topics", __name__)

_OPTIONAL = ("assessors", "pooled", "relevant", "disputed")  # columns


@blueprint.get("/topics")
def page() -> str:
    store, state = current_store(), request.args.get("state", "")
    listed, assessors = progress.listing(store, state), progress.assessors_by_topic(store)
    shown = paginate(listed, texts=lambda topic: (*topic, *assessors.get(topic[0], ())))
    changed = changed_documents.find(store)
    rows = progress.of_topics(store, [id for id, _ in shown.rows])
    count, finished = progress.count_topics(store)
    return render_template(
        "topics/page.html",
        changed=changed and changed_documents.notice(changed),
        has_any=bool(count),
        answer=lists.topics_held(count, finished),
        page=shown,
        topics=rows,
        blank=idle_columns({name: [getattr(row, name) for row in rows] for name in _OPTIONAL}),
        states=[(name, worded(name).capitalize()) for name in progress.STATES],
        owners=_owners(),
    )


@blueprint.post("/topics")
@forms.shown_again_by(page)
def assign_ticked() -> ResponseReturnValue:
    store, topic_ids, names = current_store(), request.form.getlist("topic"), _chosen_assessors()
    if not topic_ids:
        raise WorkbenchError("no topic is ticked; tick the ones to assign")
    with store.transaction():
        _require_assessors_as_shown(topic_ids, names)
        for topic_id in topic_ids:
            assignments.reassign(store, topic_id, names)
    count, back = counted(len(topic_ids), "topic"), request.script_root + request.full_path
    if names:
        return forms.done(
            Message("{topics} assigned to {name}.", topics=count, name=names[0]), back
        )
    return forms.done(Message("{topics} set free.", topics=count), back)


@blueprint.post("/topics/changed")
def judge_changed() -> ResponseReturnValue:
    return forms.done(changed_documents.judge_again(current_store()), url_for("topics.page"))


@blueprint.get("/topic")
def topic() -> str:
    store = current_store()
    held = topics.get(store, request.args["topic_id"])
    (state,) = progress.of_topics(store, [held.id])
    return render_template(
        "topics/topic.html",
        topic=held,
        state=state,
        texts=topics.texts(held),
        saved=_form_fields(held),
        owners=_owners(*state.assessors),
    )


@blueprint.post("/topic/text")
@forms.shown_again_by(topic)
def edit() -> ResponseReturnValue:
    if not forms.typed("title"):
        raise WorkbenchError("the title is empty; assessors need one")
    store = current_store()
    with store.transaction():
        topics.edit(store, _edited(topics.get(store, request.args["topic_id"])))
    return _done(Message("The text is saved."))


@blueprint.post("/topic/assessors")
@forms.shown_again_by(topic)
def assign() -> ResponseReturnValue:
    store, topic_id, names = current_store(), request.args["topic_id"], _chosen_assessors()
    if "again" in request.form:
        assignments.judge_again(store, topic_id, names)
        return _done(Message("A new round has begun."))
    topics.require(store, topic_id)
    (state,) = progress.of_topics(store, [topic_id])
    if forms.edits({"assessors": ", ".join(names)}, {"assessors": ", ".join(state.assessors)}):
        assignments.assign(store, topic_id, names)
    return _done(Message("The assessors are saved."))


@blueprint.post("/topic/dropped")
def set_dropped() -> ResponseReturnValue:
    dropped = request.form["dropped"] == "yes"
    topics.set_dropped(current_store(), request.args["topic_id"], dropped)
    return _done(Message("The topic is dropped.") if dropped else Message("The topic is restored."))


def _require_assessors_as_shown(topic_ids: list[str], chosen: list[str]) -> None:
    """Assessors take topics by themselves, and an old page must not take one from them unseen."""
    states = progress.of_topics(current_store(), topic_ids)
    taken = {
        f"assessors-{state.id}": ", ".join(state.assessors)
        for state in states
        if state.assessors and list(state.assessors) != chosen
    }
    if changed := forms.changed_since_shown(taken):
        raise ConflictError(
            "nothing was assigned, because topic {topics} changed hands after you opened the "
            "page; check the list below, and assign again",
            topics=first_few([name.removeprefix("assessors-") for name in changed]),
        )


def _owners(*at_work: str) -> list[tuple[str, str]]:
    """The choices of who is to judge a topic."""
    store = current_store()
    assignable = assignments.assignable(store)
    names = [
        person.name
        for person in people.everyone(store)
        if person.name in assignable and (person.is_invited or person.role == Role.COORDINATOR)
    ]
    return [("", Message("Nobody: free to take")), *forms.as_options(sorted({*names, *at_work}))]


def _chosen_assessors() -> list[str]:
    """The owner first."""
    names = [request.form.get("owner", ""), *request.form.getlist("also")]
    return list(dict.fromkeys(filter(None, names)))


def _edited(held: Topic) -> Topic:
    saved = _form_fields(held)
    edits = forms.edits({name: forms.typed(name) for name in saved if name in request.form}, saved)
    title, fields = edits.pop("title", held.title), dict(held.fields)
    for field, text in edits.items():
        name = field.removeprefix("field-")
        fields[name] = text.split("\n") if isinstance(fields.get(name), list) else text
        if not text:
            del fields[name]
    return Topic(held.id, title, fields)


def _form_fields(topic: Topic) -> dict[str, str]:
    return {"title": topic.title} | {f"field-{at}": one for at, one in topics.texts(topic).items()}


def _done(message: str) -> ResponseReturnValue:
    return forms.done(message, url_for("topics.topic", topic_id=request.args["topic_id"]))
