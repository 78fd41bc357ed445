"""Near-copies at the desk."""

import pytest
from playwright.sync_api import expect

from tests.support.near_copies import TEXTS, pool_with_twins, prose, replace_texts

WATER, BREAD = {"t1-d1", "t1-d2"}, {"t1-d3", "t1-d4", "t1-d5"}


def search(assessor):
    assessor.next()
    return assessor.post("/api/near-copies", json={"topic_id": "t1"}).json["found"]


def twins(assessor):
    items = assessor.get("/api/next?limit=50").json["items"]
    return {item["doc_id"]: item["twin"] for item in items if "twin" in item}


def are_together(order, group):
    places = [at for at, (_, doc_id) in enumerate(order) if doc_id in group]
    return len(places) == len(group) == places[-1] - places[0] + 1


@pytest.mark.parametrize("sharing", ["--own-topics", "--share-topics"])
def test_near_copies_come_one_after_another(pooled, cli, write, client, sharing):
    pool_with_twins(pooled, cli, write, documents=80)
    cli(f"settings {sharing}")
    ann = client("ann")
    first = ann.next()[0]
    search(ann)
    order = ann.judge_all()
    assert order[0] == first and len(set(order)) == len(order) == 80
    assert are_together(order, WATER) and are_together(order, BREAD)


def test_a_check_is_dealt_and_shown_like_any_twin(pooled, cli, write, client):
    pool_with_twins(pooled, cli, write, documents=40)
    replace_texts(cli, write, {"known": TEXTS["t1-d1"] + " indeed"})
    cli("add known", write("known.txt", "t1 0 known 3\n"))
    ann, shown = client("ann"), {}
    search(ann)
    order = ann.judge_all(lambda pair: shown.update({pair[1]: twins(ann).get(pair[1])}) or 1)
    assert are_together(order, WATER | {"known"})
    first, *later = (doc_id for _, doc_id in order if doc_id in WATER | {"known"})
    assert shown[first] is None and [shown[one]["judgment"]["grade"] for one in later] == [1, 1]


def test_only_ones_own_grade_of_this_round_is_shown(pooled, cli, write, client):
    pool_with_twins(pooled, cli, write, "--overlap 2", documents=2)
    ann, bo = client("ann"), client("bo")
    assert search(ann) and search(bo)
    first, second = ann.next()
    ann.judge(first, 3)
    cli(f"disputes --decide t1 {second[1]} 0")
    cli(f"disputes --take-back t1 {second[1]}")
    assert twins(ann)[second[1]]["judgment"]["grade"] == 3
    assert twins(bo) == {second[1]: {"doc_id": first[1], "judgment": None}}
    ann.judge(second, 3)
    cli("topics --judge-again t1 --to ann")
    assert [twin["judgment"] for twin in twins(ann).values()] == [None]


def test_differences_need_both_pairs_to_have_been_handed_out(pooled, cli, write, client):
    pool_with_twins(pooled, cli, write, documents=2)
    ann, asked = client("ann"), "/api/differences?topic_id=t1&doc_id=t1-d2&twin_id="
    replace_texts(cli, write, {"unpooled": TEXTS["t1-d1"]})
    ann.next()
    spans = ann.get(asked + "t1-d1").json["differences"]["text"]
    assert [span for span in spans if span[0] != "same"] == [["removed", "not "]]
    assert ann.get(asked + "unpooled").status_code == 404


def test_the_search_follows_replaced_texts_and_pool_steps(pooled, cli, write, client):
    pool_with_twins(pooled, cli, write, documents=2)
    ann = client("ann")
    assert search(ann)
    replace_texts(cli, write, {"t1-d2": prose("new"), "later": prose("new") + " too"})
    assert not search(ann)
    cli("add pool", write("pool.tsv", "t1\tlater\n"))
    assert search(ann)
    ((doc_id, twin),) = twins(ann).items()
    assert {doc_id, twin["doc_id"]} == {"t1-d2", "later"}


def test_the_desk_shows_a_grade_that_is_still_unsent(pooled, cli, write, sit):
    pool_with_twins(pooled, cli, write, documents=2)
    desk = sit()
    page = desk.page
    page.wait_for_function("() => performance.getEntries().some(r => /differences/.test(r.name))")
    expect(page.locator("#twin")).to_be_hidden()
    page.route("**/api/judgments*", lambda route: route.abort())
    desk.press("2")
    desk.expect_text("#twin", r"You gave a near-copy: 2 .*1 difference is marked")
    expect(page.locator("#document-body :is(ins, del)")).to_have_text("not")
    desk.undo()
    expect(page.locator("#twin")).to_be_hidden()
    expect(page.locator("#document-body :is(ins, del)")).to_have_count(0)
    desk.press("3")
    page.on("dialog", lambda dialog: dialog.accept())
    page.reload()
    desk.expect_text("#twin", "You gave a near-copy: 3 ")
    page.unroute("**/api/judgments*")
    desk.wait_until_saved()
    desk.expect_text("#twin", "You gave a near-copy: 3 ")
