"""Deriving only some of the pairs gives what deriving each of them would."""

import random

import pytest

from workbench.campaign.contents import edit_settings, people
from workbench.campaign.ingest import judgment_import
from workbench.campaign.judging import saving
from workbench.campaign.state import pair_facts, pairs, rounds, stale_marks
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
            store.mark_many_stale()
        return list(map(tuple, store.rows("SELECT * FROM pairs")))

    shared = derived()
    monkeypatch.setattr(pairs, "likenesses", lambda some, *_: [object() for _ in some])
    assert shared == derived()


@pytest.mark.parametrize("step", [(pair_facts, "of_stale"), (pairs, "in_turns")])
@pytest.mark.parametrize("is_imported", [False, True])
def test_a_judgment_that_comes_while_pairs_are_derived_counts_for_its_pair_alone(
    cli, write, open_store, monkeypatch, step, is_imported
):
    cli("init")
    cli("add", "pool", write("pool.tsv", "1\td1\n1\td2\n2\td1\n"))
    store, other, original = open_store(), open_store(), getattr(*step)
    people.invite(other, "ann")
    other.catches_up = False
    monkeypatch.setattr(stale_marks, "mark", stale_marks._put_off)  # as for many topics

    def interrupted(*arguments):
        monkeypatch.setattr(*step, original)
        if is_imported:
            judgment_import.add_records(other, [Judgment("1", "d2", 1, "ann")])
        else:
            saving.save(other, people.named(other, "ann"), Judgment("1", "d2", 1))
        return original(*arguments)

    monkeypatch.setattr(*step, interrupted)
    with store.transaction():
        store.mark_stale(["1", "2"])
    assert store.column("SELECT grade FROM pairs ORDER BY topic_id, doc_id") == [None, 1, None]


def test_an_import_reaches_the_copies_of_what_it_judged(cli, write, open_store):
    cli("init")
    cli("add", "documents", write("d.tsv", "d1\tSame\nd2\tOther\nd3\tSame\nd4\tLast\n"))
    cli("add", "pool", write("pool.tsv", "1\td1\n1\td2\n1\td3\n1\td4\n"))
    store = open_store()
    judgment_import.add_records(store, [Judgment("1", d, 1, "ann") for d in ("d3", "d4")])
    found = store.rows("SELECT grade, missing, copy_of FROM pairs ORDER BY doc_id")
    assert list(map(tuple, found)) == [(1, 0, "d3"), (None, 1, None), (1, 0, None), (1, 0, None)]


@pytest.mark.parametrize(
    "more",
    ["status", "settings --document-url https://example.org/{id}", "add classes classes.tsv"],
)
def test_an_import_derives_all_that_it_changes(cli, write, open_store, more):
    """Its pairs may be new, and be copies of pooled ones or of each other."""
    chance = random.Random(more)
    every = [(f"t{topic}", f"d{number}") for topic in range(8) for number in range(24)]
    cli("init")
    cli("add documents", write("d.tsv", "".join(f"d{n}\tText {n % 9}\n" for n in range(20))))
    cli("add pool", write("pool.tsv", "".join(f"{t}\t{d}\n" for t, d in chance.sample(every, 80))))
    write("classes.tsv", "class\tdocument\none\td1\none\td2\ntwo\td11\ntwo\td3\n")
    cli(more)
    store = open_store()

    def derived():
        tables = ("pairs", "topic_totals")
        return [list(map(tuple, store.rows(f"SELECT * FROM {table}"))) for table in tables]

    for name in ("ann", "bo", "cy"):
        given = [Judgment(*pair, chance.randrange(2), name) for pair in chance.sample(every, 25)]
        judgment_import.add_records(store, given)
        partly = derived()
        with store.transaction():
            store.mark_many_stale()
        assert derived() == partly
