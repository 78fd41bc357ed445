"""Marking the topics whose pairs must be derived again.

Marking 100,000 topics would hold the write lock for half a second. So a commit only lists them in
`pending_marks`, and `spread` moves the marks to the topics in short batches.

A mark is drawn afresh each time, which tells `pairs.catch_up` that what it had gathered is out of
date. It is odd, unless it is twice the id of an import whose judgments are all that has changed.
"""

import json
from collections.abc import Iterable, Sequence
from enum import StrEnum

from workbench.campaign.db.batches import in_turns
from workbench.campaign.db.connection import IN_TOPICS, Connection


class Cause(StrEnum):
    ANY = "any"
    NEW_JUDGMENTS = "new judgments"
    NEW_TEXTS = "new texts"  # which matter only to topics that lack some
    TAKEN_BACK = "taken back"  # so the pairs that only the import had brought go with it


_MARKED_AT_ONCE = 1000
_TOPICS_IN_A_STATEMENT = 100
_MARK = f"UPDATE topics SET stale = random() | 1 WHERE id {IN_TOPICS}"
_MARKS = {
    Cause.ANY: _MARK,
    Cause.TAKEN_BACK: _MARK,
    Cause.NEW_JUDGMENTS: (
        f"UPDATE topics SET stale = iif(stale, random() | 1, 2 * :import) WHERE id {IN_TOPICS}"
    ),
    # Until a campaign has documents, a class gives its pairs a digest without any text.
    Cause.NEW_TEXTS: f"""{_MARK} AND (stale OR EXISTS (SELECT 1 FROM class_imports)
        OR EXISTS (SELECT 1 FROM pairs WHERE topic_id = topics.id AND digest IS NULL))""",
}


def add_and_mark(store: Connection, topic_ids: Iterable[str]) -> None:
    store.execute_many(
        "INSERT INTO topics (id, stale) VALUES (?, random() | 1) "
        "ON CONFLICT DO UPDATE SET stale = excluded.stale",
        [(topic_id,) for topic_id in topic_ids],
    )


def mark(
    store: Connection, topic_ids: Sequence[str] | None, cause: Cause, import_id: int | None
) -> None:
    """Mark these topics or all, at once if they are few. Ids that no topic has are ignored."""
    if topic_ids is None:
        first = store.column("SELECT id FROM topics LIMIT ?", (_MARKED_AT_ONCE + 1,))
        if len(first) > _MARKED_AT_ONCE:
            store.insert("pending_marks", cause=cause, import_id=import_id)
            return
        topic_ids = first
    if len(topic_ids) > _MARKED_AT_ONCE or cause == Cause.TAKEN_BACK:
        _put_off(store, topic_ids, cause, import_id)
    else:
        _mark_now(store, topic_ids, cause, import_id)


def are_pending(store: Connection) -> bool:
    return bool(store.value("SELECT 1 FROM pending_marks"))


def spread(store: Connection) -> None:
    """Several processes may do this at once, and then share the work."""
    while row := store.row("SELECT * FROM pending_marks"):
        cause, listed = Cause(row["cause"]), row["topic_ids"]
        topic_ids = json.loads(listed) if listed else store.column("SELECT id FROM topics")
        with store.batch():
            if store.execute("DELETE FROM pending_marks WHERE id = ?", (row["id"],)).rowcount:
                done = _mark_some(store, topic_ids, cause, row["import_id"]) if listed else 0
                _put_off(store, topic_ids[done:], cause, row["import_id"])


def drop_orphans(store: Connection, topic_ids: Iterable[str]) -> None:
    """Delete the pairs that nothing has picked, judged or handed out."""
    store.execute_many(
        "DELETE FROM pairs WHERE topic_id = ?1 AND pick_id IS NULL AND doc_id NOT IN ("
        "SELECT doc_id FROM judgments WHERE topic_id = ?1 "
        "UNION SELECT doc_id FROM known_grades WHERE topic_id = ?1 "
        "UNION SELECT doc_id FROM queues WHERE topic_id = ?1)",
        [(topic_id,) for topic_id in topic_ids],
    )


def _mark_some(
    store: Connection, topic_ids: Sequence[str], cause: Cause, import_id: int | None
) -> int:
    """As many as one turn allows. Returns their number."""
    size = 1 if cause == Cause.TAKEN_BACK else _TOPICS_IN_A_STATEMENT
    for start in next(in_turns(range(0, len(topic_ids), size))):
        _mark_now(store, topic_ids[start : start + size], cause, import_id)
    return start + size


def _mark_now(
    store: Connection, topic_ids: Sequence[str], cause: Cause, import_id: int | None
) -> None:
    if cause == Cause.TAKEN_BACK:
        drop_orphans(store, topic_ids)
    store.execute(_MARKS[cause], {"topics": json.dumps(topic_ids), "import": import_id})


def _put_off(
    store: Connection, topic_ids: Sequence[str], cause: Cause, import_id: int | None
) -> None:
    size = 2 * _MARKED_AT_ONCE
    for start in range(0, len(topic_ids), size):
        listed = json.dumps(topic_ids[start : start + size])
        store.insert("pending_marks", cause=cause, import_id=import_id, topic_ids=listed)
