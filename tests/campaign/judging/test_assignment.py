"""Who is handed which pairs."""

import json
import time
from collections import Counter

import pytest

from workbench.campaign.judging import eligibility
from workbench.campaign.status import progress


def topics_of(pairs):
    return {topic for topic, _ in pairs}


def take_turns(*assessors, grade_of=lambda pair: 1):
    judged = {assessor: [] for assessor in assessors}
    while any(turns := [assessor.judge_all(grade_of, most=1) for assessor in assessors]):
        for assessor, turn in zip(assessors, turns, strict=True):
            judged[assessor] += turn
    return list(judged.values())


def test_each_assessor_takes_a_free_topic_and_asking_again_changes_nothing(pooled, client):
    pooled(documents=30)
    ann, bo = client("ann"), client("bo")
    first = ann.next()
    assert topics_of(first) == {"t1"} and len(first) == 10
    assert topics_of(bo.next()) == {"t2"}
    assert ann.next() == first


def test_the_order_is_shuffled_by_the_seed_alone(pooled, client, cli):
    ranked = pooled(topics=1, documents=60)
    order = client("ann").judge_all()
    assert order != ranked and order != sorted(ranked) and sorted(order) == sorted(ranked)
    cli("topics --judge-again t1")
    assert client("bo").judge_all() == order


def test_overlap_has_that_many_judge_each_pair(pooled, client):
    pool = pooled("--overlap 2", topics=5, documents=27)
    work = take_turns(client("ann"), client("bo"), client("cy"))
    assert Counter(pair for pairs in work for pair in pairs) == dict.fromkeys(pool, 2)
    assert all(len(set(pairs)) == len(pairs) == 27 * len(topics_of(pairs)) for pairs in work)


def test_a_tenth_get_a_second_opinion_which_leaves_the_qrels_alone(pooled, client, cli, exported):
    pool = pooled(topics=4, documents=100)
    assert len(client("ann").judge_all(lambda pair: 1)) == 400
    second = client("bo").judge_all(lambda pair: 0)
    assert 25 <= len(second) <= 55
    assert client("cy").next() == []
    for rule in ("median", "strictest", "majority"):
        assert exported(f"--resolve {rule}") == dict.fromkeys(pool, 1)
    assert f"{len(second)} pairs still disputed" in cli("export qrels").stderr


def test_a_second_opinion_alone_is_no_grade_and_its_giver_can_take_over(
    pooled, client, cli, exported
):
    pool = pooled(topics=1, documents=60)
    ann, bo = client("ann"), client("bo")
    ann.next()
    assert bo.judge_all(lambda pair: 0)
    assert exported() == {}
    cli("topics --assign t1 --to bo")
    bo.judge_all(lambda pair: 1)
    assert exported() == dict.fromkeys(pool, 1)


def test_a_topic_changes_hands_only_when_given_back_or_reassigned(pooled, client, cli):
    pooled(topics=1, documents=5)
    cli("settings --second-opinions 0")
    ann, bo = client("ann"), client("bo")
    done = ann.judge_all(most=2)
    assert bo.next() == []
    assert bo.get("/api/next").json["waiting"] == {"for_text": 0, "with_others": 3}
    ann.post("/api/give-back", json={"topic_id": "t1"})
    assert ann.next() == []
    assert len(bo.next()) == 3 and not set(bo.next()) & set(done)
    cli("topics --assign t1 --to ann")
    assert bo.next() == [] and len(ann.next()) == 3


def test_work_done_on_a_reassigned_topic_is_kept(pooled, client, cli, exported):
    pooled(topics=1)
    ann, _ = client("ann"), client("bo")
    pair = ann.next()[0]
    cli("topics --assign t1 --to bo")
    ann.judge(pair, 1)
    assert exported() == {pair: 1}


def test_an_idle_owners_topic_is_flagged(pooled, client, cli, monkeypatch):
    pooled()
    client("ann").judge_all(most=1)
    assert "Stalled" not in cli("status").stderr
    later = time.time() + progress.STALLED_AFTER_SECONDS + 1
    monkeypatch.setattr(time, "time", lambda: later)
    assert "Stalled for two days or more: t1." in cli("status").stderr


