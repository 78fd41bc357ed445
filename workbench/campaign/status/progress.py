"""Where the campaign stands."""

import json
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from workbench.campaign.contents import documents, people
from workbench.campaign.db.connection import IN_TOPICS
from workbench.campaign.pool import unpooled
from workbench.campaign.state.store import Store
from workbench.campaign.state.topic_totals import FIGURES
from workbench.messages import Message
from workbench.tables import Table

STALLED_AFTER_SECONDS = 2 * 24 * 3600
_AT_WORK_SECONDS = 120

# The columns of a TopicProgress. SQLite works out only those that a query on it uses.
_TOPICS = """(
    SELECT id, title, owner, id IN (SELECT id FROM topics WHERE dropped) AS dropped,
        coalesce(pooled, 0) + coalesce(to_come, 0) AS pooled, coalesce(finished, 0) AS finished,
        coalesce(missing, 0) + coalesce(to_come, 0) * :overlap AS missing,
        coalesce(graded, 0) AS graded,
        (SELECT count(*) FROM pairs WHERE topic_id = id AND grade > 0 AND grade >= :relevant)
            AS relevant,
        coalesce(disputed, 0) AS disputed, coalesce(unjudgeable, 0) AS unjudgeable,
        coalesce(waiting, 0) AS waiting,
        coalesce(unfinished, 0) + coalesce(to_come, 0) AS unfinished,
        coalesce(judgments, 0) AS judgments, coalesce(model_labels, 0) AS model_labels,
        coalesce(to_come, 0) AS to_come,
        CASE WHEN (missing OR to_come) AND (
            SELECT max(max(assigned_at, coalesce((SELECT max(made_at) FROM judgment_rows j
                WHERE j.assessor = a.assessor AND j.topic_id = a.topic_id), 0)))
            FROM assignments a WHERE a.topic_id = topics.id AND NOT given_back
        ) < :long_ago THEN 1 ELSE 0 END AS stalled
    FROM topics LEFT JOIN topic_totals ON topic_totals.topic_id = id
    LEFT JOIN pairs_to_come ON pairs_to_come.topic_id = id)"""
# By these conditions, topics can be listed.
STATES: dict[str, str] = {
    Message("unfinished"): "missing",
    Message(
        "free"
    ): "missing AND id NOT IN (SELECT topic_id FROM assignments WHERE NOT given_back)",
    Message("stalled"): "id IN (SELECT topic_id FROM assignments) AND stalled",
    Message("waiting for text"): "waiting",
    Message("disputed"): "disputed",
    Message("finished"): "pooled AND NOT missing AND NOT dropped",
    Message("dropped"): "dropped",
}
# People expect topic 2 before topic 10.
_BY_NUMBER = "iif(id GLOB '*[^0-9]*', 0, length(id)), id"
_SUMS = {
    **{name: name for name in (*FIGURES, "relevant", "to_come")},
    "topics": "1",
    "pooled_topics": "pooled > 0",
    "titled_topics": "title NOT NULL",
    "topics_waiting_for_text": "waiting AND title IS NULL",
}
_TOUCHED = """
    SELECT coalesce(sum(pairs), 0), count(*), total(seconds), max(last) FROM (
        SELECT count(DISTINCT doc_id) AS pairs, total(seconds) AS seconds, max(made_at) AS last
        FROM judgments WHERE assessor = ? GROUP BY topic_id)"""
# For each assessor, the pairs that they took back, and the topics where that was all of theirs.
_UNDONE = """
    SELECT assessor, sum(undone), sum(undone = (
        SELECT count(DISTINCT doc_id) FROM judgments
        WHERE assessor = taken_back.assessor AND topic_id = taken_back.topic_id))
    FROM (
        SELECT assessor, topic_id, count(DISTINCT doc_id) AS undone FROM judgments AS undo
        WHERE grade IS NULL AND cannot_judge = '' AND NOT EXISTS (
            SELECT 1 FROM standing_judgments WHERE topic_id = undo.topic_id
            AND doc_id = undo.doc_id AND +assessor = undo.assessor)
        GROUP BY +assessor, +topic_id  -- so that the index of retractions is used
    ) AS taken_back GROUP BY assessor"""


class TopicProgress(NamedTuple):
    id: str
    title: str | None
    owner: str | None
    dropped: bool
    pooled: int
    finished: int  # pooled pairs that need no more judgments
    missing: int  # judgments still needed
    graded: int  # pairs in the qrels, pooled or not
    relevant: int
    disputed: int
    unjudgeable: int
    waiting: int
    unfinished: int  # pairs that need a judgment
    judgments: int
    model_labels: int
    to_come: int  # an adaptive step has yet to choose these, which the other figures count
    stalled: bool
    is_finished: bool
    assessors: tuple[str, ...]  # the owner first


