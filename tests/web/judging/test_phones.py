"""The desk on a small phone, measured in a browser."""

import json

import pytest
from playwright.sync_api import expect

from tests.support.desks import PHONE

UPRIGHT, ON_ITS_SIDE = PHONE["viewport"], {"width": 640, "height": 360}
LONG_TITLE = "겨울철 실내에서 햇빛이 부족해도 잘 자라는 공기 정화 식물과 물 주는 방법"


@pytest.fixture
def long_topics(pooled, cli, write):
    pooled("--scale graded", documents=2)
    topics = [{"id": id, "title": LONG_TITLE, "narrative": LONG_TITLE * 9} for id in ("t1", "t2")]
    cli("add topics --replace", write("long.jsonl", "\n".join(map(json.dumps, topics))))


def expect_room_to_judge(page):
    screen, document = page.viewport_size, page.locator("#document").bounding_box()
    assert document["height"] >= screen["height"] / 2
    assert document["width"] * document["height"] >= screen["width"] * screen["height"] / 2
    for part in page.locator("#document, #fold-topic, .answering button:visible, nav a").all():
        expect(part).to_be_in_viewport(ratio=0.99)


def tap_grade(desk, grade):
    doc_id = desk.shown()
    desk.page.locator(f"[data-grade='{grade}']").tap()
    expect(desk.id.filter(has_text=doc_id)).to_be_hidden()


@pytest.mark.parametrize("locale", ["en-GB", "ko-KR"])
@pytest.mark.parametrize("viewport", [UPRIGHT, ON_ITS_SIDE], ids=["upright", "on its side"])
def test_the_document_has_half_the_screen_and_the_topic_folds(long_topics, sit, viewport, locale):
    desk = sit(**PHONE | {"viewport": viewport, "locale": locale})
    page, narrative = desk.page, desk.page.locator("#topic-fields dd")
    desk.shown()
    expect_room_to_judge(page)
    for is_open in (False, True, False):
        page.locator("#fold-topic").tap()
        expect(narrative).to_be_visible(visible=is_open)
        expect(page.locator("#fold-topic")).to_have_attribute("aria-expanded", json.dumps(is_open))
        expect_room_to_judge(page)
    tap_grade(desk, 1)
    expect(narrative).to_be_hidden()
    tap_grade(desk, 2)
    expect(page.locator("#new-topic")).to_be_visible()
    expect(narrative).to_be_in_viewport()
    expect_room_to_judge(page)
    page.locator("#add-note").tap()
    expect_room_to_judge(page)


def test_the_grade_that_was_tapped_does_not_stay_shaded(long_topics, sit):
    desk = sit(**PHONE)
    tap_grade(desk, 0)
    shades = "buttons => buttons.map(one => getComputedStyle(one).backgroundColor)"
    assert len(set(desk.page.locator("[data-grade]").evaluate_all(shades))) == 1


def test_evidence_with_nothing_selected_gives_a_hint(long_topics, sit):
    desk = sit(**PHONE)
    desk.shown()
    desk.page.locator("#take-evidence").tap()
    expect(desk.page.get_by_text("Select a passage of the document first.")).to_be_in_viewport()


def test_my_judgments_gives_a_korean_topic_room(long_topics, sit):
    desk = sit(**PHONE)
    tap_grade(desk, 0)
    desk.page.get_by_role("link", name="My judgments").tap()
    assert desk.page.locator("td", has_text="겨울철").bounding_box()["width"] > 250
    for button in desk.page.locator("[data-grade-row] button").all():
        box = button.bounding_box()
        assert box["x"] + box["width"] <= 360 and box["height"] >= 32
