"""Importing topics."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from workbench.campaign.contents import topics
from workbench.campaign.contents.batched_import import importing
from workbench.campaign.contents.topics import HISTORY
from workbench.campaign.db.batches import in_turns
from workbench.campaign.db.import_report import Added
from workbench.campaign.ingest.import_request import USUAL, ImportRequest
from workbench.campaign.state.store import Store
from workbench.errors import InputError, WorkbenchError, unmatched_ids
from workbench.formats.io.options import DEFAULTS, ReadOptions
from workbench.formats.io.source import check_id, expand
from workbench.formats.texts import query_logs
from workbench.formats.texts.topics import read_topics
from workbench.messages import Message, Remedy, counted, first_few
from workbench.records import Topic

_NO_TEXT = (None, "{}")
_NOTE_CHANGE = """INSERT INTO topic_changes
    (import_id, topic_id, title, fields, old_title, old_fields) VALUES (?, ?, ?, ?, ?, ?)"""
_IS_OVERTAKEN = """SELECT 1 FROM topic_changes LEFT JOIN topics ON id = topic_id WHERE import_id = ?
    AND (topics.title IS NOT old_title OR old_title NOT NULL AND topics.fields != old_fields)"""


def add(
    store: Store,
    paths: Iterable[Path | str],
    options: ReadOptions = DEFAULTS,
    request: ImportRequest = USUAL,
) -> Added:
    read = [(path, topic) for path in expand(paths) for topic in read_topics(path, options)]
    return add_records(store, read, request)


def add_records(
    store: Store, records: Sequence[tuple[Path | str, Topic]], request: ImportRequest = USUAL
) -> Added:
    """Each topic comes with the name of its source, for messages."""

    def merged(held: Mapping[str, Topic]) -> list[Topic]:
        chosen = records
        if request.sample:
            chosen = _sample(records, request.sample, store.settings.seed, held.values())
        given: dict[str, Topic] = {}
        for source, record in chosen:
            check_id(record.id, "topic", source, None)
            topic = _keeping_history(record, held.get(record.id))
            if given.setdefault(topic.id, topic) != topic:
                what = Message(
                    "topic {id!r} has another text in another of these files", id=topic.id
                )
                raise InputError.at(source, None, what, Message("import only one of them"))
            is_other_text = held.get(topic.id, topic) not in (topic, _only_history(topic))
            if is_other_text and not request.replace:
                what = Message("topic {id!r} is in the campaign with another text", id=topic.id)
                raise InputError.at(source, None, what, Remedy("choose to replace texts"))
        return list(given.values())

    return write_changed(store, "topic", merged)


def write_changed(
    store: Store, noun: str, merged: Callable[[Mapping[str, Topic]], Sequence[Topic]]
) -> Added:
    """Store, as one import, the topics that differ from the campaign's.

    `merged` makes them from those, by id. It is asked again if one of them changes meanwhile.
    """
    strays = None
    while strays is None:
        sql = "SELECT id, title, fields FROM topics WHERE title IS NOT NULL"
        stored = {id: (title, fields) for id, title, fields in store.execute(sql)}
        held = {id: Topic(id, title, json.loads(fields)) for id, (title, fields) in stored.items()}
        given = merged(held)
        changed = [topic for topic in given if held.get(topic.id) != topic]
        strays = _replace(store, stored, changed) if changed else []
    ids = {*held, *(topic.id for topic in changed)}
    in_runs = set(store.column("SELECT DISTINCT key FROM runs, json_each(sizes)"))
    remarks = []
    if in_runs and ids and not in_runs & ids:
        unmatched = unmatched_ids("topic", "the topics", ids, "the runs", in_runs)
        remarks.append(Message("Note: {unmatched}.", unmatched=unmatched))
    if strays:
        remark = Message(
            "Dropped {topics} that only teams' runs have ({ids}); adding a text restores one.",
            topics=counted(len(strays), "pooled topic"),
            ids=first_few(strays),
        )
        remarks.append(remark)
    return Added(noun, len(changed), len(given) - len(changed), remarks=remarks)


def _replace(
    store: Store, stored: Mapping[str, tuple[str, str]], changed: Sequence[Topic]
) -> list[str] | None:
    """Returns the strays that were dropped, or None if some text is no longer as it was."""
    with importing(store) as this:
        for turn in in_turns(changed):
            rows = ((this.id, *topics.as_row(one), *stored.get(one.id, _NO_TEXT)) for one in turn)
            with this.batch():
                store.execute_many(_NOTE_CHANGE, rows)
        with store.transaction():
            if store.value(_IS_OVERTAKEN, (this.id,)):
                return None
            with this.last_commit():
                staged = "SELECT topic_id, title, fields FROM topic_changes WHERE import_id = ?"
                topics.write_rows(store, staged, (this.id,))
                return topics.drop_strays(store)


def _sample(
    records: Sequence[tuple[Path | str, Topic]], size: int, seed: int, held: Iterable[Topic]
) -> list[tuple[Path | str, Topic]]:
    """It stands for the whole log, so the topics of an earlier sample lose their weights."""
    (source, *others) = {source for source, _ in records}
    if others:
        raise WorkbenchError("a sample is drawn from one log; join the files into one")
    drawn = {one.id: one for one in query_logs.sample([t for _, t in records], size, seed)}
    earlier = (one for one in held if query_logs.WEIGHT in one.fields and one.id not in drawn)
    unweighted = (query_logs.with_weight(one, 0) for one in earlier)
    return [(source, one) for one in (*drawn.values(), *unweighted)]


def _keeping_history(topic: Topic, held: Topic | None) -> Topic:
    """Histories come in files of their own, so a text that has none leaves them alone."""
    if held is None or HISTORY not in held.fields or HISTORY in topic.fields:
        return topic
    return topic._replace(fields={**topic.fields, HISTORY: held.fields[HISTORY]})


def _only_history(topic: Topic) -> Topic:
    """The topic as it is stored if the user's history was imported before any text."""
    return Topic(topic.id, topic.id, {HISTORY: topic.fields.get(HISTORY, "")})
