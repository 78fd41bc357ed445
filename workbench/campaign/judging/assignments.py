"""Who works on which topic. The first to take a topic owns it, and their standard breaks ties."""

import json
import time
from collections.abc import Sequence

from workbench.campaign.contents import people, topics
from workbench.campaign.state import queue_entries, rounds
from workbench.campaign.state.store import Store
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
    queue_entries.turn_into_grades(store, topic_id, assessor)
    changed_hands = store.execute(
        "UPDATE topics SET owner = :assessor WHERE id = :topic AND NOT EXISTS ("
        "SELECT 1 FROM assignments WHERE topic_id = :topic AND assessor = owner "
        "AND NOT given_back)",
        {"topic": topic_id, "assessor": assessor},
    ).rowcount
    has_ties = "SELECT 1 FROM pairs WHERE topic_id = ? AND disputed"
    if changed_hands and store.value(has_ties, (topic_id,)):
        store.mark_stale([topic_id])


def give_back(store: Store, topic_id: str, assessor: str) -> None:
    """Free the topic for someone else. It is not offered to this assessor again."""
    with store.transaction():
        topics.require(store, topic_id)
        store.execute(
            "INSERT INTO assignments VALUES (?, ?, ?, 1) ON CONFLICT DO UPDATE SET given_back = 1",
            (topic_id, assessor, time.time()),
        )
        queue_entries.recall(store, "topic_id = ? AND assessor = ?", (topic_id, assessor))


def assignable(store: Store) -> list[str]:
    """Those who can be given a topic: no team or model, and nobody excluded or revoked."""
    return store.column(
        "SELECT name FROM people WHERE role != ? AND NOT is_model AND NOT excluded "
        "AND (invitation_hash NOT NULL OR console_hash NOT NULL OR NOT generation) ORDER BY name",
        (people.Role.TEAM,),
    )


def assign(store: Store, topic_id: str, assessors: Sequence[str]) -> None:
    """Hand the topic to just these assessors, the first as owner. With none, it is free to take."""
    with store.transaction():
        topics.require(store, topic_id)
        for name in assessors:
            _require_assignable(store, name)
        store.execute("DELETE FROM assignments WHERE topic_id = ?", (topic_id,))
        # Whoever stays keeps their queue, with what they had put off.
        others = "topic_id = ? AND purpose = ? AND assessor NOT IN (SELECT value FROM json_each(?))"
        queue_entries.recall(store, others, (topic_id, Purpose.GRADE, json.dumps(list(assessors))))
        for name in assessors:
            take(store, topic_id, name)


def reassign(store: Store, topic_id: str, assessors: Sequence[str]) -> None:
    """As `assign`, but where these leave places open, the topic's other assessors keep theirs.

    The old owner is the one replaced, unless the new owner was at work on the topic already.
    """
    with store.transaction():
        before = store.column(
            "SELECT assessor FROM assignments JOIN topics ON id = topic_id WHERE topic_id = ? "
            "AND NOT given_back ORDER BY assessor IS NOT owner, assigned_at",
            (topic_id,),
        )
        owner = topics.require(store, topic_id)["owner"]
        owner_stays = bool(assessors) and assessors[0] in before
        others = [one for one in before if one not in assessors and (owner_stays or one != owner)]
        open_places = max(store.settings.overlap - len(assessors), 0) if assessors else 0
        assign(store, topic_id, [*assessors, *others[:open_places]])


def judge_again(store: Store, topic_id: str, assessors: Sequence[str] = ()) -> None:
    """Start a new round. Each pair keeps its grade until the new round gives it another."""
    with store.transaction():
        topics.require(store, topic_id)
        rounds.reopen_topic(store, topic_id)
        assign(store, topic_id, assessors)


def _require_assignable(store: Store, name: str) -> None:
    person = people.named(store, name)
    if person.role == people.Role.TEAM or person.is_model or person.excluded:
        raise WorkbenchError(
            "{name!r} is a team, a model or excluded; assign the topic to someone else", name=name
        )
    if name not in assignable(store):
        raise WorkbenchError(
            "the link of {name!r} was revoked; give them a new one, or assign the topic to "
            "someone else",
            name=name,
        )
