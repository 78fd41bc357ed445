"""The page on which a coordinator runs one model's labelling, and checks its labels."""

from functools import partial

from flask import jsonify, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from workbench.agreement import figures
from workbench.campaign.contents import documents, people, topics
from workbench.campaign.ingest import jobs
from workbench.campaign.labels import labellers, review, sets
from workbench.campaign.labels.job import LabellingJob, left_to_do
from workbench.campaign.labels.requests import VERDICT_DEPTH, Check, Scope
from workbench.errors import WorkbenchError
from workbench.messages import Message, counted
from workbench.web.support import forms
from workbench.web.support.access import CoordinatorPages
from workbench.web.support.connections import current_store
from workbench.web.support.paging import paginate

blueprint = CoordinatorPages("models", __name__)

_DISAGREEMENTS_IN_A_PAGE = 20


def _render() -> str:
    store, against = current_store(), request.args.get("against")
    models = review.models(store)
    name = request.args.get("name", models[0] if models else "")
    found, label_set = review.of(store, name, against), sets.find(store, name)
    page = paginate(found.disagreements, _DISAGREEMENTS_IN_A_PAGE, lambda one: one[:2])
    can_start = label_set and label_set.endpoint and not label_set.is_running
    return render_template(
        "models/page.html",
        model=people.named(store, name),
        label_set=label_set,
        to_do=left_to_do(store, _labeller(name)) if can_start else None,
        usage=sets.usage(store, name),
        failures=sets.failures(store, name),
        label_count=found.labels,
        confusion=found.confusion,
        figures=figures.of_two(found.confusion, store.settings.scale.relevant_from),
        biases=found.biases,
        depth=VERDICT_DEPTH,
        against=against,
        models=models,
        page=page,
        texts=[(topics.get(store, one[0]), documents.get(store, one[1])) for one in page.rows],
        reason=partial(review.reason, store),
        scope=Scope,
        check=Check(),
    )


@blueprint.get("/model")
def page() -> ResponseReturnValue:
    if "name" in request.args or review.models(current_store()):
        return _render()
    return render_template("models/none.html")


@blueprint.get("/model/progress")
def state() -> ResponseReturnValue:
    found = sets.find(current_store(), request.args.get("name", ""))
    if found and found.is_running:
        return jsonify(state="running", share_done=found.share_done)
    return jsonify(state="stopped")


@blueprint.post("/model/start")
@forms.shown_again_by(_render)
def start() -> ResponseReturnValue:
    store = current_store()
    job = LabellingJob(store, _labeller(request.args["name"]), forms.read(Scope, request.form))
    name = job.outcome.name
    with store.transaction():
        is_running = (found := sets.find(store, name)) and found.is_running
        if not is_running:
            job.claim(store)
    if not is_running:
        title = Message("Labelling with {name}", name=name)
        jobs.start(store, title, lambda *given: [job.run(*given).message], _url(name))
    return redirect(_url(name), 303)


@blueprint.post("/model/stop")
def stop() -> ResponseReturnValue:
    sets.end_job(current_store(), request.form["job"])
    return redirect(_url(request.args["name"]), 303)


@blueprint.post("/model/check")
@forms.shown_again_by(_render)
def check() -> ResponseReturnValue:
    name = request.args["name"]
    step = review.pool_check(current_store(), name, forms.read(Check, request.form))
    pairs = counted(step.pairs_out, "pair")
    done = Message("The check has {pairs}, which come first in their topics.", pairs=pairs)
    return forms.done(done, _url(name))


def _labeller(name: str) -> labellers.Labeller:
    """With the endpoint that a command last named. No page can name another."""
    store = current_store()
    if not (found := sets.find(store, name)) or not found.endpoint:
        raise WorkbenchError("{name!r} has no endpoint; only a command can name one", name=name)
    return labellers.at_endpoint(found.endpoint, store.settings)


def _url(name: str) -> str:
    return url_for("models.page", name=name)
