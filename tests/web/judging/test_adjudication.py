import pytest
from playwright.sync_api import expect


@pytest.fixture
def sitting(pooled, client, serve, invite, visit):
    """A coordinator's page on three disputes, all loaded, and its server."""
    pooled("--scale graded --overlap 2", topics=1)
    ann, bob = client("ann"), client("bob")
    for number in (1, 2, 3):
        ann.judge(("t1", f"t1-d{number}"), 2, note="<i>on point</i>", evidence="Text of")
        bob.judge(("t1", f"t1-d{number}"), 0)
    server = serve()
    page = visit(server, invite("boss", "coordinator"))
    page.goto(f"{server.url}/disputes")
    with page.expect_response("**/api/dispute?*t1-d3*") as last:
        page.get_by_role("link", name="Adjudicate by keyboard").click()
    last.value.finished()
    return page, server


def press(page, key, on):
    expect(page.locator("#document-body .document-id")).to_have_text(on)
    page.keyboard.press(key)


def decided(page, rows):
    expect(page.locator("#save-state")).to_have_text("All saved")
    return {row["document"]: row["grade"] for row in rows("disputes --show decided")}


def test_deciding_skipping_and_undoing_by_keyboard(sitting, rows):
    page, _ = sitting
    expect(page.locator("#answers li").first).to_contain_text("2 Highly relevant<i>on point</i>")
    expect(page.locator("#document-body mark.evidence")).to_have_text("Text of")
    press(page, "3", on="t1-d1")
    press(page, "ArrowRight", on="t1-d2")
    press(page, "0", on="t1-d3")
    expect(page.locator("#pause-reason")).to_contain_text("You left 1 pair unchanged")
    page.keyboard.press("u")
    assert decided(page, rows) == {"t1-d1": 3}
    press(page, "n", on="t1-d3")
    page.keyboard.type("2 words\n")
    page.keyboard.press("ArrowLeft")
    press(page, "ArrowRight", on="t1-d2")
    expect(page.locator("#note")).to_have_value("2 words")
    press(page, "1", on="t1-d3")
    page.keyboard.press("m")
    press(page, "2", on="t1-d2")
    assert decided(page, rows) == {"t1-d1": 3, "t1-d2": 2, "t1-d3": 1}


def test_revisiting_a_decision(sitting, cli, rows):
    page, server = sitting
    cli("disputes --decide t1 t1-d2 1 --note 'on balance'")
    page.goto(f"{server.url}/disputes?show=decided")
    page.get_by_role("link", name="Text of t1-d2").click()
    expect(page.locator("#decided")).to_contain_text("Decided by coordinator: 1 Related")
    expect(page.locator("#note")).to_have_value("on balance")
    press(page, "3", on="t1-d2")
    assert decided(page, rows) == {"t1-d2": 3}
    page.keyboard.press("u")
    assert decided(page, rows) == {"t1-d2": 1}
    press(page, "x", on="t1-d2")
    assert decided(page, rows) == {}


def test_decisions_outlast_a_dropped_server(sitting, rows):
    page, server = sitting
    server.kill()
    press(page, "1", on="t1-d1")
    press(page, "2", on="t1-d2")
    expect(page.locator("#save-state")).to_have_text("2 unsaved")
    server.start()
    page.on("dialog", lambda leaving: leaving.accept())
    page.reload()
    expect(page.locator("#progress-text")).to_have_text("0 of 1 pair decided")
    assert decided(page, rows) == {"t1-d1": 1, "t1-d2": 2}


def test_the_next_pair_shows_its_current_grades(sitting, graded, rows):
    page, _ = sitting
    graded(bob="- - 1")
    press(page, "3", on="t1-d1")
    press(page, "3", on="t1-d2")
    expect(page.locator("#answers li").last).to_contain_text("1 Related")
    press(page, "1", on="t1-d3")
    assert decided(page, rows) == {"t1-d1": 3, "t1-d2": 3, "t1-d3": 1}


def test_another_coordinators_decision_outlasts_deciding_and_undoing(sitting, cli, rows):
    page, _ = sitting
    press(page, "n", on="t1-d1")
    page.keyboard.type("my view\n")
    page.route("**/api/**", lambda route: route.abort())
    cli("disputes --decide t1 t1-d1 3 --as second")
    press(page, "3", on="t1-d1")
    page.keyboard.press("u")
    page.unroute_all()
    expect(page.locator("#save-state")).to_have_text("2 refused")
    expect(page.locator("#decided")).to_contain_text("Decided by second: 3")
    expect(page.locator("#note")).to_have_value("my view")
    assert [row["grade"] for row in rows("disputes --show decided")] == [3]


def test_the_list_keeps_a_decisions_note_and_refuses_a_stale_row(sitting, cli, rows):
    page, server = sitting
    cli("disputes --decide t1 t1-d2 1 --note 'on balance'")
    page.goto(f"{server.url}/disputes?show=decided")
    page.get_by_role("button", name="2", exact=True).click()
    expect(page.locator(".notice")).to_contain_text("now has grade 2")
    expect(page.locator("tbody")).to_contain_text("on balance")
    cli("disputes --decide t1 t1-d2 0 --as second")
    page.get_by_role("button", name="Take back").click()
    expect(page.locator(".notice.problem")).to_contain_text("second has decided on grade 0")
    expect(page.locator("tbody")).to_contain_text("on balance")
    assert [row["grade"] for row in rows("disputes --show decided")] == [0]


@pytest.mark.parametrize("keys", ["2", "x", "x2"])
def test_undoing_leaves_a_reopened_pair_reopened(sitting, cli, graded, rows, keys):
    page, server = sitting
    cli("disputes --decide t1 t1-d1 2")
    graded(bob="1")
    page.goto(f"{server.url}/adjudicate?topic_id=t1&doc_id=t1-d1")
    for key in keys:
        press(page, key, on="t1-d1")
    assert decided(page, rows) == ({"t1-d1": 2} if "2" in keys else {})
    for _ in keys:
        page.keyboard.press("u")
    expect(page.locator("#decided")).to_contain_text("Reopened")
    assert decided(page, rows) == {}
    assert {row["document"]: row["state"] for row in rows("disputes")}["t1-d1"] == "reopened"


def test_a_cannot_judge_comes_up_though_nothing_is_disputed(pooled, client, serve, invite, visit):
    pair = pooled()[0]
    client("ann").judge(pair, cannot_judge="garbled")
    server = serve()
    page = visit(server, invite("boss", "coordinator"))
    page.goto(f"{server.url}/disputes")
    page.get_by_role("link", name="Adjudicate by keyboard").click()
    expect(page.locator("#answers")).to_contain_text("Cannot judge: garbled")
    press(page, "0", on="t1-d1")
    page.keyboard.press("m")
    expect(page.locator("#pause-heading")).to_have_text("Nothing to decide")


def test_deciding_low_in_the_list_stays_there(cli, graded, serve, invite, visit):
    cli("init")
    graded(ann="0 " * 40, bob="1 " * 40)
    server = serve()
    page = visit(server, invite("boss", "coordinator"))
    page.goto(f"{server.url}/disputes")
    rows = page.locator("tbody tr")
    following = rows.nth(30).locator(".id").inner_text()
    rows.nth(29).get_by_role("button", name="1", exact=True).click()
    expect(rows).to_have_count(39)
    expect(rows.filter(has_text=following)).to_be_in_viewport()
