"""An open campaign, whose derived `pairs` table is current whenever it is read."""

import re
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache

from workbench.campaign.db.connection import Connection, Parameters
from workbench.campaign.db.packing import digest
from workbench.campaign.state import pairs, stale_marks
from workbench.campaign.state.stale_marks import Cause

# The table, the views that are built on it, and the number that each derivation changes.
_DERIVED = re.compile(
    r"\b(pairs|live_pairs|unspent|pairs_to_come|revealed_pairs|standing_imported_copies|revision"
    r"|pair_counts|topic_totals)\b"
)


class Store(Connection):
    """A large change only marks topics stale as it commits, and they are derived afterwards.

    The writer does that next. If it was killed first, or is still at it, a query that reads pairs
    does it too. Only a query inside a transaction takes the pairs as they are.
    """

    # The desk turns this off, so that an assessor never waits for a coordinator's large change.
    catches_up = True
    _marked: frozenset[str] | None = None  # not None once the open transaction has marked any

    def execute(self, sql: str, parameters: Parameters = ()) -> sqlite3.Cursor:
        if self.catches_up and not self.connection.in_transaction and reads_pairs(sql):
            self.catch_up()
        return super().execute(sql, parameters)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with super().transaction():
            yield
        if self._marked is not None and not self.connection.in_transaction:
            marked, self._marked = self._marked, None
            self.catch_up(None if self.catches_up else marked)

    def mark_stale(self, topic_ids: Iterable[str]) -> None:
        """Mark a few topics, to be derived again after the commit. New ids are added."""
        if ids := list(topic_ids):
            self._marked = frozenset(ids).union(self._marked or ())
            stale_marks.add_and_mark(self, ids)

    def mark_many_stale(
        self,
        topic_ids: Sequence[str] | None = None,
        cause: Cause = Cause.ANY,
        import_id: int | None = None,
    ) -> None:
        """The same for any number of the campaign's topics, or all, in a few milliseconds."""
        self._marked = self._marked or frozenset()
        stale_marks.mark(self, topic_ids, cause, import_id)

    def unknown_topics(self, topic_ids: Iterable[str]) -> set[str]:
        return set(topic_ids).difference(self.column("SELECT id FROM topics"))

    def catch_up(self, only: Collection[str] | None = None) -> None:
        """Derive the pairs of every stale topic, or `only` of these."""
        was, self.catches_up = self.catches_up, False
        try:
            pairs.catch_up(self, only)
        finally:
            self.catches_up = was

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Every read in the block sees the same commit, with current pairs. It blocks nobody.

        Inside another snapshot, or a transaction, it joins that one.
        """
        if self.connection.in_transaction:
            yield
            return
        while True:
            self.catch_up()
            with self.reading():
                if not (
                    stale_marks.are_pending(self) or self.value("SELECT 1 FROM topics WHERE stale")
                ):
                    changes = self.connection.total_changes
                    yield
                    assert self.connection.total_changes == changes, "a snapshot keeps no write"
                    return

    def revision(self, after: str = "", last: str | None = None) -> bytes:
        """A digest of the revisions of all topics in play, or of those with `after < id <= last`.

        Read it in the same snapshot as whatever is cached by it.
        """
        sql = (
            "SELECT (SELECT lineage FROM commits), json_group_array(id), group_concat(revision), "
            "group_concat(nullif(stale, 0)), (SELECT max(id) FROM pending_marks) "
            f"FROM topics WHERE NOT dropped AND id > :after {'AND id <= :last' if last else ''}"
        )
        return digest(tuple(self.rows(sql, {"after": after, "last": last})[0]))

    def revisions(self) -> dict[str, int]:
        """For each topic in play, a number that changes whenever its pairs may have changed."""
        return dict(map(tuple, self.rows("SELECT id, revision FROM topics WHERE NOT dropped")))


@lru_cache(maxsize=1024)
def reads_pairs(sql: str) -> bool:
    return bool(_DERIVED.search(sql))
