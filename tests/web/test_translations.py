"""The catalogues are whole and sound, and each reply is in its reader's language."""

import gzip
import html
import io
import re

import lxml.html
import pytest

from scripts import translations
from tests.support.hostile_campaign import query_of
from tests.support.pages import finished
from workbench.agreement.rules import RULES
from workbench.pooling.registry import STRATEGIES
from workbench.scoring.registry import DEFINITIONS
from workbench.web.support import catalogues

KOREAN = {"Accept-Language": "ko-KR,ko;q=0.9,en-US;q=0.8,en;q=0.7"}
FIELD = re.compile(r"\{\w[^{}]*\}")
# Each has one form after a vowel and another after a consonant, and a value may end in either.
PARTICLE_AFTER_FIELD = re.compile(r"\}['\"]?(으로|로|[이가을를은는와과])(?![가-힣])")
WORD = re.compile("[A-Z]?[a-z]{3,}")
# The hostile campaign's text, whole or cut short; addresses; checksums; and names in quotes.
NOT_PROSE = re.compile(r"=1.*?(\{%\w*|\.\.\.|$)|\S*example.org\S*|\w{64}|“\w+”|'\w+'|.*\.csv")
NAMES = {
    *WORD.findall(" ".join([*DEFINITIONS, *RULES, *STRATEGIES])),
    *("English", "qrels", "trec", "eval", "ranx", "Lines", "gzip", "bzip", "Shift", "Bytes"),
    *("guide", "round", "rel", "score"),  # examples of what to type, and a file's header
    *("sample", "file"),  # kinds of step
}


def forms(texts):
    return [texts] if isinstance(texts, str) else list(texts)


def entries(catalog):
    return [entry for entry in catalog if entry.id]


def text_of(reply):
    return html.unescape(re.sub(r"<script.*?</script>|<[^>]+>", " ", reply.text, flags=re.DOTALL))


def english_in(reply):
    """The Latin words that a reader can meet, other than names and what users wrote."""
    said = "//text()[not(ancestor::script)] | //@aria-label | //@title | //@placeholder"
    texts = lxml.html.fromstring(reply.text).xpath(f"{said} | //@data-confirm")
    return set(WORD.findall(" ".join(NOT_PROSE.sub(" ", text) for text in texts))) - NAMES


def language_of(reply):
    return re.search(r'<html lang="(.*?)"', reply.text)[1]


@pytest.mark.parametrize("language", catalogues.LANGUAGES)
def test_every_message_is_translated(language):
    held, lacking = catalogues.read(language), []
    for wanted in entries(translations.wanted(language)):
        entry = held.get(wanted.id, wanted.context)
        scripts = {path for path, _ in wanted.locations if path.endswith(".js")}
        is_done = entry and entry.id == wanted.id and all(forms(entry.string)) and not entry.fuzzy
        if not is_done or (scripts and not catalogues.is_for_scripts(entry)):
            lacking.append((wanted.context, wanted.id))
    assert lacking == [], "run `python -m scripts.translations`, and fill in the empty entries"


@pytest.mark.parametrize("language", catalogues.LANGUAGES)
def test_a_translation_has_the_fields_of_its_message(language):
    for entry in entries(catalogues.read(language)):
        for text in filter(None, forms(entry.string)):
            assert set(FIELD.findall(text)) == set(FIELD.findall(forms(entry.id)[-1])), text


def test_every_listed_source_holds_messages():
    assert all(any(translations.found_in(source)) for source in translations.SOURCES)


def test_no_korean_particle_depends_on_a_value():
    texts = [text for entry in entries(catalogues.read("ko")) for text in forms(entry.string)]
    assert PARTICLE_AFTER_FIELD.search("{name}을 철회")
    assert list(filter(PARTICLE_AFTER_FIELD.search, texts)) == []


@pytest.mark.parametrize(
    ("header", "language"),
    [
        ("", "en"),
        ("ko-KR", "ko"),
        ("ko-KR,en;q=0.5", "ko"),
        ("en-GB,ko;q=0.9", "en"),
        ("xx,KO;q=0.4", "ko"),
        ("ko;q=0", "en"),
        ("*", "en"),
        ("../ko;q=odd", "en"),
    ],
)
def test_the_language_follows_the_browser(cli, app, header, language):
    cli("init")
    assert (
        language_of(app().test_client().get("/", headers={"Accept-Language": header})) == language
    )


