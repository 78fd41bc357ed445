"""The near-copies among each topic's documents. A topic is searched when somebody needs it."""

from collections.abc import Iterable
from hashlib import blake2b
from typing import NamedTuple

from workbench.campaign.contents import documents
from workbench.campaign.db.batches import in_batches
from workbench.campaign.state.copy_classes import TEXT_DIGEST
from workbench.campaign.state.store import Store
from workbench.records import Document, field_texts
from workbench.similarity import minhash
from workbench.similarity.word_diff import Span, compare
from workbench.tracking import tracked

_Text = tuple[str, bytes]  # a document's id and the digest of its text

_ROWS_IN_A_BATCH = 2000
_TEXTS = f"""
    SELECT doc_id, {TEXT_DIGEST} FROM pairs
    WHERE topic_id = ? AND digest NOT NULL ORDER BY doc_id"""
_UNSEARCHED = """
    SELECT id FROM topics LEFT JOIN near_copy_searches AS search ON topic_id = id
    WHERE NOT dropped AND search.revision IS NOT topics.revision
    AND EXISTS (SELECT 1 FROM imports WHERE new_documents)"""
_IF_CHANGED = """
    SELECT topics.revision, fingerprint FROM topics
    LEFT JOIN near_copy_searches AS search ON topic_id = id
    WHERE id = ? AND search.revision IS NOT topics.revision"""


class Differences(NamedTuple):
    """A document, with what it adds to another and what it lacks."""

    title: list[Span]
    text: list[Span]
    fields: dict[str, list[Span]]  # only those that differ


class _Search(NamedTuple):
    topic_id: str
    revision: int
    fingerprint: bytes
    groups: list[list[str]] | None  # None where the texts are as they were


def search(store: Store, topic_ids: Iterable[str]) -> None:
    """Bring these topics' rows in `near_copies` up to date. Call it outside a transaction."""
    grouper = minhash.Grouper[_Text](lambda text: _text_of(documents.get(store, text[0])))
    found = filter(None, (_search(store, topic_id, grouper) for topic_id in topic_ids))
    for batch in in_batches(found, _ROWS_IN_A_BATCH, _size):
        with store.batch():
            for one in batch:
                _write(store, one)


def search_all(store: Store) -> None:
    search(store, tracked(store.column(_UNSEARCHED)))


def differences(twin: Document, document: Document) -> Differences | None:
    """None if they are far apart, as the ends of a chain of near-copies or a new text may be."""
    if max(len(_text_of(one)) for one in (twin, document)) > minhash.LONGEST_TEXT:
        return None
    old, new = field_texts(twin.fields), field_texts(document.fields)
    title, text = compare(twin.title, document.title), compare(twin.text, document.text)
    fields = {name: compare(old.get(name, ""), new.get(name, "")) for name in new | old}
    spans = [span for part in (title, text, *fields.values()) for span in part]
    same = sum(len(span.text) for span in spans if span.kind == "same")
    if same < sum(len(span.text) for span in spans if span.kind == "added") / 2:
        return None
    changed = {name: fields[name] for name in fields if old.get(name) != new.get(name)}
    return Differences(title, text, changed)


def _search(store: Store, topic_id: str, grouper: minhash.Grouper[_Text]) -> _Search | None:
    # The revision is read first, so that a change made meanwhile leaves the search out of date.
    row = store.row(_IF_CHANGED, (topic_id,))
    if row is None:
        return None
    revision, held = row
    texts = dict(map(tuple, store.rows(_TEXTS, (topic_id,))))
    fingerprint = blake2b(repr(texts).encode(), digest_size=16).digest()
    if fingerprint == held:
        return _Search(topic_id, revision, fingerprint, None)
    groups = [[doc_id for doc_id, _ in group] for group in grouper.groups(texts.items())]
    return _Search(topic_id, revision, fingerprint, groups)


def _size(found: _Search) -> int:
    return 10 + sum(map(len, found.groups or ()))


def _write(store: Store, found: _Search) -> None:
    store.execute("REPLACE INTO near_copy_searches VALUES (?, ?, ?)", found[:3])
    if found.groups is not None:
        store.execute("DELETE FROM near_copies WHERE topic_id = ?", (found.topic_id,))
        store.execute_many(
            "INSERT INTO near_copies VALUES (?, ?, ?)",
            [(found.topic_id, doc_id, group[0]) for group in found.groups for doc_id in group],
        )


def _text_of(document: Document) -> str:
    return "\n".join([document.title, document.text, *field_texts(document.fields).values()])
