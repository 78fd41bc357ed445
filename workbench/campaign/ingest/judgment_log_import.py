"""What importing another campaign's exported judgments takes, beyond adding the rows."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from workbench.campaign.contents import people
from workbench.campaign.state import rounds
from workbench.campaign.state.pair_judgments import JUDGMENT_COLUMNS
from workbench.campaign.state.store import Store
from workbench.formats.qrels.judgment_log import LogEntry, time_text
from workbench.messages import Message, chained, counted
from workbench.records import Judgment


def not_yet_held(store: Store, files: Iterable[Sequence[LogEntry]]) -> list[Judgment]:
    """Each judgment once, though an earlier and a later export overlap."""
    held = _held(store)
    new = []
    for entries in files:
        seen: Counter[Hashable] = Counter()
        for entry in entries:
            identity = _identity(entry.judgment)
            seen[identity] += 1
            if seen[identity] > held[identity]:
                new.append(entry.judgment)
        held |= seen
    return new


def is_numbered(entries: Sequence[LogEntry]) -> bool:
    """Whether the export is an anonymous one."""
    return all(entry.judgment.assessor.isdecimal() for entry in entries)


def named_after(name: str, entries: Sequence[LogEntry]) -> list[LogEntry]:
    """An anonymous export's 1 and 2 become "name 1" and "name 2"."""
    return [
        one._replace(
            judgment=one.judgment._replace(assessor=f"{name} {one.judgment.assessor}"),
            topic_owner=one.topic_owner and f"{name} {one.topic_owner}",
        )
        for one in entries
    ]


def strangers(
    store: Store, exports: Sequence[tuple[Path, Sequence[LogEntry]]]
) -> dict[Path, list[Judgment]]:
    """By file: the judgments under a number that may be another person's.

    It is the same person's if the export has a judgment of theirs that the campaign holds.
    """
    held = _held(store) if exports else Counter()
    found = {}
    for path, entries in exports:
        judgments = [entry.judgment for entry in entries]
        known = {one.assessor for one in judgments if _identity(one) in held}
        found[path] = [one for one in judgments if one.assessor not in known]
    return found


def adopt_facts(store: Store, entries: Sequence[LogEntry], import_id: int) -> list[str]:
    """Take on what the rows say of people, topics and the seed, in the import's last commit.

    Wherever this campaign has judgments already, its own choices stand, so an old export undoes
    nothing. Returns remarks on what was not taken on.
    """
    earlier = "FROM judgments WHERE import_id IS NOT ?"
    judges = set(store.column(f"SELECT DISTINCT assessor {earlier}", (import_id,)))
    judged = set(store.column(f"SELECT DISTINCT topic_id {earlier}", (import_id,)))
    by_person = {entry.judgment.assessor: entry for entry in entries}
    by_topic = {entry.judgment.topic_id: entry for entry in entries}
    store.mark_stale(by_topic)
    other_people = sum(_adopt_person(store, one, name in judges) for name, one in by_person.items())
    other_topics = sum(_adopt_topic(store, one, id in judged) for id, one in by_topic.items())
    for one in entries:
        if one.judgment.round > one.topic_round:
            rounds.raise_pair(store, one.judgment[:2], one.judgment.round)
    store.execute_many(
        "INSERT OR REPLACE INTO imported_copies VALUES (?, ?, ?)",
        sorted({(one.judgment[0], id, one.judgment[1]) for one in entries for id in one.copies}),
    )
    seed = entries[-1].seed
    if seed not in (None, store.settings.seed) and not judged:
        settings = replace(store.settings, seed=seed or 0)
        store.execute("UPDATE campaign SET settings = ?", (settings.to_json(),))
        store.mark_many_stale()
    differing = counted(other_people, "assessor"), counted(other_topics, "topic")
    kept = [Message("its choices for {some}", some=one) for one in differing if one.values["count"]]
    if seed not in (None, store.settings.seed):
        kept.append(Message("its seed"))
    text = (
        "This campaign had judgments already, so it keeps {kept}, where the file differs. "
        "Its qrels may differ from those of the campaign exported."
    )
    return [Message(text, kept=chained("{one} and {other}", kept))] if kept else []


def enrol_judge(store: Store, name: str, is_model: bool) -> None:
    # A coordinator judges too, under their own name.
    person = people.find(store, name)
    is_coordinator = person is not None and person.role == people.Role.COORDINATOR
    if is_model or not is_coordinator:
        people.enrol(store, name, people.Role.ASSESSOR, is_model)


def _adopt_person(store: Store, entry: LogEntry, has_judged: bool) -> bool:
    """Whether the campaign is left differing from the file."""
    name = entry.judgment.assessor
    if entry.role == people.Role.COORDINATOR and not people.find(store, name):
        people.enrol(store, name, people.Role.COORDINATOR)
    enrol_judge(store, name, entry.role == "model")
    if entry.excluded and not has_judged:
        store.execute("UPDATE people SET excluded = 1 WHERE name = ?", (name,))
    person = people.named(store, name)
    return (person.excluded, person.is_model) != (entry.excluded, entry.role == "model")


def _adopt_topic(store: Store, entry: LogEntry, is_judged: bool) -> bool:
    """Whether the campaign is left differing from the file."""
    facts = {
        "id": entry.judgment.topic_id,
        "owner": entry.topic_owner if people.find(store, entry.topic_owner) else None,
        "round": entry.topic_round,
        "dropped": entry.topic_dropped,
    }
    # In a lower round than the imported ones, nobody's new judgments would count.
    store.execute("UPDATE topics SET round = max(round, :round) WHERE id = :id", facts)
    if not is_judged:
        sql = "UPDATE topics SET owner = :owner, dropped = dropped OR :dropped WHERE id = :id"
        store.execute(sql, facts)
    differs = "SELECT dropped != :dropped OR owner IS NOT coalesce(:owner, owner) FROM topics"
    return bool(store.value(f"{differs} WHERE id = :id", facts))


def _held(store: Store) -> Counter[Hashable]:
    """A row whose file's clock was ahead is known by both of its times."""
    held: Counter[Hashable] = Counter()
    for *fields, stated_at in store.execute(f"SELECT {JUDGMENT_COLUMNS}, stated_at FROM judgments"):
        judgment = Judgment._make(fields)
        held[_identity(judgment)] += 1
        if stated_at not in (None, judgment.made_at):
            held[_identity(judgment._replace(made_at=stated_at))] += 1
    return held


def _identity(judgment: Judgment) -> Hashable:
    """Times are compared as they are written, to the microsecond."""
    return judgment[:4], time_text(judgment.made_at), judgment.purpose, judgment.round
