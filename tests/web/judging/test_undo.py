from playwright.sync_api import expect


def test_a_double_click_on_undo_or_later_acts_once(pooled, sit, stored):
    pooled(topics=1, documents=5)
    desk = sit()
    desk.wait_until_loaded(5)
    first, _, third = desk.press("1"), desk.press("1"), desk.shown()
    desk.page.locator("#undo").dblclick()
    desk.page.locator("#later").dblclick()
    desk.wait_until_saved()
    assert list(stored()) == [first] and desk.shown() == third


def test_after_a_reload_undo_goes_back_through_changes(pooled, sit, stored):
    pooled("--scale graded", topics=1)
    desk = sit()
    doc_id = desk.press("3")
    for key in ("ArrowLeft", "1", "ArrowLeft", "2"):
        desk.press(key)
    for undone, left in ((2, [1]), (1, [3]), (3, [])):
        desk.wait_until_saved()
        desk.page.reload()
        desk.undo()
        desk.expect_text("#news", f"Undone: {undone}")
        desk.wait_until_saved()
        assert desk.shown() == doc_id and [one.grade for one in stored().values()] == left


def test_undo_shows_a_pair_that_has_been_adjudicated_since(pooled, sit, cli, stored):
    pooled(topics=1, documents=2)
    desk = sit()
    judged = [desk.press("1"), desk.press("1")]
    desk.wait_until_saved()
    for doc_id in judged:
        cli(f"disputes --decide t1 {doc_id} 0")
    desk.page.reload()
    for doc_id in reversed(judged):
        desk.undo()
        desk.wait_until_saved()
        with desk.page.expect_response("**/api/next*") as synced:
            desk.page.evaluate("dispatchEvent(new Event('online'))")
        assert synced.value.json()["items"] == []
        expect(desk.id).to_have_text(doc_id)
        expect(desk.id).to_be_visible()
    assert stored() == {}
