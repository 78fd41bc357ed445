"""Which of a pair's judgments count, given all that were ever saved for it."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from workbench.campaign.db.connection import Connection, Parameters
from workbench.records import Judgment, Pair, Purpose

JUDGMENT_COLUMNS = ", ".join(Judgment._fields)
_OF_DOCUMENTS = "topic_id = ? AND doc_id IN (SELECT value FROM json_each(?))"

Answers = dict[str, tuple[object, ...] | None]  # by document: see `agreed_answers`


@dataclass
class PairJudgments:
    """Each assessor's latest answer in each round, in which excluded assessors have no part."""

    answers: list[Judgment] = field(default_factory=list)  # grades and "cannot judge"
    model_answers: list[Judgment] = field(default_factory=list)
    decision: Judgment | None = None
    reopened: bool = False  # a grade is no longer what it was when the decision was made

    @property
    def weighed(self) -> list[Judgment]:
        """The answers from the last round that has an ordinary grade onward, less checks."""
        given = [one for one in self.answers if one.purpose != Purpose.CHECK]
        graded = (one for one in given if one.purpose == Purpose.GRADE and one.grade is not None)
        last = max((one.round for one in graded), default=0)
        return [one for one in given if one.round >= last]

    def grades(self, *purposes: Purpose) -> dict[str, int]:
        """The weighed grades that were given for these purposes, by assessor."""
        return {
            one.assessor: one.grade
            for one in self.weighed
            if one.grade is not None and one.purpose in purposes
        }

    @property
    def has_cannot_judge(self) -> bool:
        """It waits for a decision even beside a grade, which may be a guess at garbled text."""
        return not self.decision and any(one.cannot_judge for one in self.weighed)

    def model_grades(self) -> dict[str, int]:
        return {one.assessor: one.grade for one in self.model_answers if one.grade is not None}

    @property
    def disputed(self) -> bool:
        if self.decision:
            return self.reopened
        if len(self.answers) < 2:
            return False
        return len(set(self.grades(Purpose.GRADE, Purpose.SECOND_OPINION).values())) > 1


class _Decision(NamedTuple):
    judgment: Judgment
    seen: dict[tuple[int, str], Judgment]  # each assessor's latest by then, by round and name

    def is_reopened_by(self, answer: Judgment) -> bool:
        """An assessor's first grade is news only if it differs from the decision."""
        before = self.seen.get((answer.round, answer.assessor))
        known = before.grade if before and before.grade is not None else self.judgment.grade
        return answer.purpose != Purpose.CHECK and answer.grade not in (None, known)


def is_answer(judgment: Judgment) -> bool:
    """False for a judgment that only takes back an earlier one."""
    return judgment.grade is not None or bool(judgment.cannot_judge)


def is_no_older(judgment: Judgment, than: Judgment | None) -> bool:
    """A late retry is saved after a newer judgment, and must not override it."""
    return than is None or (judgment.made_at or 0) >= (than.made_at or 0)


def newest(judgments: Iterable[Judgment]) -> Judgment | None:
    """The judgment that was made last. Give them in the order saved, which breaks ties."""
    return max(reversed(list(judgments)), key=lambda one: one.made_at or 0, default=None)


def stored_judgments(
    store: Connection, where: str, parameters: Parameters = ()
) -> Iterator[Judgment]:
    """Judgments by topic and document, then in the order saved."""
    sql = f"SELECT {JUDGMENT_COLUMNS} FROM judgments WHERE {where} ORDER BY topic_id, doc_id, id"
    return map(Judgment._make, store.execute(sql, parameters))


def judgments_in(store: Connection, topic_ids: Iterable[str]) -> dict[Pair, PairJudgments]:
    """Every pair of these topics that has a judgment, in ascending order."""
    where = "topic_id IN (SELECT value FROM json_each(?))"
    return judgments_where(store, where, (json.dumps(list(topic_ids)),))


def judgments_of(
    store: Connection, topic_id: str, doc_ids: Iterable[str]
) -> dict[Pair, PairJudgments]:
    values = (topic_id, json.dumps(list(doc_ids)))
    return judgments_where(store, _OF_DOCUMENTS, values)


def agreed_answers(
    store: Connection, topic_ids: Iterable[str], doc_ids: list[str] | None = None
) -> dict[str, Answers]:
    """By topic and judged document: all that counts of its judgments, or None if they differ.

    Where they differ, their times may matter, and so may the lot that breaks a tie.
    """
    values = ["doc_id", "grade", "purpose", "round", "cannot_judge != ''", "assessor"]
    by_topic = store.columns_by_topic(values, "judgments", topic_ids, doc_ids)
    return {topic_id: _agreed(*columns) for topic_id, columns in by_topic.items()}


def _agreed(judged: list[str], *fields: list[object]) -> Answers:
    found: Answers = {}
    for doc_id, answer in zip(judged, zip(*fields, strict=True), strict=True):
        if (so_far := found.setdefault(doc_id, answer)) is not answer:
            found[doc_id] = so_far + answer if so_far and so_far[:4] == answer[:4] else None
    return found


def judgments_where(
    store: Connection, where: str, parameters: Parameters
) -> dict[Pair, PairJudgments]:
    """`where` must choose all of a pair's judgments or none."""
    judgments = stored_judgments(store, where, parameters)
    set_apart = store.rows("SELECT name, is_model, excluded FROM people WHERE is_model OR excluded")
    models = {person["name"] for person in set_apart if person["is_model"]}
    excluded = {person["name"] for person in set_apart if person["excluded"]}
    return {
        pair: _current(store, of_pair, models, excluded)
        for pair, of_pair in groupby(judgments, lambda one: (one.topic_id, one.doc_id))
    }


def _current(
    store: Connection, judgments: Iterable[Judgment], models: set[str], excluded: set[str]
) -> PairJudgments:
    latest: dict[tuple[int, str], Judgment] = {}
    decisions: list[_Decision] = []
    for judgment in judgments:
        if judgment.purpose == Purpose.ADJUDICATION:
            if not decisions or is_no_older(judgment, decisions[-1].judgment):
                seen = dict(latest)
                if _undoes_the_last(store, judgment, decisions):
                    decisions.pop()
                    seen = decisions.pop().seen
                decisions.append(_Decision(judgment, seen))
            continue
        key = (judgment.round, judgment.assessor)
        if judgment.assessor not in excluded and is_no_older(judgment, latest.get(key)):
            latest[key] = judgment
    answers = [latest[key] for key in sorted(latest) if is_answer(latest[key])]
    found = PairJudgments(
        answers=[answer for answer in answers if answer.assessor not in models],
        model_answers=[answer for answer in answers if answer.assessor in models],
    )
    if decisions and decisions[-1].judgment.grade is not None:
        found.decision = decisions[-1].judgment
        found.reopened = any(map(decisions[-1].is_reopened_by, found.answers))
    return found


def _undoes_the_last(store: Connection, decision: Judgment, earlier: list[_Decision]) -> bool:
    """An Undo brings back the decision before the last, and with it what that one had seen."""
    if len(earlier) < 2 or earlier[-2].judgment.grade != decision.grade:
        return False
    sql = (
        "SELECT 1 FROM judgments WHERE topic_id = ? AND doc_id = ? AND +made_at = ? "
        "AND +purpose = ? AND restores"
    )
    return bool(store.value(sql, (*decision[:2], decision.made_at, decision.purpose)))


def last_judgment_id(store: Connection) -> int:
    """Every row that is written from now on has a higher id."""
    return int(store.value("SELECT id FROM judgments ORDER BY id DESC LIMIT 1") or 0)
