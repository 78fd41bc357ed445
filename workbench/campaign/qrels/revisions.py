"""A cache version for results that depend on the whole campaign."""

from collections.abc import Hashable

from workbench.campaign.contents import runs
from workbench.campaign.state.store import Store


def fingerprint(store: Store) -> Hashable:
    """Changes whenever the runs, the pool, the judgments or the settings do."""
    # An adaptive step that has picked nothing yet changes no topic's revision.
    steps = tuple(store.column("SELECT id FROM pool_steps WHERE NOT withdrawn ORDER BY id"))
    return store.revision(), steps, tuple(runs.listing(store)), store.settings