def test_a_crowd_shares_a_topic_without_judging_a_pair_too_often(pooled, client, cli):
    pool = pooled("--overlap 3", topics=1, documents=40)
    cli("settings --share-topics")
    work = take_turns(*(client(f"worker-{number}") for number in range(6)))
    assert Counter(pair for pairs in work for pair in pairs) == dict.fromkeys(pool, 3)
    assert all(work)


def test_pairs_held_by_a_worker_who_left_go_to_others(pooled, client, cli, monkeypatch):
    pool = pooled(topics=1, documents=4)
    cli("settings --share-topics --second-opinions 0")
    client("gone").next()
    bo = client("bo")
    assert bo.next() == []
    monkeypatch.setattr(eligibility, "_HOLD_SECONDS", 0)
    assert sorted(bo.judge_all()) == pool


def test_later_means_the_end_of_the_topic_and_then_the_end_of_all(pooled, client):
    pooled(documents=30)
    ann = client("ann")
    hard = ann.next()[0]
    put_off = {"topic_id": hard[0], "doc_id": hard[1]}
    ann.post("/api/later", json=put_off)
    assert hard not in ann.judge_all(most=29)
    assert ann.next() == [hard]
    ann.post("/api/later", json=put_off)
    for _ in range(30):
        assert hard not in ann.next(24)  # nor among those that the desk loads ahead
        ann.judge_all(most=1)
    assert ann.judge_all() == [hard]


def test_a_model_labels_everything_and_takes_nothing_from_people(pooled, client, exported):
    pool = pooled()
    model, ann = client("llm", model=True), client("ann")
    model.next()
    assert len(ann.next()) == 3
    assert sorted(model.judge_all(lambda pair: 1)) == pool
    assert exported() == {}
    first = ann.judge_all(lambda pair: 0, most=1)[0]
    assert exported("--with-models") == dict.fromkeys(pool, 1) | {first: 0}
    assert len(ann.judge_all()) == 5


def test_known_pairs_are_mixed_in_unmarked_and_stay_out_of_the_qrels(
    pooled, client, cli, write, exported
):
    pool = pooled(topics=1, documents=50)
    known = [("t1", f"known-{number}") for number in range(8)]
    cli("add documents", write("more.tsv", "".join(f"{d}\tAbout {d}\n" for _, d in known)))
    cli("add known", write("known.txt", "".join(f"{t} 0 {d} 1\n" for t, d in known)))
    ann = client("ann")
    order = ann.judge_all()
    assert sorted(order) == sorted(pool + known)
    assert set(known) & set(order[:29]) and set(known) & set(order[29:])
    assert set(exported()) == set(pool)
    assert "check" not in json.dumps(ann.get("/api/judgments").json)


def test_identical_documents_are_judged_once_and_follow_changes(
    pooled, client, cli, write, exported
):
    pooled(topics=1, documents=4)
    cli("add documents --replace", write("same.tsv", "t1-d1\tSame\nt1-d2\tSame\nt1-d3\tSame\n"))
    ann = client("ann")
    (original,) = set(ann.judge_all(lambda pair: int(pair[1] != "t1-d4"))) - {("t1", "t1-d4")}
    assert list(exported().values()) == [1, 1, 1, 0]
    ann.judge(original, 0)
    assert list(exported().values()) == list(exported("--resolve lenient").values()) == [0] * 4
    ann.judge(original, undo=True)
    assert exported() == {("t1", "t1-d4"): 0}


@pytest.mark.parametrize(
    ("items", "settings"),
    [
        ("item,category\ntent,camping\npan,camping\n", ""),
        ("item,name\ntent,Offer\npan,Offer\n", "--document-url https://example.org/{id}"),
    ],
)
def test_items_that_only_their_ids_tell_apart_are_each_judged(cli, write, client, items, settings):
    cli("init")
    cli("add documents", write("items.csv", items))
    cli("add pool", write("pool.tsv", "u\ttent\nu\tpan\n"))
    cli(f"settings {settings}")
    assert len(client("ann").judge_all()) == 2


def test_a_pool_file_with_none_of_the_topics_may_have_its_columns_swapped(pooled, cli, write):
    pooled(topics=1, documents=1)
    assert "swap the columns" not in cli("add pool", write("a.tsv", "t1\tx\nt9\ty\n")).output
    assert "swap the columns" in cli("add pool", write("b.tsv", "x\tt1\n")).output


