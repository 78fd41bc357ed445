"""Searching by hand. The engine is the one that the server was started with, else the built-in."""

from flask import current_app, g, render_template, request, url_for
from flask.typing import ResponseReturnValue

from workbench.campaign.contents import documents, topics
from workbench.campaign.search import finds
from workbench.campaign.search.builtin_engine import BuiltinEngine
from workbench.campaign.search.finds import SearchRequest
from workbench.campaign.state.store import Store
from workbench.engines.fetching import Engine
from workbench.errors import WorkbenchError
from workbench.messages import Message, counted
from workbench.web.setup.jobs import start_job
from workbench.web.support import forms
from workbench.web.support.access import CoordinatorPages
from workbench.web.support.connections import current_store
from workbench.web.support.paging import topic_options

blueprint = CoordinatorPages("search", __name__)


@blueprint.get("/search")
def page() -> str:
    store, engine, results = current_store(), _engine(), None
    needs_index = isinstance(engine, BuiltinEngine) and not engine.has_index(store)
    try:
        if not needs_index:
            results = finds.search(store, engine, forms.read(SearchRequest, request.args))
    except WorkbenchError as error:
        g.setdefault("problem", error.message)
    return render_template(
        "search/page.html",
        engine=engine,
        needs_index=needs_index,
        document_count=documents.count(store),
        topics=topic_options(topics.titles(store)),
        results=results,
    )


@blueprint.post("/search/index")
def build_index() -> ResponseReturnValue:
    def build(store: Store) -> list[str]:
        BuiltinEngine(store).build_index(store)
        indexed = counted(documents.count(store), "document")
        return [Message("Indexed {documents}.", documents=indexed)]

    return start_job(Message("Building the search index"), build, _same_search())


@blueprint.post("/search/topic")
@forms.shown_again_by(page)
def add_topic() -> ResponseReturnValue:
    finds.add_topic(current_store(), forms.read(SearchRequest, request.args).query)
    done = Message("The query is now a topic. Runs that were made before lack results for it.")
    return forms.done(done, _same_search())


@blueprint.post("/search/pool")
@forms.shown_again_by(page)
def add_to_pool() -> ResponseReturnValue:
    search, ticked = forms.read(SearchRequest, request.args), request.form.getlist("document")
    added = finds.add_to_pool(current_store(), _engine(), search, ticked)
    done = Message("Added {pairs} to the pool.", pairs=counted(added, "pair"))
    return forms.done(done, _same_search())


def _engine() -> Engine:
    return current_app.config["ENGINE"] or BuiltinEngine(current_store())


def _same_search() -> str:
    return url_for("search.page", query=request.args.get("query"), topic=request.args.get("topic"))
