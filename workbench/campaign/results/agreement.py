"""How well a campaign's assessors agree."""

import json
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, chain
from typing import Literal, NamedTuple

import numpy as np

from workbench.agreement import figures
from workbench.agreement.coefficients import SharedPairs
from workbench.agreement.confusion import Confusion
from workbench.agreement.figures import AssessorActivity, Figures, Row
from workbench.agreement.matrix import Given, GradeMatrix
from workbench.arrays import Values, summed
from workbench.campaign.contents import people
from workbench.campaign.contents.blocks import Block, Blocks, by_block
from workbench.campaign.db.settings import Settings
from workbench.campaign.qrels import resolve
from workbench.campaign.state.pair_judgments import judgments_in
from workbench.campaign.state.store import Store
from workbench.errors import RequestError, WorkbenchError
from workbench.messages import Message
from workbench.records import Purpose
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


class _Grading(NamedTuple):
    """How a pair was graded. Pairs that were graded alike are only counted."""

    people: Given  # the grades that count for agreement
    models: Given
    official: int | None


class _Counts(NamedTuple):
    """All that agreement needs of one block."""

    topics: list[str]
    shared: SharedPairs
    gradings: dict[_Grading, int]
    known: dict[tuple[str, int, int], int]  # pairs by assessor, their grade and the known one
    seconds: dict[str, Values]  # for everybody who has answered


class Agreement:
    """The figures at one moment, each computed when it is first asked for."""

    def __init__(self, blocks: Sequence[_Counts], settings: Settings) -> None:
        self._blocks, self._seed, self._scale = blocks, settings.seed, settings.scale
        self._gradings = summed(block.gradings for block in blocks)
        firsts = accumulate((len(block.topics) for block in blocks), initial=0)
        self.shared = SharedPairs(
            np.concatenate(
                [one.shared.topic + at for one, at in zip(blocks, firsts, strict=False)]
            ),
            np.concatenate([block.shared.counts for block in blocks]),
            np.concatenate([block.shared.times for block in blocks]),
        )

    @cached_property
    def overall(self) -> Row:
        return figures.overall(self._matrix, self.shared, self._scale.relevant_from, self._seed)

    def by(self, subject: str, only: str | None = None) -> Figures:
        """`only` compares one assessor with each of the others."""
        level = self._scale.relevant_from
        if subject == "two-assessors":
            return figures.by_two_assessors(self._matrix, level, only or None)
        if subject == "assessor":
            return figures.by_assessor(self._matrix, level, self._activities())
        if subject == "topic":
            topics = [*chain.from_iterable(block.topics for block in self._blocks)]
            return figures.by_topic(self.shared, np.sort(self._scale.values) >= level, topics)
        # Each model's labels against the official qrels, which are people's grades alone.
        models = sorted({name for grading in self._gradings for name, _ in grading.models})
        return figures.by_model({name: self.confusion(name, None) for name in models}, level)

    def _activities(self) -> dict[str, AssessorActivity]:
        seconds, known = defaultdict(list), defaultdict[str, dict[tuple[int, int], int]](dict)
        for block in self._blocks:
            for name, spent in block.seconds.items():
                seconds[name].append(spent)
        for (name, grade, true), count in summed(block.known for block in self._blocks).items():
            known[name][grade, true] = count
        timed = ((name, np.concatenate(parts)) for name, parts in seconds.items())
        return {
            name: AssessorActivity(float(np.median(spent)) if len(spent) else None, known[name])
            for name, spent in timed
        }

    def confusion(self, first: str, second: str | None) -> Confusion:
        """Of two people or models; with no second, of the first and the official qrels."""
        both = Counter[tuple[int, int]]()
        for grading, count in self._gradings.items():
            grades = dict(grading.people + grading.models)
            other = grading.official if second is None else grades.get(second)
            if first in grades and other is not None:
                both[grades[first], other] += count
        return Confusion.of(both, self._scale.values)

    @cached_property
    def _matrix(self) -> GradeMatrix:
        by_pair = summed({grading.people: count} for grading, count in self._gradings.items())
        return GradeMatrix.of(dict(sorted(by_pair.items())), self._scale.values)


def of(store: Store) -> Agreement:
    with store.snapshot():
        settings = store.settings
        blocks = by_block(Blocks(store), "agreement", settings.scale.values, _Counts, _count)
        return Agreement(list(blocks), settings)


def _count(block: Block) -> _Counts:
    store, topic_ids = block.store, block.topics
    official, levels = (
        resolve.official(store, topic_ids).to_dict(),
        sorted(store.settings.scale.values),
    )
    sql = "SELECT * FROM known_grades WHERE topic_id IN (SELECT value FROM json_each(?))"
    true_grades = {row[:2]: row[2] for row in store.execute(sql, (json.dumps(topic_ids),))}
    gradings, known = Counter[tuple[str, _Grading]](), Counter[tuple[str, int, int]]()
    seconds = defaultdict(list)
    for (topic_id, doc_id), judgments in judgments_in(store, topic_ids).items():
        given = judgments.grades(Purpose.GRADE, Purpose.SECOND_OPINION), judgments.model_grades()
        by_people, by_models = (tuple(sorted(grades.items())) for grades in given)
        grade = official.get(topic_id, {}).get(doc_id)
        gradings[topic_id, _Grading(by_people, by_models, grade)] += 1
        for answer in judgments.answers:
            seconds[answer.assessor].append(answer.seconds)
        if (true := true_grades.get((topic_id, doc_id))) is not None:
            latest = {one.assessor: one.grade for one in judgments.answers if one.grade is not None}
            known.update((name, grade, true) for name, grade in latest.items())
    counts = [
        [[grade for _, grade in one.people].count(at) for at in levels] for _, one in gradings
    ]
    shared = SharedPairs.of(
        np.array([bisect_left(topic_ids, topic_id) for topic_id, _ in gradings], np.int64),
        np.array(counts, np.int64).reshape(-1, len(levels)),
        np.fromiter(gradings.values(), np.int64),
    )
    return _Counts(
        topic_ids,
        shared,
        summed({grading: count} for (_, grading), count in gradings.items()),
        known,
        {name: np.array([s for s in spent if s is not None]) for name, spent in seconds.items()},
    )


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


def table(store: Store, request: AgreementRequest) -> Table:
    if request.ranks_runs:
        return _stability_table(store, request)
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


def _stability_table(store: Store, request: AgreementRequest) -> Table:
    # The other tables need no scoring code, which is slow to import.
    from workbench.analysis.grade_resampling import RankRange
    from workbench.campaign.results import stability

    found = stability.of(store, request.measure)
    heading = Message(
        "Ranked by {measure}; disputed pairs resampled: {count:,}.",
        measure=found.measure,
        count=found.open,
    )
    notes = [heading, *found.notes, *found.caveats]
    if request.by:
        return Table(RankRange._fields, found.resampled.rank_ranges(), notes)
    return Figures.listing(found.resampled.summary(), notes).as_table()
