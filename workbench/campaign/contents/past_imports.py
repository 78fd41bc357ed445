"""The imports that a campaign holds, and taking one back."""

import json
import time
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from workbench.campaign.contents.batched_import import clear_unfinished
from workbench.campaign.contents.topics import drop_strays
from workbench.campaign.state.store import Store
from workbench.errors import NotFoundError, WorkbenchError
from workbench.messages import Message, Remedy, counted, quoted
from workbench.records import Pair, Purpose, Topic
from workbench.tables import Table

# The judgments that came after import :id, which finished at :time.
_LATER = "FROM judgments WHERE (import_id > :id OR (import_id IS NULL AND made_at >= :time))"
_LATER_IMPORTS = "(SELECT id FROM imports WHERE finished_at IS NOT NULL AND id > :id)"


class PastImport(NamedTuple):
    id: int
    finished_at: float
    noun: str
    size: int
    example: str

    @property
    def message(self) -> Message:
        text = "{count} ({example}...)" if self.size > 1 else "{count} ({example})"
        return Message(text, count=counted(self.size, self.noun), example=quoted(self.example))

    def __str__(self) -> str:
        return self.message


def note_topics(store: Store, changed: Sequence[Topic]) -> None:
    """Call this in the transaction that imports the topics, before they are written."""
    if changed:
        import_id = _finished_import(store)
        store.execute_many(
            "INSERT INTO topic_changes SELECT ?1, ?2, title, coalesce(fields, '{}'), ?3, ?4 "
            "FROM (SELECT 1) LEFT JOIN topics ON id = ?2",
            [
                (import_id, id, title, json.dumps(dict(fields), ensure_ascii=False))
                for id, title, fields in changed
            ],
        )


def note_known_grades(store: Store, changed: Sequence[Pair]) -> None:
    """Call this in the transaction that imports the grades, before they are written."""
    if changed:
        import_id = _finished_import(store)
        store.execute_many(
            "INSERT INTO known_grade_changes VALUES "
            "(?1, ?2, ?3, (SELECT grade FROM known_grades WHERE topic_id = ?2 AND doc_id = ?3))",
            [(import_id, *pair) for pair in changed],
        )


def listing(store: Store) -> list[PastImport]:
    """Those that added something which is still there, the latest first."""
    finished = dict(map(tuple, store.rows("SELECT id, finished_at FROM imports")))
    found = [
        PastImport(id, finished[id], noun, size, example)
        for noun, kind in _KINDS.items()
        for id, size, example in store.rows(f"{kind.contents} GROUP BY import_id")
        if finished.get(id)
    ]
    return sorted(found, reverse=True)


def as_table(store: Store) -> Table:
    rows = [
        (one.id, f"{datetime.fromtimestamp(one.finished_at, UTC):%Y-%m-%d %H:%M} UTC", str(one))
        for one in listing(store)
    ]
    return Table(["import", "time", "added"], rows)


def take_back(store: Store, import_id: int) -> list[str]:
    """Undo an import on which no judgment depends. Returns the lines of a report."""
    past = next((one for one in listing(store) if one.id == import_id), None)
    with store.transaction():
        sql = (
            "UPDATE imports SET finished_at = NULL, new_documents = 0, taken_back_at = ? "
            "WHERE id = ? AND finished_at IS NOT NULL"
        )
        if past is None or not store.execute(sql, (time.time(), import_id)).rowcount:
            raise NotFoundError(
                "there is no import {import_id} to take back; {remedy}",
                import_id=import_id,
                remedy=Remedy("check the import's number"),
            )
        kind = _KINDS[past.noun]
        if kind.later_import and (later := store.value(kind.later_import, {"id": past.id})):
            raise WorkbenchError(
                "import {later} has changed some of these; take that back first", later=later
            )
        remarks = kind.take_back(store, past)
    clear_unfinished(store, import_id)
    return [Message("Took back {what}.", what=past.message), *remarks]


