"""The topics' text."""

import json

from workbench.campaign.db.connection import Parameters, Row
from workbench.campaign.state.store import Store
from workbench.errors import NotFoundError
from workbench.messages import Remedy
from workbench.records import Topic, field_texts
from workbench.tables import Table

HISTORY = "history"  # the field that lists what a recommender's user chose before
_USUAL_FIELDS = {"description": "", "narrative": ""}
STRAY = 2  # in `dropped`: by `drop_strays`, until the topic gets a text


def edit(store: Store, topic: Topic) -> None:
    with store.transaction():
        require(store, topic.id)
        write(store, topic)


def set_dropped(store: Store, topic_id: str, dropped: bool) -> None:
    """A dropped topic is neither judged nor in the qrels. Its judgments are kept."""
    with store.transaction():
        require(store, topic_id)
        store.execute("UPDATE topics SET dropped = ? WHERE id = ?", (dropped, topic_id))
        store.mark_stale([topic_id])


def drop_strays(store: Store) -> list[str]:
    """Drop the unjudged topics that only teams' runs have, and return those not dropped before.

    They were pooled while the campaign had no topics to check the runs against. Call this in the
    transaction that changes which topics have a text.
    """
    strays = set(
        store.column(
            f"SELECT id FROM topics WHERE title IS NULL AND dropped IN (0, {STRAY}) "
            "AND EXISTS (SELECT 1 FROM runs WHERE sent_by_team) "
            "AND EXISTS (SELECT 1 FROM topics WHERE title NOT NULL) "
            "AND NOT EXISTS (SELECT 1 FROM judgments WHERE topic_id = topics.id)"
        )
    )
    if strays:
        named = "SELECT key FROM runs, json_each(sizes) WHERE sent_by_team = "
        strays.intersection_update(store.column(f"{named} 1 EXCEPT {named} 0"))
    before = set(store.column(f"SELECT id FROM topics WHERE dropped AND dropped = {STRAY}"))
    changed = before.symmetric_difference(strays)
    sql = "UPDATE topics SET dropped = ? WHERE id = ?"
    store.execute_many(sql, [(0 if id in before else STRAY, id) for id in changed])
    store.mark_stale(changed)
    return sorted(changed - before)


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


def in_play(store: Store) -> list[Topic]:
    """Those that have text, and are not dropped."""
    return list(
        map(_topic, store.rows("SELECT * FROM topics WHERE title NOT NULL AND NOT dropped"))
    )


def titles(store: Store) -> dict[str, str]:
    """By id, for the topics that have text."""
    return dict(map(tuple, store.execute("SELECT id, title FROM topics WHERE title IS NOT NULL")))


def field_names(store: Store) -> list[str]:
    return store.column("SELECT DISTINCT key FROM topics, json_each(fields) WHERE fields != '{}'")


def dropped_ids(store: Store) -> set[str]:
    return set(store.column("SELECT id FROM topics WHERE dropped"))


def as_table(store: Store) -> Table:
    """The four usual columns, then any other fields."""
    kept = {topic[:2]: texts(topic) for topic in sorted(in_play(store))}
    names = dict.fromkeys([*_USUAL_FIELDS, *(name for fields in kept.values() for name in fields)])
    rows = [[*topic, *(fields.get(name, "") for name in names)] for topic, fields in kept.items()]
    return Table(["id", "title", *names], rows)


def texts(topic: Topic) -> dict[str, str]:
    """Its fields as they are edited and exported."""
    return field_texts({**_USUAL_FIELDS, **topic.fields})


def _topic(row: Row) -> Topic:
    return Topic(row["id"], row["title"] or "", json.loads(row["fields"]))


def as_row(topic: Topic) -> tuple[str, str, str]:
    return topic.id, topic.title, json.dumps(dict(topic.fields), ensure_ascii=False)


def write(store: Store, topic: Topic) -> None:
    write_rows(store, "VALUES (?, ?, ?)", as_row(topic))


def write_rows(store: Store, rows: str, parameters: Parameters) -> None:
    """Inside a transaction. `rows` is SQL that gives each topic's id, title and fields."""
    # The first text of all makes every topic without one wait, so those are marked too.
    store.mark_many_stale(store.column("SELECT id FROM topics WHERE title IS NULL"))
    store.execute(
        f"INSERT INTO topics (id, title, fields) {rows} "
        "ON CONFLICT DO UPDATE SET title = excluded.title, fields = excluded.fields, "
        f"dropped = iif(dropped = {STRAY}, 0, dropped)",
        parameters,
    )
