"""A document whose text changes after it was judged."""

from pathlib import Path

import pytest

from workbench.campaign.state.store import Store

NOTICE = "the document's text has changed since it was judged"


@pytest.fixture
def ann(cli, shop, client):
    """Has graded every pair 1. Document a is in both topics."""
    cli("init")
    cli("add topics topics.tsv")
    cli("fetch shop.toml")
    cli("pool --depth 10")
    assessor = client("ann")
    assert len(assessor.judge_all()) == 5
    return assessor


def change(cli, shop, **texts):
    shop.texts |= texts
    return cli("fetch shop.toml").stderr


def test_changed_pairs_are_counted_and_only_they_are_judged_again(cli, shop, ann, exported):
    assert f"For 2 pairs, {NOTICE}" in change(cli, shop, a="Now a scarf", b=" Text  of b\n")
    assert f"For 2 pairs, {NOTICE}" in cli("status").output
    assert ann.next() == []
    assert "2 pairs will be judged again" in cli("topics --judge-changed").stderr
    assert "0 pairs will be" in cli("topics --judge-changed").stderr
    assert set(exported().values()) == {1}
    assert "Now a scarf" in ann.get("/api/next").text
    assert sorted(ann.judge_all(lambda _: 0)) == [("t1", "a"), ("t2", "a")]
    assert [pair for pair, grade in exported().items() if grade == 0] == [("t1", "a"), ("t2", "a")]
    assert NOTICE not in cli("status").output


def test_a_text_that_changes_back_or_a_new_price_is_no_change(cli, shop, ann):
    assert NOTICE in change(cli, shop, c="Sold out")
    assert NOTICE not in change(cli, shop, c="Text of c")
    whole = shop.answer
    shop.answer = lambda got: [hit | {"price": 9} for hit in whole(got)]
    said = change(cli, shop)
    assert "Added 4 documents" in said and NOTICE not in said


def test_a_pair_can_be_reopened_twice_and_then_with_its_topic(cli, shop, ann, exported):
    for text, grade in [("Second", 0), ("Third", 1)]:
        change(cli, shop, c=text)
        cli("topics --judge-changed")
        assert ann.judge_all(lambda _, grade=grade: grade) == [("t1", "c")]
        assert exported()["t1", "c"] == grade
    cli("topics --judge-again t1")
    assert len(ann.judge_all(lambda _: 0)) == 3
    assert exported()["t1", "c"] == 0


def test_an_imported_grade_is_judged_again_after_a_replaced_text(cli, write, client, exported):
    cli("init")
    cli("add judgments", write("old", "t1 0 a 1\nt1 0 b 1\n"))
    assert NOTICE not in cli("add documents", write("d.tsv", "a\tone\nb\ttwo\n")).stderr
    assert (
        f"For 1 pair, {NOTICE}" in cli("add documents --replace", write("d.tsv", "a\tnew\n")).stderr
    )
    cli("topics --judge-changed")
    assert client("ann").judge_all(lambda _: 0) == [("t1", "a")]
    assert exported() == {("t1", "a"): 0, ("t1", "b"): 1}


def test_a_file_of_grades_can_answer_a_reopened_pair(cli, shop, ann, write, exported):
    change(cli, shop, c="Second")
    cli("topics --judge-changed")
    cli("add judgments", write("bob", "t1 0 c 0\n"))
    assert (exported()["t1", "c"], ann.next()) == (0, [])


def test_exported_judgments_carry_a_pairs_round_without_reopening_its_topic(
    cli, shop, ann, monkeypatch
):
    change(cli, shop, c="Second")
    cli("topics --judge-changed")
    ann.judge_all(lambda _: 0)
    qrels = cli("export qrels").stdout
    cli("export judgments -o log.tsv")
    monkeypatch.setenv("WORKBENCH_DB", "copy.db")
    for command in ("init", "add topics topics.tsv", "fetch shop.toml", "pool --depth 10"):
        cli(command)
    cli("add judgments log.tsv")
    assert cli("export qrels").stdout == qrels
    with Store.open(Path("copy.db")) as copy:
        assert copy.value("SELECT total(missing) FROM pairs") == 0


def test_the_topics_page_offers_to_judge_them_again(cli, shop, ann, coordinator):
    boss = coordinator()
    assert "Judge them again" not in boss.get("/topics").text
    change(cli, shop, c="Second")
    assert "Judge them again" in boss.get("/topics").text
    after = boss.post("/topics/changed", follow_redirects=True).text
    assert "1 pair will be judged again" in after and "Judge them again" not in after
    assert ann.next() == [("t1", "c")]
