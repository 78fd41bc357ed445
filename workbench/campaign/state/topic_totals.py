"""Each topic's sums over its pairs, kept so that nobody need read every pair to see progress."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from workbench.campaign.db.connection import Connection

FIGURES = (
    "pooled",
    "finished",
    "missing",
    "graded",
    "disputed",
    "unjudgeable",
    "waiting",
    "unfinished",
    "judgments",
    "model_labels",
)
_SUMS = ", ".join(f":sign * coalesce(sum({name}), 0)" for name in FIGURES)
_OF_TOPIC = f"INTO topic_totals SELECT :topic, {_SUMS} FROM pair_counts WHERE topic_id = :topic"
_ADD = (
    f"INSERT {_OF_TOPIC} AND doc_id IN (SELECT value FROM json_each(:documents)) "
    f"ON CONFLICT DO UPDATE SET {', '.join(f'{one} = {one} + excluded.{one}' for one in FIGURES)}"
)


def recount(store: Connection, topic_ids: Sequence[str]) -> None:
    store.execute_many(f"REPLACE {_OF_TOPIC}", [{"topic": id, "sign": 1} for id in topic_ids])


@contextmanager
def following(store: Connection, topic_id: str, doc_ids: Sequence[str]) -> Iterator[None]:
    """For a block that changes only these pairs, and should not pay for counting the others."""
    values = {"topic": topic_id, "documents": json.dumps(doc_ids)}
    store.execute(_ADD, values | {"sign": -1})
    yield
    store.execute(_ADD, values | {"sign": 1})
