"""The releases that have been frozen: reading, publishing and comparing them."""

import json
from collections.abc import Iterable
from datetime import UTC, datetime
from functools import lru_cache
from typing import NamedTuple

import msgspec

from workbench.campaign.contents import edit_settings
from workbench.campaign.contents.blocks import Block, Blocks
from workbench.campaign.db.connection import Row
from workbench.campaign.db.settings import scale_from_stored
from workbench.campaign.state.store import Store
from workbench.errors import NotFoundError
from workbench.messages import Message, Remedy, chained, counted
from workbench.rankings import Qrels
from workbench.records import Scale
from workbench.tables import Table
from workbench.tracking import tracked

RUNS_INFERRED = Message(
    "The release was frozen before releases recorded their runs, so they were worked out from "
    "when each was added, with the teams and withdrawals that stood at the upgrade."
)
_SELECT = "SELECT *, name IN (SELECT release FROM publications) AS published FROM releases"


class Unfinished(NamedTuple):
    """A topic with judging or adjudication still to do."""

    topic_id: str
    to_judge: int  # judgments still needed
    disputed: int
    left_out: bool = False


class Release(NamedTuple):
    name: str
    created_at: float
    rule: str
    with_models: bool
    scale: Scale
    seed: int
    checksum: str  # SHA-256 of the qrels in TREC's format
    topics: int
    pairs: int
    relevant: int
    unfinished_json: str  # it may list every topic, so it is read only when asked for
    last_judgment: int  # the id of the last one saved before it
    undecided: int | None  # pairs marked "cannot judge"; None if that was not recorded
    runs_inferred: bool  # its runs were not recorded, but inferred from when they were added
    published: bool = False

    @property
    def made(self) -> str:
        return f"{datetime.fromtimestamp(self.created_at, UTC):%Y-%m-%d %H:%M} UTC"

    @property
    def resolved_by(self) -> str:
        return (
            Message("{rule}, with model labels", rule=self.rule) if self.with_models else self.rule
        )

    @property
    def unfinished(self) -> tuple[Unfinished, ...]:
        return _read_unfinished(self.unfinished_json)

    @property
    def left_out(self) -> list[Unfinished]:
        return [topic for topic in self.unfinished if topic.left_out]

    @property
    def kept_unfinished(self) -> list[Unfinished]:
        return [topic for topic in self.unfinished if not topic.left_out]

    def caveats(self) -> list[str]:
        caveats: list[str] = []
        if kept := self.kept_unfinished:
            caveats.append(Message("It was frozen with {work}.", work=open_work(kept)))
        if self.left_out:
            caveats.append(Message("It leaves out {work}.", work=open_work(self.left_out)))
        if count := self.undecided:
            caveats.append(Message("It was frozen with {work}.", work=undecided_pairs(count)))
        return caveats


def open_work(topics: list[Unfinished]) -> Message:
    if not any(topic.to_judge or topic.disputed for topic in topics):  # but left out by name
        return counted(len(topics), "topic")
    unfinished = counted(len(topics), "unfinished topic")
    return Message("{topics} ({work})", topics=unfinished, work=work_left(topics))


def work_left(topics: list[Unfinished]) -> str:
    work = []
    if to_judge := sum(topic.to_judge for topic in topics):
        work.append(Message("{judgments} to go", judgments=counted(to_judge, "judgment")))
    if disputed := sum(topic.disputed for topic in topics):
        work.append(counted(disputed, "open dispute"))
    return chained("{one} and {other}", work)


def undecided_pairs(count: int) -> Message:
    return Message(
        "{pairs}; such a pair is in the qrels only if another assessor graded it",
        pairs=counted(count, "undecided “cannot judge” pair"),
    )


def listing(store: Store) -> list[Release]:
    """The newest first."""
    return [_release(row) for row in store.rows(f"{_SELECT} ORDER BY rowid DESC")]


def names(store: Store) -> list[str]:
    """The newest first."""
    return store.column("SELECT name FROM releases ORDER BY rowid DESC")


def published(store: Store) -> list[Release]:
    """Those that teams may see, the newest first."""
    return [release for release in listing(store) if release.published]


def named(store: Store, name: str) -> Release:
    if row := store.row(f"{_SELECT} WHERE name = ?", (name,)):
        return _release(row)
    raise NotFoundError(
        "there is no release {name!r}; {remedy}",
        name=name,
        remedy=Remedy("check the release's name"),
    )


def published_named(store: Store, name: str | None) -> Release:
    """With no name, the newest. To a team, an unpublished release does not exist."""
    for release in published(store):
        if name in (None, release.name):
            return release
    raise NotFoundError("no such release has been published; ask the coordinator when it will be")


