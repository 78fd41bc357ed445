"""Handing out the pairs that a verdict waits for. They come first, whoever owns their topic."""

import time

from workbench.campaign.judging.eligibility import (
    AWAITED,
    NOT_GIVEN_BACK,
    NOT_GRADED,
    NOT_QUEUED,
    NOT_REVEALED,
    Needs,
)
from workbench.campaign.pool.settling import HOLD_SECONDS

# An assessor is given the next topic's pairs once fewer than this many are ahead of them.
FEWEST_AHEAD = 3
_MOST_AT_ONCE = 10

# A condition on a queued pair that it keeps its place. One that was undone must come next.
KEEPS_ITS_PLACE = f"""(put_off OR EXISTS (SELECT 1 FROM pairs
        WHERE topic_id = queues.topic_id AND doc_id = queues.doc_id AND {AWAITED})
    OR EXISTS (SELECT 1 FROM judgment_rows
        WHERE topic_id = queues.topic_id AND doc_id = queues.doc_id AND +assessor = :me))"""

_FREE = f"""FROM pairs p INDEXED BY shortlisted_pairs CROSS JOIN topics t ON t.id = p.topic_id
    WHERE {AWAITED} AND missing AND NOT waiting AND {NOT_GRADED} AND {NOT_QUEUED}
    AND {NOT_REVEALED} AND {NOT_GIVEN_BACK} AND NOT EXISTS (SELECT 1 FROM queues q
        WHERE topic_id = p.topic_id AND doc_id = p.doc_id AND handed_at > :since
        AND (SELECT NOT is_model AND NOT excluded FROM people WHERE name = q.assessor))"""


def next_visit(needs: Needs, topic_in_hand: str | None) -> tuple[str, list[str]] | None:
    """A topic and its free documents: the topic in hand if it has any, or else the earliest."""
    if needs.assessor.is_model:
        return None
    rows = needs.rows(
        f"SELECT topic_id, doc_id {_FREE} ORDER BY topic_id IS NOT :topic, shortlisted, position",
        topic=topic_in_hand,
        since=time.time() - HOLD_SECONDS,
    )
    if not rows:
        return None
    first = rows[0]["topic_id"]
    return first, [doc_id for topic_id, doc_id in rows if topic_id == first][:_MOST_AT_ONCE]
