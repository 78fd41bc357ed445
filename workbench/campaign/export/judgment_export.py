"""Every judgment, with all that another campaign needs to reach the same qrels and disputes."""

from collections import defaultdict

from workbench.campaign.contents import people
from workbench.campaign.qrels import resolve
from workbench.campaign.state.pair_judgments import JUDGMENT_COLUMNS
from workbench.campaign.state.store import Store
from workbench.formats.qrels import judgment_log
from workbench.records import Judgment
from workbench.tables import Table


def as_table(store: Store, anonymous: bool = False) -> Table:
    """In the order saved. `anonymous` numbers the assessors in the order they began."""
    copies = defaultdict(list)
    with store.snapshot():
        saved = store.execute(f"SELECT {JUDGMENT_COLUMNS} FROM judgments ORDER BY id")
        judgments = list(map(Judgment._make, saved))
        everyone = {person.name: person for person in people.everyone(store)}
        rows = store.rows("SELECT id, owner, round, dropped FROM topics")
        for topic_id, doc_id, original in resolve.copies(store):
            copies[topic_id, original].append(doc_id)
        seed = store.settings.seed
    names = dict.fromkeys(judgment.assessor for judgment in judgments)
    shown = {name: str(number) if anonymous else name for number, name in enumerate(names, 1)}
    # An owner who has judged nothing breaks no tie, and need not be named.
    topics = {id: (shown.get(owner, ""), round, dropped) for id, owner, round, dropped in rows}

    def entry(judgment: Judgment) -> judgment_log.LogEntry:
        person = everyone[judgment.assessor]
        return judgment_log.LogEntry(
            judgment._replace(assessor=shown[person.name]) if anonymous else judgment,
            "model" if person.is_model else person.role.value,
            person.excluded,
            *topics[judgment.topic_id],
            tuple(copies.get(judgment[:2], ())),
            seed,
        )

    return judgment_log.as_table(map(entry, judgments))
