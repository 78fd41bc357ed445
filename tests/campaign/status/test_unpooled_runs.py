"""Runs that come after the pool was built."""

import shlex
import shutil

import pytest
from lxml import html

from tests.support.pages import run_text, text_of
from tests.support.paths import ROOT
from workbench.campaign.pool import refitting, unpooled


@pytest.fixture
def late(open_store):
    return lambda: found.runs if (found := unpooled.find(open_store())) else []


@pytest.fixture
def add(cli, write):
    def add_run(name, documents, team=None, priority=""):
        write("teams.tsv", f"run\tteam\tpriority\n{name}\t{team or name}\t{priority}\n")
        cli("add runs --teams teams.tsv", write(name, run_text(name, *documents)))

    cli("init")
    return add_run


def follow_the_advice(cli):
    command = cli("status").stderr.splitlines()[-1].split("`")[1]
    cli(shlex.join(shlex.split(command)[1:]))
    return command


def test_a_late_run_is_named_and_the_next_step_pools_it(pooled, coordinator, cli, write):
    pooled(topics=1)
    boss = coordinator()
    boss.judge_all()
    assert "Freeze the qrels" in cli("status").stderr
    cli("add runs", write("late", run_text("late", "x", "t1-d1")))
    page = boss.get("/")
    for said in (cli("status").stderr, text_of(page)):
        assert "The pool was built without 1 run: late." in said
        assert "Pool the run “late”." in said
    assert "Pool ✓" not in text_of(page)
    assert boss.get("/api/progress").json["next_step"] == "Pool the run “late”."
    (link,) = html.fromstring(page.text).xpath("//a[contains(@class,'primary')]/@href")
    assert "Add 1 pair to the pool?" in text_of(boss.get(link))
    assert follow_the_advice(cli) == "workbench pool --depth 3"
    assert "late" not in cli("status").stderr


def test_a_run_that_follows_a_pool_file_is_late(add, late, cli, write):
    add("one", "ab")
    cli("add pool", write("pool.tsv", cli("pool one --depth 2").stdout))
    assert late() == []
    add("two", "bc")
    assert late() == ["two"]
    assert follow_the_advice(cli) == "workbench pool --depth 10"
    assert late() == []


def test_a_replaced_run_is_late_again(pooled, cli, client, late):
    pooled(topics=1)
    team = client("north", "team")

    def submit(*documents, replace=""):
        reply = team.post(f"/api/runs?file=best{replace}", data=run_text("best", *documents))
        assert reply.status_code < 300, reply.text

    submit("t1-d1")
    assert late() == ["north/best"]
    cli("pool --depth 3")  # which brings no new pair
    assert late() == []
    submit("t1-d2", replace="&replace=best")
    assert late() == ["north/best"]


def test_a_run_must_be_pooled_as_deep_as_the_others_and_by_a_standing_step(cli, add, late):
    add("a", "abc")
    cli("pool --depth 3")
    add("b", "xyz")
    cli("pool --depth 1")
    assert late() == ["b"]
    cli("pool --depth 4")
    assert late() == []
    cli("pool --withdraw 3")
    assert late() == ["b"]
    cli("runs --withdraw b")
    assert late() == []


def test_a_run_left_out_by_the_limit_for_each_team_is_not_late(cli, add, late):
    add("first", "ab", "north", 1)
    add("second", "cd", "north", 2)
    cli("pool --depth 2 --per-team 1")
    add("third", "ef", "north", 3)
    assert late() == []
    cli("runs --withdraw first")
    assert late() == ["second"]
    assert follow_the_advice(cli) == "workbench pool --depth 2 --per-team 1"
    assert late() == []


@pytest.mark.parametrize(("strategy", "budget"), [("rbp", "12"), ("sample", "2 --candidates 3")])
def test_after_a_budget_the_advice_pools_the_run(cli, add, late, strategy, budget):
    add("a", "abc")
    cli(f"pool --strategy {strategy} --budget 2")
    add("b", "xyz")
    assert follow_the_advice(cli) == f"workbench pool --strategy {strategy} --budget {budget}"
    assert late() == []


def test_an_adaptive_step_takes_in_a_run_until_its_budget_is_spent(
    cli, add, late, client, open_store
):
    add("a", "abcdef")
    cli("pool --strategy hedge --budget 6")
    add("b", "uvwxyz")
    assert late() == []
    refitting.Refitting(open_store()).refit()
    client("ann").judge_all()
    assert late() == []
    add("c", "mno")
    cli("pool --strategy hedge --budget 6")  # which is spent, so it chooses nothing
    assert late() == ["c"]


def test_a_campaign_of_the_first_format_knows_its_late_run(cli, late):
    shutil.copyfile(ROOT / "tests/format_1/campaign.sqlite", "campaign.db")
    assert late() == []
    cli("pool --withdraw 4")  # these two are the steps that were taken after it came
    cli("pool --withdraw 5")
    assert late() == ["late"]
