"""Each assessor's next pairs. A queue is stored, so that asking again gives the same pairs."""

import time
from collections.abc import Iterable
from typing import Any, NamedTuple

from workbench.campaign import assignments, pairs, reserves
from workbench.campaign.pair_state import name_mark
from workbench.campaign.people import Person
from workbench.campaign.store import Row, Store
from workbench.records import Pair, Purpose

# A queue is filled to the second number when it falls below the first. In shared topics it is
# short, because what one assessor holds another cannot judge.
_QUEUE_SIZES = {"owned": (10, 24), "shared": (3, 6)}
_SHARED_HOLD_SECONDS = 15 * 60
_CHECKS_IN_A_SHARED_FILL = 1

_HELD_BY_OTHERS = """(SELECT count(*) FROM queues WHERE topic_id = p.topic_id
    AND doc_id = p.doc_id AND purpose = :purpose AND handed_at > :held_since
    AND NOT (SELECT is_model FROM people WHERE name = assessor))"""
_NOT_GRADED = "NOT instr(graded_by, :mark)"
_NOT_SEEN = f"{_NOT_GRADED} AND NOT instr(checked_by, :mark)"
# Whether the pair `p` needs the assessor `:me`, for each purpose.
_NEEDS_ME = {
    Purpose.GRADE: f"missing AND NOT waiting AND {_NOT_GRADED}",
    Purpose.SECOND_OPINION: f"wants_second_opinion AND {_NOT_SEEN}",
    Purpose.CHECK: f"known_grade IS NOT NULL AND NOT missing AND NOT waiting AND {_NOT_SEEN}",
}
_HAS_ROOM = {
    Purpose.GRADE: f"missing > {_HELD_BY_OTHERS}",
    Purpose.SECOND_OPINION: f"NOT {_HELD_BY_OTHERS}",
    Purpose.CHECK: "1",
}
# A model labels the whole pool, and takes no work from people.
_NEEDS_A_MODEL = f"pooled AND NOT waiting AND copy_of IS NULL AND {_NOT_GRADED}"
_NOT_QUEUED = """NOT EXISTS (SELECT 1 FROM queues
    WHERE topic_id = p.topic_id AND doc_id = p.doc_id AND assessor = :me)"""

# Conditions on the topic `t`.
_MY_PLACE = "SELECT 1 FROM assignments WHERE topic_id = t.id AND assessor = :me"
_PLACES_TAKEN = "(SELECT count(*) FROM assignments WHERE topic_id = t.id AND NOT given_back)"
_MINE = f"EXISTS ({_MY_PLACE} AND NOT given_back)"
_NOT_GIVEN_BACK = f"NOT EXISTS ({_MY_PLACE} AND given_back)"
_FINISHED = f"""NOT EXISTS (SELECT 1 FROM pairs WHERE topic_id = t.id AND missing AND NOT waiting)
    AND NOT {reserves.HAS_UNSPENT}"""


class _Offer(NamedTuple):
    """One kind of work: pairs that need this purpose, in topics that meet this condition."""

    purpose: Purpose
    topics: str
    takes_a_place: bool = False


_OWNED_OFFERS = (
    _Offer(Purpose.GRADE, _MINE),
    _Offer(Purpose.SECOND_OPINION, f"owner != :me AND {_FINISHED}"),
    # Joining a topic that is under way comes first, so that disagreement shows early.
    _Offer(Purpose.GRADE, f"{_PLACES_TAKEN} BETWEEN 1 AND :overlap - 1", takes_a_place=True),
    _Offer(Purpose.GRADE, f"{_PLACES_TAKEN} = 0", takes_a_place=True),
    _Offer(Purpose.SECOND_OPINION, "owner != :me"),
)
_SHARED_OFFERS = (
    _Offer(Purpose.GRADE, _MINE),
    _Offer(Purpose.SECOND_OPINION, _FINISHED),
    _Offer(Purpose.GRADE, "1"),
)
_MODEL_OFFERS = (_Offer(Purpose.GRADE, "1"),)


def next_pairs(store: Store, assessor: Person, limit: int) -> list[Pair]:
    """What the assessor should judge next; nothing when there is no work for them."""
    if assessor.excluded:
        return []
    queue = _Queue(store, assessor)
    queued = queue.read()
    if not _ahead(queued) or queue.topic_to_draw_from(queued):
        pairs.catch_up(store)
        with store.transaction():
            queue.draw_ahead()
            queue.find_work()
        queued = queue.read()
    return [(row["topic_id"], row["doc_id"]) for row in queued if row["wanted"]][:limit]


def put_off(store: Store, assessor: Person, pair: Pair) -> None:
    """Move a pair to the end of its topic or, the second time, to the end of all work."""
    with store.transaction():
        store.execute(
            "UPDATE queues SET put_off = put_off + 1 "
            "WHERE topic_id = ? AND doc_id = ? AND assessor = ?",
            (*pair, assessor.name),
        )
        _Queue(store, assessor).top_up()


