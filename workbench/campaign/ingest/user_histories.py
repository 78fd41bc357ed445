"""What a recommender's users chose before, kept as a list in each user's topic."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import Path

from workbench.campaign.contents import documents, topics
from workbench.campaign.db.import_report import Added
from workbench.campaign.ingest import topic_import
from workbench.campaign.state.store import Store
from workbench.formats.io.options import DEFAULTS, ReadOptions
from workbench.formats.io.source import expand
from workbench.formats.texts import query_logs
from workbench.formats.texts.user_histories import read_user_histories
from workbench.rankings import Qrels
from workbench.records import Fields, Topic

_BETWEEN = " · "  # an entry is an item's id, then the rest of its row
_NUMBER = re.compile(r"[\d\s.,e-]+")


def add(store: Store, paths: Iterable[Path | str], options: ReadOptions = DEFAULTS) -> Added:
    """Each user in the files gets this history in place of any other, and keeps their text."""
    entries = defaultdict(list)
    for path in expand(paths):
        for user, item, details in read_user_histories(path, options):
            entries[user].append(_BETWEEN.join([item, *details]))

    def merged(held: Mapping[str, Topic]) -> list[Topic]:
        users = []
        for user, history in entries.items():
            topic = held.get(user, Topic(user, user))
            users.append(topic._replace(fields={**topic.fields, topics.HISTORY: history}))
        return users

    return topic_import.write_changed(store, "user", merged)


def exist(store: Store) -> bool:
    sql = "SELECT 1 FROM topics WHERE json_type(fields, ?) = 'array'"
    return bool(store.value(sql, (f"$.{topics.HISTORY}",)))


def as_pairs(store: Store) -> Qrels:
    """Each user with the items that they chose before, for scoring without those."""
    sql = "SELECT id, json_extract(fields, ?1) FROM topics WHERE json_type(fields, ?1) = 'array'"
    return _pairs(tuple(map(tuple, store.rows(sql, (f"$.{topics.HISTORY}",)))))


@lru_cache(maxsize=1)  # cached scores are found by the identity of these pairs
def _pairs(histories: tuple[tuple[str, str], ...]) -> Qrels:
    return Qrels.from_dict(
        {
            user: {entry.partition(_BETWEEN)[0]: 0 for entry in json.loads(entries) if entry}
            for user, entries in histories
        }
    )


def shown_fields(store: Store, topic: Topic) -> Fields:
    """A topic's fields as an assessor reads them: its history names each item by its title.

    A query log's counts are left out. They are the owner's traffic, and could sway a grade.
    """
    fields = {
        name: value
        for name, value in topic.fields.items()
        if not (_NUMBER.fullmatch(str(value)) and query_logs.has_count([name]))
    }
    history = fields.get(topics.HISTORY, "")
    if isinstance(history, str):
        return fields
    parts = (entry.partition(_BETWEEN) for entry in history)
    titled = [(documents.get(store, id).title or id) + "".join(rest) for id, *rest in parts]
    return {**fields, topics.HISTORY: titled}
