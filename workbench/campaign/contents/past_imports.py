"""The imports that a campaign holds, and taking one back."""

import json
import time
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from workbench.campaign.contents.batched_import import clear_unfinished
from workbench.campaign.contents.topics import drop_strays
from workbench.campaign.state import stale_marks
from workbench.campaign.state.pair_judgments import last_judgment_id
from workbench.campaign.state.store import Store
from workbench.errors import NotFoundError, WorkbenchError
from workbench.messages import Message, Remedy, counted, quoted
from workbench.records import Pair, Purpose
from workbench.tables import Table

# The judgments past id :after that came after import :id, which finished at :time. The limit keeps
# SQLite from going through a condition's own rows instead, which may be many more.
_LATER = """FROM (SELECT * FROM judgments WHERE id > :after LIMIT -1) AS judgments
    WHERE (import_id > :id OR (import_id IS NULL AND made_at >= :time))"""
_LATER_STEPS = "SELECT id FROM pool_steps WHERE created_at >= :time AND strategy != 'file'"
_SAME_PAIR = "own.topic_id = judgments.topic_id AND own.doc_id = judgments.doc_id"
_OWN_KNOWN_GRADES = "FROM known_grade_changes WHERE import_id = :id"
_HAS_OWN_KNOWN_GRADE = f"(topic_id, doc_id) IN (SELECT topic_id, doc_id {_OWN_KNOWN_GRADES})"
_OWN_TOPICS = "SELECT topic_id FROM topic_changes WHERE import_id = :id"
_WITHOUT_TEXT = "FROM topics WHERE title IS NULL AND id IN (SELECT value FROM json_each(?))"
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


class _Touched(NamedTuple):
    """The topics in which an import added something."""

    ids: list[str]
    unpooled: list[str]  # which alone can go with it


def note_known_grades(store: Store, changed: Sequence[Pair]) -> None:
    """Call this in the transaction that imports the grades, before they are written."""
    if changed:
        import_id = store.insert("imports", active_at=time.time(), finished_at=time.time())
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
    finished = "SELECT id FROM imports WHERE finished_at IS NOT NULL"
    while True:
        # The slow reading is done first, so that only what has come since is read under the lock.
        with store.snapshot():
            imports, last = store.column(finished), last_judgment_id(store)
            past = _removable(store, import_id)
            kind = _KINDS[past.noun]
            ids = store.column(kind.topics, {"id": past.id}) if kind.topics else []
            touched = _Touched(ids, _unpooled(store, ids))
        with store.transaction():
            if store.column(finished) == imports:
                _refuse_if_needed(store, past, after=last)
                store.execute(
                    "UPDATE imports SET finished_at = NULL, new_documents = 0, taken_back_at = ? "
                    "WHERE id = ?",
                    (time.time(), import_id),
                )
                remarks = kind.take_back(store, past, touched)
                break
    clear_unfinished(store, import_id)
    return [Message("Took back {what}.", what=past.message), *remarks]


def _removable(store: Store, import_id: int) -> PastImport:
    past = next((one for one in listing(store) if one.id == import_id), None)
    if past is None:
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
    _refuse_if_needed(store, past)
    return past


def _unpooled(store: Store, topic_ids: Sequence[str]) -> list[str]:
    sql = "SELECT value FROM json_each(?) WHERE value NOT IN (SELECT topic_id FROM picks)"
    return store.column(sql, (json.dumps(topic_ids),))


def _refuse_if_needed(store: Store, past: PastImport, after: int = 0) -> None:
    kind = _KINDS[past.noun]
    if kind.is_released:
        _refuse_if_released(store, past)
    sql = f"SELECT topic_id, doc_id, assessor {_LATER} AND {kind.dependent}"
    if row := store.row(sql, {"id": past.id, "time": past.finished_at, "after": after}):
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


def _topics(store: Store, past: PastImport, touched: _Touched) -> list[str]:
    restored = store.execute(
        "UPDATE topics SET title = old_title, fields = old_fields FROM topic_changes AS change "
        "WHERE import_id = ? AND id = topic_id "
        "AND (topics.title, topics.fields) = (change.title, change.fields)",
        (past.id,),
    ).rowcount
    _remove_unused_topics(store, touched.unpooled)
    drop_strays(store)
    store.mark_many_stale()  # with the last text gone, no topic waits for one
    edited = past.size - restored
    remark = Message("Kept the text of {topics} edited since.", topics=counted(edited, "topic"))
    return [remark] if edited else []


def _documents(store: Store, past: PastImport, _: _Touched) -> list[str]:
    store.execute("UPDATE imports SET abandoned = 1 WHERE id = ?", (past.id,))
    store.mark_many_stale()
    return []


def _runs(store: Store, past: PastImport, _: _Touched) -> list[str]:
    # Their results stay, since a reader may be half way through them.
    store.execute("UPDATE run_rows SET name = NULL WHERE import_id = ?", (past.id,))
    steps = store.column(f"{_LATER_STEPS} AND NOT withdrawn", {"time": past.finished_at})
    text = "Step {step} of the pool came later; withdraw it to drop their pairs."
    return [Message(text, step=step) for step in steps]


