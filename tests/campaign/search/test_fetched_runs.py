"""`fetch` into a campaign."""

import json
import time
from pathlib import Path

import pytest

from tests.support.engines import Reply
from workbench.campaign.contents import documents, runs
from workbench.records import Document


@pytest.fixture
def store(cli, shop, open_store):
    cli("init")
    cli("add topics topics.tsv")
    return open_store()


def ranking(store, name, topic="t1"):
    return list(runs.load_one(store, runs.named(store, name)).to_dict()[topic])


def test_the_run_and_its_texts_are_stored_with_when_and_how(cli, shop, store):
    before = time.time()
    assert "Added the run 'live'." in cli("fetch shop.toml --name live --depth 2").stderr
    (run,) = runs.listing(store)
    assert before <= run.added_at <= time.time()
    assert run.fetched_from == f"json {shop.url}/find?q={{query}}, to depth 2"
    assert ranking(store, "live") == ["a", "b"]
    assert documents.get(store, "d") == Document("d", "Text of d", "Item d")
    assert documents.count(store) == 3 and documents.follow_runs(store)
    (row,) = json.loads(cli("runs --format json").stdout)
    assert row["fetched_from"] == run.fetched_from


def test_no_secret_reaches_the_campaign_file(cli, shop, store, write, monkeypatch):
    monkeypatch.setenv("KEY", "hunter2")
    url = shop.url.replace("//", "//me:swordfish@")
    headers = "headers = {A = '${KEY}', B = 'opensesame'}"
    write("e.toml", f"kind = 'json'\nurl = '{url}?k=${{KEY}}&q={{query}}'\nhits = '@'\n{headers}")
    said = cli("fetch e.toml").output.encode()
    stored = b"".join(path.read_bytes() for path in Path().glob("campaign.db*"))
    assert b"k=${KEY}" in stored
    assert [one for one in (b"hunter2", b"swordfish", b"opensesame") if one in stored + said] == []


def test_a_failed_fetch_stores_nothing(cli, shop, store):
    whole = shop.answer
    shop.answer = lambda got: Reply(b"", 500) if got.parameters["q"] == ["hat"] else whole(got)
    before = list(store.connection.iterdump())
    cli("fetch shop.toml", fails=True)
    assert list(store.connection.iterdump()) == before


def test_the_texts_are_not_stored_unless_the_run_is(cli, shop, store):
    with store.transaction():
        store.execute(
            "CREATE TRIGGER fault BEFORE UPDATE ON run_rows BEGIN SELECT RAISE(ABORT, 'no'); END"
        )
    with pytest.raises(Exception, match=r"^no$"):
        cli("fetch shop.toml")
    assert (documents.count(store), runs.listing(store)) == (0, [])


def test_fetching_again_keeps_each_earlier_run_under_its_date(cli, shop, store, write):
    cli("fetch shop.toml")
    day = time.strftime("%Y-%m-%d", time.gmtime(runs.named(store, "shop").added_at))
    assert "The run 'shop' is unchanged." in cli("fetch shop.toml").stderr
    cli("add judgments", write("qrels", "t1 0 a 1\n"))
    cli("release first")
    for order in ("bac", "cab"):
        shop.rankings["red shoes"] = list(order)
        cli("fetch shop.toml")
    assert {
        run.name: ("".join(ranking(store, run.name)), run.team) for run in runs.listing(store)
    } == {
        f"shop@{day}": ("abc", "shop"),
        f"shop@{day}.2": ("bac", "shop"),
        "shop": ("cab", "shop"),
    }
    (released,) = runs.listing(store, release="first")
    assert (released.name, released.id) == ("shop", runs.named(store, f"shop@{day}").id)


def test_the_name_of_a_run_from_a_file_is_refused_before_any_query(cli, shop, store, write):
    cli("add runs", write("run.txt", "t1 Q0 a 1 1 shop\n"))
    assert "came from a file" in cli("fetch shop.toml", fails=True).stderr
    assert not shop.received


def test_dropped_topics_are_not_sent(cli, shop, store):
    cli("topics --drop t1")
    cli("fetch shop.toml")
    assert [one.parameters["q"] for one in shop.received] == [["hat"]]
    cli("topics --drop t2")
    assert "no topics to search for" in cli("fetch shop.toml", fails=True).stderr


def test_what_the_engine_leaves_out_of_a_document_stays(cli, shop, store, write):
    cli("add documents", write("d.csv", "id,title,text,colour\na,Old,Whole text,red\nb,B,Of b,\n"))
    shop.answer = lambda _: [{"id": "a", "title": "New", "size": 7}, {"id": "b"}, {"id": "c"}]
    cli("fetch shop.toml")
    assert documents.get(store, "a") == Document(
        "a", "Whole text", "New", fields={"colour": "red", "size": "7"}
    )
    assert documents.get(store, "b") == Document("b", "Of b", "B")
    assert documents.count(store) == 2


def test_the_run_and_the_texts_can_each_be_taken_back(cli, shop, store):
    cli("fetch shop.toml")
    of_run, of_texts, _ = json.loads(cli("imports --format json").stdout)
    cli(f"imports --take-back {of_run['import']}")
    assert (documents.count(store), runs.listing(store)) == (4, [])
    cli(f"imports --take-back {of_texts['import']}")
    assert documents.count(store) == 0
