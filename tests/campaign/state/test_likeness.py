"""Deriving one pair for all that are like it gives what deriving each would."""

import random

import pytest

from workbench.campaign.contents import edit_settings
from workbench.campaign.ingest import judgment_import
from workbench.campaign.state import pairs, rounds
from workbench.records import Judgment, Purpose


@pytest.mark.parametrize("overlap", [1, 2])
def test_pairs_that_are_alike_have_the_same_state(pooled, open_store, monkeypatch, overlap):
    pooled(topics=40)
    store, chance = open_store(), random.Random(overlap)
    edit_settings.change(store, overlap=overlap, second_opinions=0.5)
    in_pool = [tuple(row) for row in store.rows("SELECT topic_id, doc_id FROM pairs")]
    every = in_pool + [(topic, f"other-{doc}") for topic, doc in in_pool]
    answers = [
        Judgment(
            *pair,
            grade=(grade := chance.choice([0, 1, 1, None])),
            assessor=chance.choice(["ann", "bo"]),
            cannot_judge="garbled" if grade is None and chance.random() < 0.5 else "",
            purpose=chance.choice([Purpose.GRADE, Purpose.GRADE, *Purpose]),
        )
        for pair in chance.choices(every, k=len(every))
    ]
    judgment_import.add_records(store, answers)
    with store.transaction():
        rounds.reopen_pairs(store, chance.sample(in_pool, 10))
        for topic_id, _ in chance.sample(in_pool, 5):
            rounds.reopen_topic(store, topic_id)
        store.execute("UPDATE topics SET dropped = 1 WHERE rowid % 7 = 0")

    def derived():
        with store.transaction():
            store.mark_stale()
        return list(map(tuple, store.rows("SELECT * FROM pairs")))

    shared = derived()
    monkeypatch.setattr(pairs, "likeness", lambda *_: object())
    assert shared == derived()
