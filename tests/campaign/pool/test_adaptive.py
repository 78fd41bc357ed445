"""Adaptive steps in a live campaign."""

import json
import threading
import time
from collections import Counter
from itertools import groupby

import pytest

from tests.support.campaigns import progress_by_topic
from workbench.campaign.db.campaign_file import identity
from workbench.campaign.pool import pool_steps
from workbench.campaign.pool.refitting import Refitting
from workbench.campaign.status import progress
from workbench.web.serving import refitter
from workbench.web.serving.worker import Worker

TOPICS = ("t1", "t2", "t3")
RUNS = ("good", "bad", "worse")


def grade_of(pair):
    return int(pair[1].startswith("good"))


def run_text(name, topics=TOPICS, depth=30):
    ranks = range(1, depth + 1)
    return "".join(f"{t} Q0 {name}{r:02} {r} {-r} {name}\n" for t in topics for r in ranks)


def per_topic(pairs):
    return Counter(topic for topic, _ in pairs)


@pytest.fixture
def campaign(cli, write):
    """Three runs that share no document. Only `good` returns relevant ones."""

    def make(init="", step="--strategy maxmean --budget 20", texts=None):
        cli(f"init {init}")
        cli("settings --second-opinions 0")
        for name in RUNS:
            cli("add runs", write(f"{name}.txt", run_text(name)))
        if texts:
            add_texts(cli, write, texts)
        return cli(f"pool {step}") if step else None

    return make


def add_texts(cli, write, text_of):
    ids = [f"{name}{rank:02}" for name in RUNS for rank in range(1, 31)]
    lines = (json.dumps({"id": id, "text": text_of(id)}) + "\n" for id in ids if text_of(id))
    cli("add documents", write("documents.jsonl", "".join(lines)))


def judge_refitting(assessor, refitting):
    judged = []
    while pairs := assessor.next():
        assessor.judge(pairs[0], grade_of(pairs[0]))
        judged.append(pairs[0])
        refitting.refit()
    return judged


def next_in_reserve(store, topic="t1"):
    choices = store.value("SELECT choices FROM reserves WHERE topic_id = ?", (topic,))
    return [document for document, _ in json.loads(choices)]


@pytest.mark.parametrize("strategy", ["mtf", "maxmean", "hedge", "learned"])
def test_grades_steer_the_picks_and_the_budget_is_met_exactly(
    campaign, client, open_store, strategy
):
    campaign(step=f"--strategy {strategy} --budget 20")
    judged = judge_refitting(client("ann"), Refitting(open_store()))
    assert [(topic, len(list(pairs))) for topic, pairs in groupby(t for t, _ in judged)] == [
        (topic, 20) for topic in TOPICS
    ]
    assert sorted(judged) == list(pool_steps.each_pair(open_store()))
    # With no grades to go by, a third of the picks would come from each run.
    assert sum(map(grade_of, judged)) >= 36


def test_with_no_refit_at_all_the_reserve_lasts_the_whole_budget(campaign, client):
    campaign()
    ann, judged = client("ann"), []
    while pairs := ann.next():
        assert len(pairs) <= 4 and ann.next() == pairs
        for pair in pairs:
            ann.judge(pair, 0)
        judged += pairs
    assert per_topic(judged) == dict.fromkeys(TOPICS, 20)


@pytest.mark.parametrize("shared", [False, True])
@pytest.mark.parametrize("overlap", [1, 2])
def test_assessors_taking_turns_give_each_pair_its_overlap(campaign, cli, client, overlap, shared):
    campaign(f"--overlap {overlap}")
    if shared:
        cli("settings --share-topics")
    assessors, judged = [client(name) for name in ("ann", "bo", "cy")], []
    for _ in range(70 * overlap):
        for assessor in assessors:
            for pair in assessor.next(1):
                assessor.judge(pair, 1)
                judged.append(pair)
    assert set(Counter(judged).values()) == {overlap}
    assert per_topic(set(judged)) == dict.fromkeys(TOPICS, 20)


def test_progress_counts_the_budget_still_to_come(campaign, cli, client, open_store):
    campaign("--overlap 2")
    ann = client("ann")
    ann.judge_all(most=5)
    first, second, _ = progress_by_topic(open_store())
    assert (first.pooled, first.missing, second.pooled, second.missing) == (20, 35, 20, 40)
    desk = ann.get("/api/topic?topic_id=t1").json["progress"]
    assert (desk["judged"], desk["left"]) == (5, 15)
    assert "judgments to go\t115" in cli("status --format tsv").stdout


