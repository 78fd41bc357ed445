"""An assessor's judgments as a series of changes, which is what Undo goes back through."""

from typing import NamedTuple

from workbench.campaign.contents.people import Person
from workbench.campaign.state.pair_judgments import JUDGMENT_COLUMNS, is_answer
from workbench.campaign.state.store import Store
from workbench.records import Judgment, Pair, Purpose


class Change(NamedTuple):
    judgment: Judgment
    before: Judgment | None  # None for the first answer since the pair was handed out


def in_force(store: Store, assessor: Person, most_pairs: int = -1) -> list[Change]:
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


def by_first_answer(store: Store, assessor: Person) -> list[Judgment]:
    """The latest answer on each pair, newest first, in an order that a change does not disturb."""
    latest = {change.judgment[:2]: change.judgment for change in in_force(store, assessor)}
    return list(reversed(latest.values()))


def _continues(judgment: Judgment, earlier: Judgment) -> bool:
    is_same_task = (judgment.round, judgment.purpose) == (earlier.round, earlier.purpose)
    return is_same_task and is_answer(judgment)