def purpose_in_queue(store: Store, assessor: Person, pair: Pair) -> Purpose | None:
    sql = "SELECT purpose FROM queues WHERE topic_id = ? AND doc_id = ? AND assessor = ?"
    purpose = store.value(sql, (*pair, assessor.name))
    return None if purpose is None else Purpose(purpose)


def finish(store: Store, assessor: Person, pair: Pair) -> None:
    """Take a judged pair out of the queue, and keep the queue stocked from the same topic."""
    queue = _Queue(store, assessor)
    queue.top_up()
    queue.remove([pair])


def put_back(store: Store, assessor: Person, pair: Pair, purpose: Purpose) -> None:
    """After an undo, the pair comes next."""
    store.execute(
        "INSERT OR REPLACE INTO queues SELECT :me, :topic, :doc, :purpose, "
        "coalesce(min(turn), 0) - 1, 0, :now FROM queues WHERE assessor = :me",
        {
            "me": assessor.name,
            "topic": pair[0],
            "doc": pair[1],
            "purpose": purpose,
            "now": time.time(),
        },
    )


def judged_and_left(store: Store, assessor: Person, topic_id: str) -> tuple[int, int]:
    """How many of the topic's pairs the assessor has judged in this round, and has to go."""
    queue = _Queue(store, assessor)
    judged = f"SELECT count(*) FROM pairs WHERE topic_id = :topic AND NOT ({_NOT_SEEN})"
    return store.value(judged, {**queue.values, "topic": topic_id}), queue.left_in(topic_id)


def _ahead(queued: Iterable[Row]) -> int:
    return sum(bool(row["wanted"]) and not row["put_off"] for row in queued)


