"""The verdict on the Compare page, the forecast leaderboard, and the button that starts judging."""

import re
from pathlib import Path

from playwright.sync_api import expect

from tests.support.browser_steps import go
from tests.support.pages import text_of
from workbench.campaign.pool import settling
from workbench.campaign.state.store import Store
from workbench.demo.collection import read_collection


def test_compare_offers_a_verdict_before_anything_is_judged(contested, coordinator, cli):
    boss = coordinator()
    page = text_of(boss.get("/compare?first=old&second=new"))
    assert "It is undecided whether old beats new" in page and "Judge until settled" in page
    for _ in range(2):
        reply = boss.post("/verdict/judge", data={"run": ["old", "new"], "measure": "P@10"})
        assert reply.location == "/judge"
    assert cli("pool --steps").stdout.count("verdict") == 1
    assert "whether old beats new by P@10" in text_of(boss.get("/compare"))


def test_pages_warn_of_holes_and_lead_to_the_forecast(contested, coordinator, cli):
    cli("add judgments", contested.qrels("kim.txt", contested.top("other", "old")))
    boss = coordinator()
    for path in ("/leaderboard", "/compare", "/compare/comparison.tex"):
        assert "Unjudged results could change a conclusion" in boss.get(f"{path}?measure=P@10").text
    judged = boss.get("/compare?measure=P@10&run=other&run=old").text
    assert "Unjudged results could" not in judged and "nothing left to judge" in judged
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


def test_a_visitor_to_the_demo_presses_one_button_and_sees_it_settle(serve, visit):
    server = serve("demo", "--no-browser")
    page = visit(server, server.wait_for(r"Coordinator: \S+/invitation/(\S+)")[1])
    go(page, "Compare")
    expect(page.locator("#verdict-heading")).to_contain_text("undecided whether feedback beats")
    page.get_by_role("button", name="Judge until settled").dblclick()
    page.get_by_role("button", name="Start judging").click()
    labels, judged = read_collection(), 0
    shown, line = page.locator("#document-body .document-id"), page.locator("#verdict-progress")
    while "has settled" not in line.inner_text():
        expect(shown).to_be_visible()
        pair = page.locator("#topic-id").inner_text(), shown.inner_text()
        page.keyboard.press(str(labels.label(pair).grade))
        expect(shown.filter(has_text=pair[1])).to_be_hidden()
        expect(page.locator("#save-state")).to_have_text("All saved")
        judged += 1
        # Nobody reads so fast, so the test lets the step and the line catch up.
        with Store.open(Path("workbench-demo/campaign.db")) as store:
            settling.advance(store)
            if settling.active_steps(store)[0].progress == "settled":
                expect(line).to_contain_text("has settled")
    assert 10 < judged < 40
    line.get_by_role("link").click()
    expect(page.locator("#verdict-heading")).to_have_text(re.compile("^feedback is better than"))
