"""Everyone's grades, topic by topic, kept between calls: a new judgment costs only its topic."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property

from workbench.campaign.db.cache import Cache
from workbench.campaign.qrels import resolve
from workbench.campaign.state.pair_judgments import Standing, topic_standings
from workbench.campaign.state.store import Store
from workbench.records import Purpose


@dataclass(frozen=True, eq=False)
class TopicGrades:
    """Its mappings are by document id. It is equal only to itself, so it can serve as a basis."""

    id: str
    revision: int
    standings: dict[str, Standing]
    official: dict[str, int]  # in the order of the qrels
    copies: dict[str, list[str]]  # the identical documents that carry a document's grade
    known: dict[str, int]
    kept: Cache = field(default_factory=Cache)

    @cached_property
    def grades(self) -> dict[str, dict[str, int]]:
        """The grades that count for agreement, by assessor."""
        return {
            doc_id: standing.grades(Purpose.GRADE, Purpose.SECOND_OPINION)
            for doc_id, standing in self.standings.items()
        }

    def rows(self, doc_id: str, first_row: int) -> list[int]:
        """The rows of the official qrels that take this document's grade."""
        return [first_row + self._rows[one] for one in (doc_id, *self.copies.get(doc_id, ()))]

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {doc_id: row for row, doc_id in enumerate(self.official)}


@contextmanager
def snapshot(store: Store) -> Iterator[tuple[TopicGrades, ...]]:
    """The topics in play. Whatever else is read inside the block is of the same moment."""
    with store.snapshot():
        yield _topics(store)


def current(store: Store) -> tuple[TopicGrades, ...]:
    with snapshot(store) as topics:
        return topics


def _topics(store: Store) -> tuple[TopicGrades, ...]:
    revisions = store.revisions()
    shared: dict[str, TopicGrades] = store.cache.get("topics", None, dict)
    held = dict(shared)  # another thread may be at another moment
    changed = [id for id in revisions if id not in held or held[id].revision != revisions[id]]
    if changed:
        official, copies = resolve.official(store, changed).to_dict(), _copies(store)
        for id in changed:
            held[id] = shared[id] = _read(
                store, id, revisions[id], official.get(id, {}), copies[id]
            )
    return tuple(held[id] for id in sorted(revisions))


def _copies(store: Store) -> dict[str, dict[str, list[str]]]:
    copies: dict[str, dict[str, list[str]]] = defaultdict(dict)
    for topic_id, doc_id, original in resolve.copies(store):
        copies[topic_id].setdefault(original, []).append(doc_id)
    return copies


def _read(
    store: Store, id: str, revision: int, official: dict[str, int], copies: dict[str, list[str]]
) -> TopicGrades:
    standings = {pair[1]: one for pair, one in topic_standings(store, id).items()}
    known = store.rows("SELECT doc_id, grade FROM known_grades WHERE topic_id = ?", (id,))
    known_grades = {row["doc_id"]: row["grade"] for row in known}
    return TopicGrades(id, revision, standings, official, copies, known_grades)
