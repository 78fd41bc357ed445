"""Which pairs need an assessor, and which of those are free to be handed to them."""

import time
from typing import Any

from workbench.campaign.contents.people import Person, Role
from workbench.campaign.db.connection import Row
from workbench.campaign.pool import reserves
from workbench.campaign.state.pair_state import name_mark
from workbench.campaign.state.store import Store
from workbench.records import Purpose

_HOLD_SECONDS = 15 * 60

# Conditions on the topic `t`, for the assessor `:me`.
_MY_PLACE = "SELECT 1 FROM assignments WHERE topic_id = t.id AND assessor = :me"
MINE = f"EXISTS ({_MY_PLACE} AND NOT given_back)"
NOT_GIVEN_BACK = f"NOT EXISTS ({_MY_PLACE} AND given_back)"
PLACES_TAKEN = "(SELECT count(*) FROM assignments WHERE topic_id = t.id AND NOT given_back)"
_HAS_A_FREE_PLACE = f"({PLACES_TAKEN} < :overlap AND {NOT_GIVEN_BACK})"

# Conditions on the pair `p`.
NOT_GRADED = "NOT instr(graded_by, :mark)"
NOT_SEEN = f"{NOT_GRADED} AND NOT instr(checked_by, :mark)"
NOT_QUEUED = """NOT EXISTS (SELECT 1 FROM queues
    WHERE topic_id = p.topic_id AND doc_id = p.doc_id AND assessor = :me)"""
NOT_REVEALED = """NOT EXISTS (SELECT 1 FROM revealed_pairs
    WHERE assessor = :me AND topic_id = p.topic_id AND doc_id = p.doc_id)"""
# A verdict waits for its first answer, and `shortlist` alone hands it out.
AWAITED = "shortlisted AND grade IS NULL AND NOT unjudgeable"
_NEEDS_ME = {
    Purpose.GRADE: f"missing AND NOT waiting AND {NOT_GRADED}",
    Purpose.SECOND_OPINION: f"wants_second_opinion AND {NOT_SEEN}",
    Purpose.CHECK: f"known_grade IS NOT NULL AND NOT missing AND NOT waiting AND {NOT_SEEN}",
}
# A model labels the whole pool, and takes no work from people.
_NEEDS_A_MODEL = f"pooled AND NOT waiting AND copy_of IS NULL AND {NOT_GRADED}"

# Conditions on the queued pair `q`.
_HAS_A_PLACE = """EXISTS (SELECT 1 FROM assignments
    WHERE topic_id = q.topic_id AND assessor = q.assessor AND NOT given_back)"""
_NEEDS_NO_PLACE = f"(:shared OR q.purpose != '{Purpose.GRADE}')"
# A hold lapses, so that nobody who has left keeps work from the others. Where topics are owned,
# those of second opinions and of the topic's own assessors last.
_HOLD_IS_VALID = f"""(handed_at > :held_since
    OR NOT :shared AND (purpose != '{Purpose.GRADE}' OR {_HAS_A_PLACE}))"""
# A coordinator who has only looked at a topic holds nothing of it.
_IS_AT_WORK = f"""(role != '{Role.COORDINATOR}' OR {_HAS_A_PLACE} OR {_NEEDS_NO_PLACE}
    AND EXISTS (SELECT 1 FROM judgment_rows j WHERE j.assessor = q.assessor
        AND j.topic_id = q.topic_id AND j.made_at >= :held_since AND j.purpose = q.purpose))"""
_HOLDERS = f"""(SELECT count(*) FROM queues q
    WHERE topic_id = p.topic_id AND doc_id = p.doc_id AND purpose = :purpose AND {_HOLD_IS_VALID}
    AND NOT instr(graded_by, char(9) || assessor || char(9))
    AND (SELECT NOT is_model AND NOT excluded AND {_IS_AT_WORK}
        FROM people WHERE name = q.assessor))"""
_HAS_ROOM = {
    Purpose.GRADE: f"({AWAITED}) IS NOT TRUE AND missing > {_HOLDERS}",
    Purpose.SECOND_OPINION: f"NOT {_HOLDERS}",
    Purpose.CHECK: "1",
}


