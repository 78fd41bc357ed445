"""How well a campaign's assessors agree."""

from collections import defaultdict
from functools import cached_property

from workbench.agreement import figures
from workbench.agreement.confusion import Confusion
from workbench.agreement.figures import Figures, Row, Work
from workbench.agreement.matrix import GradeMatrix
from workbench.campaign.contents import people
from workbench.campaign.db.settings import Settings
from workbench.campaign.qrels import topic_grades
from workbench.campaign.qrels.topic_grades import TopicGrades
from workbench.campaign.state.store import Store
from workbench.errors import WorkbenchError
from workbench.tables import Table

QRELS = "qrels"
SUBJECTS = {
    "topic": "by_topic",
    "assessor": "by_assessor",
    "two-assessors": "by_two_assessors",
    "model": "by_model",
}


class Agreement:
    """The figures at one moment, each worked out when first asked for."""

    def __init__(self, topics: tuple[TopicGrades, ...], settings: Settings) -> None:
        self._topics, self._seed, self._scale = topics, settings.seed, settings.scale

    @cached_property
    def overall(self) -> Row:
        return figures.overall(self._matrix, self._scale.relevant_from, self._sizes, self._seed)

    def by(self, subject: str) -> Figures:
        """`subject` is one of SUBJECTS."""
        found: Figures = getattr(self, SUBJECTS[subject])
        return found

    @cached_property
    def by_topic(self) -> Figures:
        return figures.by_topic(self._matrix, self._scale.relevant_from, self._sizes)

    @cached_property
    def by_assessor(self) -> Figures:
        work: dict[str, Work] = defaultdict(lambda: Work([], []))
        for topic in self._topics:
            for doc_id, standing in topic.standings.items():
                for answer in standing.answers:
                    done = work[answer.assessor]
                    if answer.seconds is not None:
                        done.seconds.append(answer.seconds)
                if doc_id in topic.known:
                    latest = {a.assessor: a.grade for a in standing.answers if a.grade is not None}
                    for name, grade in latest.items():
                        work[name].known.append((grade, topic.known[doc_id]))
        return figures.by_assessor(self._matrix, self._scale.relevant_from, work)

    @cached_property
    def by_two_assessors(self) -> Figures:
        return figures.by_two_assessors(self._matrix, self._scale.relevant_from)

    def with_each_other_assessor(self, name: str) -> Figures:
        return figures.by_two_assessors(self._matrix, self._scale.relevant_from, name)

    @cached_property
    def by_model(self) -> Figures:
        """Each model's labels against the official qrels, which are people's grades alone."""
        both: dict[str, list[tuple[int, int]]] = defaultdict(list)
        for topic in self._topics:
            for doc_id, standing in topic.standings.items():
                for name, label in standing.model_grades().items():
                    grade = topic.official.get(doc_id)
                    both[name] += [] if grade is None else [(label, grade)]
        confusions = {name: Confusion.of(both[name], self._scale.values) for name in sorted(both)}
        return figures.by_model(confusions, self._scale.relevant_from)

    def confusion(self, first: str, second: str | None) -> Confusion:
        """Of two people or models; with no second, of the first and the official qrels."""
        both = []
        for topic in self._topics:
            for doc_id, standing in topic.standings.items():
                grades = topic.grades[doc_id] | standing.model_grades()
                other = topic.official.get(doc_id) if second is None else grades.get(second)
                if first in grades and other is not None:
                    both.append((grades[first], other))
        return Confusion.of(both, self._scale.values)

    @property
    def _sizes(self) -> dict[str, int]:
        return {topic.id: len(topic.grades) for topic in self._topics}

    @cached_property
    def _matrix(self) -> GradeMatrix:
        by_pair = [grades for topic in self._topics for grades in topic.grades.values()]
        return GradeMatrix.of(by_pair, self._scale.values)


def of(store: Store) -> Agreement:
    basis = topic_grades.current(store), store.settings
    return store.cache.get("agreement", basis, lambda: Agreement(*basis))


def confusion(store: Store, first: str, second: str | None = None) -> Confusion:
    for name in (first, second):
        if name is not None and people.named(store, name).excluded:
            raise WorkbenchError(
                "{name!r} is excluded; include them again to compare them", name=name
            )
    found = of(store).confusion(first, second)
    if not found.pairs:
        other = "the qrels" if second is None else repr(second)
        raise WorkbenchError(
            "{first!r} and {other} have no graded pair in common, leaving aside checks of known "
            "pairs; the agreement by assessor gives each one's accuracy on those",
            first=first,
            other=other,
        )
    return found


def confusion_table(found: Confusion, first: str, second: str | None) -> Table:
    columns = [f"{second or QRELS}: {grade}" for grade in found.grades]
    rows = [[grade, *row] for grade, row in zip(found.grades, found.counts.tolist(), strict=True)]
    return Table([first, *columns], rows)
