"""A new assessor's practice: pairs with known grades, each followed by its answer."""

from collections.abc import Iterable
from typing import Literal, NamedTuple
from weakref import WeakKeyDictionary

from workbench.campaign.contents import near_copies, people
from workbench.campaign.contents.people import Person
from workbench.campaign.db.campaign_file import CampaignFile
from workbench.campaign.judging.preconditions import check_grade
from workbench.campaign.state.store import Store
from workbench.errors import ConflictError, NotFoundError
from workbench.records import Pair
from workbench.seeded import draw

_ONE = "topic_id = ? AND doc_id = ?"
# For each open campaign and topic, the version of the texts that this process last searched.
_searched: WeakKeyDictionary[CampaignFile, dict[str, object]] = WeakKeyDictionary()
# The revision would do, but every judgment changes it.
_TEXTS_VERSION = """SELECT stale, (SELECT count(*) FROM pairs WHERE topic_id = topics.id),
    (SELECT total(finished_at) FROM imports) FROM topics WHERE id = ?"""


class Item(NamedTuple):
    """A pair of an attempt. All but its ids are None until the assessor has answered."""

    topic_id: str
    doc_id: str
    grade: int | None = None
    expected: int | None = None
    explanation: str | None = None


class Attempt(NamedTuple):
    number: int
    outcome: Literal["passed", "failed", "let in"] | None
    repeats: bool
    items: list[Item]

    @property
    def answered(self) -> int:
        return sum(item.grade is not None for item in self.items)

    @property
    def right(self) -> int:
        return sum(item.grade == item.expected for item in self.items if item.grade is not None)

    def require(self, pair: Pair) -> Item:
        for item in self.items:
            if item[:2] == pair:
                return item
        raise NotFoundError("that pair is not in your practice; go on with the next one")


def is_due(store: Store, name: str) -> bool:
    """Whether the person gets no work yet, as they have practice to do or have failed it."""
    return bool(store.value("SELECT 1 FROM newcomers WHERE name = ?", (name,)))


def has_revealed(store: Store, name: str, pair: Pair) -> bool:
    sql = f"SELECT 1 FROM revealed_pairs WHERE assessor = ? AND {_ONE}"
    return bool(store.value(sql, (name, *pair)))


def search_for_copies(store: Store, name: str, topic_ids: Iterable[str]) -> bool:
    """Bring the near-copies up to date in any of these topics that the person has practised on.

    Says whether it had to, which is only once for each change to a topic's pairs or texts.
    """
    sql = "SELECT DISTINCT topic_id FROM practice_answers WHERE assessor = ?"
    seen, searched = _searched.setdefault(store.file, {}), False
    for topic_id in set(store.column(sql, (name,))).intersection(topic_ids):
        version = tuple(store.row(_TEXTS_VERSION, (topic_id,)) or ())
        if seen.get(topic_id) != version:
            near_copies.search(store, [topic_id])
            seen[topic_id], searched = version, True
    return searched


def pass_mark(store: Store) -> int:
    """The percentage of right answers that lets somebody in. At 0, finishing is enough."""
    return int(store.value("SELECT pass_mark FROM campaign"))


def attempt_of(store: Store, name: str) -> Attempt:
    """The latest attempt, shuffled, with each topic's pairs together."""
    trainee = store.row("SELECT attempt, outcome, repeats FROM trainees WHERE name = ?", (name,))
    number, outcome, repeats = trainee or (1, None, False)
    values = {"me": name, "attempt": number, "repeats": repeats}
    rows = store.rows(
        "SELECT topic_id, doc_id, given.grade, expected, coalesce(explanation, '') "
        "FROM practice_answers given LEFT JOIN practice_pairs USING (topic_id, doc_id) "
        "WHERE assessor = :me AND attempt = :attempt",
        values,
    )
    if outcome is None and is_due(store, name):
        rows += store.rows(
            "SELECT topic_id, doc_id FROM practice_pairs EXCEPT SELECT topic_id, doc_id "
            "FROM practice_answers WHERE assessor = :me AND (attempt = :attempt OR NOT :repeats)",
            values,
        )
    seed, salt = store.settings.seed, ("practice", name, str(number))
    rows.sort(key=lambda row: (draw(seed, *salt, row[0]), draw(seed, *salt, row[0], row[1])))
    return Attempt(number, outcome, bool(repeats), [Item(*row) for row in rows])


def answer(
    store: Store,
    assessor: Person,
    pair: Pair,
    grade: int,
    scale: str | None = None,
    attempt_number: int | None = None,
) -> None:
    """The first answer stands, since the reply gives the right one away. So a retry is safe."""
    with store.transaction():
        attempt = attempt_of(store, assessor.name)
        if attempt_number not in (None, attempt.number):
            raise ConflictError("you have since been given another attempt; go on with that one")
        if attempt.require(pair).grade is not None:
            return
        check_grade(store.settings.scale, grade, scale)
        store.execute("INSERT OR IGNORE INTO trainees (name) VALUES (?)", (assessor.name,))
        store.execute(
            "INSERT INTO practice_answers SELECT ?, topic_id, doc_id, ?, ?, known.grade, digest "
            f"FROM practice_pairs known LEFT JOIN pairs USING (topic_id, doc_id) WHERE {_ONE}",
            (assessor.name, attempt.number, grade, *pair),
        )
        _settle(store, assessor.name)


def let_in(store: Store, name: str) -> None:
    with store.transaction():
        if is_due(store, people.named(store, name).name):
            store.execute(
                "INSERT INTO trainees (name, outcome) VALUES (?, 'let in') "
                "ON CONFLICT DO UPDATE SET outcome = excluded.outcome",
                (name,),
            )


def allow_retry(store: Store, name: str, failed_attempt: int) -> None:
    """The new attempt has the pairs that they have not seen or, with none, all of them again.

    Only a coordinator grants one, because anybody could pass by repeating what they were shown.
    """
    with store.transaction():
        store.execute(
            "UPDATE trainees SET attempt = attempt + 1, repeats = 0, outcome = NULL "
            "WHERE name = ? AND attempt = ? AND outcome = 'failed'",
            (name, failed_attempt),
        )
        _settle(store, people.named(store, name).name)


def settle_all(store: Store) -> None:
    """Inside the transaction that changed the pairs or the pass mark. Nobody loses a pass."""
    for name in store.column("SELECT name FROM trainees JOIN newcomers USING (name)"):
        _settle(store, name)


def _settle(store: Store, name: str) -> None:
    if not is_due(store, name):
        return
    attempt = attempt_of(store, name)
    if not attempt.items:
        store.execute("UPDATE trainees SET repeats = 1 WHERE name = ?", (name,))
    elif attempt.answered == len(attempt.items):
        has_passed = 100 * attempt.right >= pass_mark(store) * attempt.answered
        outcome = "passed" if has_passed else "failed"
        store.execute("UPDATE trainees SET outcome = ? WHERE name = ?", (outcome, name))
