"""The notes that assessors have written on their judgments, and which of them are new."""

from typing import NamedTuple

from workbench.campaign.state.store import Store
from workbench.records import Purpose

MOST_COUNTED = 1000

# Going through the people first skips the models, which give a reason with every label.
_NOTES = f"""FROM people CROSS JOIN standing_judgments noted ON assessor = name
    WHERE NOT is_model AND note != '' AND purpose != '{Purpose.ADJUDICATION}'"""
# A change of grade saves the note again, which does not make it news.
_IS_NEW = """noted.id > :read AND NOT EXISTS (SELECT 1 FROM judgments
    WHERE topic_id = noted.topic_id AND doc_id = noted.doc_id AND +id <= :read
    AND +assessor = noted.assessor AND +note = noted.note)"""


class Note(NamedTuple):
    id: int
    topic_id: str
    doc_id: str
    assessor: str
    grade: int | None
    cannot_judge: str
    note: str
    made_at: float
    is_new: bool


def listing(store: Store, reader: str) -> list[Note]:
    """The notes on the judgments that stand: the new ones, then the rest, each latest first."""
    rows = store.execute(
        f"SELECT {', '.join(Note._fields[:-1])}, {_IS_NEW} AS is_new {_NOTES} "
        "ORDER BY is_new DESC, id DESC",
        {"read": _last_read(store, reader)},
    )
    return list(map(Note._make, rows))


def count_new(store: Store, reader: str) -> int:
    """It stops at `MOST_COUNTED`, so that the overview never waits for it."""
    sql = f"SELECT count(*) FROM (SELECT 1 {_NOTES} AND {_IS_NEW} LIMIT {MOST_COUNTED})"
    return int(store.value(sql, {"read": _last_read(store, reader)}))


def mark_read(store: Store, reader: str, through: int) -> None:
    """Notes that came after the one with this id, as since the page was drawn, stay new."""
    with store.transaction():
        store.execute(
            "UPDATE people SET notes_read = max(notes_read, min(?, "
            "(SELECT coalesce(max(id), 0) FROM judgment_rows))) WHERE name = ?",
            (through, reader),
        )


def _last_read(store: Store, reader: str) -> int:
    return int(store.value("SELECT notes_read FROM people WHERE name = ?", (reader,)))
