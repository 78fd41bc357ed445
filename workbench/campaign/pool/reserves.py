"""Drawing an adaptive step's picks into the pool, a few at a time, as assessors need them.

A reserve holds all that is left of a topic's budget, so nobody waits for the next fit.
"""

import json
from collections.abc import Sequence

from workbench.campaign.pool import pool_steps
from workbench.campaign.state.store import Store
from workbench.pooling.selection import as_picks

# An assessor with fewer pairs ahead than the first number is brought up to the second. A pair that
# is drawn can no longer profit from new grades, so both are small.
FEWEST_AHEAD = 3
MOST_AHEAD = 4
# A draw derives the whole topic again, and in a large pool a few more grades teach little.
_POOLED_FOR_EACH_EXTRA = 40
_MOST_EXTRA = 8

# Whether the topic `t` has budget left.
HAS_UNSPENT = "EXISTS (SELECT 1 FROM unspent WHERE topic_id = t.id)"


def to_come(store: Store) -> dict[str, int]:
    """For each topic with budget left, how many pairs are still to be chosen."""
    return dict(map(tuple, store.rows("SELECT * FROM pairs_to_come")))


def to_come_in(store: Store, topic_id: str) -> int:
    return store.value("SELECT max(to_come) FROM unspent WHERE topic_id = ?", (topic_id,)) or 0


def draw(store: Store, topic_id: str, count: int) -> bool:
    """Pool the next `count` or so readable pairs, inside a transaction. False if none came."""
    store.catch_up([topic_id])
    reserve = store.row(
        "SELECT * FROM unspent WHERE topic_id = ? ORDER BY step_id DESC", (topic_id,)
    )
    if reserve is None:
        return False
    pooled = set(
        store.column("SELECT doc_id FROM pairs WHERE topic_id = ? AND pooled", (topic_id,))
    )
    choices = [choice for choice in json.loads(reserve["choices"]) if choice[0] not in pooled]
    choices = choices[: reserve["to_come"]]
    count += min(len(pooled) // _POOLED_FOR_EACH_EXTRA, _MOST_EXTRA)
    drawn = choices[: _length_of_draw(store, topic_id, [doc_id for doc_id, _ in choices], count)]
    pool_steps.add_picks(store, reserve["step_id"], as_picks(topic_id, drawn, len(pooled)))
    store.catch_up([topic_id])
    return bool(drawn)


def _length_of_draw(store: Store, topic_id: str, doc_ids: Sequence[str], count: int) -> int:
    """Pairs that lack text enter the pool in their turn, and wait there.

    Where nothing more can be read, the budget is kept until text comes and not spent blindly.
    """
    readable = store.column(
        "SELECT key FROM json_each(:ids) WHERE (SELECT title NOT NULL OR NOT EXISTS "
        "(SELECT 1 FROM topics WHERE title NOT NULL) FROM topics WHERE topics.id = :topic) "
        "AND (NOT EXISTS (SELECT 1 FROM imports WHERE new_documents) OR (SELECT digest NOT NULL "
        "FROM documents WHERE documents.id = value ORDER BY import_id DESC LIMIT 1)) LIMIT :count",
        {"ids": json.dumps(doc_ids), "topic": topic_id, "count": count},
    )
    if readable:
        return int(readable[-1]) + 1
    is_waiting = "SELECT 1 FROM pairs WHERE topic_id = ? AND missing AND waiting"
    return 0 if store.value(is_waiting, (topic_id,)) else count
