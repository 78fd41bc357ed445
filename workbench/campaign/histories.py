"""What a recommender's users chose before, kept as a list in each user's topic."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from workbench.campaign import documents, pairs, topics
from workbench.campaign.reports import Added
from workbench.campaign.store import Store
from workbench.formats.options import DEFAULTS, ReadOptions
from workbench.formats.source import check_id, empty_file, open_text
from workbench.formats.table import read_rows, require_header
from workbench.records import Topic

_FIELD = "history"
_BETWEEN = " · "  # an entry is an item's id, then the rest of its row

Fields = Mapping[str, str | Sequence[str]]


def add(store: Store, paths: Iterable[Path], options: ReadOptions = DEFAULTS) -> Added:
    """Each user in the files gets this history in place of any other, and keeps their text."""
    entries = defaultdict(list)
    for path in paths:
        if not (rows := list(_read(path, options))):
            raise empty_file(path, "histories")
        for user, entry in rows:
            entries[user].append(entry)
    with store.transaction():
        held = {topic.id: topic for topic in topics.with_text(store)}
        changed = []
        for user, history in entries.items():
            topic = held.get(user, Topic(user, user))
            if topic.fields.get(_FIELD) != history:
                changed.append(topic._replace(fields={**topic.fields, _FIELD: history}))
        topics.write(store, changed)
    pairs.catch_up(store)
    return Added(
        "user", len(changed), len(entries) - len(changed), remarks=topics.id_remarks(store)
    )


def with_titles(store: Store, fields: Fields) -> Fields:
    """A topic's fields as an assessor reads them: its history names each item by its title."""
    history = fields.get(_FIELD, "")
    if isinstance(history, str):
        return fields
    parts = (entry.partition(_BETWEEN) for entry in history)
    titled = [(documents.get(store, id).title or id) + "".join(rest) for id, *rest in parts]
    return {**fields, _FIELD: titled}


def _read(path: Path, options: ReadOptions) -> Iterator[tuple[str, str]]:
    roles = ["topic", "document"]
    with open_text(path, options) as text:
        header = require_header(text.head, path, roles, options=options)
        id_columns = [header.columns[role] for role in roles]
        for line, cells in read_rows(text, path, header):
            user, item = (
                check_id(cells[header.columns[role]].strip(), role, path, line) for role in roles
            )
            rest = (cell.strip() for at, cell in enumerate(cells) if at not in id_columns)
            yield user, _BETWEEN.join([item, *filter(None, rest)])
