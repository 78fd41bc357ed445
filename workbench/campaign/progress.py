"""Where the campaign stands, and what to do next."""

import time
from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from workbench.campaign import documents, pairs, people
from workbench.campaign.reports import counted
from workbench.campaign.store import Store
from workbench.tables import Table

STALLED_AFTER_SECONDS = 2 * 24 * 3600
_EXAMPLES = 10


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
    to_come: int  # an adaptive step has yet to choose these; `pooled` and `missing` count them
    assessors: tuple[str, ...]
    stalled: bool


class PersonProgress(NamedTuple):
    person: people.Person
    judged: int  # pairs
    topics: int
    seconds: float  # spent at the desk
    last_active: float | None


class NextStep(NamedTuple):
    name: str
    advice: str
    command: str


@dataclass(frozen=True)
class Status:
    runs: int
    documents: int
    assessors: int
    judgments: int
    topics: list[TopicProgress]  # less the dropped ones
    can_judge: bool  # somebody has a link

    def total(self, figure: str) -> int:
        return sum(getattr(topic, figure) for topic in self.topics)

    @property
    def next_step(self) -> NextStep:
        to_judge = self.total("missing")
        if not self.runs and not self.total("pooled"):
            return NextStep("runs", "Add the submitted runs.", "workbench add runs FOLDER")
        if not self.total("pooled") and not self.total("graded"):
            return NextStep("pool", "Build the pool.", "workbench pool --depth 10")
        if to_judge and not any(topic.title is not None for topic in self.topics):
            return NextStep("topics", "Add the topics' text.", "workbench add topics FILE")
        if self.total("waiting") or (to_judge and not self.documents and not self.judgments):
            if any(topic.waiting and topic.title is None for topic in self.topics):
                return NextStep("topics", "Add the missing topics.", "workbench add topics FILE")
            only = "retrieved" if self.total("to_come") else "pooled"
            command = f"workbench add documents FILE --only {only}"
            return NextStep("documents", "Add the pooled documents' text.", command)
        if to_judge and not self.can_judge:
            return NextStep("invite", "Invite the assessors.", "workbench invite NAME")
        if to_judge:
            advice = f"Judge the pool: {counted(to_judge, 'judgment')} to go."
            return NextStep("judge", advice, "workbench serve")
        if disputed := self.total("disputed"):
            advice = f"Adjudicate {counted(disputed, 'disputed pair')}."
            return NextStep("adjudicate", advice, "workbench serve")
        return NextStep("release", "Freeze the qrels as a release.", "workbench release NAME")

    def as_table(self) -> Table:
        figures = {
            "runs": self.runs,
            "topics": len(self.topics),
            "documents": self.documents,
            "assessors": self.assessors,
            "judgments": self.judgments,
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
    return Status(
        runs=store.value("SELECT count(*) FROM runs WHERE NOT withdrawn"),
        documents=documents.count(store),
        assessors=sum(person.role == people.Role.ASSESSOR for person in everyone),
        judgments=store.value("SELECT count(*) FROM judgments"),
        topics=[topic for topic in by_topic(store) if not topic.dropped],
        can_judge=any(one.is_invited and one.role != people.Role.TEAM for one in everyone),
    )


def by_topic(store: Store) -> list[TopicProgress]:
    pairs.catch_up(store)
    at_work = defaultdict(list)
    last_active: dict[str, float] = defaultdict(float)
    for topic_id, assessor, active_at in store.rows(
        "SELECT topic_id, assessor, max(assigned_at, coalesce((SELECT max(made_at) FROM "
        "judgment_rows j WHERE j.assessor = a.assessor AND j.topic_id = a.topic_id), 0)) "
        "FROM assignments a WHERE NOT given_back ORDER BY assigned_at"
    ):
        at_work[topic_id].append(assessor)
        last_active[topic_id] = max(last_active[topic_id], active_at)
    rows = store.rows(
        """WITH later AS (SELECT topic_id AS id, max(to_come) AS to_come FROM unspent GROUP BY 1)
        SELECT id, title, owner, dropped,
            count(*) FILTER (WHERE pooled) + coalesce(to_come, 0) AS pooled,
            count(*) FILTER (WHERE pooled AND NOT missing AND (copy_of IS NULL OR grade >= 0)),
            coalesce(sum(missing), 0) + coalesce(to_come, 0) * ? AS missing,
            count(grade), count(*) FILTER (WHERE grade >= ?),
            count(*) FILTER (WHERE disputed), count(*) FILTER (WHERE unjudgeable),
            count(*) FILTER (WHERE waiting AND missing), coalesce(to_come, 0)
        FROM topics LEFT JOIN later USING (id) LEFT JOIN pairs ON topic_id = id
        GROUP BY id ORDER BY id""",
        (store.settings.overlap, store.settings.scale.relevant_from),
    )
    long_ago = time.time() - STALLED_AFTER_SECONDS
    return [
        TopicProgress._make(
            (
                *row,
                tuple(at_work.get(row["id"], ())),
                row["missing"] > 0 and last_active.get(row["id"], long_ago) < long_ago,
            )
        )
        for row in rows
    ]


def by_person(store: Store) -> list[PersonProgress]:
    work = {
        name: figures
        for name, *figures in store.rows(
            "SELECT assessor, sum(pairs), count(*), total(seconds), max(last) FROM ("
            "SELECT assessor, count(DISTINCT doc_id) AS pairs, total(seconds) AS seconds, "
            "max(made_at) AS last FROM judgments GROUP BY assessor, topic_id) GROUP BY assessor"
        )
    }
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
                "dropped" if topic.dropped else "stalled" * topic.stalled,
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
                "excluded" if person.excluded else "invited" * person.is_invited,
            ]
            for person, judged, topics, *_ in by_person(store)
        ],
    )


def lacking_text(store: Store) -> Table:
    """The pooled topics and documents that have no text."""
    pairs.catch_up(store)
    topic_ids = store.column(
        "SELECT id FROM topics WHERE title IS NULL AND NOT dropped "
        "AND EXISTS (SELECT 1 FROM pairs WHERE topic_id = id AND pooled)"
    )
    doc_ids = store.column(
        "SELECT DISTINCT doc_id FROM live_pairs WHERE pooled AND digest IS NULL ORDER BY doc_id"
    )
    rows = [*(("topic", id) for id in topic_ids), *(("document", id) for id in doc_ids)]
    return Table(["kind", "id"], rows)


def remarks(store: Store, now: Status) -> list[str]:
    said = []
    if to_come := now.total("to_come"):
        said.append(f"The pool includes {counted(to_come, 'pair')} to be chosen as grades arrive.")
    if now.total("pooled") and not now.documents:
        said.append("The campaign has no documents, so assessors judge by document id.")
    lacking = lacking_text(store).rows if now.total("waiting") else []
    for kind in ("topic", "document") if now.documents else ("topic",):
        if ids := [str(id) for row_kind, id in lacking if row_kind == kind]:
            more = " and more (`workbench status --no-text` lists all)" * (len(ids) > _EXAMPLES)
            listed = ", ".join(ids[:_EXAMPLES])
            said.append(f"No text for {counted(len(ids), f'pooled {kind}')}: {listed}{more}.")
    if stalled := [topic.id for topic in now.topics if topic.stalled]:
        said.append(f"Stalled for two days or more: {', '.join(stalled)}.")
    return said
