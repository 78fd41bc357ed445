from playwright.sync_api import expect


def grades(stored):
    return {doc_id: judgment.grade for doc_id, judgment in stored().items()}


def send_key(desk, **event):
    desk.page.locator("#document").dispatch_event("keydown", {"bubbles": True, **event})


def test_one_key_saves_and_advances_through_every_topic(pooled, sit, stored):
    pool = pooled("--scale graded")
    desk = sit()
    given = {desk.press(key): int(key) for key in "012"}
    expect(desk.page.locator("#new-topic")).to_be_visible()
    desk.expect_text("#topic-title", "Title of t2")
    given |= {desk.press(key): int(key) for key in "321"}
    desk.expect_text("#pause", "No pair is left")
    assert grades(stored) == given and len(given) == len(pool)
    assert all(judgment.seconds >= 0 for judgment in stored().values())


def test_the_next_document_shows_before_the_server_has_answered(pooled, sit):
    pooled(documents=5)
    desk = sit()
    desk.wait_until_loaded(5)
    changed = desk.page.evaluate(
        """() => {
            const shown = () => document.querySelector(".document-id").textContent;
            const before = shown();
            document.body.dispatchEvent(new KeyboardEvent("keydown", {key: "1", bubbles: true}));
            return [shown() !== before, document.getElementById("save-state").textContent];
        }"""
    )
    assert changed == [True, "1 unsaved"]


def test_a_held_key_a_double_click_and_stray_keys_judge_no_more(pooled, sit, stored):
    pooled(documents=6)
    desk = sit()
    desk.wait_until_loaded(6)
    for _ in range(4):
        desk.page.keyboard.down("1")
    desk.page.keyboard.up("1")
    desk.page.locator("[data-grade='0']").dblclick()
    for key in ("7", "Control+1", "Alt+0"):
        desk.press(key)
    send_key(desk, key="End", code="Numpad1")
    desk.wait_until_saved()
    assert sorted(grades(stored).values()) == [0, 1]


def test_keys_work_under_a_korean_input_method(pooled, sit, stored):
    pooled(documents=4)
    desk = sit()
    first = desk.shown()
    send_key(desk, key="Process", code="Digit1", keyCode=229)
    expect(desk.id).not_to_have_text(first)
    send_key(desk, key="ㅕ", code="KeyU")
    expect(desk.id).to_have_text(first)
    send_key(desk, key="Process", code="Numpad0", keyCode=229)
    desk.wait_until_saved()
    assert grades(stored) == {first: 0}


def test_typing_a_note_judges_nothing_and_the_note_goes_with_the_grade(pooled, sit, stored):
    pooled()
    desk = sit()
    noted = desk.press("n")
    desk.page.keyboard.type("1 0 u l 좋다")
    assert stored() == {}
    desk.page.keyboard.press("Enter")
    desk.page.locator(".text p").select_text()
    desk.press("e")
    desk.expect_text("mark.evidence", f"Text of {noted}")
    desk.press("1")
    desk.wait_until_saved()
    (judgment,) = stored().values()
    assert (judgment.note, judgment.evidence) == ("1 0 u l 좋다", f"Text of {noted}")
    expect(desk.page.locator("#note")).to_be_hidden()


def test_undo_takes_judgments_back_one_by_one_even_after_a_reload(pooled, sit, stored, exported):
    pooled(documents=5)
    desk = sit()
    first, second = desk.press("1"), desk.press("0")
    desk.press("u")
    expect(desk.id).to_have_text(second)
    desk.wait_until_saved()
    assert grades(stored) == {first: 1}
    desk.page.reload()
    expect(desk.id).to_have_text(second)
    expect(desk.page.locator("#undo")).to_be_enabled()
    desk.press("Control+z")
    expect(desk.id).to_have_text(first)
    desk.wait_until_saved()
    assert exported() == {}


def test_going_back_shows_the_grade_and_a_change_can_be_undone(pooled, sit, stored):
    pooled(documents=5)
    desk = sit()
    first = desk.press("1")
    second = desk.press("ArrowLeft")
    desk.expect_text("#given", "1 Relevant")
    assert desk.press("0") == first
    expect(desk.id).to_have_text(second)
    desk.wait_until_saved()
    assert grades(stored) == {first: 0}
    desk.press("u")
    desk.expect_text("#given", "1 Relevant")
    desk.wait_until_saved()
    assert grades(stored) == {first: 1}
    desk.press("Escape")
    expect(desk.id).to_have_text(second)


def test_later_and_cannot_judge(pooled, sit, stored, exported, cli):
    pooled(topics=1)
    desk = sit()
    put_off, garbled = desk.press("l"), desk.press("c")
    desk.page.keyboard.type("0 words make sense")
    desk.page.keyboard.press("Enter")
    judged = desk.press("1")
    expect(desk.id).to_have_text(put_off)
    desk.wait_until_saved()
    assert stored()[garbled].cannot_judge == "0 words make sense"
    assert exported() == {("t1", judged): 1}
    assert "pairs that cannot be judged\t1" in cli("status --format tsv").stdout


def test_the_question_mark_lists_the_keys_which_rest_meanwhile(pooled, sit, stored):
    pooled()
    desk = sit()
    desk.press("?")
    desk.expect_text("dialog[open]", "Undo the last judgment")
    desk.press("1")
    desk.page.keyboard.press("Escape")
    desk.wait_until_saved()
    assert stored() == {}


def test_ones_own_judgments_can_be_filtered_changed_and_reopened(pooled, sit, stored):
    pooled()
    desk = sit()
    first = desk.press("1")
    desk.press("0")
    desk.wait_until_saved()
    page = desk.page
    page.get_by_role("link", name="My judgments").click()
    page.get_by_label("Grade").select_option("1")
    page.get_by_role("button", name="Filter").click()
    expect(page.locator("tbody tr")).to_have_count(1)
    page.get_by_role("button", name="0", exact=True).click()
    expect(page.locator("tbody [aria-pressed=true]")).to_have_text(["0"])
    assert set(grades(stored).values()) == {0}
    page.goto(page.url.split("?")[0])
    page.get_by_role("link", name=f"Text of {first}").click()
    expect(desk.id).to_have_text(first)
    desk.expect_text("#given", "0 Not relevant")


def test_giving_a_topic_back_moves_on_to_the_next(pooled, sit):
    pooled()
    desk = sit()
    desk.page.get_by_role("button", name="Give this topic back").click()
    desk.page.get_by_role("button", name="Give it back").click()
    desk.expect_text("#topic-title", "t2")
    sit("bo").expect_text("#topic-title", "t1")