def _finished_import(store: Store) -> int:
    return store.insert("imports", active_at=time.time(), finished_at=time.time())


def _refuse_if_judged(store: Store, past: PastImport, condition: str) -> None:
    sql = f"SELECT topic_id, doc_id, assessor {_LATER} AND {condition}"
    if row := store.row(sql, {"id": past.id, "time": past.finished_at}):
        raise _depended_on(*row)


def _depended_on(topic_id: str, doc_id: str, assessor: str) -> WorkbenchError:
    return WorkbenchError(
        "judgments depend on this import, such as that of document {doc_id} for topic "
        "{topic_id} by {assessor}, so it stays; instead replace the text, drop the topic, "
        "withdraw the run or exclude the assessor",
        doc_id=quoted(doc_id),
        topic_id=quoted(topic_id),
        assessor=quoted(assessor),
    )


def _topics(store: Store, past: PastImport) -> list[str]:
    own = "SELECT topic_id FROM topic_changes WHERE import_id = :id"
    _refuse_if_judged(store, past, f"topic_id IN ({own})")
    restored = store.execute(
        "UPDATE topics SET title = old_title, fields = old_fields FROM topic_changes AS change "
        "WHERE import_id = ? AND id = topic_id "
        "AND (topics.title, topics.fields) = (change.title, change.fields)",
        (past.id,),
    ).rowcount
    _remove_unused_topics(store, store.column(own, {"id": past.id}))
    drop_strays(store)
    store.mark_stale()  # with the last text gone, no topic waits for one
    edited = past.size - restored
    remark = Message("Kept the text of {topics} edited since.", topics=counted(edited, "topic"))
    return [remark] if edited else []


def _documents(store: Store, past: PastImport) -> list[str]:
    own = "SELECT 1 FROM document_rows d WHERE d.id = doc_id AND d.import_id = :id"
    _refuse_if_judged(store, past, f"EXISTS ({own})")
    store.execute("UPDATE imports SET abandoned = 1 WHERE id = ?", (past.id,))
    store.mark_stale()
    return []


def _runs(store: Store, past: PastImport) -> list[str]:
    _refuse_if_released(store, past)
    since = "SELECT id FROM pool_steps WHERE created_at >= :time AND strategy != 'file'"
    picked = f"SELECT 1 FROM pairs JOIN picks ON picks.id = pick_id WHERE step_id IN ({since})"
    same_pair = "pairs.topic_id = judgments.topic_id AND pairs.doc_id = judgments.doc_id"
    _refuse_if_judged(store, past, f"EXISTS ({picked} AND {same_pair})")
    # Their results stay, since a reader may be half way through them.
    store.execute("UPDATE run_rows SET name = NULL WHERE import_id = ?", (past.id,))
    steps = store.column(f"{since} AND NOT withdrawn", {"time": past.finished_at})
    text = "Step {step} of the pool came later; withdraw it to drop their pairs."
    return [Message(text, step=step) for step in steps]


def _judgments(store: Store, past: PastImport) -> list[str]:
    _refuse_if_released(store, past)
    own = "FROM judgment_rows AS own WHERE own.import_id = :id"
    same_pair = "own.topic_id = judgments.topic_id AND own.doc_id = judgments.doc_id"
    decided = f"purpose = '{Purpose.ADJUDICATION}' AND EXISTS (SELECT 1 {own} AND {same_pair})"
    _refuse_if_judged(store, past, decided)
    _derive_again(store, store.column(f"SELECT DISTINCT topic_id {own}", {"id": past.id}))
    return []