class PersonProgress(NamedTuple):
    person: people.Person
    judged: int  # pairs
    topics: int
    seconds: float  # spent at the desk
    last_active: float | None


@dataclass(frozen=True)
class Status:
    runs: int
    documents: int
    assessors: int
    judgments: int  # by people, less those that were replaced, undone or excluded
    model_labels: int
    totals: Mapping[str, int]  # over the topics that are not dropped
    can_judge: bool  # somebody has a link
    teams: int  # that have a link
    releases: int
    unpooled: unpooled.Unpooled | None

    def total(self, figure: str) -> int:
        return self.totals[figure]

    def as_table(self) -> Table:
        figures = {
            "runs": self.runs,
            "topics": self.total("topics"),
            "documents": self.documents,
            "assessors": self.assessors,
            "judgments": self.judgments,
            "model labels": self.model_labels,
            "pooled pairs": self.total("pooled"),
            "finished pairs": self.total("finished"),
            "judgments to go": self.total("missing"),
            "pairs in the qrels": self.total("graded"),
            "relevant pairs": self.total("relevant"),
            "disputed pairs": self.total("disputed"),
            "pairs that cannot be judged": self.total("unjudgeable"),
            "pairs waiting for text": self.total("waiting"),
        }
        return Table(["figure", "value"], list(figures.items()))


def status(store: Store) -> Status:
    everyone = people.everyone(store)
    sums = ", ".join(f"coalesce(sum({what}), 0)" for what in _SUMS.values())
    (totals,) = _select(store, sums, "NOT dropped")
    ((judgments, model_labels),) = store.rows(
        "SELECT total(judgments), total(model_labels) FROM topic_totals"
    )
    return Status(
        runs=store.value("SELECT count(*) FROM runs WHERE NOT withdrawn"),
        documents=documents.count(store),
        assessors=sum(person.role == people.Role.ASSESSOR for person in everyone),
        judgments=int(judgments),
        model_labels=int(model_labels),
        totals=dict(zip(_SUMS, totals, strict=True)),
        can_judge=any(map(can_judge, everyone)),
        teams=sum(person.is_invited and person.role == people.Role.TEAM for person in everyone),
        releases=store.value("SELECT count(*) FROM releases"),
        unpooled=unpooled.find(store),
    )


def left_to_judge(store: Store) -> int:
    """The judgments that can still be made, with the checks of those who are at work now."""
    left = store.value(
        """SELECT (SELECT total(missing) FROM live_pairs WHERE missing AND NOT waiting)
            + (SELECT total(to_come) * :overlap FROM pairs_to_come)
            + (SELECT count(*) FROM queues WHERE purpose = 'check' AND EXISTS (
                SELECT 1 FROM judgment_rows AS made WHERE made.assessor = queues.assessor
                AND made.topic_id = queues.topic_id AND made_at > :recently))""",
        {"overlap": store.settings.overlap, "recently": time.time() - _AT_WORK_SECONDS},
    )
    return int(left)


def can_judge(person: people.Person) -> bool:
    """Whether they have a link, and their grades would count."""
    is_apart = person.role == people.Role.TEAM or person.is_model or person.excluded
    return person.is_invited and not is_apart


def of_topics(store: Store, topic_ids: Sequence[str]) -> list[TopicProgress]:
    """In the order given."""
    assessors, listed = assessors_by_topic(store, topic_ids), json.dumps(topic_ids)
    rows = _select(store, f"*, {STATES['finished']}", f"id {IN_TOPICS}", topics=listed)
    found = {row[0]: TopicProgress._make((*row, tuple(assessors.get(row[0], ())))) for row in rows}
    return [found[id] for id in topic_ids if id in found]


def listing(store: Store, state: str = "") -> list[tuple[str, str | None]]:
    """The ids and titles of the topics in one of `STATES`, or of all, in the order for people."""
    return list(_select(store, "id, title", f"{STATES.get(state, 1)} ORDER BY {_BY_NUMBER}"))


def count_topics(store: Store) -> tuple[int, int]:
    """All of them, and those in the state "finished", without the cost of joining every topic."""
    ((every, finished),) = store.rows(
        """SELECT (SELECT count(*) FROM topics), count(*) FROM topic_totals
        WHERE pooled AND NOT missing AND topic_id NOT IN (SELECT id FROM topics WHERE dropped)
        AND topic_id NOT IN (SELECT topic_id FROM pairs_to_come WHERE to_come)"""
    )
    return every, finished


def open_work(store: Store) -> list[tuple[str, int, int]]:
    """Each topic in play that has judgments to go or open disputes, with how many of each."""
    is_open = f"(missing OR disputed) AND NOT dropped ORDER BY {_BY_NUMBER}"
    return list(_select(store, "id, missing, disputed", is_open))