def test_a_pair_without_text_waits_for_it(pooled, client, cli, write):
    pooled(topics=1, documents=1)
    cli("add pool", write("pool.tsv", "t1\tlate\nt9\tt1-d1\n"))
    ann = client("ann")
    assert ann.judge_all() == [("t1", "t1-d1")]
    assert ann.get("/api/next").json["waiting"]["for_text"] == 2
    said = cli("status").stderr
    assert "1 pooled topic: t9" in said and "1 pooled document: late" in said
    cli("add documents", write("late.tsv", "late\tHere at last\n"))
    cli("add topics", write("t9.tsv", "t9\tA late topic\n"))
    assert ann.judge_all() == [("t1", "late"), ("t9", "t1-d1")]


def test_a_campaign_with_no_documents_is_judged_by_id(cli, write, client):
    cli("init")
    cli("add pool", write("pool.tsv", "민준\t파란 우산/2\n"))
    cli("settings --document-url https://example.org/items/{id}")
    (item,) = client("ann").get("/api/next").json["items"]
    assert item["doc_id"] == "파란 우산/2"
    assert item["document"]["link"].endswith("/items/%ED%8C%8C%EB%9E%80%20%EC%9A%B0%EC%82%B0%2F2")


def test_judging_a_topic_again_replaces_grades_as_it_goes(pooled, client, cli, exported):
    pool = pooled(topics=1)
    client("ann").judge_all(lambda pair: 0)
    bo = client("bo")
    cli("topics --judge-again t1 --to bo")
    (first,) = bo.judge_all(lambda pair: 1, most=1)
    assert exported() == dict.fromkeys(pool, 0) | {first: 1}
    assert "still disputed" not in cli("export qrels").stderr


def test_excluding_an_assessor_reopens_their_pairs_and_deletes_nothing(
    pooled, client, cli, exported
):
    pool = pooled(topics=1)
    ann, bo = client("ann"), client("bo")
    ann.judge_all(lambda pair: 1)
    cli("people --exclude ann")
    assert exported() == {} and ann.next() == [] and len(bo.next()) == 3
    cli("people --include ann")
    assert exported() == dict.fromkeys(pool, 1)


def test_a_dropped_topic_is_neither_judged_nor_exported_until_restored(
    pooled, client, cli, exported
):
    pooled()
    ann = client("ann")
    (pair,) = ann.judge_all(most=1)
    cli("topics --drop t1")
    assert topics_of(ann.judge_all()) == topics_of(exported()) == {"t2"}
    cli("topics --restore t1")
    assert pair in exported() and len(ann.next()) == 2


def test_a_second_opinion_that_arrives_after_its_recall_is_still_no_grade(pooled, client, exported):
    pooled(topics=1, documents=60)
    client("ann").next()
    bo = client("bo")
    pair = bo.next()[0]
    bo.post("/api/give-back", json={"topic_id": "t1"})
    bo.judge(pair, 1)
    assert exported() == {}


def test_changing_an_old_judgment_takes_no_part_in_the_new_round(pooled, client, cli, exported):
    pooled(topics=1)
    ann, bo = client("ann"), client("bo")
    changed, undone, retried = ann.judge_all(lambda pair: 0)
    cli("topics --judge-again t1 --to bo")
    ann.judge(changed, 1)
    ann.judge(undone, undo=True)
    ann.judge(retried, 1, made_at=time.time() - 3600)
    assert exported() == {changed: 1, retried: 0}
    assert bo.judge_all() == [changed, undone, retried]


def test_a_worker_who_left_holds_nothing_once_topics_are_owned(pooled, client, cli, monkeypatch):
    pool = pooled(topics=1, documents=10)
    cli("settings --share-topics")
    client("gone").next()
    cli("settings --own-topics")
    monkeypatch.setattr(eligibility, "_HOLD_SECONDS", 0)
    assert sorted(client("bo").judge_all()) == sorted(pool)


def test_a_pair_graded_by_import_is_no_longer_held_by_its_assessor(pooled, client, cli, write):
    (pair,) = pooled("--overlap 2", topics=1, documents=1)
    client("ann").next()
    cli("add judgments", write("ann.txt", "t1 0 t1-d1 1\n"))
    assert client("bo").next() == [pair]


