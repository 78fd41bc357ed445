import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from tests.support.browser_steps import go
from workbench import Campaign

TOPICS = ("t", "<b>u")


@pytest.fixture
def judged(cli, write):
    """Three runs of 30 results for each of two topics, with the top 3 pooled and judged."""
    for step in (1, 2, 3):
        lines = (f"{t} Q0 d{r * step} {r} {-r} run{step}\n" for t in TOPICS for r in range(1, 31))
        write(f"runs/{step}", "".join(lines))
    write(
        "qrels", "".join(f"{t} 0 d{n} {int(n < 4)}\n" for t in TOPICS for n in (1, 2, 3, 4, 6, 9))
    )
    for command in ("init", "add runs runs", "pool --depth 3", "add judgments qrels"):
        cli(command)


def pool(cli):
    return {tuple(line.split("\t")) for line in cli("export pool").stdout.splitlines()}


@pytest.mark.parametrize("table", ["findings", "teams", "runs", "topics", "next"])
def test_a_campaign_and_its_files_give_the_same_audit(cli, judged, table):
    options = f"--show {table} --format tsv"
    command = f"audit --details {options}"
    assert cli(command).stdout == cli(f"{command} runs --qrels qrels").stdout


def test_the_next_judgments_are_one_step_that_can_be_withdrawn(cli, judged):
    before = pool(cli)
    rows = json.loads(cli("audit --next 10 --add-next --show next --format json").stdout)
    assert pool(cli) - before == {(row["topic"], row["document"]) for row in rows}
    assert cli("pool --why --format tsv").stdout.count("likeliest to be relevant") == 10
    assert "still to be judged: 10" in cli("audit").stdout

    with Campaign.open("campaign.db") as campaign:
        assert any(
            "10 of them new" in note for note in campaign.audit(next=10, add_next=True).notes
        )
    assert len(pool(cli) - before) == 20
    cli("pool --withdraw 2")
    cli("pool --withdraw 3")
    assert pool(cli) == before


def test_the_charts_are_one_svg_file(cli, judged):
    cli("audit --plot audit.svg")
    assert "Topic <b>u" in ElementTree.fromstring(Path("audit.svg").read_bytes()).itertext()


def test_an_empty_campaign_says_how_to_fill_the_page(cli, client):
    cli("init")
    assert "nothing to audit yet" in cli("audit", fails=True).stderr
    assert "Nothing to audit yet" in client("boss", "coordinator").get("/audit").text


def test_the_page_follows_new_judgments_and_is_for_coordinators(judged, client):
    boss, ann = client("boss", "coordinator"), client("ann")
    assert "It found 6" in boss.get("/audit").text
    assert (
        "<b>u" not in boss.get("/audit", query_string={"topic_id": "<b>u", "show": "topics"}).text
    )
    boss.post("/audit/next", data={"pool_size": 12})
    ann.judge(ann.next()[0], 1)
    assert "It found 7" in boss.get("/audit").text
    assert ann.get("/audit").status_code == ann.post("/audit/next").status_code == 403


def test_sending_the_form_twice_adds_one_step(cli, judged, client):
    boss = client("boss", "coordinator")
    for _ in range(2):
        page = boss.post("/audit/next", data={"pool_size": 12}, follow_redirects=True)
    assert "nothing was added" in page.text
    assert len(json.loads(cli("pool --steps --format json").stdout)) == 2


def test_the_button_adds_the_pairs_in_a_browser(cli, judged, invite, serve, visit):
    page = visit(serve(), invite("boss", "coordinator"))
    go(page, "Audit")
    page.get_by_role("link", name="Find the next judgments").click()
    page.get_by_role("button", name=re.compile("Add 108 pairs")).click()
    expect(page.get_by_role("status")).to_contain_text("108 of them new")
    expect(page.get_by_text("Not yet.")).to_be_visible()
    assert len(pool(cli)) == 120


def test_the_audit_follows_an_adaptive_step_that_has_picked_nothing_yet(cli, judged):
    cli("pool --depth 4")
    assert "still to be judged: 4" in cli("audit").stdout
    cli("pool --strategy hedge --budget 20")
    assert "still to be judged: 28" in cli("audit").stdout
    cli("pool --withdraw 3")
    assert "still to be judged: 4" in cli("audit").stdout
