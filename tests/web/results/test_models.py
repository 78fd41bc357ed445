"""The page of a model."""

import json
import re
import time

import pytest
from playwright.sync_api import expect
from sklearn.metrics import cohen_kappa_score

from tests.support.endpoints import graded, refusal
from tests.support.pages import text_of


@pytest.fixture
def name(cli):
    return lambda model="m": re.search(rf"{model}@\w+", cli("people").stdout)[0]


def wait_until_stopped(boss, name):
    deadline = time.monotonic() + 60
    while boss.get(f"/model/progress?name={name}").json["state"] == "running":
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_it_shows_agreement_and_the_reasons_for_disagreements(
    pooled, label, endpoint, cli, write, coordinator, name
):
    pairs, grades, labels = pooled("--scale graded"), [0, 1, 2, 3, 0, 0], [0, 1, 2, 1, 3, 0]
    write("ann.txt", "".join(f"{t} 0 {d} {g}\n" for (t, d), g in zip(pairs, grades, strict=True)))
    cli("add judgments ann.txt")
    label("--model other")
    by_text = {f"Text of {doc}": grade for (_, doc), grade in zip(pairs, labels, strict=True)}
    endpoint.answer = lambda asked: graded(by_text[asked.shown("Document")["text"]], "<b>Why</b>")
    label()
    boss = coordinator()
    text = text_of(boss.get(f"/model?name={name()}"))
    assert f"Cohen’s kappa {cohen_kappa_score(labels, grades):.3f}" in text
    assert re.findall(r"Text of (t\S+)", text) == ["t2-d2", "t2-d1"]
    assert "<b>Why</b>" in text and "stand-in-2027-01" in text
    text = text_of(boss.get(f"/model?name={name()}&against={name('other')}"))
    assert "They differ on 4 pairs" in text and "It fits." in text
    assert boss.get("/model?name=ann").status_code == 404


def test_it_names_the_run_that_a_model_favours(
    pooled, label, endpoint, cli, write, coordinator, name
):
    pairs = pooled(topics=6, documents=20)
    write("two.txt", "".join(f"{t} Q0 {d} 1 {n} two\n" for n, (t, d) in enumerate(pairs)))
    write("ann.txt", "".join(f"{t} 0 {d} 0\n" for t, d in pairs))
    cli("add runs two.txt")
    cli("add judgments ann.txt")
    endpoint.answer = lambda asked: graded(int(int(re.search(r"-d(\d+)", asked.prompt)[1]) > 12))
    label()
    text = text_of(coordinator().get(f"/model?name={name()}"))
    assert "two favoured 60 +0.80" in text and "one marked down 60 −0.80" in text


def test_a_random_check_is_judged_first_and_assessors_see_no_label(
    pooled, label, coordinator, client, open_store, name
):
    pooled(topics=1, documents=40)
    label()
    boss, ann = coordinator(), client("ann")
    for _ in range(2):
        assert boss.post(f"/model/check?name={name()}", data={"count": 4}).status_code == 303
    (check,) = open_store().column("SELECT documents FROM picks WHERE step_id > 1")
    assert {doc_id for _, doc_id in ann.next(4)} == set(json.loads(check))
    assert "It fits" not in ann.get("/api/next").text
    assert ann.get(f"/model?name={name()}").status_code == 403


def test_a_check_for_the_forecast_takes_pairs_that_tell_the_runs_apart(
    pooled, label, cli, write, coordinator, open_store, name
):
    pairs = pooled(documents=20)
    # The two runs differ only in their first result.
    scores = {d: 1 if d.endswith("-d20") else -n for n, (_, d) in enumerate(pairs)}
    kept = (f"{t} Q0 {d} 1 {scores[d]} two\n" for t, d in pairs if not d.endswith("-d1"))
    cli("add runs", write("two.txt", "".join(kept)))
    label()
    coordinator().post(f"/model/check?name={name()}", data={"count": 4, "by": "forecast"})
    picks = open_store().column("SELECT documents FROM picks WHERE step_id > 1")
    assert list(map(json.loads, picks)) == [["t1-d1", "t1-d20"], ["t2-d1", "t2-d20"]]


def test_a_page_uses_only_the_endpoint_that_a_command_named(
    pooled, label, endpoint, coordinator, invite, name
):
    pooled()
    label("--limit 1")
    boss = coordinator()
    invite("script", model=True)
    given = {"url": endpoint.url, "model": "other", "limit": 2}
    assert "only a command" in boss.post("/model/start?name=script", data=given).text
    boss.post(f"/model/start?name={name()}", data=given)
    wait_until_stopped(boss, name())
    assert [asked.body["model"] for asked in endpoint.asked] == ["m"] * 3
    endpoint.answer = lambda asked: refusal(401, "The key has expired.")
    boss.post(f"/model/start?name={name()}")
    wait_until_stopped(boss, name())
    assert "The key has expired" in boss.get(f"/model?name={name()}").text


def test_labelling_is_started_stopped_and_resumed_in_a_browser(
    pooled, label, endpoint, serve, visit, invite, open_store, name
):
    pooled(documents=20)
    label("--limit 1 --parallel 1")
    server, store, endpoint.latency = serve(), open_store(), 0.3
    page = visit(server, invite("boss", "coordinator"))
    page.goto(f"{server.url}/people")
    page.get_by_role("link", name=name()).click()
    page.get_by_role("button", name="Start labelling").dblclick()
    page.get_by_role("button", name="Stop").click()
    expect(page.get_by_role("button", name="Start labelling")).to_be_visible()
    while not store.value("SELECT outcome FROM jobs"):
        time.sleep(0.05)
    assert len(endpoint.asked) < 40
    endpoint.latency = 0
    page.get_by_role("button", name="Start labelling").click()
    expect(page.get_by_text("nothing left")).to_be_visible()
    assert len(endpoint.asked) == 40