class _Queue:
    def __init__(self, store: Store, assessor: Person) -> None:
        settings = store.settings
        self.store, self.assessor, self.shared = store, assessor, settings.share_topics
        self.low, self.full = _QUEUE_SIZES["shared" if self.shared else "owned"]
        self.values: dict[str, Any] = {
            "me": assessor.name,
            "mark": name_mark(assessor.name),
            "overlap": settings.overlap,
            "held_since": time.time() - _SHARED_HOLD_SECONDS if self.shared else 0,
        }

    def read(self) -> list[Row]:
        """`wanted` is false where the pair was withdrawn, or judged elsewhere, after handing."""
        cases = " ".join(f"WHEN '{purpose}' THEN {self._needs(purpose)}" for purpose in _NEEDS_ME)
        return self.store.rows(
            f"SELECT topic_id, doc_id, purpose, turn, put_off, position, "
            f"NOT dropped AND CASE purpose {cases} END AS wanted "
            "FROM queues JOIN pairs USING (topic_id, doc_id) JOIN topics ON id = topic_id "
            "WHERE assessor = :me ORDER BY put_off, turn",
            self.values,
        )

    def remove(self, pairs_to_remove: Iterable[Pair]) -> None:
        self.store.execute_many(
            "DELETE FROM queues WHERE topic_id = ? AND doc_id = ? AND assessor = ?",
            [(*pair, self.assessor.name) for pair in pairs_to_remove],
        )

    def top_up(self) -> None:
        queued = self.read()
        ahead = _ahead(queued)
        ordinary = [row for row in queued if row["purpose"] != Purpose.CHECK]
        if ordinary and ahead < self.low:
            last = max(ordinary, key=lambda row: row["turn"])
            if self._may_continue(last["topic_id"], Purpose(last["purpose"])):
                self._fill(last["topic_id"], Purpose(last["purpose"]), ahead, last["position"])

    def topic_to_draw_from(self, queued: list[Row]) -> str | None:
        """The topic in hand, if little of it is queued and an adaptive step has more to give."""
        graded = [row for row in queued if row["purpose"] == Purpose.GRADE]
        if not graded or _ahead(queued) >= reserves.FEWEST_AHEAD or self.assessor.is_model:
            return None
        topic_id: str = max(graded, key=lambda row: row["turn"])["topic_id"]
        has_more = reserves.to_come_in(self.store, topic_id)
        return topic_id if has_more and self._may_continue(topic_id, Purpose.GRADE) else None

    def draw_ahead(self) -> None:
        queued = self.read()
        if topic_id := self.topic_to_draw_from(queued):
            self._draw(topic_id, reserves.MOST_AHEAD - _ahead(queued))
            self._fill(topic_id, Purpose.GRADE, _ahead(queued), after=-1)

    def find_work(self) -> None:
        """A new topic is taken only once the last is done, so nobody holds topics idle."""
        self.top_up()
        # Unwanted pairs stay until now, so that a late answer is still saved for its purpose.
        self.remove((row["topic_id"], row["doc_id"]) for row in self.read() if not row["wanted"])
        if any(row["put_off"] < 2 for row in self.read()):
            return
        offers = _SHARED_OFFERS if self.shared else _OWNED_OFFERS
        for offer in _MODEL_OFFERS if self.assessor.is_model else offers:
            if (topic_id := self._first_topic(offer)) is not None:
                if offer.takes_a_place:
                    assignments.take(self.store, topic_id, self.assessor.name)
                self._fill(topic_id, offer.purpose, ahead=0, after=-1)
                return

    def left_in(self, topic_id: str) -> int:
        queued = [row for row in self.read() if row["topic_id"] == topic_id and row["wanted"]]
        purposes = {Purpose(row["purpose"]) for row in queued}
        if Purpose.GRADE in purposes and not self.shared and not self.assessor.is_model:
            purposes.add(Purpose.CHECK)
        left = len(queued) + sum(self._count_free(topic_id, purpose) for purpose in purposes)
        to_come = 0 if self.assessor.is_model else reserves.to_come_in(self.store, topic_id)
        return left + (to_come if to_come and self._may_continue(topic_id, Purpose.GRADE) else 0)

    def _count_free(self, topic_id: str, purpose: Purpose, most: int = -1) -> int:
        sql = f"SELECT 1 FROM pairs p WHERE topic_id = :topic AND {self._free(purpose)} LIMIT :most"
        values = {**self.values, "topic": topic_id, "purpose": purpose, "most": most}
        return int(self.store.value(f"SELECT count(*) FROM ({sql})", values))

    def _draw(self, topic_id: str, wanted: int) -> bool:
        """Draw from the reserve until so many pairs are free. Says whether any is."""
        while (free := self._count_free(topic_id, Purpose.GRADE, wanted)) < wanted:
            if not reserves.draw(self.store, topic_id, wanted - free):
                break
        return free > 0

    def _first_topic(self, offer: _Offer) -> str | None:
        may_draw = offer.purpose == Purpose.GRADE and not self.assessor.is_model
        sql = (
            f"SELECT id FROM topics t WHERE id > :after AND NOT dropped AND {offer.topics} "
            f"AND {_NOT_GIVEN_BACK} AND (EXISTS (SELECT 1 FROM pairs p WHERE topic_id = t.id "
            f"AND {self._free(offer.purpose)}) OR :may_draw AND {reserves.HAS_UNSPENT}) "
            "ORDER BY id LIMIT 1"
        )
        values = {**self.values, "purpose": offer.purpose, "may_draw": may_draw}
        topic_id = ""
        while topic_id := self.store.value(sql, {**values, "after": topic_id}):
            if not may_draw or self._draw(topic_id, reserves.FEWEST_AHEAD):
                return str(topic_id)
        return None

    def _may_continue(self, topic_id: str, purpose: Purpose) -> bool:
        is_anyones = self.shared or self.assessor.is_model or purpose != Purpose.GRADE
        condition = _NOT_GIVEN_BACK if is_anyones else _MINE
        sql = f"SELECT 1 FROM topics t WHERE id = :topic AND NOT dropped AND {condition}"
        return bool(self.store.value(sql, {**self.values, "topic": topic_id}))

    def _fill(self, topic_id: str, purpose: Purpose, ahead: int, after: float) -> None:
        room = self.full - ahead
        # Going on from the last pair handed out saves walking past all that is already judged.
        found = self._candidates(topic_id, purpose, room, (after, float("inf")))
        found = found or self._candidates(topic_id, purpose, room, (-1, after))
        if found and purpose == Purpose.GRADE and not self.assessor.is_model:
            found += self._checks(topic_id, found[-1][0] if len(found) == room else float("inf"))
        turn = self.store.value(
            "SELECT coalesce(max(turn), 0) FROM queues WHERE assessor = :me", self.values
        )
        self.store.execute_many(
            "INSERT INTO queues VALUES (?, ?, ?, ?, ?, 0, ?)",
            [
                (self.assessor.name, topic_id, doc_id, why, turn + offset, time.time())
                for offset, (_, doc_id, why) in enumerate(sorted(found), start=1)
            ],
        )

    def _checks(self, topic_id: str, up_to: float) -> list[tuple[float, str, Purpose]]:
        """Pairs with known grades, which fall among the others by the same shuffle."""
        most = _CHECKS_IN_A_SHARED_FILL if self.shared else self.full
        return self._candidates(topic_id, Purpose.CHECK, most, (-1, up_to))

    def _candidates(
        self, topic_id: str, purpose: Purpose, most: int, span: tuple[float, float]
    ) -> list[tuple[float, str, Purpose]]:
        rows = self.store.rows(
            "SELECT position, doc_id FROM pairs p WHERE topic_id = :topic AND position > :after "
            f"AND position <= :up_to AND {self._free(purpose)} ORDER BY position LIMIT :most",
            {
                **self.values,
                "topic": topic_id,
                "purpose": purpose,
                "after": span[0],
                "up_to": span[1],
                "most": most,
            },
        )
        return [(position, doc_id, purpose) for position, doc_id in rows]

    def _needs(self, purpose: Purpose) -> str:
        return _NEEDS_A_MODEL if self.assessor.is_model else _NEEDS_ME[purpose]

    def _free(self, purpose: Purpose) -> str:
        has_room = "1" if self.assessor.is_model else _HAS_ROOM[purpose]
        return f"{self._needs(purpose)} AND {_NOT_QUEUED} AND {has_room}"