def test_the_switch_works_signed_out_and_outlasts_signing_in_and_out(pooled, app, invite):
    pooled()
    browser = app().test_client()
    (link,) = re.findall(
        r'href="(/language/[^"]+)">한국어', browser.get("/my-judgments?page=2").text
    )
    assert browser.get(html.unescape(link)).location == "/my-judgments?page=2"
    assert "초대 링크로 로그인" in browser.get("/").text
    browser.get(f"/invitation/{invite('ann')}")
    assert "되돌리기" in browser.get("/judge").text
    browser.post("/sign-out")
    assert language_of(browser.get("/")) == "ko"
    assert browser.get("/language/en?page=//example.org").location == "/example.org"
    for blank in ("%09", "%0A"):
        assert browser.get(f"/language/en?page={blank}/there").location == f"/{blank}/there"
    assert language_of(browser.get("/", headers=KOREAN)) == "en"


def test_no_page_shows_english_to_a_korean_reader(hostile, addresses):
    found = {}
    hostile[0].get("/")  # to collect what was flashed in English
    for who, address in addresses:
        with who.get(address, headers=KOREAN) as reply:
            if reply.mimetype == "text/html" and not address.startswith("/guide"):
                found[address] = english_in(reply)
    assert len(found) > 40
    assert {address: words for address, words in found.items() if words} == {}


def test_downloads_do_not_change_with_the_language(replies):
    for kind in ("text/csv", "text/plain", "text/x-tex", "image/svg+xml"):
        assert replies(kind)
        for who, address, english in replies(kind):
            with who.get(address, headers=KOREAN) as reply:
                assert reply.data == english, address


def test_what_is_stored_or_cached_is_worded_for_each_reader(pooled, coordinator):
    def check(address, english, korean):
        for headers, said in [(KOREAN, korean), ({}, english), (KOREAN, korean)]:
            assert said in text_of(boss.get(address, headers=headers))

    pooled()
    boss = coordinator()
    boss.judge_all(most=2)
    check("/leaderboard/forecast", "Low and high bound", "하한과 상한")
    sent = {"kind": "runs", "files": (io.BytesIO(b"9 Q0 d 1 1 r\n"), "r.txt")}
    review = query_of(boss.post("/upload", data=sent, headers=KOREAN))
    job = query_of(boss.post("/upload/review", data=review, headers=KOREAN))
    finished(boss, job)
    check(f"/job?job={job['job']}", "Runs from r.txt", "r.txt의 런")
    check(f"/job?job={job['job']}", "Added 1 run", "런 1개 추가")
    check("/runs", "topic id is in both", "양쪽에 모두 있는 주제 아이디")


def test_users_text_in_a_translated_sentence_stays_text(pooled, client):
    pooled()
    ann = client("ann")
    ann.judge(ann.next()[0], cannot_judge="<i>{reason}</i> Undo")
    page = ann.get("/my-judgments", headers=KOREAN).text
    assert "판정 불가: <bdi>&lt;i&gt;{reason}&lt;/i&gt; Undo</bdi>" in page
    assert re.search(r"방금|\d초 전", page)


def test_only_the_words_of_an_api_reply_change(pooled, client):
    topic_id, doc_id = pooled()[0]
    ann = client("ann")
    ann.next()
    body = {"topic_id": topic_id, "doc_id": doc_id, "grade": 7}
    english, korean = (ann.post("/api/judgments", json=body, headers=one) for one in ({}, KOREAN))
    assert english.status_code == korean.status_code >= 400
    assert english.json == {"error": "grade 7 is not on the scale; use one of 0, 1"}
    assert korean.json == {"error": "7등급은 척도에 없습니다. 0, 1 중에서 골라 주세요"}
    english, korean = (ann.get("/api/guidelines", headers=one).json for one in ({}, KOREAN))
    assert [grade["label"] for grade in korean.pop("grades")] == ["부적합", "적합"]
    assert korean.items() < english.items()


def test_a_coordinators_own_scale_is_left_as_written(pooled, write, client):
    write("scale.csv", "grade,label\n0,Bad\n1,Relevant\n")
    pooled("--scale scale.csv")
    grades = client("ann").get("/api/guidelines", headers=KOREAN).json["grades"]
    assert [grade["label"] for grade in grades] == ["Bad", "Relevant"]


