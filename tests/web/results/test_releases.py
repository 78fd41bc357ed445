"""The releases' pages, and who may download what."""

import io
import re
import zipfile

import pytest
from playwright.sync_api import expect

MARKUP = '=<b id="x">팀</b>/../"'


@pytest.fixture
def released(pooled, cli, write, judge):
    pooled()
    write("other.txt", "t1 Q0 t1-d2 1 1 two\n")
    cli("add runs other.txt --teams", write("teams.tsv", "run\tteam\ntwo\tsouth\n"))
    judge("ann", "t1 t1-d1 1")
    cli("release first")
    judge("ann", "t1 t1-d2 1")
    cli("release second")


def without_ids(reply):
    """Each form on a page has a random request id, and the language link holds its address."""
    return re.sub('value="[0-9a-f]{16}"|href="/language/[^"]*"', "", reply.text)


def names_in(reply):
    with reply, zipfile.ZipFile(io.BytesIO(reply.data)) as archive:
        return sorted(archive.namelist())


def test_a_search_that_finds_no_difference_does_not_say_that_there_is_none(released, client):
    boss = client("boss", "coordinator")
    found = boss.get("/releases/differences?earlier=first&later=second&find=removed").text
    assert "0 found" in found and "No differences" not in found
    assert "No differences" in boss.get("/releases/differences?earlier=first&later=first").text


def test_a_team_gets_only_published_releases(released, cli, client):
    team = client("south", "team")
    urls = ["/api/qrels", "/downloads/qrels", "/downloads/pack"]
    assert [team.get(url).status_code for url in urls] == [404] * 3
    cli("release first --publish")
    assert team.get("/api/qrels").text == team.get("/downloads/qrels").text == "t1 0 t1-d1 1\n"
    for url in urls:
        for query in ("release=second", "release=first&residual=second"):
            hidden = team.get(f"{url}?{query}")
            assert hidden.status_code == 404
            assert without_ids(hidden) == without_ids(team.get(f"{url}?release=never"))
        assert team.get(f"{url}?resolve=ann").status_code == 400
    assert team.get("/api/qrels?format=sampled").status_code == 403
    cli("release first --unpublish")
    assert team.get("/api/qrels?release=first").status_code == 404


def test_a_team_gets_only_its_own_pack(released, cli, client):
    cli("release second --publish")
    team, boss = client("south", "team"), client("boss", "coordinator")
    files = ["README.txt", "best-median-worst.csv", "qrels.txt", "runs/two.txt", "scores/two.txt"]
    assert names_in(team.get("/downloads/pack?release=second")) == [f"south/{f}" for f in files]
    assert team.get("/downloads/pack?team=one").status_code == 403
    assert client("west", "team").get("/downloads/pack").status_code == 404
    assert {name.split("/")[0] for name in names_in(boss.get("/downloads/pack"))} == {
        "one",
        "south",
    }


@pytest.mark.parametrize(
    ("url", "command"),
    [
        ("qrels?format=json&resolve=ann&binary=1", "qrels --format json --resolve ann --binary"),
        ("qrels?format=tsv&residual=first", "qrels --format tsv --residual first"),
        ("judgments?format=csv&anonymous=1", "judgments --format csv --anonymous"),
        ("topics?format=csv", "topics --format csv"),
        ("pool", "pool"),
    ],
)
def test_a_download_is_what_the_command_writes(released, cli, client, url, command):
    reply = client("boss", "coordinator").get(f"/downloads/{url}")
    assert reply.headers["Content-Disposition"].startswith("attachment")
    assert reply.data == cli(f"export {command}").stdout_bytes
    assert reply.text.startswith("\ufeff") == ("csv" in url)


def test_an_empty_campaign_says_how_to_begin(cli, client):
    cli("init")
    boss = client("boss", "coordinator")
    assert "Nothing to release yet" in boss.get("/releases").text
    assert "no runs to score" in boss.get("/downloads/pack").text


def test_a_refused_form_keeps_what_was_chosen(released, judge, client):
    judge("bob", "t1 t1-d1 1")
    form = {"name": "first", "resolve": "lenient", "leave_out": "t2"}
    reply = client("boss", "coordinator").post("/releases", data=form)
    assert reply.status_code == 400
    assert all(part in reply.text for part in ("never changes", '"lenient" selected', "checked"))


def test_from_freezing_to_a_trace_with_markup_in_names(pooled, judge, cli, serve, invite, visit):
    pooled(documents=1)
    judge(MARKUP, "t1 t1-d1 0")
    cli("release first")
    judge(MARKUP, "t1 t1-d1 1")
    page = visit(serve(), invite("boss", "coordinator"))
    invite("red", "team")
    page.get_by_role("link", name="Releases", exact=True).click()
    expect(page.get_by_text("1 topic is unfinished")).to_be_visible()
    page.get_by_label("Leave out every unfinished topic").check()
    page.get_by_label("Name", exact=True).fill(MARKUP)
    page.get_by_role("button", name="Freeze").click()
    expect(page.locator("h1")).to_have_text(f"Release {MARKUP}")
    expect(page.get_by_text("It leaves out 1 unfinished topic")).to_be_visible()
    page.get_by_role("button", name="Publish to teams").click()
    expect(page.get_by_role("button", name="Stop publishing")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download packs").click()
    assert download.value.suggested_filename == "packs-b_id_x_팀_b-rel1.zip"
    page.get_by_role("button", name="List them").click()
    expect(page.locator("#x")).to_have_count(0)
    page.get_by_role("link", name="1 Relevant").click()
    expect(page.get_by_text(f"is the grade given by {MARKUP}")).to_be_visible()
    expect(page.locator("#x")).to_have_count(0)
