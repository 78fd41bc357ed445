from playwright.sync_api import expect

from tests.support.desks import Desk


def test_a_note_and_evidence_outlive_later_and_a_reload(pooled, sit, stored):
    pooled(topics=1, documents=2)
    desk = sit()
    noted = desk.write_note("come back to this")
    for passage in (".text p", ".document-id"):
        desk.page.locator(passage).evaluate("p => getSelection().selectAllChildren(p)")
        desk.press("e")
        desk.page.locator(".document-id").evaluate("p => p.textContent += '!'")
    desk.press("l")
    expect(desk.page.locator("#note")).to_have_value("")
    desk.press("0")
    desk.wait_until_saved()
    desk.page.reload()
    expect(desk.page.locator("#note")).to_have_value("come back to this")
    assert desk.press("1") == noted
    desk.wait_until_saved()
    assert stored()[noted].note == "come back to this"
    assert stored()[noted].evidence == f"Text of {noted}\n{noted}!"


def test_an_abandoned_reason_is_not_offered_for_the_next_document(pooled, sit):
    pooled()
    desk = sit()
    desk.wait_until_loaded(3)
    desk.press("c")
    desk.page.keyboard.type("garbled")
    desk.page.keyboard.press("Escape")
    desk.press("1")
    desk.press("c")
    expect(desk.page.get_by_label("Why not?")).to_have_value("")


def test_a_refused_note_joins_the_one_that_stands(pooled, client, serve, visit, stored):
    pooled(topics=1)
    ann = client("ann")
    desk = Desk(visit(serve(), ann.token))
    doc_id = desk.write_note("from the laptop")
    ann.judge(("t1", doc_id), 1, note="from the phone")
    desk.press("0")
    desk.page.locator("#save-trouble").get_by_role("link", name=doc_id).click()
    desk.expect_text("#given", "1 Relevant")
    expect(desk.page.locator("#note")).to_have_value("from the phone / from the laptop")
    desk.press("0")
    desk.page.get_by_role("button", name="Dismiss").click()
    desk.wait_until_saved()
    assert (stored()[doc_id].grade, stored()[doc_id].note) == (
        0,
        "from the phone / from the laptop",
    )
