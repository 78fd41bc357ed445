"""The tabs, their views, and what is hidden until a campaign uses it."""

import pytest
from lxml import html

from tests.support.pages import text_of


def texts(reply, path):
    return [one.text_content().strip() for one in html.fromstring(reply.text).xpath(path)]


def offered(reply):
    return texts(reply, "//nav[@class='views']/a[not(preceding-sibling::details)]")


@pytest.mark.parametrize(
    ("address", "tab", "view"),
    [
        ("/topic?topic_id=t1", "Data", "Topics"),
        ("/my-judgments", "Judge", "My judgments"),
        ("/people/practice/choose", "Assessors", "Practice"),
        ("/disputes/notes", "Assessors", "Notes"),
        ("/near-copies", "Assessors", "Near-copies"),
        ("/model", "Assessors", "Models"),
        ("/leaderboard/forecast", "Results", "Leaderboard"),
    ],
)
def test_a_page_marks_its_tab_and_view(pooled, client, address, tab, view):
    pooled()
    reply = client("boss", "coordinator").get(address)
    assert texts(reply, "//nav[@id='pages' or @class='views']/a[@aria-current]") == [tab, view]


def test_views_leave_more_as_the_campaign_comes_to_use_them(pooled, cli, write, client):
    pooled()
    boss = client("boss", "coordinator")
    boss.judge(boss.next()[0], grade=1)
    reply = boss.get("/people")
    assert offered(reply) == ["People"]
    assert len(texts(reply, "//nav[@class='views']/a")) == 7

    cli("add judgments --model", write("bot.txt", "t1 0 t1-d1 1\n"))
    assert offered(boss.get("/people")) == ["People", "Agreement", "Models"]
    assert texts(boss.get("/model"), "//h1") == ["bot"]

    ann = client("ann")
    ann.judge(ann.next()[0], grade=0, note="unsure")
    expected = ["People", "Disputes", "Agreement", "Notes", "Practice", "Models"]
    assert offered(boss.get("/people")) == expected


def test_somebody_working_alone_meets_teams_only_by_asking(pooled, client):
    pooled()
    boss = client("boss", "coordinator")
    assert "Priority" not in text_of(boss.get("/runs"))
    assert "team" not in text_of(boss.get("/pool"))
    assert "Priority" in text_of(boss.get("/runs?teams"))
    client("red", "team")
    assert "Priority" in text_of(boss.get("/runs"))
    assert "Runs per team" in text_of(boss.get("/pool"))


def test_the_topics_page_counts_the_finished_ones(pooled, judge, client):
    pooled(topics=3, documents=1)
    judge("ann", "t1 t1-d1 1")
    judge("ann", "t2 t2-d1 1")
    boss = client("boss", "coordinator")
    boss.post("/topic/dropped?topic_id=t2", data={"dropped": "yes"})
    assert "3 topics, 1 of them fully judged" in text_of(boss.get("/topics"))


def test_a_release_is_compared_only_with_earlier_ones(pooled, cli, client):
    pooled()
    boss = client("boss", "coordinator")
    boss.judge(boss.next()[0], grade=1)
    for name in ("one", "two", "three"):
        cli("release", name)
    reply = boss.get("/releases/release?release=two")
    assert texts(reply, "//select[@name='earlier']/option") == ["one"]
