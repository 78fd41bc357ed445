"""Each assessor's next pairs. A queue is stored, so that asking again gives the same pairs.

`next_topic` chooses the topic, `eligibility` says which of its pairs are free, and `checks` adds
pairs with known grades. The pairs that a verdict waits for come before all these, by `shortlist`.
`twins` keeps near-copies together.
"""

import time
from collections.abc import Iterable

from workbench.campaign.contents import near_copies
from workbench.campaign.contents.people import Person
from workbench.campaign.db.connection import Row
from workbench.campaign.judging import assignments, checks, next_topic, practice, shortlist, twins
from workbench.campaign.judging.eligibility import AWAITED, NOT_SEEN, Needs
from workbench.campaign.pool import reserves
from workbench.campaign.state import queue_entries, stale_marks
from workbench.campaign.state.queue_entries import COLUMNS
from workbench.campaign.state.store import Store
from workbench.records import Pair, Purpose

# A queue is filled to the second number when it falls below the first. In shared topics it is
# short, because what one assessor holds another cannot judge.
_OWNED_SIZES = (10, 24)
_SHARED_SIZES = (3, 6)
_PURPOSES = (Purpose.GRADE, Purpose.SECOND_OPINION, Purpose.CHECK)


def next_pairs(store: Store, assessor: Person, limit: int) -> list[Pair]:
    """What the assessor should judge next; nothing when there is no work for them."""
    if assessor.excluded or practice.is_due(store, assessor.name):
        return []
    queue = _Queue(store, assessor)
    queued = queue.read()
    if queue.next_visit(queued):
        queued = queue.take_from_shortlist()
    if not _ahead(queued) or queue.topic_to_draw_from(queued):
        queued = queue.restock()
    if practice.search_for_copies(store, assessor.name, (row["topic_id"] for row in queued)):
        return next_pairs(store, assessor, limit)
    wanted = [row for row in queued if row["wanted"]]
    # The desk goes straight on to what it has loaded ahead, before it hears of the next topic.
    wanted = [row for row in wanted if row["put_off"] < 2] or wanted
    found = [(row["topic_id"], row["doc_id"]) for row in wanted]
    if wanted and wanted[0]["put_off"] and not wanted[0]["came_back"]:
        with store.transaction():
            sql = f"UPDATE queues SET came_back = 1 WHERE {queue_entries.ONE}"
            store.execute(sql, (*found[0], assessor.name))
    return found[:limit]


def put_off(store: Store, assessor: Person, pair: Pair, client_id: str | None = None) -> None:
    """Move a pair to the end of its topic or, the second time, to the end of all work.

    A retry counts once. With no id, it is a retry until the pair has come round again.
    """
    is_new = "NOT put_off OR iif(? IS NULL, came_back, later_id IS NOT ?)"
    with store.transaction():
        store.execute(
            "UPDATE queues SET put_off = put_off + 1, later_id = ?, came_back = 0 "
            f"WHERE {queue_entries.ONE} AND ({is_new})",
            (client_id, *pair, assessor.name, client_id, client_id),
        )
        _Queue(store, assessor).top_up()


def finish(store: Store, assessor: Person, pair: Pair) -> None:
    """Take a judged pair out of the queue, and keep the queue stocked from the same topic."""
    queue = _Queue(store, assessor)
    if queue.needs.is_looking_at(pair[0]):
        assignments.take(store, pair[0], assessor.name)
    queue.top_up()
    queue_entries.forget(store, queue_entries.ONE, (*pair, assessor.name))


def put_back(store: Store, assessor: Person, pair: Pair, purpose: Purpose) -> None:
    """After an undo, the pair comes next."""
    store.execute(
        f"REPLACE INTO queues ({COLUMNS}) SELECT ?, ?, ?, ?, coalesce(min(turn), 0) - 1, ? "
        "FROM queues WHERE assessor = ?",
        (assessor.name, *pair, purpose, time.time(), assessor.name),
    )


