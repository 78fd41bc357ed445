"""Sending every topic to an engine, and making a run of the replies."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from multiprocessing.pool import ThreadPool
from typing import Annotated, NamedTuple, Protocol

from msgspec import Meta

from workbench.errors import RequestError, WorkbenchError
from workbench.messages import Message, counted, first_few, quoted
from workbench.rankings import Run
from workbench.records import Document, Topic
from workbench.requests import Request, option
from workbench.tracking import tracked

BUILTIN = "builtin"  # names the campaign's own engine, where an engine file is asked for
QUERIES_AT_ONCE = 4
_BATCH_QUERIES, _BATCH_HITS = 10, 1000

# OpenSearch and Elasticsearch give no more than this, unless an index is set to.
Depth = Annotated[int, Meta(ge=1, le=10_000)]


class Engine(Protocol):
    name: str
    description: str  # how it is asked, with no secret in it

    def search(self, query: str, depth: int) -> list[Document]:
        """At most `depth` documents, the best first. It raises rather than give a partial list."""

    def search_all(self, queries: Sequence[str], depth: int) -> list[list[Document]]:
        """What `search` gives for each."""


@dataclass(frozen=True)
class FetchRequest(Request):
    name: str = option("", "The run's name.  [default: the engine file's]", "RUN")
    depth: Depth = option(100, "How many results to take for each topic.", "K")

    def check(self) -> None:
        if not self.name.isprintable() or self.name != self.name.strip():
            raise RequestError("{name} cannot name a run; use plain text", name=quoted(self.name))


class Fetched(NamedTuple):
    run: Run
    documents: list[Document]
    remarks: list[Message]


def fetch(engine: Engine, topics: Sequence[Topic], request: FetchRequest) -> Fetched:
    """Search for each topic's title. If any search fails, this does."""
    topics = sorted(topics, key=lambda topic: topic.id)
    if untitled := [topic.id for topic in topics if not topic.title.strip()]:
        raise WorkbenchError(
            "there is no title to search for in topic {ids}; give each a title, or drop it",
            ids=first_few(untitled),
        )
    results: dict[str, dict[str, float]] = {}
    documents: dict[str, Document] = {}
    repeats = 0
    # Its threads are daemons, so neither a failure nor Ctrl+C waits for the other queries.
    with ThreadPool(QUERIES_AT_ONCE) as pool:
        batches = _batches([topic.title for topic in topics], request.depth)
        replies = pool.imap(lambda queries: engine.search_all(queries, request.depth), batches)
        for topic, hits in zip(tracked(topics), chain.from_iterable(replies), strict=True):
            ranking = list(dict.fromkeys(documents.setdefault(hit.id, hit).id for hit in hits))
            repeats += len(hits) - len(ranking)
            # An engine's own scores may tie, be absent or go against its order. These never do.
            results[topic.id] = {id: request.depth - rank for rank, id in enumerate(ranking)}
    if not documents:
        raise WorkbenchError(
            "{engine} found nothing for any topic; check the index and the names of its fields",
            engine=engine.name,
        )
    run = replace(Run.from_dict(results, request.name), tag=request.name)
    return Fetched(run, list(documents.values()), _remarks(results, request.depth, repeats))


def _batches(queries: list[str], depth: int) -> list[list[str]]:
    """Small enough that every thread has work, and that no reply is large."""
    size = max(1, min(_BATCH_QUERIES, _BATCH_HITS // depth, len(queries) // QUERIES_AT_ONCE))
    return [queries[start : start + size] for start in range(0, len(queries), size)]


def _remarks(results: dict[str, dict[str, float]], depth: int, repeats: int) -> list[Message]:
    remarks = [
        Message(
            "Fetched {results} for {topics}.",
            results=counted(sum(map(len, results.values())), "result"),
            topics=counted(len(results), "topic"),
        )
    ]
    if empty := [quoted(topic_id) for topic_id, ranking in results.items() if not ranking]:
        remarks.append(Message("The engine found nothing for {topics}.", topics=first_few(empty)))
    if repeats:
        template = "Left out {hits} that repeated a document higher in the same ranking."
        remarks.append(Message(template, hits=counted(repeats, "hit")))
    elif (most := max(map(len, results.values()))) < depth:
        template = "No topic got more than {results}, though the depth is {depth:,}."
        remarks.append(Message(template, results=counted(most, "result"), depth=depth))
    return remarks
