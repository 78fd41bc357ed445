from playwright.sync_api import expect

from tests.desk.conftest import Desk
from workbench.campaign.standings import history


def test_judging_goes_on_while_the_server_is_down(pooled, sit, open_store):
    pooled(topics=1, documents=6)
    desk = sit()
    desk.wait_until_loaded(6)
    sit.server.kill()
    given = [(desk.press(key), int(key)) for key in "101101"]
    desk.expect_text("#save-state", "6 unsaved")
    desk.expect_text("#save-trouble", "cannot be reached.*6 unsaved judgments")
    desk.expect_text("#pause", "Waiting for the server")
    sit.server.start()
    desk.wait_until_saved()
    saved = open_store().rows("SELECT doc_id, grade FROM judgments ORDER BY id")
    assert list(map(tuple, saved)) == given


def test_unsaved_judgments_outlive_a_reload(pooled, sit, stored):
    pooled(topics=1, documents=6)
    desk = sit()
    desk.wait_until_loaded(6)
    desk.page.route("**/api/judgments*", lambda route: route.abort())
    given = {desk.press(key): int(key) for key in "101"}
    fourth = desk.shown()
    desk.page.on("dialog", lambda dialog: dialog.accept())
    desk.page.reload()
    desk.expect_text("#save-state", "3 unsaved")
    expect(desk.id).to_have_text(fourth)
    desk.page.unroute("**/api/judgments*")
    desk.wait_until_saved()
    assert {doc_id: judgment.grade for doc_id, judgment in stored().items()} == given


def test_a_lost_reply_is_retried_without_saving_twice(pooled, sit, open_store):
    pooled()
    desk = sit()
    desk.shown()

    def lose_the_reply(route):
        route.fetch()
        route.abort()

    desk.page.route(lambda url: "/api/judgments?as" in url, lose_the_reply, times=1)
    desk.press("1")
    desk.expect_text("#save-trouble", "cannot be reached")
    desk.wait_until_saved()
    assert len(list(history(open_store()))) == 1


def test_a_late_retry_does_not_override_a_newer_judgment(pooled, serve, invite, visit, exported):
    pooled(topics=1)
    server, token = serve(), invite("ann")
    laptop, phone = Desk(visit(server, token)), Desk(visit(server, token))
    laptop.shown()
    laptop.page.context.set_offline(True)
    doc_id = laptop.press("0")
    laptop.page.wait_for_timeout(1500)
    assert phone.press("1") == doc_id
    phone.wait_until_saved()
    laptop.page.context.set_offline(False)
    laptop.wait_until_saved()
    assert exported() == {("t1", doc_id): 1}


def test_two_tabs_do_no_harm(pooled, sit, exported):
    pooled(topics=1)
    one = sit()
    two = Desk(one.page.context.new_page())
    two.page.goto(one.page.url)
    two.shown()
    first = one.press("0")
    one.wait_until_saved()
    two.page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(two.id).not_to_have_text(first)
    second = two.press("1")
    two.wait_until_saved()
    assert exported() == {("t1", first): 0, ("t1", second): 1}


def test_judgments_are_never_saved_as_somebody_who_signed_in_later(pooled, sit, invite, stored):
    pooled()
    desk = sit()
    desk.shown()
    desk.page.context.request.get(f"{sit.server.url}/invitation/{invite('bo')}")
    desk.press("1")
    desk.expect_text("#save-trouble", "signed in as someone else.*1 unsaved judgment")
    assert stored() == {}
