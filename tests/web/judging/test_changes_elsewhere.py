"""An open page while the coordinator, or another tab, changes what it shows."""

from playwright.sync_api import expect


def test_a_waiting_desk_follows_a_new_scale(pooled, sit, cli, stored):
    pooled(topics=1)
    cli("topics --drop t1")
    desk = sit()
    desk.expect_text("#pause", "Nothing to judge")
    cli("settings --scale graded")
    cli("topics --restore t1")
    expect(desk.page.locator("[data-grade]")).to_have_count(4)
    desk.expect_text("#news", "The scale has changed")
    doc_id = desk.press("3")
    desk.wait_until_saved()
    assert stored()[doc_id].grade == 3


def test_a_grade_on_the_old_scale_is_refused_and_its_note_comes_back(pooled, sit, cli, stored):
    pooled(topics=1, documents=1)
    desk = sit()
    doc_id = desk.write_note("worth keeping")
    desk.page.route("**/api/**", lambda route: route.abort())
    cli("settings --scale graded")
    desk.press("1")
    desk.page.unroute_all()
    desk.expect_text("#save-trouble", "scale has changed.*worth keeping")
    expect(desk.page.locator("[data-grade]")).to_have_count(4)
    assert stored() == {}
    desk.press("2")
    desk.page.get_by_role("button", name="Dismiss").click()
    desk.wait_until_saved()
    assert (stored()[doc_id].grade, stored()[doc_id].note) == (2, "worth keeping")


def test_an_open_desk_shows_a_corrected_topic(pooled, sit, cli, write):
    pooled(topics=1)
    desk = sit()
    doc_id = desk.shown()
    cli("add topics --replace", write("fixed.tsv", "t1\tA better text\n"))
    desk.expect_text("#topic-title", "A better text")
    desk.expect_text("#news", "changed this topic's text")
    expect(desk.page.locator("mark")).to_have_text(["Text"])
    assert desk.shown() == doc_id


def test_a_note_does_not_put_back_a_grade_that_another_tab_changed(pooled, sit, stored):
    pooled("--scale graded")
    desk = sit()
    doc_id = desk.press("0")
    desk.wait_until_saved()
    desk.page.route("**/api/**", lambda route: route.abort())
    other = desk.second_tab("/my-judgments").page
    other.get_by_role("button", name="3", exact=True).click()
    expect(other.locator("[aria-pressed=true]")).to_have_text("3")
    desk.press("ArrowLeft")
    desk.expect_text("#given", "0 Not relevant")
    desk.write_note("on reflection")
    desk.page.unroute_all()
    desk.wait_until_saved()
    assert (stored()[doc_id].grade, stored()[doc_id].note) == (3, "on reflection")
    desk.expect_text("#given", "3 Perfect")


def test_a_double_click_in_my_judgments_changes_one_row_which_stays(pooled, client, serve, visit):
    pooled("--scale graded", topics=1, documents=30)
    ann, server = client("ann"), serve()
    judged = ann.judge_all(lambda pair: 0)
    page = visit(server, ann.token)
    page.goto(f"{server.url}/my-judgments?grade=0")
    button = page.locator("tbody tr").nth(20).get_by_role("button", name="3", exact=True)
    button.scroll_into_view_if_needed()
    place = button.bounding_box()
    with page.expect_navigation():
        page.mouse.click(place["x"] + 5, place["y"] + 5)
    expect(button).to_have_attribute("aria-pressed", "true")
    assert button.bounding_box() == place
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    changes = ann.get("/api/changes").json["items"]
    assert [one["judgment"]["doc_id"] for one in changes if one["before"]] == [judged[-21][1]]

    ann.judge(judged[-21], 2)
    page.locator("tbody tr").nth(20).get_by_role("button", name="1", exact=True).click()
    expect(page.locator(".notice.problem")).to_contain_text("is now grade 2")


def test_an_excluded_assessor_is_promised_no_more_work(pooled, sit, cli):
    pooled()
    desk = sit()
    desk.shown()
    cli("people --exclude ann")
    desk.page.reload()
    desk.expect_text("#pause", "has ended your part")
    expect(desk.page.locator("#pause")).not_to_contain_text("New work")
