from dataclasses import replace

import pytest

from tests.support.pages import form_of, text_of
from workbench.records import SCALES, Grade, Scale

FORM = "//form[@id='settings']"


def save(boss, **changes):
    return boss.post("/settings", data=form_of(boss.get("/settings"), FORM) | changes)


def test_saving_an_untouched_form_changes_nothing(cli, coordinator, open_store):
    cli("init --scale graded --relevant-from 2")
    cli("settings --share-topics --max-results 10 --picture-hosts a.org,b.org --close-submissions")
    before = open_store().settings
    assert save(coordinator()).status_code == 303
    assert open_store().settings == before


def test_every_field_is_saved(coordinator, open_store, tmp_path):
    boss, store = coordinator(), open_store()
    texts = {"name": "추천 평가", "document_url": "https://example.org/{id}"}
    texts["picture_folder"] = str(tmp_path.resolve())
    expected = replace(
        store.settings,
        guidelines="<b>One</b>\nTwo",
        scale=Scale((Grade(0, "아님", ""), Grade(5, "좋음", "Would buy")), 5),
        overlap=2,
        second_opinions=0.25,
        share_topics=True,
        max_results=100,
        picture_hosts=("a.org",),
        **texts,
    )
    scale = {"value": [5, 0, ""], "label": ["좋음", "아님", ""], "relevant_from": 5}
    scale["description"] = ["Would buy", "", ""]
    work = {"overlap": 2, "second_opinions": 25, "share_topics": "on", "max_results": 100}
    save(boss, guidelines="<b>One</b>\r\nTwo", picture_hosts="A.org", **texts, **scale, **work)
    assert store.settings == expected


def test_a_built_in_scale_is_filled_in_and_then_saved(coordinator, open_store):
    boss = coordinator()
    filled = save(boss, fill="graded", name="Typed")
    assert open_store().settings.scale == SCALES["binary"]
    boss.post("/settings", data=form_of(filled, FORM))
    assert (open_store().settings.scale, open_store().settings.name) == (SCALES["graded"], "Typed")


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"label": ["No", "Yes"]}, "would alter their meaning"),
        ({"value": ["0", "0"]}, "grade 0 twice"),
        ({"value": ["0", "-1"]}, "A grade cannot be '-1'"),
        ({"label": ["No", ""]}, "Grade 1 has no label"),
        ({"relevant_from": "2"}, "does not divide the scale"),
        ({"overlap": "0"}, "Overlap cannot be '0'"),
        ({"second_opinions": "nan"}, "no percentage"),
        ({"document_url": "ftp://example.org/{id}"}, "no pattern"),
        ({"name": " "}, "cannot be a name"),
    ],
)
def test_a_refusal_says_why_and_keeps_the_typing(pooled, coordinator, open_store, changes, reason):
    pooled()
    boss = coordinator()
    boss.judge_all(most=1)
    before = open_store().settings
    reply = save(boss, guidelines="An hour's typing", **changes)
    assert reply.status_code == 400
    assert reason in text_of(reply)
    kept = form_of(reply, FORM)
    assert kept["guidelines"] == ["An hour's typing"]
    assert all(kept[name] in (value, [value]) for name, value in changes.items())
    assert open_store().settings == before


@pytest.mark.parametrize(
    ("notice", "shown"),
    [
        ("See [<it>](/guide?a&b).", 'See <a href="/guide?a&amp;b">&lt;it&gt;</a>.'),
        ('[it](/guide"id="x)', '<a href="/guide&#34;id=&#34;x">it</a>'),
        ("[it](//example.org) [it](javascript:x)", "[it](//example.org) [it](javascript:x)"),
    ],
)
def test_a_notice_links_only_to_the_campaigns_pages(coordinator, notice, shown):
    boss = coordinator()
    save(boss, notice=notice)
    assert f">{shown}</p>" in boss.get("/settings").text
