import re

from playwright.sync_api import expect

from tests.support.desks import Desk
from workbench.campaign.contents import people
from workbench.campaign.state.pair_judgments import stored_judgments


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
    assert len(list(stored_judgments(open_store(), "1"))) == 1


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
    laptop.expect_text("#save-trouble", f"{doc_id} was not saved.*is now grade 1")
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
    desk.page.route("**/api/**", lambda route: route.abort())
    desk.press("1")
    desk.page.context.clear_cookies()
    desk.page.context.request.get(f"{sit.server.url}/invitation/{invite('bo')}")
    desk.page.unroute_all()
    desk.expect_text("#save-trouble", "signed in as someone else.*1 unsaved judgment")
    assert stored() == {}


def come_back(desk):
    with desk.page.expect_response("**/api/next*"):
        desk.page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    desk.page.wait_for_timeout(200)


def test_a_chain_of_unsent_undos_is_judged_again_in_order(pooled, sit, exported):
    pooled(topics=1, documents=6)
    desk = sit()
    desk.wait_until_loaded(6)
    order = [desk.press("1") for _ in range(3)]
    desk.wait_until_saved()
    desk.page.route("**/api/judgments*", lambda route: route.abort())
    for _ in order:
        desk.press("u")
    come_back(desk)
    assert [desk.press("0") for _ in order] == order
    desk.page.unroute("**/api/judgments*")
    desk.wait_until_saved()
    assert exported() == {("t1", doc_id): 0 for doc_id in order}


def test_a_topic_given_back_stays_away_while_that_is_unsent(pooled, sit):
    pooled()
    desk = sit()
    desk.wait_until_loaded(3)
    desk.page.route("**/api/give-back*", lambda route: route.abort())
    desk.page.get_by_role("button", name="Give this topic back").click()
    desk.page.get_by_role("button", name="Give it back").click()
    come_back(desk)
    assert desk.page.locator("#document-body").is_hidden()
    desk.page.unroute("**/api/give-back*")
    assert desk.shown().startswith("t2")


def test_a_reason_being_typed_never_lands_on_another_document(pooled, serve, invite, visit):
    pooled(topics=1)
    server, token = serve(), invite("ann")
    desk = Desk(visit(server, token))
    desk.wait_until_loaded(3)
    doc_id = desk.press("c")
    server.call(token, "/api/judgments", {"topic_id": "t1", "doc_id": doc_id, "grade": 1})
    come_back(desk)
    assert desk.shown() != doc_id and not desk.page.locator("dialog[open]").count()


def test_a_key_pressed_before_a_document_was_drawn_does_not_judge_it(pooled, sit, stored):
    pooled(topics=1)
    desk = sit()
    desk.wait_until_loaded(3)
    first = desk.shown()
    desk.page.evaluate(
        """() => ["1", "0"]
            .map((key) => new KeyboardEvent("keydown", {key, bubbles: true}))
            .forEach((event) => document.body.dispatchEvent(event))"""
    )
    desk.wait_until_saved()
    assert list(stored()) == [first]


def test_a_link_waits_for_what_is_being_sent_and_asks_if_that_hangs(pooled, sit, stored):
    pooled()
    desk, held, asked = sit(), [], []
    page = desk.page
    page.route("**/api/judgments*", lambda route: held.append(route))
    page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.dismiss()))
    doc_id = desk.press("1")
    with page.expect_event("dialog"):
        page.get_by_role("link", name="My judgments").click(no_wait_after=True)
    assert asked == ["beforeunload"] and stored() == {}
    held[0].continue_()
    desk.wait_until_saved()
    page.get_by_role("link", name="My judgments").click()
    expect(page.locator("tbody tr")).to_contain_text([doc_id])


def test_undo_and_back_work_after_a_reload_during_an_outage(pooled, sit, stored):
    pooled(topics=1, documents=2)
    desk = sit()
    desk.wait_until_loaded(2)
    desk.page.route("**/api/judgments*", lambda route: route.abort())
    first, second = desk.press("1"), desk.press("0")
    desk.page.reload()
    desk.expect_text("#pause", "Waiting for the server")
    desk.page.unroute_all()
    desk.undo()
    expect(desk.id).to_have_text(second)
    desk.press("ArrowLeft")
    expect(desk.id).to_have_text(first)
    desk.wait_until_saved()
    assert list(stored()) == [first]


