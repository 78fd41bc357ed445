import json
import re
from pathlib import Path

import lxml.html
import pytest
from playwright.sync_api import expect

from tests.support.browser_steps import go

PAGES = ["/leaderboard", "/leaderboard?show=curves", "/compare"]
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
    assert rows(read(coordinator, "/leaderboard?measure=P@2,+Judged@2&intervals=1")) == [
        "1 good 75.0% 0.0–100.0 100.0%",
        "2 fair 50.0% 50.0–50.0 up to 75.0% 75.0%",
        "3 poor 25.0% 0.0–100.0 50.0%",
    ]


@pytest.mark.parametrize("path", ["/leaderboard", "/compare"])
def test_short_lists_are_offered_a_cutoff_that_they_fill(coordinator, path):
    [link] = read(coordinator, path).xpath("//a[.='Score the top 4']")
    shorter = read(coordinator, link.get("href")).text_content()
    assert "P@4" in shorter and "empty places" not in shorter


def test_a_recommenders_pages_cut_off_where_its_lists_end(coordinator, cli, write):
    cli("add histories", write("chosen.csv", "user,item\n1,z\n"))
    for path in ("/leaderboard", "/compare"):
        shown = read(coordinator, path).find(".//table").text_content()
        assert "P@4" in shown and "@10" not in shown
    [forecast] = read(coordinator, "/leaderboard").xpath("//a[.='Forecast']/@href")
    assert read(coordinator, forecast).xpath("//input[@name='sort']/@value") == ["nDCG@4"]
    assert "empty places" in read(coordinator, "/leaderboard?cutoff=10").text_content()
    assert "P@10" in coordinator.get("/leaderboard/scores.csv").text


def test_the_leaderboard_downloads_as_it_is_shown(coordinator):
    page = read(coordinator, "/leaderboard?measure=P@2,+Judged@2&sort=Judged@2&run=poor")
    [link] = page.xpath("//a[.='Download CSV']/@href")
    with coordinator.get(link) as reply:
        assert reply.text.splitlines() == [
            "\ufeffrun,P@2,P@2 at most,Judged@2",
            "good,0.7500,0.7500,1.0000",
            "fair,0.5000,0.7500,0.7500",
            "poor,0.2500,0.2500,0.5000",
        ]


def test_a_new_judgment_shows_at_once(coordinator, cli):
    cli("pool --depth 2")
    assert "fair 50.0%" in rows(read(coordinator, "/leaderboard?measure=P@2"))[1]
    assert coordinator.judge_all() == [("1", "u")]
    assert rows(read(coordinator, "/leaderboard?measure=P@2"))[0] == "1 fair 75.0%"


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
    waiting, seen = [f"{page}?{query}" for page in ("/leaderboard", "/compare", "/audit")], set()
    while waiting:
        reply = coordinator.get(address := waiting.pop())
        assert reply.status_code == 200 and "<script>a" not in reply.text * ("csv" not in address)
        if reply.mimetype == "text/html":
            for link in lxml.html.fromstring(reply.text).xpath("//main//a/@href"):
                # One visit for each page, run and topic is enough.
                kind = (
                    link.partition("?")[0],
                    *re.findall(r"\b(?:run|topic_id|show)=[^&#]*", link)[:2],
                )
                if kind not in seen and ("script" in link or "show" in link or len(kind) == 1):
                    seen.add(kind)
                    waiting.append(link.partition("#")[0])
    assert any(kind[0] == "/leaderboard/ranking" for kind in seen)


def test_empty_pages_say_how_to_fill_them(cli, files, client):
    cli("init")
    boss = client("boss", "coordinator")
    assert all("Upload runs" in read(boss, page).text_content() for page in PAGES)
    cli("add runs runs")
    for page in PAGES:
        [link] = read(boss, page).xpath(
            "//section[@class='empty']//a[contains(., 'Estimate')]/@href"
        )
        assert "unjudged estimates" in read(boss, link).text_content()


