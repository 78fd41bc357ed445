"""The coordinator's list of near-copies."""

import pytest

from tests.support.near_copies import TEXTS, pool_with_twins, replace_texts
from tests.support.pages import form_of, text_of, upload

LIST = "/near-copies"


@pytest.fixture
def boss(pooled, cli, write, coordinator):
    pool_with_twins(pooled, cli, write)
    return coordinator()


def bread_form(boss):
    return form_of(boss.get(LIST), "//form[input[@name='version']][input[@value='t1-d3']]")


def conflicting(cli):
    lines = cli("disputes --show near-copies --format tsv").stdout.splitlines()[1:]
    return [line.split("\t")[1] for line in lines]


def test_a_conflict_ends_when_the_grades_agree_or_are_all_decided(boss, cli, write, exported):
    grades = "t1 0 t1-d1 0\nt1 0 t1-d2 3\nt1 0 t1-d3 1\nt1 0 t1-d4 2\n"
    cli("add judgments", write("qrels", grades))
    assert conflicting(cli) == list(TEXTS)
    row = form_of(boss.get(LIST), "//form[input[@name='seen']][input[@value='t1-d4']]")
    assert boss.post(LIST, data=row | {"grade": "1"}).location == LIST
    assert "2 groups of near-copies, 1 with conflicting grades" in text_of(boss.get(LIST))
    cli("disputes --decide t1 t1-d1 0")
    assert conflicting(cli) == ["t1-d1", "t1-d2"]
    cli("disputes --decide t1 t1-d2 3")
    assert conflicting(cli) == [] and ("t1", "t1-d5") not in exported()


def test_an_accepted_group_shares_a_grade_until_that_is_stopped(boss, cli, client, exported):
    form = bread_form(boss)
    for _ in range(2):
        boss.post("/near-copies/share", data=form | {"request_id": ""})
    ann = client("ann")
    assert len(ann.judge_all()) == 3 and len(exported()) == 5
    cli("release one")
    assert "Stop sharing" in text_of(boss.get(LIST))
    boss.post("/near-copies/stop-sharing", data=bread_form(boss))
    assert len(exported()) == 3 and len(exported("--release one")) == 5
    assert len(ann.judge_all()) == 2


def test_no_grade_is_shared_between_texts_that_were_not_seen(boss, cli, write, client):
    old_tab = bread_form(boss)
    boss.post("/near-copies/share", data=bread_form(boss))
    replace_texts(cli, write, {"t1-d4": TEXTS["t1-d4"] + " not"})
    refused = boss.post("/near-copies/share", data=old_tab, follow_redirects=True)
    assert "Nothing was shared" in text_of(refused)
    assert len(client("ann").judge_all()) == 5


def test_classes_can_be_uploaded(boss, client):
    classes = {"classes.csv": "class,document\na,t1-d1\na,t1-d2\nb,unpooled\n"}
    assert upload(boss, "classes", classes, only="pooled")[1][0] == "Added 2 class members."
    assert len(client("ann").judge_all()) == 4


def test_listing_the_conflicts_keeps_what_its_search_found(boss, cli, open_store):
    conflicting(cli)
    assert open_store().column("SELECT doc_id FROM near_copies") == list(TEXTS)


def test_the_disputes_page_leads_here_when_asked_for_near_copies(boss):
    assert boss.get("/disputes?show=near-copies").location == LIST
