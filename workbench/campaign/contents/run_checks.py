"""What the coordinator should know about the stored runs. None of it is for a team's eyes."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from workbench.campaign.contents import documents, runs, topics
from workbench.campaign.contents.run_index import RunIndex, pieces_of
from workbench.campaign.contents.runs import StoredRun
from workbench.campaign.state.store import Store
from workbench.errors import Problem, unmatched_ids
from workbench.messages import Message, as_data, counted, from_data, quoted

_SAMPLED_TOPICS = 50
_SAMPLED_DEPTH = 20
_TOPICS_WITH_TEXT = "SELECT id FROM topics WHERE title IS NOT NULL"


def keep_warnings(store: Store, run_id: int, problems: Iterable[Problem]) -> None:
    texts = [
        as_data(Message("line {n}: {what}", n=one.line, what=one.what) if one.line else one.what)
        for one in problems
    ]
    store.execute("UPDATE run_rows SET warnings = ? WHERE id = ?", (json.dumps(texts), run_id))


def warnings(store: Store) -> dict[str, list[str]]:
    """What the checker said when each active run was added, by name, less what `misfits` says."""
    said_now = misfits(store)
    found = {
        name: [text for text in map(from_data, json.loads(texts)) if text != said_now.get(name)]
        for name, texts in store.rows("SELECT name, warnings FROM runs WHERE NOT withdrawn")
    }
    return {name: texts for name, texts in found.items() if texts}


def stray_topics(store: Store) -> set[str]:
    """Ids that only teams' submissions have. They are not pooled until the campaign has them."""
    any_sent = "SELECT 1 FROM runs WHERE sent_by_team"
    if not store.value(f"SELECT EXISTS ({_TOPICS_WITH_TEXT}) AND EXISTS ({any_sent})"):
        return set()
    named = "SELECT key FROM runs, json_each(sizes) WHERE NOT withdrawn AND sent_by_team = ?"
    known = f"SELECT id FROM topics WHERE dropped != {topics.STRAY}"
    sent = set(store.column(f"{named} EXCEPT {known}", (True,)))
    return sent and sent.difference(store.column(named, (False,)))


def misfits(store: Store) -> dict[str, str]:
    """The active runs whose ids do not fit the campaign as it is now, by name, with the reason.

    Topics and documents often come after the runs, so the checker could not always know.
    """

    def find() -> dict[str, Any]:
        with_text = frozenset(store.column(_TOPICS_WITH_TEXT))
        found = _wrong_documents(store, active) | _wrong_topics(store, with_text, stray)
        return {name: as_data(reason) for name, reason in found.items()}

    with store.snapshot():
        active, stray = runs.listing(store), frozenset(stray_topics(store))
        topic_ids = store.value(f"SELECT json_group_array(id) FROM ({_TOPICS_WITH_TEXT})")
        imports = store.column("SELECT finished_at FROM imports WHERE new_documents")
        version = active, stray, topic_ids, imports
        kept = store.cache.stored("misfit runs", version, dict[str, Any], find)
    return {name: from_data(reason) for name, reason in kept.items()}


def _wrong_topics(store: Store, with_text: frozenset[str], stray: frozenset[str]) -> dict[str, str]:
    found: dict[str, str] = {}
    for name, sizes in store.execute("SELECT name, sizes FROM runs WHERE NOT withdrawn"):
        topic_ids = json.loads(sizes)
        if with_text and with_text.isdisjoint(topic_ids):
            found[name] = unmatched_ids("topic", "the run", topic_ids, "the topics", with_text)
        elif unknown := stray.intersection(topic_ids):
            some, id = counted(len(unknown), "unknown topic"), quoted(min(unknown))
            found[name] = Message("the pool leaves out its {some}, such as {id}", some=some, id=id)
    return found


def _wrong_documents(store: Store, active: Sequence[StoredRun]) -> dict[str, str]:
    tops = {run: _top_results(store, run) for run in active}
    if (example := documents.example_id(store)) is not None:
        return {
            run.name: unmatched_ids("document", "the run", top, "the documents", [example])
            for run, top in tops.items()
            if _are_all_unknown(store, top)
            and all(
                _are_all_unknown(store, set(piece.documents.tolist()))
                for piece in pieces_of(store, run)
            )
        }
    # With no documents to go by, a run stands out if it shares nothing where most runs do.
    finders = Counter(doc_id for top in tops.values() for doc_id in top)
    alone = [run for run, top in tops.items() if all(finders[doc_id] == 1 for doc_id in top)]
    if 2 * len(alone) >= len(tops):
        return {}
    ((usual, _),) = finders.most_common(1)
    return {
        run.name: unmatched_ids("document", "its top results", tops[run], "other runs'", [usual])
        for run in alone
    }


def _are_all_unknown(store: Store, doc_ids: set[str]) -> bool:
    return len(documents.unknown(store, doc_ids)) == len(doc_ids)


def _top_results(store: Store, stored: StoredRun) -> set[str]:
    index = RunIndex.of(store, stored)
    run = index.topics_at(store, stored, 0, min(len(index.topics), _SAMPLED_TOPICS))
    return set(run.top(_SAMPLED_DEPTH).documents.tolist())
