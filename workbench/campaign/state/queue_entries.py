"""Why a pair was handed to somebody, remembered until they answer, even if it is recalled."""

from workbench.campaign.db.connection import Connection, Parameters
from workbench.records import Pair, Purpose

ONE = "topic_id = ? AND doc_id = ? AND assessor = ?"
COLUMNS = "assessor, topic_id, doc_id, purpose, turn, handed_at"
_TABLES = ("queues", "recalled")


def purpose_of(store: Connection, assessor: str, pair: Pair) -> Purpose | None:
    for table in _TABLES:
        if purpose := store.value(f"SELECT purpose FROM {table} WHERE {ONE}", (*pair, assessor)):
            return Purpose(purpose)
    return None


def recall(store: Connection, where: str, parameters: Parameters) -> None:
    """Take pairs out of the queues. A desk may still be showing them."""
    rows = f"SELECT topic_id, doc_id, assessor, purpose FROM queues WHERE {where}"
    store.execute(f"REPLACE INTO recalled {rows}", parameters)
    store.execute(f"DELETE FROM queues WHERE {where}", parameters)


def turn_into_grades(store: Connection, topic_id: str, assessor: str) -> None:
    """Recall the assessor's second opinions in a topic. One on its way will count as a grade."""
    where = "topic_id = ? AND assessor = ? AND purpose = ?"
    parameters = (topic_id, assessor, Purpose.SECOND_OPINION)
    recall(store, where, parameters)
    store.execute(f"UPDATE recalled SET purpose = ? WHERE {where}", (Purpose.GRADE, *parameters))


def forget(store: Connection, where: str, parameters: Parameters) -> None:
    for table in _TABLES:
        store.execute(f"DELETE FROM {table} WHERE {where}", parameters)
