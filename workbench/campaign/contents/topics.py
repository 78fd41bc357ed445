"""The topics' text."""

import json
from collections.abc import Iterable
from pathlib import Path

from workbench.campaign.contents import past_imports
from workbench.campaign.db.connection import Row
from workbench.campaign.db.import_report import Added
from workbench.campaign.state.store import Store
from workbench.errors import InputError, NotFoundError, unmatched_ids
from workbench.formats.io.options import DEFAULTS, ReadOptions
from workbench.messages import Message, Remedy
from workbench.records import Topic
from workbench.tables import Table

HISTORY = "history"  # the field that lists what a recommender's user chose before


def add(
    store: Store,
    paths: Iterable[Path | str],
    options: ReadOptions = DEFAULTS,
    replace: bool = False,
) -> Added:
    from workbench.formats.io.source import expand
    from workbench.formats.texts.topics import read_topics

    read = [(path, topic) for path in expand(paths) for topic in read_topics(path, options)]
    with store.transaction():
        held = {topic.id: topic for topic in with_text(store)}
        given: dict[str, Topic] = {}
        for path, as_read in read:
            topic = _keeping_history(as_read, held.get(as_read.id))
            if given.setdefault(topic.id, topic) != topic:
                what = Message(
                    "topic {id!r} has another text in another of these files", id=topic.id
                )
                raise InputError.at(path, None, what, Message("import only one of them"))
            if not replace and held.get(topic.id, topic) not in (topic, _only_history(topic)):
                what = Message("topic {id!r} is in the campaign with another text", id=topic.id)
                raise InputError.at(path, None, what, Remedy("choose to replace texts"))
        changed = [topic for topic in given.values() if held.get(topic.id) != topic]
        past_imports.note_topics(store, changed)
        write(store, changed)
    return Added("topic", len(changed), len(given) - len(changed), remarks=id_remarks(store))


def edit(store: Store, topic: Topic) -> None:
    with store.transaction():
        require(store, topic.id)
        write(store, [topic])


def set_dropped(store: Store, topic_id: str, dropped: bool) -> None:
    """A dropped topic is neither judged nor in the qrels. Its judgments are kept."""
    with store.transaction():
        require(store, topic_id)
        store.execute("UPDATE topics SET dropped = ? WHERE id = ?", (dropped, topic_id))
        store.mark_stale([topic_id])


def require(store: Store, topic_id: str) -> Row:
    if row := store.row("SELECT * FROM topics WHERE id = ?", (topic_id,)):
        return row
    raise NotFoundError(
        "there is no topic {topic_id!r}; {remedy}",
        topic_id=topic_id,
        remedy=Remedy("check the topic's id"),
    )


def get(store: Store, topic_id: str) -> Topic:
    return _topic(require(store, topic_id))


def with_text(store: Store) -> list[Topic]:
    return [_topic(row) for row in store.rows("SELECT * FROM topics WHERE title IS NOT NULL")]


def dropped_ids(store: Store) -> set[str]:
    return set(store.column("SELECT id FROM topics WHERE dropped"))


def as_table(store: Store) -> Table:
    """The four usual columns, then any other fields. A list's entries go on separate lines."""
    dropped = dropped_ids(store)
    kept = sorted(topic for topic in with_text(store) if topic.id not in dropped)
    names = ["description", "narrative", *(name for topic in kept for name in topic.fields)]
    names = list(dict.fromkeys(names))
    rows = []
    for topic in kept:
        values = (topic.fields.get(name, "") for name in names)
        texts = (value if isinstance(value, str) else "\n".join(value) for value in values)
        rows.append([topic.id, topic.title, *texts])
    return Table(["id", "title", *names], rows)


def _keeping_history(topic: Topic, held: Topic | None) -> Topic:
    """Histories come in files of their own, so a text that has none leaves them alone."""
    if held is None or HISTORY not in held.fields or HISTORY in topic.fields:
        return topic
    return topic._replace(fields={**topic.fields, HISTORY: held.fields[HISTORY]})


def _only_history(topic: Topic) -> Topic:
    """As a user stands whose history came before any text."""
    return Topic(topic.id, topic.id, {HISTORY: topic.fields.get(HISTORY, "")})


def _topic(row: Row) -> Topic:
    return Topic(row["id"], row["title"] or "", json.loads(row["fields"]))


def write(store: Store, topics: list[Topic]) -> None:
    if topics:
        # The first text of all makes every topic without one wait, so those are marked too.
        store.mark_stale(store.column("SELECT id FROM topics WHERE title IS NULL"))
    store.execute_many(
        "INSERT INTO topics (id, title, fields) VALUES (?, ?, ?) "
        "ON CONFLICT DO UPDATE SET title = excluded.title, fields = excluded.fields",
        [(id, title, json.dumps(dict(fields), ensure_ascii=False)) for id, title, fields in topics],
    )


def id_remarks(store: Store) -> list[str]:
    in_runs = set(store.column("SELECT DISTINCT key FROM runs, json_each(sizes)"))
    held = {topic.id for topic in with_text(store)}
    if in_runs and held and not in_runs & held:
        return [f"Note: {unmatched_ids('topic', 'the topics', held, 'the runs', in_runs)}."]
    return []