def bring_twins_together(store: Store, assessor: Person, topic_id: str) -> bool:
    """Search a topic in the queue, and say whether the queue holds a near-copy.

    The desk asks for this by itself, so that no save and no next pair waits for a search.
    """
    queue = _Queue(store, assessor)
    if any(row["topic_id"] == topic_id for row in queue.read()):
        near_copies.search(store, [topic_id])
    if found := twins.are_queued(store, assessor):
        with store.transaction():
            twins.keep_together(queue.needs, queue.full)
    return found


def judged_and_left(store: Store, assessor: Person, topic_id: str) -> tuple[int, int]:
    """How many of the topic's pairs the assessor has judged in this round, and has to go."""
    queue = _Queue(store, assessor)
    judged = f"SELECT count(*) FROM pairs WHERE topic_id = :topic AND NOT ({NOT_SEEN})"
    return queue.needs.value(judged, topic=topic_id), queue.left_in(topic_id)


def _ahead(queued: Iterable[Row]) -> int:
    return sum(bool(row["wanted"]) and not row["put_off"] for row in queued)


class _Queue:
    def __init__(self, store: Store, assessor: Person) -> None:
        self.store, self.assessor, self.needs = store, assessor, Needs(store, assessor)
        self.shared = self.needs.settings.share_topics
        self.low, self.full = _SHARED_SIZES if self.shared else _OWNED_SIZES

    def read(self) -> list[Row]:
        """`wanted` is false where the pair was withdrawn, or judged elsewhere, after handing."""
        cases = " ".join(f"WHEN '{one}' THEN {self.needs.wanted(one)}" for one in _PURPOSES)
        return self.needs.rows(
            "SELECT topic_id, doc_id, purpose, turn, put_off, came_back, position, "
            f"{AWAITED} AS awaited, "
            f"NOT dropped AND {self.needs.not_overtaken()} AND CASE purpose {cases} END AS wanted "
            "FROM queues JOIN pairs p USING (topic_id, doc_id) JOIN topics t ON id = topic_id "
            "WHERE assessor = :me ORDER BY put_off, turn"
        )

    def next_visit(self, queued: list[Row]) -> tuple[str, list[str]] | None:
        """The shortlisted pairs that are due, if there are too few at the head of the queue."""
        ahead = [row for row in queued if row["wanted"] and not row["put_off"]]
        listed = [row for row in ahead if row["awaited"]]
        if len(listed) >= shortlist.FEWEST_AHEAD and ahead[-1]["awaited"]:
            return None
        return shortlist.next_visit(self.needs, listed[-1]["topic_id"] if listed else None)

    def take_from_shortlist(self) -> list[Row]:
        """Other work is set aside, and handed out again when the shortlist is done."""
        with self.store.transaction():
            others = f"assessor = :me AND NOT {shortlist.KEEPS_ITS_PLACE}"
            queue_entries.recall(self.store, others, {"me": self.assessor.name})
            while visit := self.next_visit(queued := self.read()):
                self._append(visit[0], [(doc_id, Purpose.GRADE) for doc_id in visit[1]])
        return queued

    def restock(self) -> list[Row]:
        """Stale topics are derived one at a time, the assessor's own first, until there is work.

        So nobody waits for the whole of a large change, or is given a topic that is out of date.
        """
        sql = """SELECT coalesce(
            (SELECT min(id) FROM assignments CROSS JOIN topics ON id = topic_id
                WHERE assessor = :me AND NOT given_back AND stale),
            (SELECT min(id) FROM topics WHERE stale))"""
        while True:
            stale_marks.spread(self.store)
            if stale_topic := self.needs.value(sql):
                self.store.catch_up([stale_topic])
            with self.store.transaction():
                if stale_marks.are_pending(self.store):
                    continue
                self.draw_ahead()
                self.find_work()
                is_all_current = not self.needs.value(sql)
            if _ahead(queued := self.read()) or is_all_current:
                return queued

    def top_up(self) -> None:
        queued = self.read()
        ahead = _ahead(queued)
        ordinary = [row for row in queued if row["purpose"] != Purpose.CHECK]
        if ordinary and ahead < self.low:
            last = max(ordinary, key=lambda row: row["turn"])
            if last["awaited"]:
                return
            topic_id, purpose = last["topic_id"], Purpose(last["purpose"])
            if self.needs.may_continue(topic_id, purpose):
                # A near-copy may have been brought forward from far on in the topic.
                is_twin = twins.has_any(self.store, (topic_id, last["doc_id"]))
                self._fill(topic_id, purpose, ahead, -1 if is_twin else last["position"])

    def topic_to_draw_from(self, queued: list[Row]) -> str | None:
        """The topic in hand, if little of it is queued and an adaptive step has more to give."""
        graded = [row for row in queued if row["purpose"] == Purpose.GRADE and not row["awaited"]]
        if not graded or _ahead(queued) >= reserves.FEWEST_AHEAD:
            return None
        topic_id: str = max(graded, key=lambda row: row["turn"])["topic_id"]
        return topic_id if self.needs.to_come(topic_id) else None

    def draw_ahead(self) -> None:
        queued = self.read()
        if topic_id := self.topic_to_draw_from(queued):
            self.needs.draw(topic_id, reserves.MOST_AHEAD - _ahead(queued))
            self._fill(topic_id, Purpose.GRADE, _ahead(queued))

    def find_work(self) -> None:
        """A new topic is taken only once the last is done, so nobody holds topics idle."""
        self.top_up()
        queued = self.read()
        for row in queued:
            if not row["wanted"]:
                key = (row["topic_id"], row["doc_id"], self.assessor.name)
                queue_entries.recall(self.store, queue_entries.ONE, key)
        is_busy = any(row["wanted"] and row["put_off"] < 2 for row in queued)
        if not is_busy and (taken := next_topic.take_first(self.needs)):
            self._fill(*taken, ahead=0)

    def left_in(self, topic_id: str) -> int:
        queued = [row for row in self.read() if row["topic_id"] == topic_id and row["wanted"]]
        if queued and all(row["awaited"] for row in queued):
            return len(queued)  # they move on when the verdict needs no more of this topic
        purposes = {Purpose(row["purpose"]) for row in queued}
        if Purpose.GRADE in purposes and not self.shared and not self.assessor.is_model:
            purposes.add(Purpose.CHECK)
        free = sum(self.needs.count_free(topic_id, purpose) for purpose in purposes)
        return len(queued) + free + self.needs.to_come(topic_id)

    def _fill(self, topic_id: str, purpose: Purpose, ahead: int, after: float = -1) -> None:
        room = self.full - ahead
        # Going on from the last pair handed out saves walking past all that is already judged.
        doc_ids = self.needs.first_free(topic_id, purpose, room, after)
        if not doc_ids and after >= 0:
            doc_ids = self.needs.first_free(topic_id, purpose, room, after=-1)
        if doc_ids and purpose == Purpose.GRADE and not self.assessor.is_model:
            found = checks.mixed_in(self.needs, topic_id, doc_ids)
        else:
            found = [(doc_id, purpose) for doc_id in doc_ids]
        self._append(topic_id, found)
        twins.keep_together(self.needs, self.full)

    def _append(self, topic_id: str, found: list[tuple[str, Purpose]]) -> None:
        last = self.needs.value("SELECT coalesce(max(turn), 0) FROM queues WHERE assessor = :me")
        self.store.execute_many(
            f"INSERT INTO queues ({COLUMNS}) VALUES (?, ?, ?, ?, ?, ?)",
            [
                (self.assessor.name, topic_id, doc_id, why, turn, time.time())
                for turn, (doc_id, why) in enumerate(found, start=last + 1)
            ],
        )
