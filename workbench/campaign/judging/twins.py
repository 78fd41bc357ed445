"""Dealing near-copies one after another, each beside the twin that the assessor saw before it.

Checks and second opinions are treated like any other pair, or they would stand out.
"""

import time
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from workbench.campaign.contents.people import Person
from workbench.campaign.judging.eligibility import AWAITED, Needs
from workbench.campaign.state import queue_entries, rounds
from workbench.campaign.state.pair_judgments import is_answer, newest, stored_judgments
from workbench.campaign.state.store import Store
from workbench.records import Judgment, Pair, Purpose
from workbench.seeded import draw

_QUEUE = f"""
    SELECT topic_id, doc_id, purpose, turn, iif(put_off OR {AWAITED}, NULL, group_id) AS group_id
    FROM queues JOIN pairs USING (topic_id, doc_id) LEFT JOIN near_copies USING (topic_id, doc_id)
    WHERE assessor = :me ORDER BY turn"""
_GROUPS_IN_QUEUE = """
    SELECT topic_id, doc_id, group_id FROM queues CROSS JOIN near_copies USING (topic_id, doc_id)
    WHERE assessor = ?"""
_GROUP = """SELECT doc_id FROM near_copies INDEXED BY near_copies_by_group
    WHERE topic_id = :topic AND group_id = :group"""


class Twin(NamedTuple):
    doc_id: str
    judgment: Judgment | None  # the assessor's own; None while it is ahead of them in the queue


def has_any(store: Store, pair: Pair) -> bool:
    return bool(store.value("SELECT 1 FROM near_copies WHERE topic_id = ? AND doc_id = ?", pair))


def are_queued(store: Store, assessor: Person) -> bool:
    return store.row(_GROUPS_IN_QUEUE, (assessor.name,)) is not None


def keep_together(needs: Needs, most: int) -> None:
    """Move each queued near-copy up behind the first of its group, with the group's free pairs.

    No group grows past `most`, so that nobody holds much of a shared topic.
    """
    store, me = needs.store, needs.assessor.name
    if needs.assessor.is_model or not are_queued(store, needs.assessor):
        return
    queued = needs.rows(_QUEUE)
    groups: dict[tuple[str, str | None, str | None], dict[str, Purpose]] = {}
    for topic_id, doc_id, purpose, _, group_id in queued:
        key = (topic_id, group_id, None if group_id else doc_id)
        groups.setdefault(key, {})[doc_id] = Purpose(purpose)
    for (topic_id, group_id, _), members in groups.items():
        if group_id and (room := most - len(members)) > 0:
            members |= _free_in(needs, topic_id, group_id, members, room)
    in_turn = ((key[0], *member) for key, members in groups.items() for member in members.items())
    store.execute_many(
        f"INSERT INTO queues ({queue_entries.COLUMNS}) VALUES (?, ?, ?, ?, ?, ?) "
        "ON CONFLICT DO UPDATE SET turn = excluded.turn WHERE turn != excluded.turn",
        [(me, *entry, turn, time.time()) for turn, entry in enumerate(in_turn, queued[0]["turn"])],
    )


def earlier(store: Store, assessor: Person, queued: Sequence[Pair]) -> dict[Pair, Twin]:
    """For each queued pair that has one: the twin before it, or else the one last answered."""
    rows = store.rows(_GROUPS_IN_QUEUE, (assessor.name,))
    group_of = {(topic_id, doc_id): (topic_id, group_id) for topic_id, doc_id, group_id in rows}
    found, last = {}, {}
    for pair in filter(group_of.__contains__, queued):
        group = group_of[pair]
        if group not in last:
            last[group] = _last_answered(store, assessor, *group, but=pair[1])
        if twin := last[group]:
            found[pair] = twin
        last[group] = Twin(pair[1], None)
    return found


def _free_in(
    needs: Needs, topic_id: str, group_id: str, members: dict[str, Purpose], room: int
) -> dict[str, Purpose]:
    is_second = Purpose.SECOND_OPINION in members.values()
    purposes = [Purpose.SECOND_OPINION] if is_second else [Purpose.GRADE, Purpose.CHECK]
    free: dict[str, Purpose] = {}
    for purpose in purposes if needs.may_continue(topic_id, purposes[0]) else ():
        rows = needs.rows(
            f"SELECT doc_id FROM pairs p WHERE topic_id = :topic AND doc_id IN ({_GROUP}) "
            f"AND {needs.free(purpose)} LIMIT :room",
            topic=topic_id,
            group=group_id,
            purpose=purpose,
            room=room,
        )
        free |= {doc_id: purpose for (doc_id,) in rows}
    # The seed and not the purpose gives the order, or a check would always come last.
    order = sorted(free, key=lambda id: draw(needs.settings.seed, "order", topic_id, id))
    return {doc_id: free[doc_id] for doc_id in order[:room]}


def _last_answered(
    store: Store, assessor: Person, topic_id: str, group_id: str, but: str
) -> Twin | None:
    """An answer from an earlier round is left out, since a new round starts afresh."""
    own = stored_judgments(
        store,
        f"topic_id = :topic AND doc_id IN ({_GROUP}) AND doc_id != :but AND +assessor = :me "
        f"AND purpose != '{Purpose.ADJUDICATION}'",
        {"topic": topic_id, "group": group_id, "but": but, "me": assessor.name},
    )
    latest = [newest(of_one) for _, of_one in groupby(own, lambda one: one.doc_id)]
    answer = newest(one for one in latest if one and is_answer(one))
    if answer and answer.round >= rounds.of_pair(store, (topic_id, answer.doc_id)):
        return Twin(answer.doc_id, answer)
    return None
