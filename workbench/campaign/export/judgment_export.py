"""Every judgment, with all that another campaign needs to reach the same qrels and disputes."""

from collections import defaultdict
from collections.abc import Iterator

from workbench.campaign.contents import people
from workbench.campaign.qrels import resolve
from workbench.campaign.state.pair_judgments import JUDGMENT_COLUMNS
from workbench.campaign.state.store import Store
from workbench.formats.qrels import judgment_log
from workbench.records import Judgment
from workbench.tables import Cell

COLUMNS = list(judgment_log.COLUMNS)


def rows(store: Store, anonymous: bool = False) -> Iterator[tuple[Cell, ...]]:
    """In the order saved. `anonymous` numbers the assessors in the order they began."""
    copies = defaultdict(list)
    with store.snapshot():
        everyone = {person.name: person for person in people.everyone(store)}
        names = store.column("SELECT assessor FROM judgments GROUP BY assessor ORDER BY min(id)")
        shown = {name: str(number) if anonymous else name for number, name in enumerate(names, 1)}
        facts = store.execute("SELECT id, owner, round, dropped FROM topics")
        # An owner who has judged nothing breaks no tie, and need not be named.
        topics = {id: (shown.get(owner, ""), round, dropped) for id, owner, round, dropped in facts}
        for topic_id, doc_id, original in resolve.copies(store, topics):
            copies[topic_id, original].append(doc_id)
        seed = store.settings.seed
        saved = store.execute(f"SELECT {JUDGMENT_COLUMNS}, restores FROM judgments ORDER BY id")
        for *fields, restores in saved:
            judgment = Judgment._make(fields)
            person = everyone[judgment.assessor]
            entry = judgment_log.LogEntry(
                judgment._replace(assessor=shown[person.name]) if anonymous else judgment,
                "model" if person.is_model else person.role.value,
                person.excluded,
                *topics[judgment.topic_id],
                tuple(copies.get(judgment[:2], ())),
                seed,
                bool(restores),
            )
            yield judgment_log.as_row(entry)