def stalled_ids(store: Store) -> list[str]:
    in_play = f"{STATES['stalled']} AND NOT dropped ORDER BY id"
    return [id for (id,) in _select(store, "id", in_play)]


def most_pressing(store: Store, most: int) -> list[TopicProgress]:
    """Of the topics with a pool, the stalled ones and then the unfinished ones."""
    order = f"NOT stalled, NOT missing, {_BY_NUMBER} LIMIT {most}"
    rows = _select(store, "id", f"pooled AND NOT dropped ORDER BY {order}")
    return of_topics(store, [id for (id,) in rows])


def assessors_by_topic(
    store: Store, topic_ids: Sequence[str] | None = None
) -> dict[str, list[str]]:
    """For each topic that is taken, or each of these, its assessors with the owner first."""
    assessors, among = defaultdict(list), "" if topic_ids is None else f"AND id {IN_TOPICS}"
    for topic_id, assessor in store.execute(
        "SELECT topic_id, assessor FROM assignments JOIN topics ON id = topic_id "
        f"WHERE NOT given_back {among} ORDER BY assessor IS NOT owner, assigned_at",
        {"topics": json.dumps(topic_ids)},
    ):
        assessors[topic_id].append(assessor)
    return dict(assessors)


def _select(store: Store, columns: str, condition: str, **values: str) -> Iterator[Any]:
    settings = store.settings
    cursor = store.execute(
        f"SELECT {columns} FROM {_TOPICS} WHERE {condition}",
        {
            "overlap": settings.overlap,
            "relevant": settings.scale.relevant_from,
            "long_ago": time.time() - STALLED_AFTER_SECONDS,
            **values,
        },
    )
    cursor.row_factory = None
    return cursor


def by_person(store: Store) -> list[PersonProgress]:
    with store.snapshot():
        # Few pairs were ever taken back, so it is quickest to count all and then subtract those.
        undone = {name: figures for name, *figures in store.rows(_UNDONE)}
        imports = store.column("SELECT finished_at FROM imports WHERE finished_at NOT NULL")
        return [
            _work_of(store, person, imports, *undone.get(person.name, (0, 0)))
            for person in people.everyone(store)
        ]


def _work_of(
    store: Store, person: people.Person, imports: list[float], undone: int, undone_topics: int
) -> PersonProgress:
    """Judgments are only ever appended, so their number and times say whether any is new."""
    name = person.name
    ((count, times),) = store.rows(
        "SELECT count(*), total(made_at) FROM judgment_rows WHERE assessor = ?", (name,)
    )
    if not count:
        return PersonProgress(person, 0, 0, 0.0, None)
    pairs, topics, seconds, last_active = store.cache.stored(
        ("work of", name),
        (count, times, imports),
        tuple[int, int, float, float | None],
        lambda: tuple(store.rows(_TOUCHED, (name,))[0]),
    )
    return PersonProgress(person, pairs - undone, topics - undone_topics, seconds, last_active)


def topics_table(store: Store) -> Table:
    figures = ["pooled", "finished", "relevant", "disputed"]
    state = "CASE WHEN dropped THEN 'dropped' WHEN stalled THEN 'stalled' ELSE '' END"
    assessors = {id: ", ".join(names) for id, names in assessors_by_topic(store).items()}
    rows = _select(store, f"id, title, {', '.join(figures)}, {state}", "1 ORDER BY id")
    return Table(
        ["topic", "title", "assessors", *figures, "state"],
        [[id, title or "", assessors.get(id, ""), *rest] for id, title, *rest in rows],
    )


def people_table(store: Store) -> Table:
    return table_of_people(by_person(store))


def table_of_people(listed: Sequence[PersonProgress]) -> Table:
    return Table(
        ["name", "role", "judged", "topics", "state"],
        [
            [
                person.name,
                "model" if person.is_model else person.role.value,
                judged,
                topics,
                "excluded" if person.excluded else "invited" if person.is_invited else "",
            ]
            for person, judged, topics, *_ in listed
        ],
    )


def lacking_text(store: Store, only_awaited: bool = False) -> Table:
    """The pooled topics and documents that have no text, or only those still to be judged."""
    wanted = "missing" if only_awaited else "pooled"
    topic_ids = store.column(
        "SELECT id FROM topics WHERE title IS NULL AND NOT dropped "
        f"AND EXISTS (SELECT 1 FROM pairs WHERE topic_id = id AND {wanted})"
    )
    doc_ids = store.column(
        f"SELECT DISTINCT doc_id FROM live_pairs WHERE {wanted} AND digest IS NULL ORDER BY doc_id"
    )
    rows = [*(("topic", id) for id in topic_ids), *(("document", id) for id in doc_ids)]
    return Table(["kind", "id"], rows)
