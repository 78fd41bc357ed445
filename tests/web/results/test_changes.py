"""A measure over the runs' dates, and two rankings side by side."""

import pytest
from lxml import html
from playwright.sync_api import expect

from workbench import Campaign

OLD = {"1 & 2": {"a": 4, "b": 3, "c": 2, "d": 1}, "3": {"a": 1}}
NEW = {"1 & 2": {"b": 4, "a": 3, "c": 2, "e": 1}, "3": {"a": 1}}


@pytest.fixture
def campaign(write, open_store):
    with Campaign.create("campaign.db") as made:
        made.add_topics({"1 & 2": "tides", "3": "moon"})
        made.add_documents([{"id": id, "title": f"<{id}>", "text": f"On {id}"} for id in "abcde"])
        made.add_runs({"old": OLD})
        store = open_store()
        with store.transaction():
            store.execute("UPDATE imports SET finished_at = 1700000000")
        made.add_runs({"new": NEW})
        made.add_judgments({"1 & 2": {"a": 0, "b": 1}, "3": {"a": 1}}, assessor="Ann")
        yield made


def cells(table):
    return [[" ".join(cell.text_content().split()) for cell in row] for row in table.find("tbody")]


def test_a_bar_leads_to_the_two_rankings(campaign, serve, invite, visit):
    server = serve()
    page = visit(server, invite("chief", "coordinator"))
    page.goto(f"{server.url}/compare?measure=RR")
    page.locator("#by-topic svg a").first.click()
    expect(page.locator("h1")).to_have_text("tides")
    expect(page.locator(".columns h2")).to_have_text(["new RR 1.0000", "old RR 0.5000"])
    new, old = map(cells, html.fromstring(page.content()).iter("table"))
    assert new == [
        ["1", "1", "<b> b", "↑ from 2"],
        ["2", "0", "<a> a", "↓ from 1"],
        ["3", "unjudged", "<c> c", "same"],
        ["4", "unjudged", "<e> e", "new"],
    ]
    assert [row[3] for row in old] == ["↓ to 2", "↑ to 1", "same", "gone"]
    page.get_by_role("link", name="Next topic").click()
    expect(page.locator("h1")).to_have_text("moon")
    page.get_by_role("link", name="All topics").click()
    expect(page.locator("#by-topic h3")).to_have_text("new against old")


def test_earlier_runs_are_scored_by_todays_qrels(campaign, client):
    chief = client("chief", "coordinator")

    def oldest():
        page = html.fromstring(chief.get("/leaderboard?show=time&measure=RR").text)
        assert "2023-11-14" in page.find(".//figure").text_content()
        return cells(page.find(".//table"))[-1][2:]

    assert "/leaderboard?show=time" in chief.get("/leaderboard").text
    assert oldest() == ["old 2023-11-14 22:13 UTC", "0.7500"]
    campaign.decide("1 & 2", "a", 1)
    assert oldest()[1] == "1.0000"


def test_unknown_runs_and_topics_are_named(campaign, client):
    chief = client("chief", "coordinator")
    for asked in ("first=nope&second=old&topic_id=3", "first=new&second=old&topic_id=nope"):
        reply = chief.get(f"/compare/rankings?{asked}")
        assert reply.status_code in (400, 404) and "nope" in reply.text
