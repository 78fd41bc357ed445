import base64
import json

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

PIXEL = "R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw=="


@pytest.fixture
def one_pair(cli, write):
    def make(topic, document):
        cli("init")
        cli("add topics", write("topics.jsonl", json.dumps({"id": "t", **topic})))
        cli("add documents", write("documents.jsonl", json.dumps({"id": "d", **document})))
        cli("add pool", write("pool.tsv", "t\td\n"))

    return make


@pytest.mark.parametrize(
    ("title", "text", "marked"),
    [
        ("Why do cats purr?", "A cat purring in the catalogue. Do they?", ["cat", "purring"]),
        ("김치를 보관하는 방법", "배추김치는 차게 보관한다.", ["김치", "보관"]),
        ("什么是六方会谈？", "今天的会谈结束了。", ["会谈"]),
        ("c++ (regex)", "a regex [test]", ["regex"]),
    ],
)
def test_topic_words_are_highlighted(one_pair, sit, title, text, marked):
    one_pair({"title": title}, {"text": text})
    expect(sit().page.locator("mark")).to_have_text(marked)


def test_own_words_and_the_notepad_are_kept_and_private(one_pair, sit, cli):
    one_pair({"title": "tides"}, {"text": "The moon pulls the tide, and the sun (too)."})
    cli("settings --overlap 2")
    desk = sit()
    page = desk.page
    expect(page.get_by_label("Notepad")).to_be_enabled()
    for key, typed in (("h", "moon, sun ("), ("p", "Only about the sea")):
        desk.press(key)
        page.keyboard.type(typed)
        page.keyboard.press("Escape")
    expect(page.locator("mark")).to_have_text(["moon", "tide", "sun ("])
    for key, reached in (("j", "moon"), ("j", "tide"), ("k", "moon"), ("k", "sun (")):
        desk.press(key)
        expect(page.locator("mark.reached")).to_have_text(reached)
    desk.wait_until_saved()
    page.reload()
    expect(page.get_by_label("Notepad")).to_have_value("Only about the sea")
    expect(page.locator("mark.own")).to_have_count(2)
    other = sit("bo").page.get_by_label("Notepad")
    expect(other).to_be_enabled()
    expect(other).to_have_value("")


def test_the_page_says_that_pairs_wait_for_text(one_pair, sit, cli, write):
    one_pair({"title": "tides"}, {"text": "Here."})
    cli("add pool", write("more.tsv", "t\tabsent\n"))
    desk = sit()
    desk.expect_text("#waiting", "1 more document will follow")
    desk.press("1")
    desk.expect_text("#pause", "yet to add the text for 1 pair")


def test_guidelines_come_first_and_again_when_they_change(pooled, sit, cli, write):
    pooled(documents=5)
    cli("settings --guidelines", write("rules.txt", "Be fair.\n\n- Read it all"))
    desk = sit()
    desk.expect_text("dialog[open]", r"Before you start.*Be fair\..*Read it all")
    desk.page.keyboard.press("Enter")
    desk.expect_text("#guidelines-panel li", "Read it all")
    desk.wait_until_saved()
    desk.page.reload()
    desk.expect_text("#guidelines-panel", "Be fair")
    expect(desk.page.locator("dialog[open]")).to_have_count(0)
    cli("settings --guidelines", write("rules.txt", "Be strict."))
    desk.press("1")
    desk.expect_text("dialog[open]", r"have changed.*Be strict")


def test_right_to_left_text_starts_at_the_right(one_pair, sit):
    one_pair({"title": "سجناء حرب"}, {"text": "السجناء في الحرب"})
    page = sit().page
    first, last = (
        page.locator("mark").first.bounding_box(),
        page.locator("mark").last.bounding_box(),
    )
    block = page.locator(".text p").bounding_box()
    assert first["x"] > last["x"] > block["x"] + block["width"] / 2


def test_a_two_megabyte_document_is_whole_and_can_be_judged(one_pair, sit, stored):
    one_pair({"title": "needle"}, {"text": "Plain hay in a stack. " * 95_000 + "The needle."})
    desk = sit()
    expect(desk.page.locator("mark")).to_have_count(1)
    desk.press("j")
    expect(desk.page.locator("mark")).to_be_in_viewport()
    assert desk.page.locator(".text").text_content().count("hay") == 95_000
    desk.press("1")
    desk.wait_until_saved()
    assert stored()["d"].grade == 1


def test_a_users_history_is_a_list_and_an_items_picture_is_shown(one_pair, sit, cli, write):
    one_pair({"title": "민준", "history": ["우산", "노트"]}, {"title": "연필", "image": "p.gif"})
    write("pictures/p.gif", base64.b64decode(PIXEL))
    cli("settings --picture-folder pictures")
    page = sit().page
    expect(page.locator("#topic-fields li")).to_have_text(["우산", "노트"])
    expect(page.locator("#document-body img")).to_have_js_property("naturalWidth", 1)


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("width", [390, 1300])
def test_axe_finds_nothing_serious(pooled, sit, cli, write, scheme, width):
    def serious():
        found = Axe().run(desk.page).response["violations"]
        return [one for one in found if one["impact"] in ("serious", "critical")]

    pooled("--scale graded")
    cli("settings --guidelines", write("rules.txt", "Be fair."))
    desk = sit(color_scheme=scheme, viewport={"width": width, "height": 800})
    desk.page.get_by_role("button", name="Start judging").click()
    desk.press("1")
    desk.press("ArrowLeft")
    desk.press("n")
    assert serious() == []
    assert desk.page.evaluate("document.documentElement.scrollWidth") == width
    desk.wait_until_saved()
    desk.page.get_by_role("link", name="My judgments").click()
    desk.page.wait_for_selector("table")
    assert serious() == []
