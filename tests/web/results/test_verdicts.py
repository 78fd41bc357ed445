"""The verdict on the Compare page, the forecast leaderboard, and the button that starts judging."""

import re
from pathlib import Path

from playwright.sync_api import expect

from tests.support.pages import text_of
from workbench.campaign.contents import edit_settings
from workbench.campaign.results import fitted
from workbench.campaign.state.store import Store


def test_compare_offers_a_verdict_before_anything_is_judged(contested, coordinator, cli):
    boss = coordinator()
    page = text_of(boss.get("/compare?first=old&second=new"))
    assert "It is undecided whether old beats new" in page and "Judge until settled" in page
    assert f"confirmed: {len(set(contested.top('old', 'new')))} pairs at most" in page
    for _ in range(2):
        reply = boss.post("/verdict/judge", data={"run": ["old", "new"], "measure": "P@10"})
        assert reply.location == "/judge"
    assert cli("pool --steps").stdout.count("verdict") == 1
    assert "whether old beats new by P@10" in text_of(boss.get("/compare"))


def test_the_time_left_covers_the_whole_verdict(contested, coordinator, cli):
    boss = coordinator()
    boss.post("/verdict/judge", data={"run": ["old", "new"], "measure": "P@10"})
    to_go = int(re.search(r"about (\d+) judgments to go", text_of(boss.get("/")))[1])
    progress = boss.get("/api/progress").json
    assert to_go > progress["figures"]["judgments_to_go"]
    assert round(progress["estimate"]["hours"] * 3600) == 30 * to_go


def test_pages_warn_of_holes_and_lead_to_the_forecast(contested, coordinator, cli):
    cli("add judgments", contested.qrels("kim.txt", contested.top("other", "old")))
    boss = coordinator()
    for path in ("/leaderboard", "/compare", "/compare/comparison.tex"):
        assert "Unjudged results make up" in boss.get(f"{path}?measure=P@10").text
    judged = boss.get("/compare?measure=P@10&run=other&run=old").text
    assert "Unjudged results make up" not in judged and "nothing left to judge" in judged
    assert "/leaderboard/forecast" in boss.get("/leaderboard").text
    assert "Against next" in boss.get("/leaderboard/forecast").text


def test_a_leaderboard_is_judged_under_a_budget(contested, coordinator):
    boss = coordinator()
    assert boss.post("/verdict/judge", data={"budget": "0"}).status_code == 400
    reply = boss.post("/verdict/judge", data={"budget": "12"})
    assert reply.location.startswith("/leaderboard/forecast")
    assert len(boss.judge_all(contested.grade)) == 12


def test_other_qrels_get_a_verdict_and_no_button(contested, coordinator, cli):
    cli("add judgments", contested.qrels("kim.txt", contested.top("new", "old")[::20]))
    page = text_of(coordinator().get("/compare?resolve=assessor:kim"))
    assert "It is undecided" in page and "Judge until settled" not in page


def test_a_weighted_comparison_has_no_verdict(contested, coordinator, cli, write):
    rows = (f"{topic},Title,{count}\n" for count, topic in enumerate(contested.truth, 1))
    cli("add topics --replace", write("log.csv", "id,title,count\n" + "".join(rows)))
    cli("add judgments", contested.qrels("kim.txt", contested.top("new", "old")[::20]))
    boss = coordinator()
    assert "verdict-card" in boss.get("/compare").text
    for path in ("/compare?weights=topics", "/compare?weights=topics&forecast=1"):
        page = boss.get(path).text
        assert "weighted" in page and "verdict-card" not in page and "undecided" not in page


def test_a_slow_forecast_falls_behind_saves_but_nothing_else(
    contested, coordinator, cli, write, monkeypatch
):
    def shown(query=""):
        page = text_of(boss.get(f"/leaderboard/forecast{query}"))
        behind = re.search(r"predate the last (\d+)", page)
        return int(behind[1]) if behind else 0, int(re.search(r"So far (\d+)", page)[1])

    def save():
        boss.judge(pair := next(pairs), contested.grade(pair))

    cli("pool --depth 10")
    cli("add judgments --assessor kim", contested.qrels("kim.txt", [("1", "other")], lambda _: 0))
    boss, pairs = coordinator(), iter(contested.top("new"))
    assert shown() == (0, 0)
    save()
    assert shown() == (0, 1)
    monkeypatch.setattr(fitted, "QUICK_RESULTS", 0)
    save()
    save()
    with Store.open(Path("campaign.db")) as store:  # as a restart does
        edit_settings.change(store, port=8123)
    assert shown() == (2, 1)
    assert shown("?current=1") == shown() == (0, 3)
    save()
    assert "So far 4 of" in cli("verdict").stderr
    for change in (
        "runs --withdraw old",
        f"topics --drop {max(contested.truth)}",
        "settings --relevant-from 2",
        "people --exclude kim",
        f"add judgments --assessor lee {write('lee.txt', '1 0 another 0')}",
    ):
        save()
        assert shown()[0] == 1
        cli(change)
        assert shown()[0] == 0, change


def test_a_page_that_is_behind_catches_up_by_itself(contested, coordinator, cli, serve, visit):
    lines = (f"1 Q0 d{n} 1 {-n} long\n" for n in range(fitted.QUICK_RESULTS))
    cli("add runs", contested.write("long.txt", "".join(lines)))
    cli("pool --depth 3")
    boss = coordinator()
    boss.judge_all(contested.grade, most=5)
    server = serve()
    page = visit(server, boss.token)
    for path in ("/leaderboard/forecast", "/audit/next"):
        page.goto(server.url + path)
        before = page.locator("main table").inner_text()
        boss.judge_all(lambda _: 3, most=5)
        assert "predate the last 5 judgments" in page.goto(server.url + path).text()
        expect(page.locator("#behind")).to_have_count(0)
        caught_up = page.locator("main table").inner_text()
        assert "predate" not in page.reload().text()
        assert page.locator("main table").inner_text() == caught_up != before
