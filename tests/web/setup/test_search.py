from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.browser_steps import go
from tests.support.engines import Reply
from workbench.campaign.contents import documents, topics
from workbench.engines.http_engine import HttpEngine


@pytest.fixture
def boss(cli, shop, coordinator, app):
    """Searches the shop, of which no run has been fetched."""
    cli("init")
    cli("add topics topics.tsv")
    app().config["ENGINE"] = HttpEngine(Path("shop.toml"))
    return coordinator()


def test_a_query_becomes_a_topic_and_a_find_is_pooled(pooled, cli, write, serve, invite, visit):
    pooled()
    cli("add documents", write("more.csv", "id,text\n보고서 3,<b>지방은행의</b> 인가 요건\n"))
    page = visit(serve(), invite("boss", "coordinator"))
    go(page, "Search")
    assert not Path("campaign.db-search").exists()
    page.get_by_role("button", name="Build the index").click()
    page.get_by_role("link", name="Go back", exact=True).click()
    page.get_by_label("Query").fill("은행 인가")
    page.keyboard.press("Enter")
    expect(page.get_by_text("<b>지방은행의</b> 인가 요건")).to_be_visible()
    page.get_by_role("button", name="Make it a topic").dblclick()
    page.get_by_label("Add 보고서 3").check()
    page.get_by_role("button", name="Add the ticked").dblclick()
    expect(page.get_by_role("status")).to_have_text("Added 1 pair to the pool.")
    expect(page.get_by_role("row", name="보고서 3")).to_contain_text("unjudged")
    assert "은행 인가\t보고서 3\n" in cli("export pool").stdout
    assert cli("pool --steps").stdout.count("search") == 1


def test_the_server_searches_the_engine_that_its_command_names(cli, shop, serve, invite):
    cli("init")
    server = serve("serve", "--engine", "shop.toml")
    assert "Text of d" in server.call(invite("boss", "coordinator"), "/search?query=hat")[1]
    assert server.call(invite("ann"), "/search?query=hat")[0] == 403
    assert len(shop.received) == 1


def test_another_query_finds_documents_for_a_topic(boss, shop, client, open_store):
    shop.rankings["sneakers"] = ["e", "b"]
    boss.post("/search/pool?query=sneakers&topic=t1", data={"document": "e"})
    assert documents.count(open_store()) == 1
    ann = client("ann")
    handed_out = ann.get("/api/next").text
    assert "Text of e" in handed_out and "sneakers" not in handed_out
    assert ann.judge_all() == [("t1", "e")]
    shown = boss.get("/search?query=sneakers&topic=t1").text
    assert "1 Relevant" in shown and "Add b" in shown and "Add e" not in shown


def test_a_topic_is_searched_by_its_title_and_is_not_made_twice(boss, open_store):
    assert "Text of d" in boss.get("/search?topic=t2").text
    assert "Make it a topic" not in boss.get("/search?query=red+shoes").text
    boss.post("/search/topic?query=red++shoes")
    assert boss.post("/search/topic?query=t1").status_code == 409
    assert boss.post("/search/topic?query=+").status_code == 400
    assert [one.title for one in topics.with_text(open_store())] == ["red shoes", "hat"]


def test_an_old_tab_adds_nothing_that_the_engine_no_longer_finds(boss, cli):
    reply = boss.post("/search/pool?topic=t2", data={"document": ["a", "e"]})
    assert reply.status_code == 409 and "results have changed" in reply.text
    assert "No document is ticked" in boss.post("/search/pool?topic=t2").text
    assert cli("pool --steps --format tsv").stdout.count("search") == 0


def test_an_engines_failure_is_shown_and_is_not_no_results(boss, shop):
    shop.answer_in_turn(Reply(b"<i>down</i>", 400))
    shown = boss.get("/search?query=hat").text
    assert "status 400: &lt;i&gt;down" in shown and "Nothing was found" not in shown
