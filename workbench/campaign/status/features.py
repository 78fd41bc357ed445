"""Which optional parts of the workbench a campaign uses. Pages ask often, so none reads much."""

from enum import Enum

from workbench.campaign.state.store import Store

_JUDGES = "SELECT 1 FROM people WHERE EXISTS (SELECT 1 FROM judgment_rows WHERE assessor = name)"


class Feature(Enum):
    """Each is a query that finds a row once the feature is in use."""

    DISPUTES = f"{_JUDGES} AND NOT is_model LIMIT 1 OFFSET 1"
    AGREEMENT = f"{_JUDGES} LIMIT 1 OFFSET 1"
    NOTES = """SELECT 1 FROM people CROSS JOIN judgment_rows ON assessor = name
        WHERE NOT is_model AND note != '' AND purpose != 'adjudication'"""
    PRACTICE = """SELECT 1 FROM practice_pairs UNION ALL SELECT 1 FROM people
        WHERE role = 'assessor' AND NOT is_model AND invitation_hash NOT NULL"""
    NEAR_COPIES = "SELECT 1 FROM near_copies"
    MODELS = "SELECT 1 FROM people WHERE is_model"
    TEAMS = """SELECT 1 FROM people WHERE role = 'team'
        UNION ALL SELECT 1 FROM runs WHERE team NOT NULL OR priority NOT NULL"""

    def is_used(self, store: Store) -> bool:
        return bool(store.value(f"SELECT EXISTS ({self.value})"))