class Needs:
    """Queries for the pairs that need one assessor."""

    def __init__(self, store: Store, assessor: Person) -> None:
        self.store, self.assessor, self.settings = store, assessor, store.settings
        # A coordinator may only be looking, so they take a place with their first judgment.
        self.looks_first = assessor.role == Role.COORDINATOR and not self.settings.share_topics
        self._values = {
            "me": assessor.name,
            "mark": name_mark(assessor.name),
            "overlap": self.settings.overlap,
            "shared": self.settings.share_topics,
            "held_since": time.time() - _HOLD_SECONDS,
        }

    def rows(self, sql: str, **values: Any) -> list[Row]:
        """Run a query that is built from this module's conditions."""
        return self.store.rows(sql, self._values | values)

    def value(self, sql: str, **values: Any) -> Any:
        return self.store.value(sql, self._values | values)

    def wanted(self, purpose: Purpose) -> str:
        """The condition that the pair `p` needs this assessor."""
        if self.assessor.is_model:
            return _NEEDS_A_MODEL
        return f"{_NEEDS_ME[purpose]} AND {NOT_REVEALED}"

    def free(self, purpose: Purpose) -> str:
        """The same, where it is neither queued yet nor held by enough others. Takes `:purpose`."""
        has_room = "1" if self.assessor.is_model else _HAS_ROOM[purpose]
        return f"{self.wanted(purpose)} AND {NOT_QUEUED} AND {has_room}"

    def not_overtaken(self) -> str:
        """The condition on a queued pair that others have not filled its topic `t` meanwhile."""
        if not self.looks_first:
            return "1"
        return f"(purpose != '{Purpose.GRADE}' OR {AWAITED} OR {MINE} OR {_HAS_A_FREE_PLACE})"

    def is_looking_at(self, topic_id: str) -> bool:
        """Whether they were handed the topic's pairs, and its free place is not yet theirs."""
        sql = (
            f"SELECT 1 FROM topics t WHERE id = :topic AND NOT {MINE} AND {_HAS_A_FREE_PLACE} "
            "AND EXISTS (SELECT 1 FROM queues JOIN pairs USING (topic_id, doc_id) "
            "WHERE topic_id = t.id AND assessor = :me AND purpose = :purpose "
            "AND shortlisted IS NULL)"
        )
        return self.looks_first and bool(self.value(sql, topic=topic_id, purpose=Purpose.GRADE))

    def first_free(self, topic_id: str, purpose: Purpose, most: int, after: float) -> list[str]:
        """Documents in the order of judging, from past this position."""
        sql = (
            "SELECT doc_id FROM pairs p WHERE topic_id = :topic AND position > :after "
            f"AND {self.free(purpose)} ORDER BY position LIMIT :most"
        )
        rows = self.rows(sql, topic=topic_id, purpose=purpose, after=after, most=most)
        return [doc_id for (doc_id,) in rows]

    def count_free(self, topic_id: str, purpose: Purpose, most: int = -1) -> int:
        free = f"SELECT 1 FROM pairs p WHERE topic_id = :topic AND {self.free(purpose)} LIMIT :most"
        sql = f"SELECT count(*) FROM ({free})"
        return int(self.value(sql, topic=topic_id, purpose=purpose, most=most))

    def to_come(self, topic_id: str) -> int:
        """How many more pairs an adaptive step may choose for this assessor in the topic."""
        count = 0 if self.assessor.is_model else reserves.to_come_in(self.store, topic_id)
        return count if count and self.may_continue(topic_id, Purpose.GRADE) else 0

    def draw(self, topic_id: str, wanted: int) -> bool:
        """Draw from the reserve until so many pairs are free. Says whether any is."""
        while (free := self.count_free(topic_id, Purpose.GRADE, wanted)) < wanted:
            if not reserves.draw(self.store, topic_id, wanted - free):
                break
        return free > 0

    def may_continue(self, topic_id: str, purpose: Purpose) -> bool:
        if self.settings.share_topics or self.assessor.is_model:
            condition = NOT_GIVEN_BACK
        else:
            own = f"({MINE} OR {_HAS_A_FREE_PLACE})" if self.looks_first else MINE
            condition = own if purpose == Purpose.GRADE else f"{NOT_GIVEN_BACK} AND owner != :me"
        sql = f"SELECT 1 FROM topics t WHERE id = :topic AND NOT dropped AND {condition}"
        return bool(self.value(sql, topic=topic_id))