def _judgments(store: Store, _: PastImport, touched: _Touched) -> list[str]:
    _derive_again(store, touched)
    return []


def _known_grades(store: Store, past: PastImport, touched: _Touched) -> list[str]:
    store.execute(f"DELETE FROM known_grades WHERE {_HAS_OWN_KNOWN_GRADE}", {"id": past.id})
    store.execute(
        "INSERT INTO known_grades "
        f"SELECT topic_id, doc_id, old_grade {_OWN_KNOWN_GRADES} AND old_grade NOT NULL",
        {"id": past.id},
    )
    _derive_again(store, touched)
    return []


def _classes(store: Store, *_: object) -> list[str]:
    """No judgment depends on a class, and a release keeps the grades that it froze."""
    store.mark_many_stale()
    return [Message("Pairs that only took a grade from their class are now unjudged.")]


def _refuse_if_released(store: Store, past: PastImport) -> None:
    if name := store.value("SELECT name FROM releases WHERE created_at >= ?", (past.finished_at,)):
        raise WorkbenchError(
            "the release {name} rests on this import, so it stays; instead withdraw the run or "
            "exclude the assessor",
            name=quoted(name),
        )


def _derive_again(store: Store, touched: _Touched) -> None:
    """Pairs and topics that only the import had brought go with it."""
    store.mark_many_stale(touched.ids, stale_marks.Cause.TAKEN_BACK)
    textless = store.column(f"SELECT id {_WITHOUT_TEXT}", (json.dumps(touched.unpooled),))
    stale_marks.drop_orphans(store, textless)
    _remove_unused_topics(store, textless)


def _remove_unused_topics(store: Store, topic_ids: Sequence[str]) -> None:
    referring = store.rows(
        'SELECT t.name, key."from" FROM sqlite_master t, pragma_foreign_key_list(t.name) key '
        "WHERE t.type = 'table' AND key.\"table\" = 'topics'"
    )
    unused = " ".join(f"AND id NOT IN (SELECT {key} FROM {table})" for table, key in referring)
    # An import that is under way counts too, as it may have seen that the topic is there.
    judged = (
        "SELECT 1 FROM judgment_rows LEFT JOIN imports ON imports.id = import_id "
        "WHERE topic_id = topics.id AND taken_back_at IS NULL"
    )
    sql = f"DELETE {_WITHOUT_TEXT} {unused} AND NOT EXISTS ({judged})"
    store.execute(sql, (json.dumps(topic_ids),))


class _Kind(NamedTuple):
    contents: str  # SQL for each import's id, its number of rows and one of them
    take_back: Callable[[Store, PastImport, _Touched], list[str]]
    dependent: str = "0"  # the condition on a later judgment that depends on import :id
    topics: str = ""  # SQL for the topics that it touched
    later_import: str = ""  # SQL for one that replaced what it had added
    is_released: bool = False  # whether a later release rests on it


def _replaced_in(table: str, key: str) -> str:
    return (
        f"SELECT later.import_id FROM {table} later JOIN {table} own USING ({key}) "
        f"WHERE own.import_id = :id AND later.import_id IN {_LATER_IMPORTS} ORDER BY 1 DESC"
    )


_KINDS = {
    "topic": _Kind(
        "SELECT import_id, count(*), min(topic_id) FROM topic_changes",
        _topics,
        dependent=f"topic_id IN ({_OWN_TOPICS})",
        topics=_OWN_TOPICS,
        later_import=_replaced_in("topic_changes", "topic_id"),
    ),
    "document": _Kind(
        "SELECT import_id, count(*), (SELECT id FROM document_rows WHERE import_id = d.import_id) "
        "FROM document_rows d",
        _documents,
        dependent="EXISTS (SELECT 1 FROM document_rows d WHERE d.id = doc_id AND import_id = :id)",
        later_import=_replaced_in("document_rows", "id"),
    ),
    "run": _Kind(
        "SELECT import_id, count(*), min(name) FROM runs",
        _runs,
        dependent="EXISTS (SELECT 1 FROM pairs AS own JOIN picks ON picks.id = pick_id "
        f"WHERE step_id IN ({_LATER_STEPS}) AND {_SAME_PAIR})",
        is_released=True,
    ),
    "judgment": _Kind(
        "SELECT import_id, count(*), min(assessor) FROM judgment_rows WHERE import_id NOT NULL",
        _judgments,
        dependent=f"purpose = '{Purpose.ADJUDICATION}' AND EXISTS ("
        f"SELECT 1 FROM judgment_rows AS own WHERE own.import_id = :id AND {_SAME_PAIR})",
        topics="SELECT DISTINCT topic_id FROM judgment_rows WHERE import_id = :id",
        is_released=True,
    ),
    "class member": _Kind("SELECT import_id, size, example FROM class_imports", _classes),
    "known grade": _Kind(
        "SELECT import_id, count(*), min(doc_id) FROM known_grade_changes",
        _known_grades,
        dependent=f"purpose = '{Purpose.CHECK}' AND {_HAS_OWN_KNOWN_GRADE}",
        topics=f"SELECT DISTINCT topic_id {_OWN_KNOWN_GRADES}",
        later_import=_replaced_in("known_grade_changes", "topic_id, doc_id"),
    ),
}
