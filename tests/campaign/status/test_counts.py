"""Every page and command gives the same counts, of what stands."""

import json
import shutil

import pytest

from tests.support.campaigns import progress_by_topic
from tests.support.pages import run_text, text_of
from tests.support.paths import ROOT


def figures(cli):
    return {row["figure"]: row["value"] for row in json.loads(cli("status --format json").stdout)}


def planned(cli, options):
    (row,) = json.loads(cli(f"plan --format json {options}").stdout)
    return row["judgments"]


def test_an_undone_grade_is_not_counted_and_leaves_the_scale_free(pooled, coordinator, cli, client):
    pooled()
    boss, ann = coordinator(), client("ann")
    ask = "Choose the scale before judging begins."
    assert ask in text_of(boss.get("/")) and ask in cli("status").stderr
    pair = ann.next()[0]
    ann.judge(pair, 0)
    ann.judge(pair, 1)
    assert figures(cli)["judgments"] == 1 and ask not in text_of(boss.get("/"))
    cli("settings --scale graded", fails=True)
    ann.judge(pair, undo=True)
    reply = boss.get("/api/progress").json
    assert figures(cli)["judgments"] == reply["figures"]["judgments"] == 0
    assert [(one["judged"], one["topics"]) for one in reply["people"]] == [(0, 0), (0, 0)]
    assert ask in text_of(boss.get("/"))
    cli("settings --scale graded")
    ann.judge(pair, 3)
    assert figures(cli)["judgments"] == 1


def test_an_excluded_assessors_grade_still_binds_the_scale(pooled, cli, client):
    pooled()
    client("ann").judge_all(most=1)
    cli("people --exclude ann")
    assert figures(cli)["judgments"] == 0
    assert "grades have been given" in cli("settings --scale graded", fails=True).stderr


def test_the_counts_agree_under_an_overlap_of_two(pooled, coordinator, cli, client, write):
    pooled("--overlap 2", topics=1, documents=5)
    boss = coordinator()
    client("ann").judge_all(most=3)
    client("bob").judge_all(most=1)
    assert figures(cli)["judgments to go"] == planned(cli, "--depth 5") == 10 - 4
    assert boss.get("/api/progress").json["figures"]["judgments_to_go"] == 6
    for page in ("/", "/pool"):
        assert "6 judgments to go" in text_of(boss.get(page))
    assert planned(cli, "--depth 5 --overlap 3") == 15 - 4
    assert planned(cli, "--depth 5 --overlap 1") == 2

    cli("add runs", write("late", run_text("late", "x", "y")))
    cli("add judgments", write("earlier", "t1 0 x 1\n"))
    assert planned(cli, "--depth 5") == 6 + 1 + 2
    cli("pool --depth 5")
    assert figures(cli)["judgments to go"] == 9


def test_the_counts_agree_with_adaptive_steps(pooled, coordinator, cli):
    pooled("--overlap 2", topics=2, documents=20)
    cli("pool --withdraw 1")
    cli("pool --strategy hedge --budget 10")
    size = "24 pairs, 18 of them to be chosen"
    assert size in cli("pool --strategy mtf --budget 12").stderr
    assert size in cli("pool --depth 1 --dry-run").stderr
    boss = coordinator()
    assert "24 pairs, with 48 judgments to go. Of these, 18" in text_of(boss.get("/pool"))
    assert "0 of 24 pooled pairs" in text_of(boss.get("/"))
    assert (figures(cli)["pooled pairs"], figures(cli)["judgments to go"]) == (24, 48)
    assert sum(row["to_come"] for row in json.loads(cli("pool --steps --format json").stdout)) == 18
    assert "Add 6 pairs to" in text_of(boss.get("/pool/count?strategy=hedge&budget=15"))


@pytest.mark.parametrize("figure", ["judgments", "model_labels"])
def test_migrating_counts_judgments_as_deriving_does(write, open_store, figure):
    shutil.copyfile(ROOT / "tests/format_1/campaign.sqlite", "campaign.db")
    store = open_store()
    migrated = [getattr(topic, figure) for topic in progress_by_topic(store)]
    with store.transaction():
        store.mark_many_stale()
    assert any(migrated)
    assert migrated == [getattr(topic, figure) for topic in progress_by_topic(store)]
