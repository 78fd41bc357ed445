"""What practice leaves waiting for the coordinator."""

from workbench.campaign.state.store import Store
from workbench.records import Pair

# One assessor for each practice pair is enough to ask, which matters in a crowd.
_IS_REVEALED = """EXISTS (SELECT 1 FROM revealed_pairs
    WHERE topic_id = p.topic_id AND doc_id = p.doc_id AND assessor IN (
        SELECT min(assessor) FROM practice_answers GROUP BY topic_id, doc_id, digest))"""
# Those who could still be asked to grade the pair `p`.
_ABLE = """SELECT count(*) FROM people
    WHERE role != 'team' AND NOT is_model AND NOT excluded
    AND NOT instr(graded_by, char(9) || name || char(9))
    AND NOT EXISTS (SELECT 1 FROM revealed_pairs
        WHERE assessor = name AND topic_id = p.topic_id AND doc_id = p.doc_id)
    AND coalesce(
        (SELECT NOT given_back FROM assignments WHERE topic_id = p.topic_id AND assessor = name),
        role = 'assessor' AND invitation_hash NOT NULL AND (:shared OR :overlap > (
            SELECT count(*) FROM assignments WHERE topic_id = p.topic_id AND NOT given_back)))"""


def held_back(store: Store) -> list[str]:
    """The assessors who missed the pass mark."""
    return store.column(
        "SELECT name FROM trainees JOIN newcomers USING (name) JOIN people USING (name) "
        "WHERE outcome = 'failed' AND invitation_hash NOT NULL ORDER BY name"
    )


def stranded(store: Store) -> list[Pair]:
    """The pairs that cannot get their judgments, as too many of their assessors know the answer."""
    settings = store.settings
    rows = store.rows(
        "SELECT topic_id, doc_id FROM pairs p "
        "WHERE topic_id IN (SELECT topic_id FROM practice_answers) AND missing AND NOT waiting "
        f"AND {_IS_REVEALED} AND missing > ({_ABLE}) ORDER BY topic_id, doc_id",
        {"shared": settings.share_topics, "overlap": settings.overlap},
    )
    return list(map(tuple, rows))
