"""Freezing the qrels, with the current runs and samples, as a release."""

import hashlib
import json
import time
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import asdict, dataclass

from workbench.agreement.qrels_choice import QrelsChoice, Resolution
from workbench.arrays import summed
from workbench.campaign.contents import runs
from workbench.campaign.contents.batched_import import importing
from workbench.campaign.contents.blocks import Block, Blocks, by_block
from workbench.campaign.db.batches import in_turns
from workbench.campaign.qrels import releases, resolve
from workbench.campaign.qrels.releases import Release, Unfinished
from workbench.campaign.results import estimates
from workbench.campaign.results.contested import Contested
from workbench.campaign.state.pair_judgments import JUDGMENT_COLUMNS
from workbench.campaign.state.store import Store
from workbench.campaign.status import progress
from workbench.errors import WorkbenchError
from workbench.messages import Remedy
from workbench.requests import option
from workbench.tracking import tracked

_LONGEST_NAME = 100


@dataclass(frozen=True)
class FreezeRequest(Resolution):
    leave_out: tuple[str, ...] = option((), "Leave this topic out.", "TOPIC")
    leave_out_unfinished: bool = option(False, "Leave out topics that have work still open.")


def unfinished(store: Store) -> list[Unfinished]:
    return [Unfinished(*topic) for topic in progress.open_work(store)]


def count_undecided(store: Store, leave_out: Collection[str] = ()) -> int:
    """The pairs whose "cannot judge" still waits for a decision."""

    def count(block: Block) -> dict[str, int]:
        sql = "SELECT 1 FROM judgments WHERE topic_id > ? AND topic_id <= ? AND cannot_judge != ''"
        if not store.value(sql, (block.after, block.last)):
            return {}  # which saves working out the block's disputes
        return Counter(topic_id for topic_id, *_ in Contested.of(block).by_state["cannot-judge"])

    by_topic = summed(by_block(Blocks(store), "undecided", None, dict[str, int], count))
    return sum(by_topic[topic_id] for topic_id in by_topic.keys() - leave_out)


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
        topic_rows, checksum, counts = [], hashlib.sha256(), Counter[int]()
        for topic_id, owner, grades, sources in _topics(store, choice):
            if topic_id not in leave_out:
                topic_rows.append((name, topic_id, owner, _json(grades), _json(sources)))
                checksum.update("".join(f"{topic_id} 0 {d} {grades[d]}\n" for d in grades).encode())
                counts.update(grades.values())
        if not topic_rows:
            raise WorkbenchError(
                "no judged pair is left to release; judge some, or leave out fewer topics"
            )
        last_judgment = store.value("SELECT max(id) FROM judgments")
        undecided = count_undecided(store, leave_out)
        run_rows = [
            (name, run.id, run.name, run.team, run.priority, run.withdrawn)
            for run in runs.listing(store, with_withdrawn=True)
        ]
        sample_rows = [(name, step["id"]) for step in estimates.active_samples(store)]
    record = {
        "created_at": created_at,
        "rule": request.rule,
        "with_models": request.with_models,
        "scale": _json(asdict(settings.scale)),
        "seed": settings.seed,
        "checksum": checksum.hexdigest(),
        "topics": len(topic_rows),
        "pairs": counts.total(),
        "relevant": sum(counts[grade] for grade in counts if grade >= settings.scale.relevant_from),
        "unfinished": _json(open_topics),
        "last_judgment": last_judgment,
        "undecided": undecided,
        "runs_inferred": False,
    }
    with importing(store) as this:
        sql = f"INSERT INTO release_topic_rows VALUES (?, ?, {this.id}, ?, ?, ?)"
        for rows in in_turns(topic_rows):
            with this.batch():
                check_name(store, name)
                store.execute_many(sql, rows)
        with this.last_commit():
            check_name(store, name)
            if store.value("SELECT 1 FROM imports WHERE taken_back_at > ?", (created_at,)):
                raise WorkbenchError("an import has just been taken back; freeze the release again")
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


def _topics(
    store: Store, choice: QrelsChoice
) -> Iterator[tuple[str, str | None, dict[str, int], dict[str, list[int]]]]:
    """Each judged topic's id and owner, its grades, and the ids of the judgments behind them."""
    resolver = resolve.Resolver(store, choice)
    sql = f"SELECT id, {JUDGMENT_COLUMNS} FROM judgments WHERE topic_id > ? AND topic_id <= ?"
    for block in tracked(Blocks(store).all()):
        ids = {
            row[1:]: row[0]
            for row in store.execute(sql + " ORDER BY id", (block.after, block.last))
        }
        by_topic, sources = resolver.qrels(block).to_dict(), resolver.sources(block)
        owners = resolve.topic_owners(store, by_topic)
        for topic_id, grades in by_topic.items():
            made_from = {id: [ids[one] for one in sources[topic_id, id]] for id in grades}
            yield topic_id, owners[topic_id], grades, made_from


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
