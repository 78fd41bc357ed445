"""Where the campaign stands."""

import time
from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from workbench.campaign.contents import documents, people
from workbench.campaign.db.connection import Row
from workbench.campaign.pool import unpooled
from workbench.campaign.state.store import Store
from workbench.tables import Table

STALLED_AFTER_SECONDS = 2 * 24 * 3600
_AT_WORK_SECONDS = 120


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
    assessors: tuple[str, ...]
    stalled: bool

    @property
    def is_finished(self) -> bool:
        return bool(self.pooled and not self.missing and not self.dropped)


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
    topics: list[TopicProgress]  # less the dropped ones
    can_judge: bool  # somebody has a link
    teams: int  # that have a link
    releases: int
    unpooled: unpooled.Unpooled | None

    def total(self, figure: str) -> int:
        return sum(getattr(topic, figure) for topic in self.topics)

    def as_table(self) -> Table:
        figures = {
            "runs": self.runs,
            "topics": len(self.topics),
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
    topics = by_topic(store)
    return Status(
        runs=store.value("SELECT count(*) FROM runs WHERE NOT withdrawn"),
        documents=documents.count(store),
        assessors=sum(person.role == people.Role.ASSESSOR for person in everyone),
        judgments=sum(topic.judgments for topic in topics),
        model_labels=sum(topic.model_labels for topic in topics),
        topics=[topic for topic in topics if not topic.dropped],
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


def by_topic(store: Store, only: str | None = None) -> list[TopicProgress]:
    """Every topic, or `only` the one with that id."""
    settings = store.settings
    at_work, last_active = _at_work(store)
    rows = store.rows(
        """WITH later AS (SELECT topic_id AS id, to_come FROM pairs_to_come)
        SELECT id, title, owner, dropped,
            count(*) FILTER (WHERE pooled) + coalesce(to_come, 0) AS pooled,
            count(*) FILTER (WHERE pooled AND NOT missing AND (copy_of IS NULL OR grade >= 0)),
            coalesce(sum(missing), 0) + coalesce(to_come, 0) * :overlap AS missing,
            count(grade), count(*) FILTER (WHERE grade >= :relevant),
            count(*) FILTER (WHERE disputed), count(*) FILTER (WHERE unjudgeable),
            count(*) FILTER (WHERE waiting AND missing),
            count(*) FILTER (WHERE missing) + coalesce(to_come, 0),
            coalesce(sum(judgment_count), 0), coalesce(sum(label_count), 0), coalesce(to_come, 0)
        FROM topics LEFT JOIN later USING (id) LEFT JOIN pairs ON topic_id = id
        WHERE :only IS NULL OR id = :only GROUP BY id ORDER BY id""",
        {"overlap": settings.overlap, "relevant": settings.scale.relevant_from, "only": only},
    )
    long_ago = time.time() - STALLED_AFTER_SECONDS

    def progress_of(row: Row) -> TopicProgress:
        stalled = row["missing"] > 0 and last_active.get(row["id"], long_ago) < long_ago
        return TopicProgress._make((*row, tuple(at_work.get(row["id"], ())), stalled))

    return list(map(progress_of, rows))


def _at_work(store: Store) -> tuple[dict[str, list[str]], dict[str, float]]:
    """For each topic that is taken: its assessors, the owner first, and when one last worked."""
    assessors = defaultdict(list)
    last_active: dict[str, float] = defaultdict(float)
    for topic_id, assessor, active_at in store.rows(
        "SELECT topic_id, assessor, max(assigned_at, coalesce((SELECT max(made_at) FROM "
        "judgment_rows j WHERE j.assessor = a.assessor AND j.topic_id = a.topic_id), 0)) "
        "FROM assignments a JOIN topics ON topics.id = topic_id WHERE NOT given_back "
        "ORDER BY assessor IS NOT owner, assigned_at"
    ):
        assessors[topic_id].append(assessor)
        last_active[topic_id] = max(last_active[topic_id], active_at)
    return assessors, last_active


def by_person(store: Store) -> list[PersonProgress]:
    # Few pairs were ever taken back, so it is quickest to count all and then subtract those.
    rows = store.rows(
        """WITH undone AS (
            SELECT assessor, topic_id, count(DISTINCT doc_id) AS undone FROM judgments AS undo
            WHERE grade IS NULL AND cannot_judge = '' AND NOT EXISTS (
                SELECT 1 FROM standing_judgments WHERE topic_id = undo.topic_id
                AND doc_id = undo.doc_id AND +assessor = undo.assessor)
            GROUP BY assessor, topic_id
        ), touched AS (
            SELECT assessor, topic_id, count(DISTINCT doc_id) AS touched,
                total(seconds) AS seconds, max(made_at) AS last
            FROM judgments GROUP BY assessor, topic_id
        )
        SELECT assessor, sum(touched - coalesce(undone, 0)),
            count(*) FILTER (WHERE touched IS NOT undone), total(seconds), max(last)
        FROM touched LEFT JOIN undone USING (assessor, topic_id) GROUP BY assessor"""
    )
    work = {name: figures for name, *figures in rows}
    return [
        PersonProgress(person, *work.get(person.name, (0, 0, 0.0, None)))
        for person in people.everyone(store)
    ]


def topics_table(store: Store) -> Table:
    figures = ["pooled", "finished", "relevant", "disputed"]
    return Table(
        ["topic", "title", "assessors", *figures, "state"],
        [
            [
                topic.id,
                topic.title or "",
                ", ".join(topic.assessors),
                *(getattr(topic, figure) for figure in figures),
                "dropped" if topic.dropped else "stalled" if topic.stalled else "",
            ]
            for topic in by_topic(store)
        ],
    )


def people_table(store: Store) -> Table:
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
            for person, judged, topics, *_ in by_person(store)
        ],
    )


def lacking_text(store: Store) -> Table:
    """The pooled topics and documents that have no text."""
    topic_ids = store.column(
        "SELECT id FROM topics WHERE title IS NULL AND NOT dropped "
        "AND EXISTS (SELECT 1 FROM pairs WHERE topic_id = id AND pooled)"
    )
    doc_ids = store.column(
        "SELECT DISTINCT doc_id FROM live_pairs WHERE pooled AND digest IS NULL ORDER BY doc_id"
    )
    rows = [*(("topic", id) for id in topic_ids), *(("document", id) for id in doc_ids)]
    return Table(["kind", "id"], rows)
