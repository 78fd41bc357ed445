"""From several judgments to one grade."""

import time

import pytest

from tests.support.real_files import parse_qrels
from workbench.campaign.contents import people
from workbench.campaign.judging import saving
from workbench.records import Judgment, Purpose

PAIR = ("t1", "t1-d1")


@pytest.fixture
def graded_by(pooled, client):
    """Each grade is given by another assessor. The first of them owns the topic."""

    def judge(*grades):
        pooled(f"--scale graded --overlap {len(grades)}", topics=1, documents=1)
        assessors = [client(f"assessor-{number}") for number in range(len(grades))]
        for assessor, grade in zip(assessors, grades, strict=True):
            assert assessor.judge_all(lambda _, grade=grade: grade) == [PAIR]
        return assessors

    return judge


@pytest.mark.parametrize(
    ("grades", "rule", "expected"),
    [
        ((0, 3, 2), "median", 2),
        ((3, 0), "median", 3),
        ((0, 3), "median", 0),
        ((3, 0, 1, 2), "median", 2),
        ((0, 3, 1, 2), "median", 1),
        ((2, 0, 0, 3, 1), "majority", 0),
        ((2, 1, 3), "strictest", 1),
        ((2, 1, 3), "lenient", 3),
        ((2, 0, 3), "assessor-1", 0),
    ],
)
def test_rules(graded_by, exported, grades, rule, expected):
    graded_by(*grades)
    assert exported(f"--resolve {rule}") == {PAIR: expected}


def test_ties_with_no_owner_do_not_tilt_the_qrels(data, cli):
    def relevant(options):
        qrels = parse_qrels(cli(f"export qrels --binary {options}").stdout)
        return sum(sum(grades.values()) for grades in qrels.values())

    cli("init --scale graded --relevant-from 2")
    cli("add judgments", data / "labels" / "dl19-rejudged" / "main")
    fewest, most = relevant("--resolve strictest"), relevant("--resolve lenient")
    assert relevant("") == pytest.approx((fewest + most) / 2, rel=0.05)


def test_a_decision_overrides_until_taken_back_and_a_changed_grade_reopens_it(
    graded_by, invite, open_store, exported, cli
):
    def decide(grade):
        store = open_store()
        decision = Judgment(*PAIR, grade, purpose=Purpose.ADJUDICATION)
        saving.save(store, people.named(store, "chief"), decision)

    def is_disputed():
        return "1 pair still disputed" in cli("export qrels").stderr

    owner, _ = graded_by(3, 0)
    invite("chief", "coordinator")
    assert is_disputed()
    decide(1)
    assert exported() == exported("--resolve lenient") == {PAIR: 1} and not is_disputed()
    owner.judge(PAIR, 3, note="only a note")
    assert not is_disputed()
    owner.judge(PAIR, 2)
    assert exported() == {PAIR: 1} and is_disputed()
    decide(None)
    assert exported() == {PAIR: 2}


def test_the_latest_made_counts_and_history_stays(graded_by, exported, open_store):
    (ann,) = graded_by(1)
    ann.judge(PAIR, 2, id="second")
    ann.judge(PAIR, 3, made_at=time.time() + 9999)  # a fast clock must not pin it
    ann.judge(PAIR, 0)
    ann.judge(PAIR, 2, id="second")
    ann.judge(PAIR, 1, made_at=time.time() - 9999)
    assert exported() == {PAIR: 0}
    assert open_store().column("SELECT grade FROM judgments ORDER BY id") == [1, 2, 3, 0, 1]


def test_cannot_judge_is_never_a_zero(graded_by, exported):
    (ann,) = graded_by(1)
    ann.judge(PAIR, cannot_judge="garbled")
    assert exported() == {} and ann.next() == []


def test_an_unknown_rule_is_refused_with_the_choices(graded_by, cli):
    graded_by(1)
    assert "median, majority" in cli("export qrels --resolve mean", fails=True).stderr


def test_one_assessors_qrels_leave_out_topics_of_second_opinions(pooled, cli, client, exported):
    pooled(documents=10)
    cli("settings --second-opinions 0.3")
    ann, bob = client("ann"), client("bob")
    own = ann.judge_all(most=10)
    by_bob = bob.judge_all()
    ((topic,), (other,)) = {pair[0] for pair in own}, {pair[0] for pair in set(by_bob) - set(own)}
    assert any(pair[0] == topic for pair in by_bob)
    assert set(exported("--resolve bob")) == {pair for pair in by_bob if pair[0] == other}
    scored = cli("score --resolve bob -m P@10")
    assert "1.0000" in scored.stdout and f"left out: {topic}" in scored.stderr


def test_second_opinions_alone_are_no_qrels(pooled, cli, client):
    pooled(topics=1, documents=10)
    cli("settings --second-opinions 0.3")
    assert client("ann").judge_all() and client("bob").judge_all()
    assert "only second opinions" in cli("export qrels --resolve bob", fails=True).stderr