def test_a_copy_of_a_document_outside_the_pool_is_judged_again(
    pooled, client, cli, write, exported
):
    (pair,) = pooled(topics=1, documents=1)
    cli("add documents", write("twin.tsv", "twin\tText of t1-d1\n"))
    cli("add judgments", write("nist.txt", "t1 0 twin 0\n"))
    cli("topics --judge-again t1")
    assert len(client("ann").judge_all(lambda pair: 1)) == 1
    assert exported()[pair] == 1


def test_a_cannot_judge_reaches_the_coordinator_even_beside_a_grade(pooled, client, cli):
    (pair,) = pooled("--overlap 2", topics=1, documents=1)
    client("ann").judge(pair, cannot_judge="garbled")
    client("bo").judge(pair, 0)
    boss = client("boss", "coordinator")
    assert len(boss.get("/api/disputes?show=cannot-judge").json["items"]) == 1
    boss.post("/api/decisions", json={"topic_id": "t1", "doc_id": pair[1], "grade": 1})
    assert boss.get("/api/disputes?show=cannot-judge").json["items"] == []


@pytest.mark.parametrize("sharing", ["--own-topics", "--share-topics"])
def test_a_coordinator_who_only_looks_keeps_nothing_from_anybody(pooled, client, cli, sharing):
    pool = pooled("--overlap 2", topics=1, documents=5)
    cli(f"settings {sharing}")
    boss, ann, bo = client("boss", "coordinator"), client("ann"), client("bo")
    assert boss.next()
    assert [sorted(work) for work in take_turns(ann, bo)] == [pool, pool]
    assert boss.next() == []


def test_a_coordinator_who_only_looks_keeps_no_second_opinions(pooled, client, cli):
    pool = pooled(topics=1, documents=5)
    cli("settings --second-opinions 1")
    client("ann").judge_all()
    assert client("boss", "coordinator").next()
    assert sorted(client("bo").judge_all()) == pool


def test_a_coordinator_takes_a_place_by_judging_and_alone_gets_all_the_work(pooled, client, cli):
    pool = pooled(topics=3, documents=30)
    cli("settings --second-opinions 0")
    boss = client("boss", "coordinator")
    judged = boss.judge_all(most=31)
    assert topics_of(client("ann").next()) == {"t3"}
    cli("people --revoke ann")
    assert sorted(judged + boss.judge_all()) == sorted(pool)


def test_a_coordinator_whose_topic_was_taken_keeps_the_grade_and_moves_on(
    pooled, client, cli, exported
):
    pooled(documents=5)
    cli("settings --second-opinions 0")
    boss, ann = client("boss", "coordinator"), client("ann")
    shown = boss.next()[0]
    assert topics_of(ann.next()) == {"t1"}
    boss.judge(shown, 1)
    assert exported() == {shown: 1}
    assert topics_of(boss.next()) == {"t2"}
    assert len(ann.judge_all(most=4)) == 4 and len(exported()) == 5


def test_a_topic_cannot_go_to_somebody_revoked(pooled, client, cli):
    pooled(topics=1)
    boss, ann, _ = client("boss", "coordinator"), client("ann"), client("gone", "coordinator")
    cli("people --revoke gone")
    for option in ("--assign", "--judge-again"):
        assert "was revoked" in cli(f"topics {option} t1 --to gone", fails=True).stderr
    assert boss.post("/topics", data={"topic": "t1", "owner": "gone"}).status_code == 400
    assert "gone" not in boss.get("/topics").text
    assert len(ann.next()) == 3
    cli("invite gone --reissue")
    cli("topics --assign t1 --to gone")


@pytest.mark.parametrize("on_the_page", [False, True])
@pytest.mark.parametrize(("owner", "after"), [("cy", "cy, bo"), ("bo", "bo, ann")])
def test_reassigning_one_of_two_assessors_keeps_the_other(
    pooled, client, cli, on_the_page, owner, after
):
    pooled("--overlap 2", topics=1)
    ann, bo, _ = client("ann"), client("bo"), client("cy")
    ann.next()
    topic_id, doc_id = bo.next()[0]
    bo.post("/api/later", json={"topic_id": topic_id, "doc_id": doc_id})
    queued = bo.next()
    if on_the_page:
        client("boss", "coordinator").post("/topics", data={"topic": "t1", "owner": owner})
    else:
        cli(f"topics --assign t1 --to {owner}")
    assert json.loads(cli("topics --format json").stdout)[0]["assessors"] == after
    assert bo.next() == queued
