"""A form is safe to send twice, and one from an old tab changes nothing unseen."""

import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.support.campaigns import Client
from tests.support.pages import finished, form_of, parts, query_of, run_text, send, text_of
from tests.support.paths import ROOT
from workbench.campaign.judging import assignments
from workbench.web.app import create_app
from workbench.web.support import connections

SETTINGS, TOPIC_TEXT = "//form[@id='settings']", "//form[contains(@action, '/topic/text')]"


def form_for(who, page, action):
    return form_of(who.get(page), f"//form[@method='post'][starts-with(@action, '{action}')]")


def twice(who, action, form):
    """Post at the same time, as a double click on a slow connection does."""
    with ThreadPoolExecutor(2) as threads:
        first, second = threads.map(lambda _: who.post(action, data=form), range(2))
    assert first.status_code < 400
    assert (first.status_code, first.location, first.text) == (
        second.status_code,
        second.location,
        second.text,
    )
    return second


def test_every_form_that_posts_has_a_request_id():
    for path in (ROOT / "templates").rglob("*.html"):
        forms = re.findall(r'<form [^>]*method="post".*?</form>', path.read_text("utf-8"), re.S)
        assert all("request_id()" in form for form in forms), path


def test_adding_to_the_pool_twice_makes_one_step(pooled, cli, write, coordinator):
    pooled(topics=1)
    cli("add runs", write("new.txt", run_text("new", "x", "y")))
    boss = coordinator()
    job = query_of(twice(boss, "/pool", form_for(boss, "/pool/count?depth=2", "/pool")))
    state, report = finished(boss, job)
    assert state == "done" and "2 of them new" in report[0]
    assert len(cli("pool --steps --format tsv").stdout.splitlines()) == 3


def test_importing_twice_leads_to_the_one_report(coordinator):
    boss = coordinator()
    upload = send(boss, "runs", {"a.txt": run_text("a", "x")})
    form = form_of(boss.get("/upload/review", query_string=upload), "//form[@id='review']")
    job = query_of(twice(boss, "/upload/review", form))
    assert finished(boss, job)[0] == "done"
    assert query_of(boss.post("/upload/review", data=form)) == job


def test_freezing_twice_says_that_it_worked(pooled, client, coordinator):
    pooled()
    client("ann").judge_all()
    boss = coordinator()
    form = form_for(boss, "/releases", "/releases") | {"name": "final"}
    boss.post("/releases", data=form)
    boss.get("/releases")  # a browser drops the first reply, and so its message
    again = boss.post("/releases", data=form, follow_redirects=True)
    assert again.status_code == 200 and "Froze final" in text_of(again)


def test_the_audits_suggestions_are_added_once(pooled, cli, write, client, coordinator):
    pooled(topics=1)
    client("ann").judge_all()
    cli("add runs", write("new.txt", run_text("new", "t1-d1", "x", "y")))
    boss = coordinator()
    twice(boss, "/audit/next", form_for(boss, "/audit/next", "/audit/next"))
    shown = text_of(boss.get("/audit"))
    assert "2 of them new" in shown and "nothing was added" not in shown


@pytest.mark.parametrize("was_committed", [True, False])
def test_a_form_takes_effect_once_though_its_worker_dies(
    pooled, coordinator, open_store, monkeypatch, was_committed
):
    pooled()
    boss, judge_again = coordinator(), assignments.judge_again
    address, form = "/topic/assessors?topic_id=t1", {"request_id": "one page", "again": "yes"}

    def die(*arguments):
        if was_committed:
            judge_again(*arguments)
        raise SystemExit

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(assignments, "judge_again", die)
        boss.post(address, data=form)
    restarted = create_app(Path("campaign.db"))
    retry = Client(restarted, boss.token).post(address, data=form)
    connections.close_all(restarted)
    assert retry.status_code == (409 if was_committed else 303)
    assert open_store().value("SELECT round FROM topics WHERE id = 't1'") == 2


def test_a_refused_form_can_be_sent_again(pooled, invite, coordinator):
    pooled()
    boss, form = coordinator(), {"request_id": "one page", "again": "yes", "owner": "ann"}
    assert boss.post("/topic/assessors?topic_id=t1", data=form).status_code == 400
    invite("ann")
    assert boss.post("/topic/assessors?topic_id=t1", data=form).status_code == 303


def test_inviting_twice_shows_the_same_link(coordinator):
    boss = coordinator()
    form = form_of(boss.get("/people"), "//form[@action='/people']") | {"names": "ann"}
    assert "/invitation/" in twice(boss, "/people", form).text


def test_a_teams_upload_is_a_repeat_only_with_the_same_content(cli, client):
    cli("init")
    red = client("red", "team")

    def upload(*documents):
        files = parts({"run.txt": run_text("mine", *documents)})
        return red.post("/team", data={"request_id": "one page", "files": files}).text

    assert upload("a") == upload("a") != upload("b")
    assert len(cli("runs --format tsv").stdout.splitlines()) == 3


def test_an_api_call_with_a_key_is_done_once_for_each_person(pooled, client, open_store):
    (pair, *_) = pooled("--overlap 2", topics=1, documents=1)
    body = {"topic_id": pair[0], "doc_id": pair[1], "grade": 1}
    for assessor in (client("ann"), client("bo")):
        assessor.next()
        for _ in range(2):
            reply = assessor.post("/api/judgments", json=body, headers={"Idempotency-Key": "k"})
            assert reply.status_code == 201
    assert open_store().column("SELECT assessor FROM judgments") == ["ann", "bo"]


def test_settings_saved_in_two_tabs_are_merged(coordinator, open_store):
    boss = coordinator()
    first, second = (form_of(boss.get("/settings"), SETTINGS) for _ in range(2))
    scale = {"value": [0, 1, 2], "label": ["No", "Maybe", "Yes"], "description": ["", "", ""]}
    assert boss.post("/settings", data=first | scale | {"guidelines": "Read."}).status_code == 303
    assert boss.post("/settings", data=second | {"notice": "Friday"}).status_code == 303
    saved = open_store().settings
    assert (saved.guidelines, saved.notice, saved.scale.values) == ("Read.", "Friday", [0, 1, 2])


def test_a_topic_saved_in_two_tabs_is_merged(pooled, cli, coordinator):
    pooled(topics=1)
    boss = coordinator()
    first, second = (form_of(boss.get("/topic?topic_id=t1"), TOPIC_TEXT) for _ in range(2))
    boss.post("/topic/text?topic_id=t1", data=first | {"title": "New", "field-narrative": "N"})
    boss.post("/topic/text?topic_id=t1", data=second | {"field-description": "D"})
    assert "t1\tNew\tD\tN" in cli("export topics").stdout


@pytest.mark.parametrize(
    ("page", "action", "path", "field"),
    [
        ("/settings", "/settings", SETTINGS, "guidelines"),
        ("/topic?topic_id=t1", "/topic/text?topic_id=t1", TOPIC_TEXT, "title"),
    ],
)
def test_one_field_edited_in_two_tabs_is_replaced_only_knowingly(
    pooled, coordinator, page, action, path, field
):
    pooled(topics=1)
    boss = coordinator()
    first, second = (form_of(boss.get(page), path) for _ in range(2))
    boss.post(action, data=first | {field: "The first text"})
    refused = boss.post(action, data=second | {field: "The second text"})
    assert refused.status_code == 409 and "The first text" in text_of(refused)
    assert "The second text" not in boss.get(page).text
    assert boss.post(action, data=form_of(refused, path)).status_code == 303
    assert "The second text" in boss.get(page).text
