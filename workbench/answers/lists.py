"""What does the campaign hold? Each function takes the whole list."""

from collections import Counter

from workbench.answers.brief import Answer, trimmed
from workbench.messages import Message, counted, joined
from workbench.tables import Table
from workbench.terms import term


def runs(table: Table) -> Answer:
    teams = {row["team"] for row in table.records() if row["team"]}
    has_teams = teams - {row["run"] for row in table.records()}
    text = "The campaign has {runs} from {teams}" if has_teams else "The campaign has {runs}"
    held = Message(text, runs=counted(len(table.rows), "run"), teams=counted(len(teams), "team"))
    return Answer(_with_states(held, table), trimmed(table, without=["file", "added"]))


def topics(table: Table, counts: tuple[int, int]) -> Answer:
    are_queries = all(id == title for id, title, *_ in table.rows)  # as in a log, which has no ids
    shown = trimmed(table, without=["title"] if are_queries else [])
    return Answer(_with_states(topics_held(*counts), table), shown)


def topics_held(count: int, finished: int) -> Message:
    return Message(
        "The campaign has {topics}, {finished:,} of them fully judged",
        topics=counted(count, "topic"),
        finished=finished,
    )


def people(table: Table) -> Answer:
    roles = Counter(row["role"] for row in table.records())
    counts = {
        "assessor": counted(roles["assessor"], "assessor"),
        "coordinator": counted(roles["coordinator"], "coordinator"),
        "model": counted(roles["model"], "model"),
        "team": counted(roles["team"], "team"),
    }
    present = joined((count for role, count in counts.items() if roles[role]), ", ")
    held = Message("The campaign has {people}", people=present or counts["assessor"])
    return Answer(_with_states(held, table, usual="invited"), trimmed(table))


def imports(table: Table) -> Answer:
    count = counted(len(table.rows), "import")
    return Answer(Message("The campaign has had {imports}.", imports=count), table)


def releases(table: Table) -> Answer:
    held = Message("The campaign has {releases}", releases=counted(len(table.rows), "release"))
    return Answer(_with_states(held, table), trimmed(table, without=["checksum"]))


def steps(table: Table) -> Answer:
    held = Message("The pool was built in {steps}", steps=counted(len(table.rows), "step"))
    sentence = _with_states(held, table) if table.rows else Message("Nothing is pooled yet.")
    return Answer(sentence, trimmed(table))


def reasons(table: Table) -> Answer:
    pairs = counted(len({tuple(row[:2]) for row in table.rows}), "pair")
    return Answer(Message("The steps chose {pairs}.", pairs=pairs), trimmed(table))


def check_sentence(table: Table) -> Message:
    verdicts = Counter(str(row["verdict"]) for row in table.records())
    if verdicts["refused"]:
        text = "Checked {files}: {refused:,} refused."
    elif verdicts["warnings"]:
        text = "Checked {files}: none refused, {warnings:,} with warnings."
    else:
        text = "Checked {files}, and found no problem."
    return Message(text, files=counted(len(table.rows), "file"), **verdicts)


def _with_states(held: Message, table: Table, usual: str = "") -> Message:
    """States are counted, since a row that has one may be far down a long list."""
    states = Counter(row["state"] for row in table.records() if row["state"])
    del states[usual]
    parts = [
        Message("{count:,} {state}", count=n, state=term(str(state))) for state, n in states.items()
    ]
    text = "{held} ({states})." if parts else "{held}."
    return Message(text, held=held, states=joined(parts, ", "))
