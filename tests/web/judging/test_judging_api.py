import json

import pytest

GOOD = {"topic_id": "t1", "doc_id": "t1-d1", "grade": 1}


@pytest.mark.parametrize(
    ("body", "status", "said"),
    [
        (GOOD | {"grade": 2}, 400, "not on the scale"),
        (GOOD | {"grade": "1"}, 400, '"grade"'),
        (GOOD | {"grade": True}, 400, '"grade"'),
        (GOOD | {"grade": 0.5}, 400, "whole"),
        (GOOD | {"grade": -1}, 400, '"grade"'),
        (GOOD | {"grade": None}, 400, "exactly one"),
        (GOOD | {"cannot_judge": "why"}, 400, "exactly one"),
        (GOOD | {"topic_id": 1}, 400, '"topic_id"'),
        (GOOD | {"seconds": float("nan")}, 400, '"seconds"'),
        (GOOD | {"note": "x" * 30_000}, 400, "shorten"),
        (GOOD | {"note": "x" * 2_000_000}, 413, "at most"),
        (GOOD | {"doc_id": "elsewhere"}, 404, "not in the pool"),
        ([GOOD], 400, "JSON object"),
    ],
)
def test_a_bad_judgment_gets_a_json_error_and_saves_nothing(
    pooled, client, exported, body, status, said
):
    pooled()
    ann = client("ann")
    ann.next()
    reply = ann.post("/api/judgments", data=json.dumps(body))
    assert reply.status_code == status and said in reply.json["error"]
    assert exported() == {}


def test_an_id_cannot_be_reused_for_another_judgment(pooled, client):
    pooled()
    ann = client("ann")
    ann.judge(("t1", "t1-d1"), 1, id="1")
    client("bo").judge(("t1", "t1-d1"), 0, id="1")
    assert ann.post("/api/judgments", json=GOOD | {"id": "1", "grade": 0}).status_code == 400


def test_replies_hold_no_runs_ranks_scores_or_other_peoples_work(pooled, client):
    pooled("--overlap 2")
    client("ann").judge(("t1", "t1-d1"), 1, note="a private remark")
    bo = client("bo")
    items = bo.get("/api/next").json["items"]
    assert {key for item in items for key in item} == {"topic_id", "doc_id", "topic", "document"}
    assert items[0]["topic"] == {"title": "Title of t1", "fields": {}}
    assert bo.get("/api/pair?topic_id=t1&doc_id=t1-d1").json["judgment"] is None
    assert bo.get("/api/pair?topic_id=t2&doc_id=t2-d1").status_code == 404
    assert bo.get("/api/judgments").json == {"items": []}


def test_only_web_addresses_become_links_and_only_allowed_hosts_give_pictures(cli, write, client):
    documents = [
        {"id": "a", "url": "javascript:alert(1)", "image": "https://other.example/a.png"},
        {"id": "b", "url": "https://example.org/b", "image": "https://img.example/b.png"},
        {"id": "c", "title": "Outside the folder", "image": "../secret.png"},
    ]
    write("secret.png", "x")
    write("pictures/other.png", "x")
    cli("init")
    cli("add documents", write("d.jsonl", "\n".join(map(json.dumps, documents))))
    cli("add pool", write("pool", "t\ta\nt\tb\nt\tc\n"))
    cli("settings --picture-hosts img.example --picture-folder pictures")
    ann = client("ann")
    shown = {item["doc_id"]: item["document"] for item in ann.get("/api/next").json["items"]}
    assert [(shown[id]["link"], shown[id]["picture"]) for id in "abc"] == [
        (None, None),
        ("https://example.org/b", "https://img.example/b.png"),
        (None, None),
    ]
    assert ann.get("/picture?doc_id=c").status_code == 404
    assert "https://img.example" in ann.get("/judge").headers["Content-Security-Policy"]


def test_half_a_surrogate_pair_and_a_grade_written_as_a_decimal_are_saved(pooled, client):
    pooled()
    ann = client("ann")
    ann.next()
    body = GOOD | {"grade": 1.0, "evidence": "cut \ud83d", "id": "\ud83d", "\ud83d": 1}
    for _ in range(2):
        saved = ann.post("/api/judgments", data=json.dumps(body)).json["judgment"]
        assert (saved["grade"], saved["evidence"]) == (1, "cut ?")


def test_assessors_do_not_see_a_query_logs_counts(pooled, cli, write, client):
    pooled(topics=1)
    log = write("log.csv", 'id,query,count,impressions,volume\nt1,shoes,"1,840",99,large\n')
    cli("add topics --replace --sample 1", log)
    ann = client("ann")
    item = ann.get("/api/next").json["items"][0]
    again = ann.get(f"/api/pair?topic_id=t1&doc_id={item['doc_id']}").json
    assert item["topic"] == again["topic"] == {"title": "shoes", "fields": {"volume": "large"}}
