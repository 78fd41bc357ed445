"""An assessor who reads only Korean, on a small phone."""

import json
import re

from playwright.sync_api import expect

from tests.support.desks import PHONE
from tests.support.practice import set_pass_mark, teach

TOPICS = {"1": "햇빛이 부족한 집에서 잘 자라는 식물", "2": "김치찌개 맛있게 끓이는 법"}
TEXTS = [
    "스킨답서스는 햇빛이 부족한 집에서도 잘 자라는 식물이다. 흙이 마르면 물을 듬뿍 준다.",
    "선인장은 볕이 잘 드는 창가에 두어야 하며, 겨울에는 한 달에 한 번만 물을 준다.",
    "잘 익은 김치를 돼지고기와 함께 볶다가 쌀뜨물을 붓고 이십 분쯤 끓이면 된다.",
    "주말에는 전국에 비가 내리고, 다음 주부터 기온이 크게 떨어질 것으로 보인다.",
]
# The link to English is the one thing that says it is in English. A single letter is a key's name.
ENGLISH_WORDS = """() => {
    const parts = [...document.querySelectorAll("body *:not(script, noscript, [lang=en])")];
    const own = (part) => [...part.childNodes].filter((one) => one instanceof Text);
    const texts = parts.filter((one) => one.checkVisibility()).flatMap(own).map((one) => one.data);
    const names = ["title", "aria-label", "placeholder", "alt"];
    const labels = parts.flatMap((part) => names.map((name) => part.getAttribute(name) ?? ""));
    return [document.title, ...texts, ...labels].join(" ").match(/[a-z]{2,}/gi);
}"""


def read(page, text):
    expect(page.get_by_text(text).filter(visible=True).first).to_be_in_viewport()
    assert page.locator("html").get_attribute("lang") == "ko"
    assert page.evaluate(ENGLISH_WORDS) is None


def tap(page, name):
    page.wait_for_timeout(450)  # two quick taps in one place are a double tap, and count as one
    page.get_by_role("button", name=name).or_(page.get_by_role("link", name=name)).tap()


def test_from_invitation_to_a_revoked_link_with_no_english_word(cli, write, client, sit):
    results = [(topic, f"{topic}-{at}", at) for topic in TOPICS for at in range(8)]
    documents = [
        json.dumps({"id": id, "text": f"{TEXTS[at % 4]} " * 6 + id}) for _, id, at in results
    ]
    topics = [
        {"id": id, "title": title, "설명": f"{title}에 관한 글을 찾는다."}
        for id, title in TOPICS.items()
    ]
    cli("init --name 평가 --scale graded")
    cli("settings --guidelines", write("g.txt", "끝까지 읽어 주세요."))
    cli("add topics", write("topics.jsonl", "\n".join(map(json.dumps, topics))))
    cli("add documents", write("documents.jsonl", "\n".join(documents)))
    cli("add runs", write("run", "".join(f"{t} Q0 {d} {at} {-at} r\n" for t, d, at in results)))
    cli("pool --depth 8")
    boss = client("운영자", "coordinator")
    for doc_id, grade in (("1-0", 3), ("1-3", 3)):
        teach(boss, doc_id, grade, "그늘에서 자라는 식물을 직접 소개합니다.", topic_id="1")
    set_pass_mark(boss, 50)

    desk = sit("민지", locale="ko-KR", **PHONE)
    page = desk.page
    read(page, "시작하기 전에")
    tap(page, "판정 시작")
    read(page, "먼저 연습합니다")
    for label, feedback in (("완벽", "맞았습니다"), ("부적합", "정답: 3 완벽")):
        tap(page, label)
        read(page, feedback)
        tap(page, "다음")
    read(page, "2문제 중 1문제를 맞혔습니다")
    tap(page, "판정 시작")

    read(page, "건 중 0건")
    first = desk.shown()
    tap(page, "매우 적합")
    read(page, "건 중 1건")
    tap(page, "되돌리기")
    read(page, "되돌렸습니다: 2 매우 적합")
    assert desk.shown() == first
    tap(page, "판정 불가")
    read(page, "판정할 수 없는 이유")
    page.get_by_role("dialog").get_by_role("textbox").fill("글자가 깨짐")
    tap(page, "보내기")
    read(page, "건 중 1건")
    tap(page, "이전")
    read(page, "이미 판정했습니다: 판정 불가 (글자가 깨짐)")
    tap(page, "내 판정")
    read(page, re.compile("방금|[초분] 전"))
    tap(page, "판정 계속하기")
    read(page, "건 중 1건")
    desk.wait_until_loaded(2)
    desk.wait_until_ready_for_an_outage()

    sit.server.kill()
    tap(page, "관련 있음")
    read(page, "서버에 연결할 수 없습니다. 아직 저장되지 않은 판정 1건")
    page.on("dialog", lambda dialog: dialog.accept())
    page.reload()
    read(page, "이 페이지를 열어 두세요")
    sit.server.start()
    read(page, "모두 저장됨")

    cli("people --revoke 민지")
    read(page, "이 링크는 더 이상 쓸 수 없습니다")
    page.reload()
    read(page, "초대 링크로 로그인해 주세요")
    assert page.evaluate(ENGLISH_WORDS.replace(", [lang=en]", "")) == ["English"]
