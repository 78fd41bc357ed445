"""Trying a query by hand, making it a topic, and adding what it finds to the pool."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from workbench.campaign.contents import topics
from workbench.campaign.contents.batched_import import importing
from workbench.campaign.pool import pool_steps
from workbench.campaign.search.fetched_runs import stage_documents
from workbench.campaign.state.store import Store
from workbench.engines.fetching import Engine
from workbench.errors import ConflictError, RequestError
from workbench.formats.io.source import check_id
from workbench.messages import quoted
from workbench.records import Document, Topic
from workbench.requests import Request, option

RESULTS_SHOWN = 50
LONGEST_QUERY = 2000


@dataclass(frozen=True)
class SearchRequest(Request):
    query: str = option("", "What to search for, if not the topic's title.")
    topic: str = option("", "The topic to find documents for, if its title is not the query.")

    def check(self) -> None:
        if len(self.query) > LONGEST_QUERY:
            raise RequestError("the query is over {most:,} characters long", most=LONGEST_QUERY)


class Hit(NamedTuple):
    rank: int
    document: Document
    is_pooled: bool = False
    grade: int | None = None


class SearchResults(NamedTuple):
    query: str
    topic: Topic | None
    hits: list[Hit]


def search(store: Store, engine: Engine, request: SearchRequest) -> SearchResults:
    topic = _topic_of(store, request)
    query = request.query or (topic.title if topic else "")
    found = {one.id: one for one in engine.search(query, RESULTS_SHOWN)} if query else {}
    sql = "SELECT doc_id, pooled, grade FROM pairs WHERE topic_id = ?"
    states = {doc_id: state for doc_id, *state in store.rows(sql, (topic and topic.id,))}
    hits = [Hit(rank, one, *states.get(one.id, ())) for rank, one in enumerate(found.values(), 1)]
    return SearchResults(query, topic, hits)


def add_topic(store: Store, query: str) -> Topic:
    """Its text is its id, as for a query log. A topic that has this title already is kept."""
    with store.transaction():
        if topic := _topic_of(store, SearchRequest(query=query)):
            return topic
        topic = Topic(check_id(_spaced(query), "topic", quoted(query), None), _spaced(query))
        if store.value("SELECT 1 FROM topics WHERE id = ?", (topic.id,)):
            raise ConflictError(
                "another topic has the id {id}; choose that topic, or reword the query",
                id=quoted(topic.id),
            )
        topics.write(store, topic)
    return topic


def add_to_pool(
    store: Store, engine: Engine, request: SearchRequest, doc_ids: Collection[str]
) -> int:
    """Add these of the search's hits, with their text. Returns how many are new to the pool."""
    if not doc_ids:
        raise RequestError("no document is ticked; tick the ones to add")
    query, topic, hits = search(store, engine, request)
    chosen = [hit.document for hit in hits if hit.document.id in doc_ids]
    if topic is None or len(chosen) < len(set(doc_ids)):
        raise ConflictError("the results have changed, so nothing was added; tick them again")
    pairs = [(topic.id, document.id) for document in chosen]
    step = pool_steps.listed_step("search", pairs, "found by searching", query=query)
    with importing(store) as this:
        _, finish_documents = stage_documents(this, engine, chosen)
        with this.last_commit():
            finish_documents()
    return pool_steps.extend(store, step).pairs_new


def _topic_of(store: Store, request: SearchRequest) -> Topic | None:
    if request.topic:
        return topics.get(store, request.topic)
    title = _spaced(request.query)
    titles = topics.titles(store) if title else {}
    return next((topics.get(store, id) for id in titles if _spaced(titles[id]) == title), None)


def _spaced(text: str) -> str:
    return " ".join(text.split())
