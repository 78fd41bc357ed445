"""Writes that are out of date, repeated, or not the sender's to make."""

import time

import pytest

from tests.support.campaigns import Client
from workbench.campaign.contents import people
from workbench.campaign.judging import assignments
from workbench.web.app import create_app
from workbench.web.support import connections


def send(client, pair, path="judgments", **fields):
    return client.post(f"/api/{path}", json={"topic_id": pair[0], "doc_id": pair[1], **fields})


def read(client, pair, path="pair"):
    return client.get(f"/api/{path}", query_string={"topic_id": pair[0], "doc_id": pair[1]})


@pytest.fixture
def ann(pooled, client):
    pooled("--scale graded")
    return client("ann")


def test_the_reply_says_that_a_correction_from_the_past_does_not_count(ann):
    pair = ann.next()[0]
    assert send(ann, pair, grade=3).json["counts"] is True
    reply = send(ann, pair, grade=0, made_at=time.time() - 3600)
    assert (reply.status_code, reply.json["counts"]) == (201, False)
    assert reply.json["judgment"]["grade"] == 3
    seen = reply.json["judgment"]
    reply = send(ann, pair, grade=0, made_at=time.time() - 3600, replaces=seen)
    assert reply.json["counts"] and read(ann, pair).json["judgment"]["grade"] == 0


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"undo": True}, {"cannot_judge": "garbled"}),
        ({"cannot_judge": "garbled"}, {"cannot_judge": "empty"}),
        ({"grade": 1}, {"grade": 1, "note": "new"}),
    ],
)
def test_an_id_names_one_whole_judgment(ann, first, second):
    pair = ann.next()[0]
    assert send(ann, pair, id="\ud83d", **first).status_code == 201
    assert send(ann, pair, id="\ud83d", seconds=3, **first).json["counts"]
    reply = send(ann, pair, id="\ud83d", **second)
    assert reply.status_code == 400 and "belongs to another judgment" in reply.json["error"]


@pytest.mark.parametrize(
    ("fields", "outcome"),
    [
        ({"grade": 1, "replaces": None}, 409),
        ({"grade": 0, "replaces": {"grade": 0}}, 409),
        ({"undo": True, "replaces": {"grade": 3}}, 409),
        ({"note": "mine", "replaces": {"grade": 3}}, 409),
        ({"grade": 1, "scale": "another"}, 409),
        ({"grade": 1, "replaces": "3"}, 400),
        ({"note": "mine", "replaces": None}, 400),
        ({"grade": 3, "replaces": None}, (3, "theirs", "")),
        ({"grade": 1, "replaces": {"grade": 3}}, (1, "theirs", "")),
        ({"evidence": "Text", "replaces": {"grade": 0}}, (3, "theirs", "Text")),
        ({"note": "", "replaces": {"grade": 3, "note": "theirs"}}, (3, "", "")),
        ({"grade": 1}, (1, "", "")),
    ],
)
def test_a_write_changes_only_what_it_saw(ann, fields, outcome):
    pair = ann.next()[0]
    ann.judge(pair, 3, note="theirs")
    status, expected = (outcome, (3, "theirs", "")) if outcome in (400, 409) else (201, outcome)
    assert send(ann, pair, **fields).status_code == status
    stands = read(ann, pair).json["judgment"]
    assert (stands["grade"], stands["note"], stands["evidence"]) == expected


def test_a_pair_that_is_judged_again_replaces_nothing(ann, cli):
    pair = ann.next()[0]
    ann.judge(pair, 3, note="first round")
    cli(f"topics --judge-again {pair[0]} --to ann")
    assert pair in ann.next()
    saved = send(ann, pair, grade=1, replaces=None).json["judgment"]
    assert (saved["grade"], saved["note"]) == (1, "")
    assert ann.get("/api/changes").json["items"] == [{"judgment": saved, "before": None}]


def test_a_decision_on_grades_that_have_changed_is_refused(ann, client):
    pair, boss = ann.next()[0], client("boss", "coordinator")
    ann.judge(pair, 0)
    seen = read(boss, pair, "dispute").json["answers_version"]
    ann.judge(pair, 3)
    assert send(boss, pair, "decisions", grade=0, answers_version=seen).status_code == 409
    seen = read(boss, pair, "dispute").json["answers_version"]
    assert send(boss, pair, "decisions", grade=0, answers_version=seen).status_code == 201


def test_two_tabs_notepads_are_merged(ann):
    seen = {"text": "old", "words": "moon"}
    for written in (seen, {"text": "old\none", "words": "moon,sun"}):
        ann.post("/api/notepad", json={"topic_id": "t1", **written})
    ann.post("/api/notepad", json={"topic_id": "t1", "text": "two", "replaces": seen})
    assert ann.get("/api/topic?topic_id=t1").json["notepad"] == {"text": "two\none", "words": "sun"}


@pytest.mark.parametrize("sent_id", [{}, {"id": "1"}])
def test_a_retried_later_counts_once_across_a_restart(ann, open_store, sent_id):
    pair, store = ann.next()[0], open_store()
    send(ann, pair, "later", **sent_id)
    restarted = create_app(store.path)
    again = Client(restarted, ann.token)
    again.next()
    send(again, pair, "later", **sent_id)
    connections.close_all(restarted)
    assert store.column("SELECT put_off FROM queues WHERE put_off") == [1]


def test_an_assessor_can_neither_grade_nor_unlock_anothers_pair(ann, client, exported):
    pair, bo = ann.next()[0], client("bo")
    bo.next()
    send(bo, pair, "give-back")
    for answer in ({"grade": 1}, {"undo": True}, {"cannot_judge": "why"}):
        assert send(bo, pair, **answer).status_code == 404
    assert read(bo, pair).status_code == 404 and exported() == {}
    assert send(client("llm", model=True), pair, grade=1).status_code == 201
    assert send(client("boss", "coordinator"), pair, grade=1).status_code == 201


def test_a_pair_that_was_once_handed_out_is_still_accepted(ann, client, open_store, exported):
    pair, _ = ann.next()[0], client("bo")
    assignments.assign(open_store(), pair[0], ["bo"])
    for answer in ({"grade": 1}, {"undo": True}, {"grade": 2}):
        assert send(ann, pair, **answer).status_code == 201
    assert exported() == {pair: 2}


@pytest.mark.parametrize(("end_link", "status"), [(people.revoke, 409), (people.reissue, 201)])
def test_work_after_a_revocation_never_counts_but_after_a_reissue_does(
    ann, app, open_store, end_link, status
):
    pair, store = ann.next()[0], open_store()
    end_link(store, "ann")
    time.sleep(0.01)
    made_at = time.time()
    time.sleep(0.01)
    back = Client(app(), people.reissue(store, "ann"))
    assert send(back, pair, grade=1, made_at=made_at).status_code == status
    assert send(back, pair, grade=1).status_code == 201