def test_a_depth_comes_first_and_counts_against_the_budget(campaign, cli, client):
    campaign(step="--strategy hedge --budget 10 --depth 2")
    judged = client("ann").judge_all(most=11)
    assert {document[-2:] for _, document in judged[:6]} == {"01", "02"}
    assert [topic for topic, _ in judged] == ["t1"] * 10 + ["t2"]
    why = json.loads(cli("pool --why --format json").stdout)
    reasons = Counter(row["reason"] for row in why if row["topic"] == "t1")
    assert reasons == {"in a run's top 2": 6, "chosen by hedge": 4}


def test_an_undone_grade_and_a_cannot_judge_teach_nothing(campaign, client, open_store):
    campaign()
    store, ann = open_store(), client("ann")
    refitting = Refitting(store)

    def next_after(grade, **more):
        ann.judge(("t1", "worse01"), grade, **more)
        refitting.refit()
        return next_in_reserve(store)[:3]

    unsteered = next_after(None, cannot_judge="broken")
    assert sorted(unsteered) == ["bad02", "good02", "worse02"]
    assert next_after(1) == ["worse02", "worse03", "worse04"]
    assert next_after(None, undo=True) == unsteered
    assert ann.next()[0] == ("t1", "worse01")
    assert per_topic(ann.judge_all())["t1"] == 20


def test_models_and_excluded_assessors_do_not_steer(campaign, cli, client, open_store):
    campaign()
    store = open_store()
    assert len(client("robot", model=True).judge_all(lambda pair: int("worse" in pair[1]))) == 9
    client("ann").judge(("t1", "bad01"), 1)
    cli("people --exclude ann")
    Refitting(store).refit()
    assert sorted(next_in_reserve(store)[:3]) == ["bad02", "good02", "worse02"]


def test_pairs_without_text_wait_in_the_pool_and_hold_nobody_up(campaign, cli, write, client):
    said = campaign(texts=lambda id: "bad" not in id and id).stderr
    assert "No text for 30 of the 90 documents" in said
    ann = client("ann")
    readable = ann.judge_all()
    assert per_topic(readable) == dict.fromkeys(TOPICS, 13)
    add_texts(cli, write, str)
    assert per_topic(readable + ann.judge_all()) == dict.fromkeys(TOPICS, 20)


def test_the_budget_is_not_spent_while_nothing_can_be_read(campaign, client, open_store):
    campaign(texts=lambda id: id.endswith("01") and id)
    ann = client("ann")
    assert len(ann.judge_all()) == 9
    assert ann.get("/api/next").json["waiting"]["for_text"] > 0
    assert all(topic.to_come >= 10 for topic in progress_by_topic(open_store()))


def test_identical_copies_count_as_pairs_and_are_judged_once(campaign, client, exported):
    campaign(step="--strategy maxmean --budget 21", texts=lambda id: id[-2:])
    assert per_topic(client("ann").judge_all()) == dict.fromkeys(TOPICS, 7)
    assert per_topic(exported()) == dict.fromkeys(TOPICS, 21)


def test_putting_pairs_off_brings_new_ones(campaign, client):
    campaign()
    ann = client("ann")
    put_off = ann.next()
    for topic, document in put_off:
        ann.post("/api/later", json={"topic_id": topic, "doc_id": document})
    judged = ann.judge_all(most=20)
    assert judged[-3:] == put_off and per_topic(judged) == {"t1": 20}


def test_a_withdrawn_step_stops_and_a_restored_one_goes_on(campaign, cli, client, open_store):
    campaign()
    ann = client("ann")
    first = ann.judge_all(most=5)
    cli("pool --withdraw 1")
    assert ann.next() == [] and list(pool_steps.each_pair(open_store())) == sorted(first)
    assert progress.status(open_store()).total("missing") == 0
    cli("pool --restore 1")
    assert per_topic(first + ann.judge_all()) == dict.fromkeys(TOPICS, 20)


def test_other_steps_count_against_the_budget(campaign, cli, client):
    campaign(step="--depth 2")
    cli("pool --strategy maxmean --budget 20")
    cli("pool --depth 5")
    ann = client("ann")
    assert per_topic(ann.judge_all()) == dict.fromkeys(TOPICS, 20)
    assert "is spent in 3 topics" in cli("pool --strategy hedge --budget 20").stderr
    cli("pool --strategy hedge --budget 25")
    assert per_topic(ann.judge_all()) == dict.fromkeys(TOPICS, 5)


def test_late_runs_join_and_withdrawn_runs_leave(campaign, cli, write, client, open_store):
    campaign()
    refitting = Refitting(open_store())
    refitting.refit()
    cli("add runs", write("late.txt", run_text("late", (*TOPICS, "t4"), depth=8)))
    cli("runs --withdraw worse")
    refitting.refit()
    judged = client("ann").judge_all()
    assert per_topic(judged) == {"t1": 20, "t2": 20, "t3": 20, "t4": 8}
    assert ("t1", "late01") in judged
    assert {document for _, document in judged if "worse" in document} == {"worse01"}