@pytest.mark.parametrize(
    ("address", "status"),
    [
        ("/api/scores?m=nope", 400),
        ("/leaderboard?cutoff=-1", 400),
        ("/leaderboard?trec_eval=8", 400),
        ("/leaderboard?resolve=nobody", 400),
        ("/leaderboard?recall=reference", 400),
        ("/curves/curves.svg?run=nope", 404),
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
    go(page, "Leaderboard")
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
    page.get_by_role("link", name="Compare the ticked runs").click()
    expect(page.locator("tbody tr", has_text="R@10")).to_contain_text("+100.0%")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download LaTeX").click()
    assert download.value.suggested_filename == "comparison-current-median-rel1-relative-recall.tex"
    assert "Recall is relative" in download.value.path().read_text(encoding="utf-8")


def lead(page):
    return " ".join(page.find(".//p[@class='lead']").text_content().split())


def headings(page):
    return [[*link.itertext()][-1].strip() for link in page.findall(".//thead//a")]


def test_the_leaderboard_leads_with_its_answer_and_drops_idle_columns(coordinator):
    page = read(coordinator, "/leaderboard?cutoff=2")
    assert lead(page).startswith("good leads 3 runs with precision P@2 = 75.0% and pool-based")
    assert "SetR" in headings(page) and not page.xpath("//main//figure")
    assert "SetR" not in headings(read(coordinator, "/leaderboard"))  # every list is under ten
    assert "SetR" in headings(read(coordinator, "/leaderboard?measure=R@10+SetR"))


def test_typed_measures_take_the_cutoff(coordinator, cli):
    page = read(coordinator, "/leaderboard?measure=P+R+nDCG+AP+P@1&cutoff=2")
    assert headings(page) == ["P@2", "R@2", "nDCG@2", "AP", "P@1"]
    # As in ir_measures, nDCG by itself reads the whole list.
    assert "nDCG@" not in cli("score -m nDCG --cutoff 2 --format csv").stdout


def test_sorting_by_unjudged_puts_the_best_first(coordinator):
    page = read(coordinator, "/leaderboard?measure=Unjudged@2")
    assert (rows(page)[0], rows(page)[-1][-5:]) == ("1 good 0.0%", "25.0%")
    assert page.xpath("//th/@aria-sort") == ["ascending"]


def test_a_comparison_shows_the_one_p_value_that_the_command_gives(coordinator, cli):
    given = json.loads(cli("compare -m AP --format json").stdout)[0]
    for test in ("t", "randomisation"):
        page = read(coordinator, f"/compare?measure=AP&test={test}")
        [row] = page.findall(".//table")[0].findall(".//tbody/tr")
        assert row[5].text == f"{given[f'p_{test}']:.4f}" and len(row) == 7


def test_choices_last_through_sorting_baselines_and_views(campaign, cli, serve, invite, visit):
    cli("release one")
    server = serve()
    page = visit(server, invite("boss", "coordinator"))
    page.goto(f"{server.url}/leaderboard?measure=P@2+AP&release=one")
    page.get_by_label("Choose poor").check()
    page.get_by_role("link", name="AP", exact=True).click()
    page.get_by_label("Choose fair").check()
    page.reload()
    go_to = page.get_by_role("navigation", name="Results").get_by_role
    go_to("link", name="Compare").click()
    for baseline, columns in [("good", ["fair", "good"]), ("poor", ["fair", "poor"])]:
        page.get_by_text("Runs and test").click()
        page.get_by_label("Baseline").select_option(baseline)
        page.get_by_role("button", name="Compare the ticked runs").click()
        expect(page.locator(".head-to-head thead bdi")).to_have_text(columns)
        expect(page.locator(".tick:checked")).to_have_count(2)
    go_to("link", name="Audit").click()
    expect(page.locator(".basis-notes")).to_contain_text("one")
    go_to("link", name="Leaderboard").click()
    expect(page.locator("[aria-sort]")).to_contain_text("AP")
    expect(page.locator(".basis-notes")).to_contain_text("one")
    page.get_by_role("link", name="Precision and recall curves").click()
    expect(page.locator("figure").first).to_contain_text("poor")
    expect(page.locator("figure").first).not_to_contain_text("good")
    page.get_by_label("Choose good").check()
    page.get_by_role("link", name="Draw their curves").click()
    expect(page.locator("figure").first).to_contain_text("good")


def test_the_leaderboard_fits_a_laptop(cli, write, campaign, serve, invite, visit):
    name = "bm25_" * 12
    cli("add runs", write("long", f"1 Q0 u 1 2 {name}\n1 Q0 a 2 1 {name}\n"))
    server = serve()
    page = visit(server, invite("boss", "coordinator"), viewport={"width": 1280, "height": 800})
    page.goto(f"{server.url}/leaderboard?cutoff=1&intervals=1")
    expect(page.locator("thead a")).to_have_count(9)
    assert page.locator(".scroll").evaluate("box => box.scrollWidth <= box.clientWidth")
