"""Who works on which topic. The first to take a topic owns it, and their standard breaks ties."""

import time
from collections.abc import Sequence

from workbench.campaign import handouts, pairs, people, topics
from workbench.campaign.store import Store
from workbench.errors import WorkbenchError
from workbench.records import Purpose


def take(store: Store, topic_id: str, assessor: str) -> None:
    """Give the assessor a place on the topic, and make them its owner if no owner is at work."""
    store.execute(
        "INSERT INTO assignments (topic_id, assessor, assigned_at) VALUES (?, ?, ?) "
        "ON CONFLICT DO UPDATE SET given_back = 0, assigned_at = excluded.assigned_at",
        (topic_id, assessor, time.time()),
    )
    # What they were to give a second opinion on now needs their own grade.
    where = "topic_id = ? AND assessor = ? AND purpose = ?"
    handouts.forget(store, where, (topic_id, assessor, Purpose.SECOND_OPINION))
    changed_hands = store.execute(
        "UPDATE topics SET owner = :assessor WHERE id = :topic AND NOT EXISTS ("
        "SELECT 1 FROM assignments WHERE topic_id = :topic AND assessor = owner "
        "AND NOT given_back)",
        {"topic": topic_id, "assessor": assessor},
    ).rowcount
    has_ties = "SELECT 1 FROM pairs WHERE topic_id = ? AND disputed"
    if changed_hands and store.value(has_ties, (topic_id,)):
        pairs.mark_stale(store, [topic_id])


def give_back(store: Store, topic_id: str, assessor: str) -> None:
    """Free the topic for someone else. It is not offered to this assessor again."""
    with store.transaction():
        topics.require(store, topic_id)
        store.execute(
            "INSERT INTO assignments VALUES (?, ?, ?, 1) ON CONFLICT DO UPDATE SET given_back = 1",
            (topic_id, assessor, time.time()),
        )
        handouts.recall(store, "topic_id = ? AND assessor = ?", (topic_id, assessor))


def assign(store: Store, topic_id: str, assessors: Sequence[str]) -> None:
    """Hand the topic to these assessors, the first as owner. With none, it is free to take."""
    with store.transaction():
        topics.require(store, topic_id)
        store.execute("DELETE FROM assignments WHERE topic_id = ?", (topic_id,))
        handouts.recall(store, "topic_id = ? AND purpose = ?", (topic_id, Purpose.GRADE))
        for name in assessors:
            person = people.named(store, name)
            if person.role == people.Role.TEAM or person.is_model or person.excluded:
                raise WorkbenchError(
                    f"{name!r} is a team, a model or excluded; assign the topic to someone else"
                )
            take(store, topic_id, name)
    pairs.catch_up(store)


def judge_again(store: Store, topic_id: str, assessors: Sequence[str] = ()) -> None:
    """Start a new round. Each pair keeps its grade until the new round gives it another."""
    with store.transaction():
        topics.require(store, topic_id)
        store.execute("UPDATE topics SET round = round + 1 WHERE id = ?", (topic_id,))
        pairs.mark_stale(store, [topic_id])
        assign(store, topic_id, assessors)
