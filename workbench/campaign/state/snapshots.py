"""Reading a campaign as it stood at one moment, while judging goes on."""

from collections.abc import Iterator
from contextlib import contextmanager

from workbench.campaign.db.connection import Store
from workbench.campaign.state import pairs


@contextmanager
def snapshot(store: Store) -> Iterator[None]:
    """Every read in the block sees the same commit, with `pairs` up to date. It blocks nobody."""
    while True:
        pairs.catch_up(store)
        store.execute("BEGIN")
        try:
            if not store.value("SELECT 1 FROM topics WHERE stale"):
                yield
                return
        finally:
            store.connection.rollback()
