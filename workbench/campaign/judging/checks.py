"""Spreading the pairs with known grades through a topic, so that none stands out by its place."""

from workbench.campaign.judging.eligibility import NOT_GRADED, NOT_QUEUED, Needs
from workbench.records import Purpose
from workbench.seeded import draw

_MOST_IN_A_SHARED_FILL = 1


def mixed_in(needs: Needs, topic_id: str, doc_ids: list[str]) -> list[tuple[str, Purpose]]:
    """These documents, which are about to be queued for a grade, and the checks now due."""
    mixed = [(doc_id, Purpose.GRADE) for doc_id in doc_ids]
    for doc_id in _due(needs, topic_id, len(doc_ids)):
        place = draw(needs.settings.seed, "check", topic_id, doc_id) * (len(mixed) + 1)
        mixed.insert(int(place), (doc_id, Purpose.CHECK))
    return mixed


def _due(needs: Needs, topic_id: str, handing: int) -> list[str]:
    """The fraction in a check's position says how far through the topic it belongs."""
    checks = needs.rows(
        "SELECT position - CAST(position AS INTEGER) AS share, doc_id FROM pairs p "
        f"WHERE topic_id = :topic AND {needs.free(Purpose.CHECK)} ORDER BY share",
        topic=topic_id,
    )
    if not checks:
        return []
    reached = _share_handed(needs, topic_id, handing)
    due = [doc_id for share, doc_id in checks if share <= reached]
    return due[:_MOST_IN_A_SHARED_FILL] if needs.settings.share_topics else due


def _share_handed(needs: Needs, topic_id: str, handing: int) -> float:
    """The share of the topic handed out so far: to this assessor or, if it is shared, to all."""
    free = needs.count_free(topic_id, Purpose.GRADE)
    count = "SELECT count(*) FROM pairs p WHERE topic_id = :topic AND pooled"
    if needs.settings.share_topics:
        before = needs.value(count, topic=topic_id) - free
    else:
        before = needs.value(f"{count} AND NOT ({NOT_GRADED} AND {NOT_QUEUED})", topic=topic_id)
    return float((before + handing) / (before + free + needs.to_come(topic_id)))
