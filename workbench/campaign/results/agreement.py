"""How well a campaign's assessors agree."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from workbench.agreement import figures
from workbench.agreement.confusion import Confusion
from workbench.agreement.figures import AssessorActivity, Figures, Row
from workbench.agreement.matrix import GradeMatrix
from workbench.campaign.contents import people
from workbench.campaign.db.import_report import OnProgress
from workbench.campaign.db.settings import Settings
from workbench.campaign.qrels import topic_grades
from workbench.campaign.qrels.topic_grades import TopicGrades
from workbench.campaign.state.store import Store
from workbench.errors import RequestError, WorkbenchError
from workbench.messages import Message
from workbench.requests import Request, option
from workbench.tables import Table


@dataclass(frozen=True)
class AgreementRequest(Request):
    by: Literal["topic", "assessor", "two-assessors", "model", "run"] | None = option(
        None,
        "A row for each: topic; assessor; two who share pairs; model, against people; or run, "
        "with its range of ranks when other assessors' grades count.",
    )
    matters: bool = option(
        False, "Does the disagreement matter? Kendall's tau when other assessors' grades count."
    )
    confusion: str | None = option(None, "Count their grades against those of the qrels.", "NAME")
    other: str | None = option(
        None,
        "In a confusion table, in place of the qrels; or one of two-assessors.",
        "NAME",
        name="with",
    )
    binary: bool = option(False, "In a confusion table, count relevant or not in place of grades.")
    measure: str | None = option(
        None, "What to rank the runs by.  [default: nDCG@10]", "MEASURE", short="-m"
    )

    @property
    def ranks_runs(self) -> bool:
        return self.matters or self.by == "run"

    def check(self) -> None:
        if sum(map(bool, (self.by, self.matters, self.confusion))) > 1:
            raise RequestError(
                "the options by, matters and confusion each give a table; choose one"
            )
        if self.other and not (self.confusion or self.by == "two-assessors"):
            raise RequestError(
                "a name to compare with needs a confusion table or a table by two-assessors; "
                "ask for one of those"
            )
        if self.binary and not self.confusion:
            raise RequestError("only a confusion table can be binary; ask for a confusion table")
        if self.measure and not self.ranks_runs:
            raise RequestError(
                "a measure is used only to rank runs; ask for a table by run, or whether the "
                "disagreement matters"
            )


class Agreement:
    """The figures at one moment, each computed when it is first asked for."""

    def __init__(self, topics: tuple[TopicGrades, ...], settings: Settings) -> None:
        self._topics, self._seed, self._scale = topics, settings.seed, settings.scale

    @cached_property
    def overall(self) -> Row:
        return figures.overall(self._matrix, self._scale.relevant_from, self._sizes, self._seed)

    def by(self, subject: str, only: str | None = None) -> Figures:
        """A table such as `by_topic`. `only` compares one assessor with each of the others."""
        if only:
            return figures.by_two_assessors(self._matrix, self._scale.relevant_from, only)
        found: Figures = getattr(self, f"by_{subject.replace('-', '_')}")
        return found

    @cached_property
    def by_topic(self) -> Figures:
        return figures.by_topic(self._matrix, self._scale.relevant_from, self._sizes)

    @cached_property
    def by_assessor(self) -> Figures:
        work: dict[str, AssessorActivity] = defaultdict(lambda: AssessorActivity([], []))
        for topic in self._topics:
            for doc_id, judgments in topic.by_document.items():
                for answer in judgments.answers:
                    done = work[answer.assessor]
                    if answer.seconds is not None:
                        done.seconds.append(answer.seconds)
                if doc_id in topic.known:
                    latest = {a.assessor: a.grade for a in judgments.answers if a.grade is not None}
                    for name, grade in latest.items():
                        work[name].known.append((grade, topic.known[doc_id]))
        return figures.by_assessor(self._matrix, self._scale.relevant_from, work)

    @cached_property
    def by_two_assessors(self) -> Figures:
        return figures.by_two_assessors(self._matrix, self._scale.relevant_from)

    @cached_property
    def by_model(self) -> Figures:
        """Each model's labels against the official qrels, which are people's grades alone."""
        both: dict[str, list[tuple[int, int]]] = defaultdict(list)
        for topic in self._topics:
            for doc_id, judgments in topic.by_document.items():
                for name, label in judgments.model_grades().items():
                    grade = topic.official.get(doc_id)
                    both[name] += [] if grade is None else [(label, grade)]
        confusions = {name: Confusion.of(both[name], self._scale.values) for name in sorted(both)}
        return figures.by_model(confusions, self._scale.relevant_from)

    def confusion(self, first: str, second: str | None) -> Confusion:
        """Of two people or models; with no second, of the first and the official qrels."""
        both = []
        for topic in self._topics:
            for doc_id, judgments in topic.by_document.items():
                grades = topic.grades[doc_id] | judgments.model_grades()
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
    version = topic_grades.current(store), store.settings
    return store.cache.get("agreement", version, lambda: Agreement(*version))


def confusion(store: Store, first: str, second: str | None = None) -> Confusion:
    for name in (first, second):
        if name is not None and people.named(store, name).excluded:
            raise WorkbenchError(
                "{name!r} is excluded; include them again to compare them", name=name
            )
    found = of(store).confusion(first, second)
    if not found.pairs:
        other = Message("the qrels") if second is None else repr(second)
        raise WorkbenchError(
            "{first!r} and {other} have no graded pair in common, leaving aside checks of known "
            "pairs; the agreement by assessor gives each one's accuracy on those",
            first=first,
            other=other,
        )
    return found


def table(store: Store, request: AgreementRequest, on_progress: OnProgress) -> Table:
    if request.ranks_runs:
        return _stability_table(store, request, on_progress)
    if request.by:
        return of(store).by(request.by, request.other).as_table()
    if not request.confusion:
        return Figures.listing(of(store).overall).as_table()
    found = confusion(store, request.confusion, request.other)
    if request.binary:
        found = found.binary(store.settings.scale.relevant_from)
    columns = [f"{request.other or 'qrels'}: {grade}" for grade in found.grades]
    rows = [[grade, *row] for grade, row in zip(found.grades, found.counts.tolist(), strict=True)]
    return Table([request.confusion, *columns], rows)


def _stability_table(store: Store, request: AgreementRequest, on_progress: OnProgress) -> Table:
    # The other tables need no scoring code, which is slow to import.
    from workbench.analysis.grade_resampling import RankRange
    from workbench.campaign.results import disputes

    found = disputes.stability(store, request.measure, on_progress)
    heading = Message(
        "Ranked by {measure}; disputed pairs resampled: {count:,}.",
        measure=found.measure,
        count=found.open,
    )
    notes = [heading, *found.notes, *found.caveats]
    if request.by:
        return Table(RankRange._fields, found.resampled.rank_ranges(), notes)
    return Figures.listing(found.resampled.summary(), notes).as_table()