def test_an_unsent_undo_is_not_taken_for_the_end_of_the_work(pooled, sit):
    pooled(topics=1, documents=1)
    desk = sit()
    doc_id = desk.press("1")
    desk.expect_text("#pause", "No pair is left")
    desk.page.route("**/api/judgments*", lambda route: route.abort())
    desk.undo()
    desk.page.reload()
    desk.expect_text("#pause", "Waiting for the server")
    desk.page.unroute_all()
    expect(desk.id).to_have_text(doc_id)


def test_a_full_storage_is_reported_and_the_document_stays(pooled, sit, stored):
    pooled()
    desk = sit()
    desk.shown()
    desk.page.evaluate(
        """() => {
            for (let size = 2 ** 23, n = 0; size >= 1; ) {
                try { localStorage.setItem(n++, "x".repeat(size)); } catch { size /= 2; }
            }
        }"""
    )
    doc_id = desk.press("1")
    desk.expect_text("#save-state", "Cannot save")
    desk.expect_text("#save-trouble", "storage is full")
    desk.page.evaluate("localStorage.clear()")
    assert desk.press("0") == doc_id
    desk.wait_until_saved()
    assert stored()[doc_id].grade == 0


def test_a_revoked_desk_stops_and_only_earlier_grades_count_later(pooled, sit, stored, open_store):
    pooled(topics=1, documents=4)
    desk, store = sit(), open_store()
    desk.wait_until_loaded(4)
    desk.page.route("**/api/**", lambda route: route.abort())
    before = desk.press("1")
    people.revoke(store, "ann")
    desk.page.wait_for_timeout(1500)  # the page's clock may lag by as long as a reply took
    after = desk.press("1")
    desk.page.unroute_all()
    desk.expect_text("#pause", "Judging has stopped.*Ask the coordinator")
    expect(desk.page.locator("[data-grade='1']")).to_be_disabled()
    desk.page.goto(f"{sit.server.url}/invitation/{people.invite(store, 'ann')}")
    desk.expect_text("#save-trouble", f"{after} was not saved.*revoked")
    assert list(stored()) == [before]


def test_a_reload_with_no_server_waits_for_it_and_shows_nobodys_work(pooled, sit, stored):
    pooled("--name Secrets")
    desk = sit()
    page = desk.page
    desk.wait_until_loaded(3)
    desk.wait_until_ready_for_an_outage()
    sit.server.kill()
    doc_id = desk.press("1")
    page.on("dialog", lambda dialog: dialog.accept())
    for path in ("/my-judgments", "/judge"):
        page.goto(sit.server.url + path)
        expect(page.get_by_role("heading")).to_have_text("Waiting for the server")
        expect(page.locator("body")).to_have_css("margin-top", "0px")
    everything_kept = """async () => {
        const caching = await Promise.all((await caches.keys()).map((name) => caches.open(name)));
        const replies = (await Promise.all(caching.map((cache) => cache.matchAll()))).flat();
        return (await Promise.all(replies.map((reply) => reply.text()))).join();
    }"""
    kept = page.evaluate(everything_kept)
    assert "Waiting for the server" in kept and not re.search(r"\bann\b|Secrets|t\d-d\d", kept)
    sit.server.start()
    desk.wait_until_saved()
    assert list(stored()) == [doc_id]


def test_where_no_page_can_be_kept_a_reload_while_offline_asks_first(pooled, sit):
    pooled()
    desk = sit()
    desk.page.add_init_script("delete Navigator.prototype.serviceWorker")  # as under plain HTTP
    desk.page.reload()
    desk.wait_until_loaded(3)
    desk.page.locator("#document").click()
    desk.page.context.set_offline(True)
    with desk.page.expect_event("dialog") as asked:
        desk.page.evaluate("setTimeout(() => location.reload())")
    asked.value.dismiss()
    assert desk.shown()