@pytest.mark.parametrize(
    ("headers", "said", "unsaid"),
    [
        ({}, "Give this user back", r"(?i)\b(topic|document)"),
        (KOREAN, "이 사용자 배정 반납", "주제|문서"),
    ],
)
def test_a_recommenders_pages_say_user_and_item(pooled, cli, write, client, headers, said, unsaid):
    pooled()
    ann = client("ann")
    assert re.search(unsaid, text_of(ann.get("/judge", headers=headers)))
    cli("add histories", write("chosen.csv", "user,item\nt1,t2-d1\n"))
    ann.judge_all(most=1)
    assert said in ann.get("/judge", headers=headers).text
    for path in ("/judge", "/my-judgments"):
        assert not re.search(unsaid, text_of(ann.get(path, headers=headers)))
    boss = client("boss", "coordinator")
    for path in ("/", "/topics", "/topic?topic_id=t1", "/pool", "/leaderboard", "/releases"):
        assert not re.search(unsaid, text_of(boss.get(path, headers=headers))), path


@pytest.mark.parametrize(
    ("language", "message", "said"),
    [
        ("en", "A document in topic {topic}, subtopics", "An item for user {topic}, subtopics"),
        ("en", "Does not help with the topic.", "Does not suit the user."),
        ("ko", "Topic or user", "사용자"),
        ("ko", "문서를 주제별 통합 문서에", "아이템을 사용자별 통합 문서에"),
        ("ko", "런 {runs}개, 주제 {topics:,}개가", "런 {runs}개, 사용자 {topics:,}명이"),
        ("ko", "주제 {all}개 중 {some}개에서", "사용자 {all}명 중 {some}명에서"),
    ],
)
def test_only_whole_words_are_swapped_for_a_recommender(language, message, said):
    assert catalogues.translations(language, catalogues.RECOMMENDER).gettext(message) == said


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"%PDF-1.4",
        gzip.compress(b"t1 Q0 d 1 1 r\n", mtime=0)[:-6],
        b"t1 Q0 d 1 1 r\nt1 Q0 d 2 0 r\nt1 Q0 e 3\nt1 Q0 f 4 x r\nt1 Q0 g 5 0,5 s\n",
        b"t1 Q0 d 1 1 r\nt1 Q0 e 2 2 r\n",
        b"t1 0 d 1\n",
        b"a,b\n1,2\n",
        b"t1 Q0 \xff 1 1 r\n",
        b"t1 Q0 t1-d1 1 1 r\nt1 Q0 e 2 1 r\nt9 Q0 e 1 1 r\n",
        b"9 Q0 d 1 1 r\n",
    ],
)
def test_a_team_reads_its_runs_problems_in_korean(pooled, client, content):
    pooled()
    sent = {"files": (io.BytesIO(content), "런")}
    page = client("팀", "team").post("/team", data=sent, headers=KOREAN).text
    report = html.unescape(re.search(r'<ul class="report">(.*?)</ul>', page, re.DOTALL)[1])
    words = set(re.findall("[a-z]{3,}", re.sub("<.*?>", "", report)))
    assert "주세요" in report
    assert words <= {"topic", "document", "rank", "score", "tag", "qrels", "utf"}  # formats' names


def test_the_teams_page_and_error_pages_are_in_korean(pooled, client):
    pooled()
    team = client("팀", "team")
    team.post("/team", data={"files": (io.BytesIO("t1 Q0 t1-d1 1 1 런\n".encode()), "런")})
    names = {"English", "topic", "document", "rank", "score", "tag", "Shift", "Big"}
    for path in ("/team", "/judge", "/nowhere", "/sign-out"):
        assert set(re.findall("[A-Z]?[a-z]{2,}", text_of(team.get(path, headers=KOREAN)))) <= names


def test_an_assessor_reaches_the_guide_in_their_language(pooled, client):
    pooled()
    ann = client("ann")
    assert 'href="/guide"' in ann.get("/judge").text
    english, korean = (ann.get("/guide", headers=headers).text for headers in ({}, KOREAN))
    assert "<h2>If the connection drops</h2>" in english and "<h2>연결이 끊기면</h2>" in korean
    for part in ("<h2>", "<p>", "<tr>", "<code>"):
        assert english.count(part) <= korean.count(part), "the translation has fallen behind"
