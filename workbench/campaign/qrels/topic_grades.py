"""Everyone's grades, cached by topic, so that a new judgment makes only its topic be reread."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from workbench.campaign.qrels import resolve
from workbench.campaign.state.pair_judgments import PairJudgments, topic_judgments
from workbench.campaign.state.store import Store
from workbench.records import Purpose


@dataclass(frozen=True, eq=False)
class TopicGrades:
    """Its mappings are by document id. It equals only itself, so it can be a cache's version."""

    id: str
    by_document: dict[str, PairJudgments]
    official: dict[str, int]  # in the order of the qrels
    copies: dict[str, list[str]]  # the identical documents that carry a document's grade
    known: dict[str, int]

    @cached_property
    def by_state(self) -> dict[str, list[str]]:
        """The documents that are disputed, marked "cannot judge", or decided."""
        documents = self.by_document.items()
        return {
            "disputed": [id for id, one in documents if one.disputed],
            "cannot-judge": [id for id, one in documents if one.has_cannot_judge],
            "decided": [id for id, one in documents if one.decision and not one.reopened],
        }

    @cached_property
    def grades(self) -> dict[str, dict[str, int]]:
        """The grades that count for agreement, by assessor."""
        return {
            doc_id: judgments.grades(Purpose.GRADE, Purpose.SECOND_OPINION)
            for doc_id, judgments in self.by_document.items()
        }

    def rows(self, doc_id: str, first_row: int) -> list[int]:
        """The rows of the official qrels that take this document's grade."""
        return [first_row + self._rows[one] for one in (doc_id, *self.copies.get(doc_id, ()))]

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {doc_id: row for row, doc_id in enumerate(self.official)}


def current(store: Store) -> tuple[TopicGrades, ...]:
    with store.snapshot():
        return in_snapshot(store)


def in_snapshot(store: Store) -> tuple[TopicGrades, ...]:
    """The topics in play, for a caller that reads more from the same snapshot."""
    topics = store.cached_by_topic("topic grades", lambda changed: _read(store, changed))
    return tuple(topics[id] for id in sorted(topics))


def _read(store: Store, topic_ids: list[str]) -> dict[str, TopicGrades]:
    official = resolve.official(store, topic_ids).to_dict()
    copies: dict[str, dict[str, list[str]]] = defaultdict(dict)
    for topic_id, doc_id, original in resolve.copies(store):
        copies[topic_id].setdefault(original, []).append(doc_id)

    def read(id: str) -> TopicGrades:
        by_document = {pair[1]: one for pair, one in topic_judgments(store, id).items()}
        known = store.rows("SELECT doc_id, grade FROM known_grades WHERE topic_id = ?", (id,))
        return TopicGrades(
            id, by_document, official.get(id, {}), copies[id], dict(map(tuple, known))
        )

    return {id: read(id) for id in topic_ids}
