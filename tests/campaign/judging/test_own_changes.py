"""The list of one's own judgments, which SQL makes, agrees with the changes that Undo sees."""

import random

import pytest

from workbench.campaign.contents import people
from workbench.campaign.judging import own_changes
from workbench.campaign.judging.own_changes import Filter
from workbench.records import Judgment, Purpose


@pytest.mark.parametrize("seed", range(3))
def test_a_pair_is_listed_where_its_series_of_changes_began(pooled, invite, open_store, seed):
    pairs, chance = pooled(topics=5, documents=12), random.Random(seed)
    invite("ann")
    store = open_store()
    with store.transaction():
        for _ in range(300):
            grade = chance.choice([None, 0, 0, 1])
            judgment = Judgment(*chance.choice(pairs), grade, chance.choice(["ann", "ann", "bo"]))
            judgment = judgment._replace(
                made_at=chance.randrange(40),
                note=chance.choice(["", "Straße"]),
                cannot_judge=chance.choice(["", "broken"]) if grade is None else "",
                purpose=chance.choices(list(Purpose), [9] + [1] * (len(Purpose) - 1))[0],
                round=chance.choices([1, 2], [9, 1])[0],
            )
            store.insert("judgment_rows", **judgment._asdict(), restores=chance.random() < 0.3)
    ann = people.named(store, "ann")
    latest = {one.judgment[:2]: one.judgment for one in own_changes.in_force(store, ann, 1000)}
    expected = list(reversed(latest.values()))

    def listed(**wanted):
        ids = own_changes.by_first_answer(store, ann, Filter(**wanted))
        return own_changes.with_ids(store, ids)

    assert len(expected) > 30
    assert listed() == expected
    assert listed(grade="none") == [one for one in expected if one.grade is None]
    assert listed(words="STRASSE") == [one for one in expected if one.note]
    kept = expected[0]
    assert listed(topic_id="t2", grade="0", kept=["\t".join(kept[:2])]) == [
        one for one in expected if one is kept or (one.topic_id, one.grade) == ("t2", 0)
    ]