def _known_grades(store: Store, past: PastImport) -> list[str]:
    own = "FROM known_grade_changes WHERE import_id = :id"
    is_own = f"(topic_id, doc_id) IN (SELECT topic_id, doc_id {own})"
    _refuse_if_judged(store, past, f"purpose = '{Purpose.CHECK}' AND {is_own}")
    store.execute(f"DELETE FROM known_grades WHERE {is_own}", {"id": past.id})
    store.execute(
        f"INSERT INTO known_grades SELECT topic_id, doc_id, old_grade {own} AND old_grade NOT NULL",
        {"id": past.id},
    )
    _derive_again(store, store.column(f"SELECT DISTINCT topic_id {own}", {"id": past.id}))
    return []


def _classes(store: Store, _: PastImport) -> list[str]:
    """No judgment depends on a class, and a release keeps the grades that it froze."""
    store.mark_stale()
    return [Message("Pairs that only took a grade from their class are now unjudged.")]


def _refuse_if_released(store: Store, past: PastImport) -> None:
    if name := store.value("SELECT name FROM releases WHERE created_at >= ?", (past.finished_at,)):
        raise WorkbenchError(
            "the release {name} rests on this import, so it stays; instead withdraw the run or "
            "exclude the assessor",
            name=quoted(name),
        )


def _derive_again(store: Store, topic_ids: list[str]) -> None:
    """Pairs and topics that only the import had brought go with it."""
    store.execute_many(
        "DELETE FROM pairs WHERE topic_id = ?1 AND pick_id IS NULL AND doc_id NOT IN ("
        "SELECT doc_id FROM judgments WHERE topic_id = ?1 "
        "UNION SELECT doc_id FROM known_grades WHERE topic_id = ?1 "
        "UNION SELECT doc_id FROM queues WHERE topic_id = ?1)",
        [(topic_id,) for topic_id in topic_ids],
    )
    store.mark_stale(topic_ids)
    _remove_unused_topics(store, topic_ids)


def _remove_unused_topics(store: Store, topic_ids: Iterable[str]) -> None:
    referring = store.rows(
        'SELECT t.name, key."from" FROM sqlite_master t, pragma_foreign_key_list(t.name) key '
        "WHERE t.type = 'table' AND key.\"table\" = 'topics'"
    )
    unused = set(topic_ids).intersection(store.column("SELECT id FROM topics WHERE title IS NULL"))
    for table, column in [*referring, ("judgments", "topic_id")]:
        unused.difference_update(store.column(f"SELECT DISTINCT {column} FROM {table}"))
    ids = [(topic_id,) for topic_id in unused]
    store.execute_many("DELETE FROM topics WHERE id = ?", ids)


class _Kind(NamedTuple):
    contents: str  # SQL for each import's id, its number of rows and one of them
    take_back: Callable[[Store, PastImport], list[str]]
    later_import: str = ""  # SQL for one that replaced what import :id had added


def _replaced_in(table: str, key: str) -> str:
    return (
        f"SELECT later.import_id FROM {table} later JOIN {table} own USING ({key}) "
        f"WHERE own.import_id = :id AND later.import_id IN {_LATER_IMPORTS} ORDER BY 1 DESC"
    )


_KINDS = {
    "topic": _Kind(
        "SELECT import_id, count(*), min(topic_id) FROM topic_changes",
        _topics,
        _replaced_in("topic_changes", "topic_id"),
    ),
    "document": _Kind(
        "SELECT import_id, count(*), (SELECT id FROM document_rows WHERE import_id = d.import_id) "
        "FROM document_rows d",
        _documents,
        _replaced_in("document_rows", "id"),
    ),
    "run": _Kind("SELECT import_id, count(*), min(name) FROM runs", _runs),
    "judgment": _Kind(
        "SELECT import_id, count(*), min(assessor) FROM judgment_rows WHERE import_id NOT NULL",
        _judgments,
    ),
    "class member": _Kind("SELECT import_id, size, example FROM class_imports", _classes),
    "known grade": _Kind(
        "SELECT import_id, count(*), min(doc_id) FROM known_grade_changes",
        _known_grades,
        _replaced_in("known_grade_changes", "topic_id, doc_id"),
    ),
}
