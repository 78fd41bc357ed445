import time

from lxml import html

from tests.support.campaigns import Client
from tests.support.pages import run_text, text_of
from workbench.campaign.contents import people

DAY = 24 * 3600


def test_the_next_step_leads_from_nothing_to_results(cli, write, client, app, open_store):
    cli("init --overlap 2")
    boss = Client(app(), people.console_token(open_store()))

    def next_page():
        (link,) = html.fromstring(boss.get("/").text).xpath("//a[contains(@class,'primary')]/@href")
        assert boss.get(link).status_code == 200
        return link

    assert next_page() == "/upload?kind=runs"
    cli("add runs", write("run.txt", run_text("x", "a")))
    assert next_page() == "/pool"
    cli("pool --depth 1")
    assert next_page() == "/upload?kind=topics"
    cli("add topics", write("topics.tsv", "t1\tOne\n"))
    assert next_page() == "/upload?kind=documents"
    cli("add documents", write("texts.tsv", "a\tSome words\n"))
    client("llm", model=True)
    assert next_page() == "/people"
    ann, bob = client("ann"), client("bob")
    assert next_page() == "/judge"
    ann.judge_all(lambda _: 0)
    bob.judge_all(lambda _: 1)
    assert next_page() == "/adjudicate"
    boss.post("/api/decisions", json={"topic_id": "t1", "doc_id": "a", "grade": 1})
    assert next_page() == "/releases"
    cli("release final")
    assert next_page() == "/leaderboard"


def test_the_estimate_goes_by_pace_and_then_by_the_daily_rate(
    pooled, coordinator, client, cli, monkeypatch
):
    pooled(topics=1, documents=120)
    boss, ann = coordinator(), client("ann")
    for _ in range(30):
        ann.judge(ann.next()[0], 1, seconds=40)
    assert boss.get("/api/progress").json["estimate"] == {"hours": 1, "days": None}
    later = time.time() + 2.5 * DAY
    monkeypatch.setattr(time, "time", lambda: later)
    # 30 judgments in two days and a half are 12 a day, and 90 are left.
    assert boss.get("/api/progress").json["estimate"] == {"hours": 1, "days": 8}
    for said in (cli("status").stderr, text_of(boss.get("/"))):
        assert "About 60 minutes of judging to go" in said
        assert "12 a day, that is 8 days" in said
        assert "Stalled for two days or more: t1." in said


def test_what_needs_attention(pooled, coordinator, cli, write):
    pooled(topics=1)
    cli("add pool", write("more.tsv", "t1\tbare\nt9\tt1-d1\n"))
    boss = coordinator()
    boss.judge(boss.next()[0], cannot_judge="Blank page")
    page = text_of(boss.get("/"))
    assert "No text for 1 pooled topic: t9." in page
    assert "No text for 1 pooled document: bare." in page
    assert "Assessors could not judge 1 pair." in page


def test_a_run_whose_ids_do_not_fit_is_named_here_and_when_pooling(coordinator, cli, write):
    cli("init")
    cli("add runs", write("odd", run_text("odd", "X1", "X2")))
    cli("add documents", write("texts.tsv", "a\tSome words\n"))
    assert "The ids of 1 run do not fit the campaign: odd." in text_of(coordinator().get("/"))
    assert "Run odd: " in cli("pool --depth 1").stderr


def test_a_long_list_of_ids_with_no_text_can_be_downloaded(pooled, coordinator, cli, write):
    pooled(topics=1)
    bare = [f"bare{number}" for number in range(10, 22)]
    cli("add pool", write("more.tsv", "".join(f"t1\t{doc_id}\n" for doc_id in bare)))
    boss = coordinator()
    (link,) = html.fromstring(boss.get("/").text).xpath("//a[contains(., 'whole list')]/@href")
    assert boss.get(link).text.split()[1:] == [f"document,{doc_id}" for doc_id in bare]


def test_progress_as_json(pooled, coordinator, client):
    pooled(topics=2, documents=3)
    client("ann").judge_all(most=2)
    reply = coordinator().get("/api/progress").json
    assert (reply["figures"]["pooled_pairs"], reply["figures"]["judgments_to_go"]) == (6, 4)
    assert sorted(topic["finished"] for topic in reply["topics"]) == [0, 2]
    assert [(one["name"], one["judged"]) for one in reply["people"]] == [("ann", 2), ("boss", 0)]
