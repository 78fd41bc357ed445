"""The coordinator's side of practice: its pairs, its pass mark, and how people have done."""

from typing import NamedTuple

from workbench.campaign.judging import practice, saving
from workbench.campaign.judging.preconditions import check_grade
from workbench.campaign.state.store import Store
from workbench.errors import WorkbenchError
from workbench.records import Pair, Purpose

MOST_PAIRS = 50
LONGEST_EXPLANATION = 2000
_ONE = "topic_id = :topic AND doc_id = :doc"


class PracticePair(NamedTuple):
    topic_id: str
    doc_id: str
    grade: int
    explanation: str
    in_qrels: int | None
    answered: int  # by people who had not seen it before
    right: int


class Candidate(NamedTuple):
    topic_id: str
    doc_id: str
    grade: int


def listing(store: Store) -> list[PracticePair]:
    rows = store.rows(
        "SELECT topic_id, doc_id, known.grade, explanation, pairs.grade, count(first.grade), "
        "count(*) FILTER (WHERE first.grade = known.grade) "
        "FROM practice_pairs known LEFT JOIN pairs USING (topic_id, doc_id) LEFT JOIN ("
        "SELECT topic_id, doc_id, grade, min(attempt) FROM practice_answers "
        "GROUP BY assessor, topic_id, doc_id) first USING (topic_id, doc_id) "
        "GROUP BY known.rowid ORDER BY known.rowid"
    )
    return list(map(PracticePair._make, rows))


def candidates(store: Store, topic_id: str | None) -> list[Candidate]:
    """Pairs to choose from, with grades: a topic's judged ones, or else the latest decided."""
    unused = "(topic_id, doc_id) NOT IN (SELECT topic_id, doc_id FROM practice_pairs)"
    if topic_id:
        sql = (
            "SELECT topic_id, doc_id, coalesce(grade, known_grade) AS best FROM pairs "
            "WHERE topic_id = :topic AND best NOT NULL AND copy_of IS NULL "
            f"AND {unused} ORDER BY best DESC, doc_id"
        )
    else:
        sql = (
            "SELECT topic_id, doc_id, grade FROM standing_judgments "
            f"WHERE purpose = '{Purpose.ADJUDICATION}' AND {unused} ORDER BY id DESC"
        )
    return list(map(Candidate._make, store.rows(sql, {"topic": topic_id})))


def graded_topics(store: Store) -> list[tuple[str, str]]:
    """Each topic that has a candidate, with its title."""
    sql = (
        "SELECT id, coalesce(title, '') FROM topics WHERE EXISTS (SELECT 1 FROM pairs "
        "WHERE topic_id = id AND coalesce(grade, known_grade) NOT NULL)"
    )
    return list(map(tuple, store.rows(sql)))


def answer_to(store: Store, pair: Pair) -> tuple[int, str] | None:
    """The grade and explanation of a practice pair."""
    sql = "SELECT grade, explanation FROM practice_pairs WHERE topic_id = ? AND doc_id = ?"
    row = store.row(sql, pair)
    return (row["grade"], row["explanation"]) if row else None


def put(store: Store, pair: Pair, grade: int, explanation: str, scale: str | None = None) -> None:
    """Add a pair, or correct one. The answers already given to it are marked afresh."""
    if len(explanation) > LONGEST_EXPLANATION:
        raise WorkbenchError(
            "the explanation is over {most:,} characters; shorten it", most=LONGEST_EXPLANATION
        )
    saving.require_pair(store, pair)
    values = {"topic": pair[0], "doc": pair[1], "grade": grade, "why": explanation}
    with store.transaction():
        check_grade(store.settings.scale, grade, scale)
        if store.value(f"SELECT waiting FROM pairs WHERE {_ONE}", values):
            raise WorkbenchError("that pair has no text to show; add its topic and its document")
        sql = f"UPDATE practice_pairs SET grade = :grade, explanation = :why WHERE {_ONE}"
        if store.execute(sql, values).rowcount:
            store.execute(f"UPDATE practice_answers SET expected = :grade WHERE {_ONE}", values)
        elif store.value("SELECT count(*) FROM practice_pairs") < MOST_PAIRS:
            store.execute("INSERT INTO practice_pairs VALUES (:topic, :doc, :grade, :why)", values)
        else:
            raise WorkbenchError("practice has {most} pairs already; remove one", most=MOST_PAIRS)
        practice.settle_all(store)


def remove(store: Store, pair: Pair) -> None:
    """Answers already given to it still count, so that replacing the pairs passes nobody."""
    with store.transaction():
        store.execute("DELETE FROM practice_pairs WHERE topic_id = ? AND doc_id = ?", pair)
        practice.settle_all(store)


def set_pass_mark(store: Store, percent: int) -> None:
    with store.transaction():
        store.execute("UPDATE campaign SET pass_mark = ?", (percent,))
        practice.settle_all(store)


def trainees(store: Store) -> list[str]:
    """All who have practised or are to. Those who wait for the coordinator come first."""
    return store.column(
        "SELECT name FROM people LEFT JOIN trainees USING (name) "
        "WHERE attempt OR invitation_hash NOT NULL AND name IN newcomers "
        "ORDER BY name NOT IN newcomers, outcome IS NULL, name"
    )