def test_with_every_run_withdrawn_nothing_is_to_come(campaign, cli, open_store):
    campaign(step="--strategy learned --budget 20")
    for name in RUNS:
        cli(f"runs --withdraw {name}")
    Refitting(open_store()).refit()
    assert progress.status(open_store()).total("to_come") == 0


def test_three_assessors_through_a_real_server_and_a_restart(
    campaign, cli, invite, serve, open_store, exported
):
    campaign(step=None)
    tokens, server, store = [invite(name) for name in ("ann", "bo", "cy")], serve(), open_store()
    cli("pool --strategy maxmean --budget 24")
    judged = {token: [] for token in tokens}

    def judge(token, count):
        for _ in range(count):
            item = json.loads(server.call(token, "/api/next")[1])["items"][0]
            pair = item["topic_id"], item["doc_id"]
            body = {"topic_id": pair[0], "doc_id": pair[1], "grade": grade_of(pair)}
            assert server.call(token, "/api/judgments", body)[0] == 201
            judged[token].append(pair)

    def judge_together(count):
        threads = [threading.Thread(target=judge, args=(token, count)) for token in tokens]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()

    def wait_for_a_refit():
        deadline = time.monotonic() + 30
        while not all(grade_of((t, d)) for t in TOPICS for d in next_in_reserve(store, t)[:4]):
            assert time.monotonic() < deadline, server.output()
            time.sleep(0.02)

    judge_together(6)
    wait_for_a_refit()
    held = [json.loads(server.call(token, "/api/next")[1])["items"] for token in tokens]
    server.kill()
    with store.transaction():
        store.execute('UPDATE reserves SET choices = \'[["worse30", "stale"]]\'')
    server.start()
    wait_for_a_refit()
    assert [json.loads(server.call(token, "/api/next")[1])["items"] for token in tokens] == held
    judge_together(18)

    assert all(json.loads(server.call(token, "/api/next")[1])["items"] == [] for token in tokens)
    assert sorted(list(per_topic(mine).items()) for mine in judged.values()) == [
        [(topic, 24)] for topic in TOPICS
    ]
    assert exported() == {pair: grade_of(pair) for mine in judged.values() for pair in mine}
    assert sum(exported().values()) >= 39


def test_only_pooled_keeps_the_text_of_every_candidate(campaign, cli, write, client):
    campaign(step="--strategy maxmean --budget 20 --candidates 10")
    ids = [f"{name}{rank:02}" for name in RUNS for rank in range(1, 31)]
    texts = write("all.tsv", "".join(f"{id}\tText of {id}\n" for id in ids))
    assert "30 documents" in cli("add documents --only pooled", texts).output
    assert per_topic(client("ann").judge_all()) == dict.fromkeys(TOPICS, 20)


def test_checks_are_spread_through_an_adaptive_topic(campaign, cli, write, client):
    campaign(step="--strategy maxmean --budget 45")
    cli("add known", write("known.txt", "".join(f"t1 0 known{n} 1\n" for n in range(15))))
    order = [document for _, document in client("ann").judge_all(most=60)]
    thirds = Counter(at // 20 for at, document in enumerate(order) if "known" in document)
    assert thirds.total() == 15 and all(2 <= thirds[third] <= 9 for third in range(3))


def test_budget_freed_by_a_withdrawal_can_be_spent_at_once(campaign, cli, client):
    campaign(step="--depth 4")
    cli("pool --strategy maxmean --budget 12")
    cli("pool --withdraw 1")
    assert per_topic(client("ann").judge_all()) == dict.fromkeys(TOPICS, 12)


def test_refitting_starts_again_after_its_process_dies(
    campaign, client, open_store, monkeypatch, caplog
):
    campaign()
    monkeypatch.setattr(refitter, "_RETRY_SECONDS", 0)
    monkeypatch.setattr(refitter, "_FIRST_FIT_SECONDS", 60)
    store, ann = open_store(), client("ann")
    worker = Worker(store.path, identity(store.path))
    with worker, refitter.Refitter(store.path, worker):
        worker.process.kill()
        ann.judge(("t1", "worse01"), 1)
        deadline = time.monotonic() + 60
        while next_in_reserve(store)[:3] != ["worse02", "worse03", "worse04"]:
            assert time.monotonic() < deadline
            time.sleep(0.02)
        second = worker.process
    assert "will be tried again" in caplog.text and second.poll() is not None
