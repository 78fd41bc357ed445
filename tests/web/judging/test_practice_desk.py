import pytest
from playwright.sync_api import expect

from tests.support.practice import set_pass_mark, teach


@pytest.fixture
def boss(pooled, client):
    pooled("--scale graded")
    return client("boss", "coordinator")


def test_from_practice_through_an_outage_and_a_hold_to_judging(boss, sit, stored):
    teach(boss, "t1-d1", 3, "<b>In full.</b>")
    teach(boss, "t1-d2", 3, "<b>In full.</b>")
    set_pass_mark(boss, 100)
    desk = sit()
    first = desk.press("1")
    desk.expect_text("#feedback-text", "The answer is 3 Perfect.*You chose 1 .*<b>In full.</b>")
    desk.page.keyboard.press("3")
    desk.page.reload()
    assert desk.shown() != first
    desk.page.route("**/api/**", lambda route: route.abort())
    desk.press("3")
    desk.expect_text("#save-trouble", "cannot be reached")
    desk.page.unroute_all()
    desk.expect_text("#feedback-text", "Right: 3")
    desk.page.keyboard.press("Enter")
    desk.expect_text("#pause", "Waiting for the coordinator.*1 of 2 right.*100%")
    expect(desk.page.locator("#go-on")).to_be_hidden()
    boss.post("/people/practice/let-in", data={"name": "ann"})
    with desk.page.expect_navigation():
        desk.page.get_by_role("button", name="Start judging").click()
    assert desk.press("2") == "t1-d3"
    desk.wait_until_saved()
    assert list(stored()) == ["t1-d3"]


def test_an_idle_desk_turns_to_practice_once_there_is_some(boss, client, sit):
    client("old").judge_all()
    client("second").judge_all()
    desk = sit()
    desk.expect_text("#pause-heading", "Nothing to judge")
    teach(boss, "t1-d1", 1)
    desk.page.evaluate("dispatchEvent(new Event('focus'))")
    desk.expect_text("#progress-text", "Practice: 0 of 1")
