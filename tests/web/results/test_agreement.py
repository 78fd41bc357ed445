import re

import pytest

PAGES = [
    "/agreement",
    "/agreement/ranks",
    "/agreement/table?by=topic",
    "/agreement/table?by=assessor&order=-accuracy",
    "/disputes",
    "/disputes?show=decided",
    "/disputes?show=cannot-judge",
    "/adjudicate",
    "/api/disputes",
]
PAIR = {"topic_id": "t1", "doc_id": "t1-d1"}


@pytest.mark.parametrize("scale", ["binary", "graded"])
def test_the_pages_of_an_empty_campaign(cli, client, scale):
    cli(f"init --scale {scale}")
    boss = client("boss", "coordinator")
    assert {boss.get(page).status_code for page in PAGES} == {200}
    assert "No pair has been graded by two people yet" in boss.get("/agreement").text


def test_every_link_leads_somewhere_and_names_stay_text(two_runs, graded, client):
    graded(**{"ann": "1 0 2 1", "<b>&bob": "0 0 3", "lone": "- - - - 1"})
    graded("--model", machine="1 1")
    boss, waiting, seen = client("boss", "coordinator"), set(PAGES), set()
    while waiting:
        seen.add(address := waiting.pop())
        page = boss.get(address)
        assert page.status_code == 200, address
        assert "<b>" not in page.text and not re.search(r"\bnan\b", page.text)
        links = re.findall(r'href="(/(?:agreement|disputes|adjudicate|model)[^"]*)"', page.text)
        waiting |= {link.replace("&amp;", "&") for link in links} - seen
    assert "/model?name=machine" in seen
    assert boss.get("/agreement/confusion?confusion=machine").status_code == 200


def test_an_assessor_reaches_none_of_it(two_runs, client):
    ann = client("ann")
    closed = [*PAGES, "/agreement/confusion?confusion=ann", "/api/dispute?topic_id=t1&doc_id=t1-d1"]
    assert {ann.get(page).status_code for page in closed} == {403}
    assert ann.post("/api/decisions", json=PAIR | {"grade": 1}).status_code == 403
    assert ann.post("/disputes", data=PAIR | {"grade": 1}).status_code == 403


def test_the_pages_follow_each_new_judgment(two_runs, graded, client):
    graded(ann="1 0")
    boss, bob = client("boss", "coordinator"), client("bob")
    bob.judge(("t1", "t1-d1"), 1)
    assert "100.0%" in boss.get("/agreement").text
    assert boss.get("/api/disputes").json["items"] == []
    bob.judge(("t1", "t1-d1"), 0)
    assert "100.0%" not in boss.get("/agreement").text.partition("Overall")[0]
    assert boss.get("/api/disputes").json["items"] == [PAIR]


def test_deciding_from_the_list(two_runs, graded, client, exported):
    graded(ann="1", bob="1", cat="0")
    boss = client("boss", "coordinator")
    reply = boss.post("/disputes?measure=AP", data=PAIR | {"grade": "3"})
    assert (reply.status_code, reply.location) == (303, "/disputes?measure=AP")
    assert boss.post("/disputes", data=PAIR | {"grade": "x"}).status_code == 400
    assert boss.post("/api/decisions", json=PAIR | {"cannot_judge": "no"}).status_code == 400
    assert exported() == {("t1", "t1-d1"): 3}
    graded(cat="2")
    assert ">reopened<" in boss.get("/disputes").text
    boss.post("/disputes", data=PAIR | {"grade": ""})
    assert exported() == {("t1", "t1-d1"): 1}
