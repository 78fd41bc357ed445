"""Freezing the qrels, with the current runs and samples, as a release."""

import hashlib
import json
import time
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass

from workbench.agreement.qrels_choice import QrelsChoice, Resolution
from workbench.campaign.contents import runs
from workbench.campaign.qrels import releases, resolve
from workbench.campaign.qrels.releases import Release, Unfinished
from workbench.campaign.results import estimates
from workbench.campaign.state.pair_judgments import JUDGMENT_COLUMNS, judgments_of
from workbench.campaign.state.store import Store
from workbench.campaign.status import progress
from workbench.errors import WorkbenchError
from workbench.messages import Remedy
from workbench.records import Pair
from workbench.requests import option

_LONGEST_NAME = 100


@dataclass(frozen=True)
class FreezeRequest(Resolution):
    leave_out: tuple[str, ...] = option((), "Leave this topic out.", "TOPIC")
    leave_out_unfinished: bool = option(False, "Leave out topics that have work still open.")


def unfinished(store: Store) -> list[Unfinished]:
    return [
        Unfinished(topic.id, topic.missing, topic.disputed)
        for topic in progress.by_topic(store)
        if not topic.dropped and (topic.missing or topic.disputed)
    ]


def count_undecided(store: Store, leave_out: Collection[str] = ()) -> int:
    """The pairs whose "cannot judge" still waits for a decision."""
    marked = defaultdict(list)
    for topic_id, doc_id in store.execute(
        "SELECT DISTINCT topic_id, doc_id FROM judgments WHERE cannot_judge != '' "
        "AND topic_id IN (SELECT id FROM topics WHERE NOT dropped)"
    ):
        marked[topic_id].append(doc_id)
    return sum(
        judgments.has_cannot_judge
        for topic_id in marked.keys() - set(leave_out)
        for judgments in judgments_of(store, topic_id, marked[topic_id]).values()
    )


def check_name(store: Store, name: str) -> None:
    if not (name and name == name.strip() and name.isprintable() and len(name) <= _LONGEST_NAME):
        raise WorkbenchError(
            "{name!r} cannot name a release; use 1 to {most} characters on one line, "
            "with no space at either end",
            name=name[:40],
            most=_LONGEST_NAME,
        )
    if store.value("SELECT 1 FROM releases WHERE name = ?", (name,)):
        raise WorkbenchError(
            "there is a release {name!r} already, and a release never changes; choose another name",
            name=name,
        )


def freeze(store: Store, name: str, request: FreezeRequest) -> Release:
    """Freeze everything that is judged, except in the topics that the request leaves out."""
    check_name(store, name)
    choice = QrelsChoice(rule=request.rule, with_models=request.with_models)
    with store.snapshot():
        created_at, settings = time.time(), store.settings
        open_topics = _with_left_out(store, request)
        leave_out = {topic.topic_id for topic in open_topics if topic.left_out}
        resolved = resolve.resolved(store, choice).to_dict()
        grades = {topic: docs for topic, docs in resolved.items() if topic not in leave_out}
        if not grades:
            raise WorkbenchError(
                "no judged pair is left to release; judge some, or leave out fewer topics"
            )
        sources = _source_ids(store, choice)
        owners = resolve.topic_owners(store)
        last_judgment = store.value("SELECT max(id) FROM judgments")
        undecided = count_undecided(store, leave_out)
        run_rows = [
            (name, run.id, run.name, run.team, run.priority, run.withdrawn)
            for run in runs.listing(store, with_withdrawn=True)
        ]
        sample_rows = [(name, step["id"]) for step in estimates.active_samples(store)]
    topic_rows = [
        (name, topic, owners[topic], _json(docs), _json({doc: sources[topic, doc] for doc in docs}))
        for topic, docs in grades.items()
    ]
    every_grade = [grade for docs in grades.values() for grade in docs.values()]
    record = {
        "created_at": created_at,
        "rule": request.rule,
        "with_models": request.with_models,
        "scale": _json(asdict(settings.scale)),
        "seed": settings.seed,
        "checksum": _checksum(grades),
        "topics": len(grades),
        "pairs": len(every_grade),
        "relevant": sum(grade >= settings.scale.relevant_from for grade in every_grade),
        "unfinished": _json(open_topics),
        "last_judgment": last_judgment,
        "undecided": undecided,
        "runs_inferred": False,
    }
    with store.transaction():
        check_name(store, name)
        store.execute_many("INSERT INTO release_topics VALUES (?, ?, ?, ?, ?)", topic_rows)
        store.execute_many("INSERT INTO release_runs VALUES (?, ?, ?, ?, ?, ?)", run_rows)
        store.execute_many("INSERT INTO release_samples VALUES (?, ?)", sample_rows)
        store.insert("releases", name=name, **record)
    return releases.named(store, name)


def _with_left_out(store: Store, request: FreezeRequest) -> list[Unfinished]:
    """A topic left out is recorded even if it has been finished since it was chosen."""
    leave_out = set(request.leave_out)
    if strays := sorted(leave_out - set(store.column("SELECT id FROM topics"))):
        raise WorkbenchError(
            "there is no topic {topic!r}; {remedy}",
            topic=strays[0],
            remedy=Remedy("check the topic's id"),
        )
    topics = {topic_id: Unfinished(topic_id, 0, 0) for topic_id in leave_out}
    topics |= {topic.topic_id: topic for topic in unfinished(store)}
    if request.leave_out_unfinished:
        leave_out = set(topics)
    return [topic._replace(left_out=id in leave_out) for id, topic in sorted(topics.items())]


def _source_ids(store: Store, choice: QrelsChoice) -> dict[Pair, list[int]]:
    rows = store.execute(f"SELECT id, {JUDGMENT_COLUMNS} FROM judgments ORDER BY id")
    ids = {row[1:]: row[0] for row in rows}
    return {
        pair: [ids[judgment] for judgment in judgments]
        for pair, judgments in resolve.sources(store, choice).items()
    }


def _checksum(grades: Mapping[str, Mapping[str, int]]) -> str:
    lines = (f"{t} 0 {d} {grade}\n" for t, docs in grades.items() for d, grade in docs.items())
    return hashlib.sha256("".join(lines).encode()).hexdigest()


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
