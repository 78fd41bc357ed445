"""Which topic an assessor goes to next, and for what."""

from typing import NamedTuple

from workbench.campaign.judging import assignments
from workbench.campaign.judging.eligibility import MINE, NOT_GIVEN_BACK, PLACES_TAKEN, Needs
from workbench.campaign.pool import reserves
from workbench.records import Purpose

# A condition on the topic `t`.
_FINISHED = f"""NOT EXISTS (SELECT 1 FROM pairs WHERE topic_id = t.id AND missing AND NOT waiting)
    AND NOT {reserves.HAS_UNSPENT}"""


# Ids among which to look, each read in order from an index, since most topics may have no work.
_ALL = ("SELECT id FROM topics",)
_OPEN = (
    "SELECT topic_id AS id FROM topic_totals WHERE missing",
    "SELECT topic_id AS id FROM reserves",
)
_ASSIGNED_TO_ME = ("SELECT topic_id AS id FROM assignments WHERE assessor = :me",)
_UNDER_WAY = ("SELECT topic_id AS id FROM assignments WHERE :overlap > 1",)
_OWNED_BY_OTHERS = ("SELECT id FROM topics INDEXED BY owned_topics WHERE owner != :me",)
_WANT_OPINIONS = (
    "SELECT id FROM topics WHERE id IN (SELECT topic_id FROM pairs WHERE wants_second_opinion)",
)
_HAS_ROOM = f"{PLACES_TAKEN} BETWEEN 1 AND :overlap - 1"


class _Offer(NamedTuple):
    """One kind of work: pairs that need this purpose, in topics that meet this condition."""

    purpose: Purpose
    among: tuple[str, ...]
    topics: str = "1"
    takes_a_place: bool = False


_OWNED_OFFERS = (
    _Offer(Purpose.GRADE, _ASSIGNED_TO_ME, MINE),
    _Offer(Purpose.SECOND_OPINION, _OWNED_BY_OTHERS, _FINISHED),
    # Joining a topic that is under way comes first, so that disagreement shows early.
    _Offer(Purpose.GRADE, _UNDER_WAY, _HAS_ROOM, takes_a_place=True),
    _Offer(Purpose.GRADE, _OPEN, f"{PLACES_TAKEN} = 0", takes_a_place=True),
    _Offer(Purpose.SECOND_OPINION, _OWNED_BY_OTHERS),
)
_SHARED_OFFERS = (
    _Offer(Purpose.GRADE, _ASSIGNED_TO_ME, MINE),
    _Offer(Purpose.SECOND_OPINION, _WANT_OPINIONS, _FINISHED),
    _Offer(Purpose.GRADE, _OPEN),
)
_MODEL_OFFERS = (_Offer(Purpose.GRADE, _ALL),)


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
    conditions = (
        f"among.id > :after AND NOT dropped AND NOT stale AND {offer.topics} AND {NOT_GIVEN_BACK} "
        "AND (EXISTS (SELECT 1 FROM pairs p WHERE topic_id = t.id "
        f"AND {needs.free(offer.purpose)}) OR :may_draw AND {reserves.HAS_UNSPENT})"
    )
    firsts = " UNION ALL ".join(
        f"SELECT (SELECT t.id FROM ({ids}) AS among CROSS JOIN topics t ON t.id = among.id "
        f"WHERE {conditions} ORDER BY among.id LIMIT 1) AS id"
        for ids in offer.among
    )
    sql, topic_id = f"SELECT min(id) FROM ({firsts})", ""
    while topic_id := needs.value(sql, purpose=offer.purpose, may_draw=may_draw, after=topic_id):
        if not may_draw or needs.draw(topic_id, reserves.FEWEST_AHEAD):
            return str(topic_id)
    return None
