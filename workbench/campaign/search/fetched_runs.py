"""Fetching a run for the campaign's topics, and storing it together with its documents."""

import time
from collections.abc import Callable, Iterable
from itertools import chain, count
from pathlib import Path

from workbench.campaign.contents import documents, runs, topics
from workbench.campaign.contents.batched_import import Import, importing
from workbench.campaign.contents.runs import StoredRun
from workbench.campaign.db.import_report import Added
from workbench.campaign.ingest import document_import
from workbench.campaign.ingest.import_request import ImportRequest
from workbench.campaign.pool import changed_documents
from workbench.campaign.state.store import Store
from workbench.engines import fetching
from workbench.engines.fetching import Engine, FetchRequest
from workbench.errors import ConflictError, WorkbenchError
from workbench.messages import Message, Remedy, quoted
from workbench.records import Document, Topic


def open_engine(store: Store, name: str | Path) -> Engine:
    """The engine that a file describes, or the built-in one with its index made current."""
    # Each is slow to import, and only one is needed.
    if name != fetching.BUILTIN:
        from workbench.engines.http_engine import HttpEngine

        return HttpEngine(Path(name))
    from workbench.campaign.search.builtin_engine import BuiltinEngine

    engine = BuiltinEngine(store)
    engine.build_index(store)
    return engine


def topics_to_search(store: Store) -> list[Topic]:
    if found := topics.in_play(store):
        return found
    raise WorkbenchError(
        "the campaign has no topics to search for; {remedy}", remedy=Remedy("add some topics")
    )


def fetch(store: Store, engine: Engine, request: FetchRequest) -> list[str]:
    """All or nothing. Returns the lines of a report."""
    _earlier_run(store, request.name)  # a name that cannot be used is refused before any query
    run, found, remarks = fetching.fetch(engine, topics_to_search(store), request)
    origin = f"{engine.description}, to depth {request.depth}"
    earlier = _earlier_run(store, run.name)
    held = earlier and not earlier.withdrawn and (earlier.digest, earlier.fetched_from)
    is_new = held != (run.digest(), origin)
    # They are two imports so that each can be taken back, but they end in one commit.
    with importing(store) as of_documents, importing(store) as of_run:
        added, finish_documents = stage_documents(of_documents, engine, found)
        run_id = runs.stage(of_run, run, team=None) if is_new else None
        with of_documents.last_commit(), of_run.last_commit():
            finish_documents()
            if run_id is None:
                outcome = [Message("The run {name} is unchanged.", name=quoted(run.name))]
            else:
                outcome = _reveal(store, run_id, run.name, origin)
    about_documents = added.lines() if added.count_added else []
    return [*remarks, *about_documents, *outcome, *changed_documents.remarks(store)]


def stage_documents(
    this: Import, engine: Engine, found: Iterable[Document]
) -> tuple[Added, Callable[[], None]]:
    """As `document_import.stage`. What the engine leaves out of a document stays as it was."""
    merged = (_merged(documents.get(this.store, one.id), one) for one in found)
    records = [(engine.name, one) for one in merged if one != Document(one.id, "")]
    return document_import.stage(this, records, ImportRequest(replace=True, only="retrieved"))


def _merged(held: Document, found: Document) -> Document:
    parts = (found.text or held.text, found.title or held.title, found.url or held.url)
    return Document(found.id, *parts, {**held.fields, **found.fields})


def _earlier_run(store: Store, name: str) -> StoredRun | None:
    found = {run.name: run for run in runs.listing(store, with_withdrawn=True)}.get(name)
    if found and not found.fetched_from:
        raise ConflictError(
            "the run {name} came from a file; give this one another name", name=quoted(name)
        )
    return found


def _reveal(store: Store, run_id: int, name: str, origin: str) -> list[Message]:
    """The name passes to the new run, so that a weekly job needs no new name each week."""
    lines = [Message("Added the run {name}.", name=quoted(name))]
    if earlier := _earlier_run(store, name):
        dated = f"{name}@{time.strftime('%Y-%m-%d', time.gmtime(earlier.added_at))}"
        taken = set(store.column("SELECT name FROM runs"))
        choices = chain([dated], (f"{dated}.{number}" for number in count(2)))
        free = next(one for one in choices if one not in taken)
        store.execute(
            "UPDATE run_rows SET name = ?, team = ? WHERE id = ?", (free, earlier.team, earlier.id)
        )
        lines.append(Message("The earlier run of that name is now {name}.", name=quoted(free)))
    store.execute(
        "UPDATE run_rows SET name = ?, team = ?, fetched_from = ? WHERE id = ?",
        (name, earlier and earlier.team, origin, run_id),
    )
    return lines
