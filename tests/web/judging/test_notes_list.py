import pytest
from lxml import html

from tests.support.pages import form_of, text_of


@pytest.fixture
def people(pooled, client):
    pooled("--scale graded --overlap 2")
    ann, bob, boss = client("ann"), client("bob"), client("boss", "coordinator")
    ann.judge(("t1", "t1-d1"), 1, note="Only the title fits")
    bob.judge(("t1", "t1-d1"), 2, note="제목만 맞음")
    bob.judge(("t2", "t2-d1"), cannot_judge="garbled", note="Looks like a scan")
    client("llm", model=True).judge(("t1", "t1-d1"), 0, note="A model's reason")
    return ann, bob, boss


def listed(boss, query=""):
    cells = html.fromstring(boss.get(f"/disputes/notes?{query}").text).xpath("//tbody/tr/td[1]")
    return [" ".join(cell.text_content().split()) for cell in cells]


def test_notes_are_listed_by_topic_assessor_and_words(people):
    *_, boss = people
    assert listed(boss) == ["new Looks like a scan", "new 제목만 맞음", "new Only the title fits"]
    assert listed(boss, "topic_id=t1&assessor=bob") == ["new 제목만 맞음"]
    assert listed(boss, "find=TITLE") == ["new Only the title fits"]
    assert "Note: Looks like a scan" in text_of(boss.get("/disputes?show=cannot-judge"))


def test_a_note_is_new_until_this_coordinator_has_marked_it(people, client):
    ann, bob, boss = people
    assert "written 3 new notes" in text_of(boss.get("/"))
    form = form_of(boss.get("/disputes/notes"), "//main//form[@method='post']")
    ann.judge(("t1", "t1-d2"), 0, note="Came meanwhile")
    boss.post("/disputes/notes", data=form)
    ann.judge(("t1", "t1-d1"), 3, note="Only the title fits")
    bob.judge(("t1", "t1-d1"), undo=True)
    assert "written 1 new note." in text_of(boss.get("/"))
    assert listed(boss) == ["new Came meanwhile", "Only the title fits", "Looks like a scan"]
    assert "written 3 new notes" in text_of(client("other", "coordinator").get("/"))
