import json
import re
from pathlib import Path

import lxml.html
import pytest
from playwright.sync_api import expect

PAGES = ["/leaderboard", "/curves", "/compare"]
HOSTILE = "<script>a/../b?c=1&d#보고서</script>"


@pytest.fixture
def coordinator(campaign, client):
    return client("boss", "coordinator")


def read(person, address):
    reply = person.get(address)
    assert reply.status_code == 200, reply.text
    return lxml.html.fromstring(reply.text)


def rows(page):
    return [" ".join(" ".join(row.itertext()).split()) for row in page.findall(".//tbody/tr")]


def test_the_leaderboard_has_percentages_intervals_and_ranges(coordinator):
    assert rows(read(coordinator, "/leaderboard?measure=P@2,+Judged@2")) == [
        "1 good 75.0% 0.0–100.0 100.0%",
        "2 fair 50.0% 50.0–50.0 up to 75.0% 75.0%",
        "3 poor 25.0% 0.0–100.0 50.0%",
    ]


def test_a_new_judgment_shows_at_once(coordinator, cli):
    cli("pool --depth 2")
    assert "fair 50.0%" in rows(read(coordinator, "/leaderboard?measure=P@2"))[1]
    assert coordinator.judge_all() == [("1", "u")]
    assert rows(read(coordinator, "/leaderboard?measure=P@2"))[0] == "1 fair 75.0% 0.0–100.0"


def test_a_run_is_set_beside_the_median_and_the_best(coordinator):
    assert rows(read(coordinator, "/leaderboard/run?run=poor&measure=SetR")) == [
        "1 25.0% 1 of 4 50.0% 75.0%",
        "2 0.0% 0 of 1 100.0% 100.0%",
    ]


def test_a_ranking_shows_each_grade(coordinator):
    assert rows(read(coordinator, "/leaderboard/ranking?run=fair&topic_id=1")) == [
        "1 2 Highly relevant a −1.0000",
        "2 unjudged u −2.0000",
        "3 0 Not relevant n −3.0000",
        "4 1 Related b −4.0000",
    ]
    omitted = read(coordinator, "/leaderboard/ranking?run=poor&topic_id=2")
    assert "omits this topic" in omitted.text_content()


@pytest.mark.parametrize(
    ("query", "flags"),
    [
        ("", ""),
        ("m=map&m=P.1,2&per_topic=1&intervals=1", "-m map -m P.1,2 --per-topic --intervals"),
        ("run=fair&relevant_from=2&cutoff=1", "--run fair --relevant-from 2 --cutoff 1"),
        ("reference=poor&depth=2", "--reference poor --depth 2"),
        ("consensus=2", "--consensus 2"),
        ("release=one", "--release one"),
        ("residual=one&resolve=lenient", "--residual one --resolve lenient"),
    ],
)
def test_the_api_gives_what_the_command_gives(coordinator, cli, write, query, flags):
    cli("release one")
    cli("add judgments", write("later.txt", "1 0 u 1\n"))
    expected = json.loads(cli(f"score --format json {flags}").stdout)
    assert coordinator.get(f"/api/scores?{query}").json == expected


def test_downloads_are_what_the_commands_write(coordinator, cli):
    latex = cli("compare --baseline poor --format latex").stdout
    assert coordinator.get("/compare/comparison.tex?baseline=poor").text == latex
    cli("score --plot curves.svg")
    assert coordinator.get("/curves/curves.svg").data == Path("curves.svg").read_bytes()
    table = coordinator.get("/leaderboard/scores.csv").text
    assert table.removeprefix("\ufeff") == cli("score --format csv").stdout


@pytest.mark.parametrize("query", ["", "consensus=2", "reference=good&measure=all_trec"])
def test_every_link_works_and_names_stay_text(cli, write, coordinator, query):
    cli("add runs", write("odd", f"1 Q0 {HOSTILE} 1 1 {HOSTILE}\n{HOSTILE} Q0 a 1 1 {HOSTILE}\n"))
    cli("add judgments", write("odd.txt", f"{HOSTILE} 0 a 1\n"))
    waiting, seen = [f"{page}?{query}" for page in PAGES], set()
    while waiting:
        reply = coordinator.get(address := waiting.pop())
        assert reply.status_code == 200 and "<script>a" not in reply.text * ("csv" not in address)
        if reply.mimetype == "text/html":
            for link in lxml.html.fromstring(reply.text).xpath("//main//a/@href"):
                # One visit for each page, run and topic is enough.
                kind = (link.partition("?")[0], *re.findall(r"\b(?:run|topic_id)=[^&#]*", link)[:2])
                if kind not in seen and ("script" in link or len(kind) == 1):
                    seen.add(kind)
                    waiting.append(link.partition("#")[0])
    assert any(kind[0] == "/leaderboard/ranking" for kind in seen)


def test_empty_pages_say_how_to_fill_them(cli, files, client):
    cli("init")
    boss = client("boss", "coordinator")
    assert all("Upload runs" in read(boss, page).text_content() for page in PAGES)
    cli("add runs runs")
    for page in PAGES:
        [link] = read(boss, page).xpath("//section[@class='empty']//a[@class='button']/@href")
        assert "unjudged estimates" in read(boss, link).text_content()


@pytest.mark.parametrize(
    ("address", "status"),
    [
        ("/api/scores?m=nope", 400),
        ("/leaderboard?cutoff=-1", 400),
        ("/leaderboard?trec_eval=8", 400),
        ("/leaderboard?resolve=nobody", 400),
        ("/leaderboard?recall=reference", 400),
        ("/curves?run=nope", 404),
        ("/leaderboard/run", 404),
        ("/leaderboard/ranking?run=good&topic_id=9", 404),
    ],
)
def test_bad_addresses_are_refused(coordinator, address, status):
    assert coordinator.get(address).status_code == status


@pytest.mark.parametrize("role", ["assessor", "team"])
def test_only_coordinators_see_scores(campaign, client, app, role):
    person = client("somebody", role)
    routes = [r.rule for r in app().url_map.iter_rules() if r.endpoint.startswith("scores.")]
    assert {person.get(route).status_code for route in routes} == {403}


def test_in_a_browser_from_the_leaderboard_to_a_comparison(campaign, serve, invite, visit):
    page = visit(serve(), invite("boss", "coordinator"), viewport={"width": 400, "height": 800})
    page.get_by_role("button", name="Menu").click()
    page.get_by_role("link", name="Leaderboard").first.click()
    page.get_by_role("link", name="P@10").click()
    expect(page.locator("tbody th")).to_have_text(["poor", "fair", "good"])
    page.get_by_text("Qrels and recall").click()
    page.get_by_label("relative recall").check()
    page.get_by_label("Reference runs", exact=False).last.select_option("fair")
    page.get_by_role("button", name="Apply").click()
    expect(page.get_by_text("found by fair")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 400
    page.get_by_label("Choose good").check()
    page.get_by_label("Choose poor").check()
    page.get_by_role("button", name="Compare").click()
    page.get_by_role("link", name="R@10").click()
    expect(page.locator("tbody tr")).to_contain_text(["+100.0%"])
    with page.expect_download() as download:
        page.get_by_role("link", name="Download LaTeX").click()
    assert download.value.suggested_filename == "comparison-current-median-rel1-relative-recall.tex"
    assert "Recall is relative" in download.value.path().read_text(encoding="utf-8")
