"""An assessor's judgments as a series of changes, which is what Undo goes back through."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from workbench.campaign.contents.people import Person
from workbench.campaign.state.pair_judgments import JUDGMENT_COLUMNS, is_answer
from workbench.campaign.state.store import Store
from workbench.records import Judgment, Pair, Purpose


def _others(name: str) -> str:
    """SQL for the assessor's rows on the same pair as the row `one`."""
    return (
        f"FROM judgments AS {name} WHERE (topic_id, doc_id) = (one.topic_id, one.doc_id) "
        f"AND +assessor = :me AND purpose != '{Purpose.ADJUDICATION}'"
    )


_IS_ANSWER = "(grade IS NOT NULL OR cannot_judge != '')"
_LATEST_ANSWERS = f"""FROM judgments AS one
    WHERE assessor = :me AND purpose != '{Purpose.ADJUDICATION}' AND {_IS_ANSWER}
    AND NOT EXISTS (
        SELECT 1 {_others("later")} AND id != one.id AND (made_at, id) > (one.made_at, one.id))"""
# As in `_continues`, a series of changes begins after the last retraction or other task.
_FIRST_ANSWER = f"""{_others("first")} AND id != one.id AND {_IS_ANSWER}
    AND (round, purpose) = (one.round, one.purpose) AND NOT EXISTS (
        SELECT 1 {_others("between_them")} AND (made_at, id) > (first.made_at, first.id)
        AND NOT ({_IS_ANSWER} AND (round, purpose) = (one.round, one.purpose)))
    ORDER BY made_at, id LIMIT 1"""
_BY_FIRST_ANSWER = f"""SELECT latest FROM (
    SELECT id AS latest, coalesce((SELECT id {_FIRST_ANSWER}), id) AS first_id {_LATEST_ANSWERS}
    AND (:topic_id IN ('', topic_id) AND :grade IN ('', coalesce(grade || '', 'none'))
        AND (:words = '' OR instr(
            casefold(printf('%s\n%s\n%s\n%s', doc_id, note, evidence, cannot_judge)),
            casefold(:words)))
        OR topic_id || char(9) || doc_id IN (SELECT value FROM json_each(:kept)))
    LIMIT -1
) CROSS JOIN judgment_rows ON id = first_id ORDER BY made_at DESC, id DESC"""


class Filter(NamedTuple):
    """An empty field lets everything through."""

    topic_id: str = ""
    grade: str = ""  # a number, or "none" for "cannot judge"
    words: str = ""  # in the document's id or the remarks, in any case
    kept: Sequence[str] = ()  # pairs that pass in any case, as topic, tab and document


class Change(NamedTuple):
    judgment: Judgment
    before: Judgment | None  # None for the first answer since the pair was handed out


def in_force(store: Store, assessor: Person, most_pairs: int) -> list[Change]:
    """The changes that have not been undone, oldest first, on the pairs that were touched last."""
    rows = store.execute(
        f"""SELECT {JUDGMENT_COLUMNS}, restores FROM (
            SELECT topic_id, doc_id FROM judgment_rows WHERE assessor = :me AND purpose != :decision
            GROUP BY topic_id, doc_id ORDER BY max(made_at) DESC LIMIT :most
        ) CROSS JOIN judgments USING (topic_id, doc_id)
        WHERE +assessor = :me AND purpose != :decision ORDER BY made_at, id""",
        {"me": assessor.name, "decision": Purpose.ADJUDICATION, "most": most_pairs},
    )
    stacks: dict[Pair, list[tuple[int, Judgment]]] = {}
    for turn, (*columns, restores) in enumerate(rows):
        judgment = Judgment._make(columns)
        stack = stacks.setdefault((judgment.topic_id, judgment.doc_id), [])
        if stack and not _continues(judgment, stack[-1][1]):
            stack.clear()
        if restores and len(stack) > 1:
            stack[-2:] = [(stack[-2][0], judgment)]
        elif is_answer(judgment):
            stack.append((turn, judgment))
    changes = {
        turn: Change(judgment, stack[depth - 1][1] if depth else None)
        for stack in stacks.values()
        for depth, (turn, judgment) in enumerate(stack)
    }
    return [changes[turn] for turn in sorted(changes)]


def by_first_answer(store: Store, assessor: Person, wanted: Filter) -> list[int]:
    """The id of the latest answer on each pair, newest first. A change keeps a pair's place."""
    store.connection.create_function("casefold", 1, str.casefold, deterministic=True)
    values = wanted._asdict() | {"kept": json.dumps(wanted.kept), "me": assessor.name}
    return store.column(_BY_FIRST_ANSWER, values)


def with_ids(store: Store, ids: Sequence[int]) -> list[Judgment]:
    sql = f"SELECT {JUDGMENT_COLUMNS} FROM judgments WHERE id = ?"
    return [Judgment._make(row) for id in ids for row in store.execute(sql, (id,))]


def topic_titles(store: Store, assessor: Person, most: int) -> dict[str, str]:
    """By id, for the topics in which the assessor has an answer."""
    sql = (
        "SELECT topic_id, (SELECT coalesce(title, '') FROM topics WHERE id = topic_id) "
        f"FROM (SELECT DISTINCT topic_id {_LATEST_ANSWERS} LIMIT :most)"
    )
    return dict(map(tuple, store.rows(sql, {"me": assessor.name, "most": most})))


def _continues(judgment: Judgment, earlier: Judgment) -> bool:
    is_same_task = (judgment.round, judgment.purpose) == (earlier.round, earlier.purpose)
    return is_same_task and is_answer(judgment)