def set_published(store: Store, name: str, is_published: bool) -> Message:
    """Publishing closes submissions, since a team could then tune a run to the qrels."""
    with store.transaction():
        named(store, name)
        store.execute("DELETE FROM publications WHERE release = ?", (name,))
        if is_published:
            store.insert("publications", release=name)
            edit_settings.change(store, submissions_open=False)
    if is_published:
        return Message("Teams can now download {name} and their packs.", name=name)
    return Message("Teams can no longer download {name} and their packs.", name=name)


def grades(store: Store, name: str) -> dict[str, dict[str, int]]:
    """By topic and then document."""
    named(store, name)
    sql = "SELECT topic_id, grades FROM release_topics WHERE release = ? ORDER BY topic_id"
    return {topic_id: json.loads(text) for topic_id, text in store.execute(sql, (name,))}


def grades_in(block: Block, name: str) -> dict[str, dict[str, int]]:
    """The same for one block, with any topics that have been dropped since."""
    rows = block.store.execute(
        "SELECT topic_id, grades FROM release_topics "
        "WHERE release = ? AND topic_id > ? AND topic_id <= ? ORDER BY topic_id",
        (name, block.after, block.last),
    )
    return {topic_id: json.loads(text) for topic_id, text in rows}


def qrels_of(store: Store, name: str) -> Qrels:
    version = named(store, name).checksum
    return store.cache.stored(
        ("release", name), version, Qrels, lambda: Qrels.from_dict(grades(store, name))
    )


def judged_in(store: Store, name: str, besides: Qrels | None = None) -> Qrels:
    """The release's pairs, together with any others that are to be left out."""
    judged = qrels_of(store, name)
    if besides is None or besides is judged:
        return judged
    merged = judged.to_dict()
    for topic_id, documents in besides.to_dict().items():
        merged.setdefault(topic_id, {}).update(documents)
    return Qrels.from_dict(merged)


def differences(store: Store, earlier: str, later: str) -> Table:
    """Each pair that the later release adds, removes or grades differently."""
    scales = [named(store, name).scale for name in (earlier, later)]
    rows = []
    for block in tracked(Blocks(store).all()):
        old, new = grades_in(block, earlier), grades_in(block, later)
        for topic_id in sorted(old.keys() | new.keys()):
            before, after = old.get(topic_id, {}), new.get(topic_id, {})
            for doc_id in sorted({doc_id for doc_id, _ in before.items() ^ after.items()}):
                was, now = before.get(doc_id), after.get(doc_id)
                change = "added" if was is None else "removed" if now is None else "changed"
                rows.append((topic_id, doc_id, was, now, change))
    counts = {one: sum(row[-1] == one for row in rows) for one in ("added", "removed", "changed")}
    notes = [
        Message(
            "Pairs from {earlier} to {later}: {added:,} added, {removed:,} removed, "
            "{changed:,} changed.",
            earlier=earlier,
            later=later,
            **counts,
        )
    ]
    was, now = (scale.relevant_from for scale in scales)
    if was != now:
        notes.append(
            Message("The lowest relevant grade went from {was} to {now}.", was=was, now=now)
        )
    return Table(["topic", "document", "before", "after", "change"], rows, notes)


def as_table(releases: Iterable[Release]) -> Table:
    columns = ["release", "made", "rule", "relevant_from", "topics", "pairs", "relevant"]
    return Table(
        [*columns, "unfinished", "left_out", "state", "checksum"],
        [
            [
                *(one.name, one.made, one.resolved_by, one.scale.relevant_from),
                *(one.topics, one.pairs, one.relevant, len(one.kept_unfinished), len(one.left_out)),
                *("published" if one.published else "", one.checksum),
            ]
            for one in releases
        ],
    )


def unfinished_table(topics: Iterable[Unfinished], with_state: bool = True) -> Table:
    columns = ["topic", "judgments_to_go", "open_disputes"]
    if not with_state:
        return Table(columns, [one[:3] for one in topics])
    rows = [(*one[:3], "left out" if one.left_out else "kept") for one in topics]
    return Table([*columns, "state"], rows)


def _release(row: Row) -> Release:
    stored = dict(row)
    return Release(unfinished_json=stored.pop("unfinished"), **stored)._replace(
        with_models=bool(row["with_models"]),
        runs_inferred=bool(row["runs_inferred"]),
        published=bool(row["published"]),
        scale=scale_from_stored(json.loads(row["scale"])),
    )


@lru_cache(maxsize=1)
def _read_unfinished(text: str) -> tuple[Unfinished, ...]:
    return msgspec.json.decode(text, type=tuple[Unfinished, ...])
