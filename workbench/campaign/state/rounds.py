"""Rounds of judging. A topic is judged again in a new round, and so can a single pair be."""

from collections.abc import Iterable

from workbench.campaign.db.connection import Connection
from workbench.campaign.state import queue_entries
from workbench.campaign.state.store import Store
from workbench.records import Pair, Purpose


def of_pair(store: Connection, pair: Pair) -> int:
    """The round in which a judgment of the pair would now be made."""
    number: int | None = store.value(
        "SELECT max(round) FROM (SELECT round FROM topics WHERE id = :topic "
        "UNION ALL SELECT round FROM pair_rounds WHERE topic_id = :topic AND doc_id = :doc)",
        {"topic": pair[0], "doc": pair[1]},
    )
    return number or 1


def reopen_topic(store: Store, topic_id: str) -> None:
    """Inside a transaction. Its round passes that of each pair that was reopened by itself."""
    store.execute(
        "UPDATE topics SET round = 1 + max(round, "
        "(SELECT coalesce(max(round), 0) FROM pair_rounds WHERE topic_id = id)) WHERE id = ?",
        (topic_id,),
    )
    store.mark_stale([topic_id])
    queue_entries.recall(store, "topic_id = ? AND purpose = ?", (topic_id, Purpose.GRADE))


def reopen_pairs(store: Store, pairs: Iterable[Pair]) -> None:
    """Inside a transaction."""
    for pair in pairs:
        raise_pair(store, pair, of_pair(store, pair) + 1)
        store.mark_stale([pair[0]])


def raise_pair(store: Connection, pair: Pair, round: int) -> None:
    if round > of_pair(store, pair):
        store.execute("REPLACE INTO pair_rounds VALUES (?, ?, ?)", (*pair, round))


def reopened_topics(store: Connection) -> set[str]:
    """Those in which some pair is past the first round."""
    sql = "SELECT id FROM topics WHERE round > 1 UNION SELECT topic_id FROM pair_rounds"
    return set(store.column(sql))
