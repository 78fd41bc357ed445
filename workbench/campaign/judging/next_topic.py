"""Which topic an assessor goes to next, and for what."""

from typing import NamedTuple

from workbench.campaign.judging import assignments
from workbench.campaign.judging.eligibility import MINE, NOT_GIVEN_BACK, PLACES_TAKEN, Needs
from workbench.campaign.pool import reserves
from workbench.records import Purpose

# A condition on the topic `t`.
_FINISHED = f"""NOT EXISTS (SELECT 1 FROM pairs WHERE topic_id = t.id AND missing AND NOT waiting)
    AND NOT {reserves.HAS_UNSPENT}"""


class _Offer(NamedTuple):
    """One kind of work: pairs that need this purpose, in topics that meet this condition."""

    purpose: Purpose
    topics: str
    takes_a_place: bool = False


_OWNED_OFFERS = (
    _Offer(Purpose.GRADE, MINE),
    _Offer(Purpose.SECOND_OPINION, f"owner != :me AND {_FINISHED}"),
    # Joining a topic that is under way comes first, so that disagreement shows early.
    _Offer(Purpose.GRADE, f"{PLACES_TAKEN} BETWEEN 1 AND :overlap - 1", takes_a_place=True),
    _Offer(Purpose.GRADE, f"{PLACES_TAKEN} = 0", takes_a_place=True),
    _Offer(Purpose.SECOND_OPINION, "owner != :me"),
)
_SHARED_OFFERS = (
    _Offer(Purpose.GRADE, MINE),
    _Offer(Purpose.SECOND_OPINION, _FINISHED),
    _Offer(Purpose.GRADE, "1"),
)
_MODEL_OFFERS = (_Offer(Purpose.GRADE, "1"),)


def take_first(needs: Needs) -> tuple[str, Purpose] | None:
    """The topic and purpose of the first offer that has work, inside a transaction."""
    offers = _SHARED_OFFERS if needs.settings.share_topics else _OWNED_OFFERS
    for offer in _MODEL_OFFERS if needs.assessor.is_model else offers:
        if (topic_id := _first_topic(needs, offer)) is not None:
            if offer.takes_a_place and not needs.looks_first:
                assignments.take(needs.store, topic_id, needs.assessor.name)
            return topic_id, offer.purpose
    return None


def _first_topic(needs: Needs, offer: _Offer) -> str | None:
    may_draw = offer.purpose == Purpose.GRADE and not needs.assessor.is_model
    sql = (
        f"SELECT id FROM topics t WHERE id > :after AND NOT dropped AND NOT stale "
        f"AND {offer.topics} AND {NOT_GIVEN_BACK} "
        "AND (EXISTS (SELECT 1 FROM pairs p WHERE topic_id = t.id "
        f"AND {needs.free(offer.purpose)}) OR :may_draw AND {reserves.HAS_UNSPENT}) "
        "ORDER BY id LIMIT 1"
    )
    topic_id = ""
    while topic_id := needs.value(sql, purpose=offer.purpose, may_draw=may_draw, after=topic_id):
        if not may_draw or needs.draw(topic_id, reserves.FEWEST_AHEAD):
            return str(topic_id)
    return None
