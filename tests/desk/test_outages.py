import random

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


def test_an_impatient_assessor_on_a_bad_line_gets_what_they_saw(pooled, sit, exported):
    pool = pooled("--scale graded", topics=3, documents=4)
    desk, chance, meant = sit(), random.Random(1), []
    page, held = desk.page, []
    page.route("**/api/**", lambda route: held.append(route))
    press = """(key) => {
        const id = document.querySelector("#document-body:not([hidden]) .document-id")?.textContent;
        const isBack = !document.getElementById("looking-back").hidden;
        document.body.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
        return [id, isBack];
    }"""
    for _ in range(3000):
        if len(dict(meant)) == len(pool):
            break
        keys = [*"01230123l", "ArrowLeft", "ArrowRight", *"uu" * bool(meant)]
        doc_id, is_back = page.evaluate(press, key := chance.choice(keys))
        if key == "u":
            meant.pop()
        elif key.isdigit() and doc_id:
            assert is_back == (doc_id in dict(meant))
            meant.append((doc_id, int(key)))
        while held and chance.random() < 0.7:
            route = held.pop(chance.randrange(len(held)))
            route.abort() if chance.random() < 0.02 else route.continue_()
            page.wait_for_timeout(10)
    page.unroute_all()
    desk.wait_until_saved()
    assert exported() == {pair: dict(meant)[pair[1]] for pair in pool}
