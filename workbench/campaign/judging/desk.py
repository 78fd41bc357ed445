"""What one assessor may see: texts and their own work, never runs or other people's grades."""

from functools import lru_cache
from hashlib import sha256
from statistics import median
from typing import NamedTuple

from workbench.campaign.contents import topics
from workbench.campaign.contents.people import Person, Role
from workbench.campaign.db.settings import Settings
from workbench.campaign.judging import practice, queues, saving
from workbench.campaign.judging.preconditions import version_of
from workbench.campaign.state import queue_entries
from workbench.campaign.state.pair_judgments import JUDGMENT_COLUMNS, is_answer
from workbench.campaign.state.store import Store
from workbench.errors import NotFoundError
from workbench.records import Judgment, Pair, Purpose

_RECENT_JUDGMENTS = 40


class Notepad(NamedTuple):
    text: str = ""
    words: str = ""  # to highlight


class DeskProgress(NamedTuple):
    judged: int  # in the topic
    left: int
    waiting: int  # for their text
    seconds_each: float | None


class Waiting(NamedTuple):
    """Why there may be more to judge later."""

    for_text: int
    with_others: int


def require_seen(store: Store, assessor: Person, pair: Pair) -> None:
    """An assessor reads only the pairs that they have been handed or have answered."""
    answered = (
        "SELECT 1 FROM judgments WHERE topic_id = ? AND doc_id = ? AND +assessor = ? "
        "AND (grade IS NOT NULL OR cannot_judge != '')"
    )
    is_handed = queue_entries.purpose_of(store, assessor.name, pair)
    if not is_handed and not store.value(answered, (*pair, assessor.name)):
        raise NotFoundError("that pair has not been handed to you; ask for your next pairs")


def require_own_work(store: Store, assessor: Person, pair: Pair) -> None:
    """An assessor judges what they may read, and the rest of a topic that they hold.

    Holding a topic is no way round practice, nor to a pair whose answer it showed. A model is
    given the whole pool, and a coordinator could decide any pair anyway.
    """
    if assessor.is_model or assessor.role == Role.COORDINATOR:
        return
    holds = "SELECT 1 FROM assignments WHERE topic_id = ? AND assessor = ? AND NOT given_back"
    if (
        not store.value(holds, (pair[0], assessor.name))
        or practice.is_due(store, assessor.name)
        or practice.has_revealed(store, assessor.name, pair)
    ):
        saving.require_pair(store, pair)
        require_seen(store, assessor, pair)


def own_judgments(store: Store, assessor: Person, topic_id: str | None = None) -> list[Judgment]:
    """The assessor's latest answer on each pair, newest first."""
    only = "" if topic_id is None else "AND topic_id = :topic"
    rows = store.execute(
        f"SELECT {JUDGMENT_COLUMNS} FROM judgments WHERE assessor = :me {only} "
        "AND purpose != :decision ORDER BY made_at DESC, id DESC",
        {"me": assessor.name, "topic": topic_id, "decision": Purpose.ADJUDICATION},
    )
    latest: dict[Pair, Judgment] = {}
    for judgment in map(Judgment._make, rows):
        latest.setdefault((judgment.topic_id, judgment.doc_id), judgment)
    return [judgment for judgment in latest.values() if is_answer(judgment)]


def progress(store: Store, assessor: Person, topic_id: str) -> DeskProgress:
    times = store.column(
        "SELECT seconds FROM judgment_rows WHERE assessor = ? AND topic_id = ? "
        "AND seconds NOT NULL ORDER BY made_at DESC LIMIT ?",
        (assessor.name, topic_id, _RECENT_JUDGMENTS),
    )
    judged, left = queues.judged_and_left(store, assessor, topic_id)
    sql = "SELECT count(*) FROM pairs WHERE topic_id = ? AND digest IS NULL AND waiting AND missing"
    waiting_here = store.value(sql, (topic_id,))
    return DeskProgress(judged, left, waiting_here, median(times) if times else None)


def waiting(store: Store) -> Waiting:
    (row,) = store.rows(
        "SELECT coalesce(sum(waiting), 0), coalesce(sum(unfinished - waiting), 0) FROM topic_totals"
    )
    return Waiting(*row)


def notepad(store: Store, assessor: Person, topic_id: str) -> Notepad:
    sql = "SELECT text, words FROM notepads WHERE assessor = ? AND topic_id = ?"
    return Notepad(*(store.row(sql, (assessor.name, topic_id)) or ()))


def save_notepad(
    store: Store, assessor: Person, topic_id: str, written: Notepad, replaces: Notepad | None = None
) -> None:
    """What another tab has added since `replaces` is kept, after what is written here."""
    with store.transaction():
        topics.require(store, topic_id)
        if replaces is not None:
            stored = notepad(store, assessor, topic_id)
            written = Notepad(
                _with_additions(written.text, replaces.text, stored.text, "\n"),
                _with_additions(written.words, replaces.words, stored.words, ","),
            )
        sql = "INSERT OR REPLACE INTO notepads VALUES (?, ?, ?, ?)"
        store.execute(sql, (assessor.name, topic_id, *written))


def _with_additions(written: str, seen: str, stored: str, separator: str) -> str:
    known = {piece.strip() for text in (written, seen, "") for piece in text.split(separator)}
    added = [piece for piece in stored.split(separator) if piece.strip() not in known]
    return separator.join(filter(None, [written, *added]))


def topic_version(store: Store, topic_id: str) -> str:
    return version_of(topics.get(store, topic_id))


@lru_cache(maxsize=8)
def guidelines_version(settings: Settings) -> str:
    """A digest of the guidelines and the grades' meanings. It is stored, so keep it stable."""
    return sha256(f"{settings.guidelines}{settings.scale.grades}".encode()).hexdigest()[:16]


def guidelines_read(store: Store, assessor: Person) -> str:
    """The version that the assessor last read."""
    return str(store.value("SELECT guidelines_read FROM people WHERE name = ?", (assessor.name,)))


def mark_guidelines_read(store: Store, assessor: Person, version: str) -> None:
    with store.transaction():
        sql = "UPDATE people SET guidelines_read = ? WHERE name = ?"
        store.execute(sql, (version, assessor.name))
