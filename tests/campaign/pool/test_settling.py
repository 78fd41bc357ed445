"""Judging until a verdict is settled."""

import json
from itertools import groupby
from pathlib import Path

import pytest

from workbench import Campaign
from workbench.campaign.contents import runs
from workbench.campaign.judging import shortlist
from workbench.campaign.pool import settling
from workbench.forecasting.reports import VerdictRequest

NEW_AND_OLD = VerdictRequest(("new", "old"), judge=True)


@pytest.fixture
def store(contested, open_store):
    return open_store()


@pytest.fixture
def finish(contested, store):
    """Judge what is handed out, and advance the step now and then as a server would."""

    def judge(assessor, answer=None):
        judged = []
        while assessor.next():
            for pair in assessor.next(5):
                assessor.judge(
                    pair, **(answer(pair) if answer else {"grade": contested.grade(pair)})
                )
                judged.append(pair)
            settling.advance(store)
            if progress(store) != "judging":
                break
        return judged

    return judge


def progress(store):
    return settling.active_steps(store)[-1].progress


def verdict():
    with Campaign.open("campaign.db") as campaign:
        return campaign.verdict("new", "old")


def to_go(store):
    return store.value("SELECT total(missing) FROM pairs")


@pytest.mark.parametrize("role", ["assessor", "coordinator"])
def test_one_person_settles_it_alone_whatever_the_overlap(
    contested, cli, store, client, finish, role
):
    cli("settings --overlap 3")
    settling.start(store, NEW_AND_OLD)
    alone = client("kim", role)
    judged = finish(alone)
    assert (verdict().verdict, progress(store)) == ("better", "settled")
    assert (alone.next(), to_go(store)) == ([], 0)
    assert len(set(judged)) == len(judged) < len(contested.top("new", "old")) / 3
    assert set(judged) <= set(contested.top("new", "old"))
    assert len(list(groupby(topic for topic, _ in judged))) < len(judged) / 2
    assert not store.rows("SELECT * FROM assignments")


def test_it_comes_before_the_pool_in_anybodys_topics(contested, cli, store, client, finish):
    cli("pool --depth 15")
    owners = [client(f"owner{number}") for number in range(20)]
    first = [owner.next(1)[0][0] for owner in owners]
    assert len(set(first)) == 20
    store.execute("UPDATE queues SET handed_at = 0")
    step = settling.start(store, NEW_AND_OLD)
    assert set(owners[0].next(99)) <= set(settling.open_pairs(store, step.id))
    assert len({topic for topic, _ in finish(owners[0])}) > 3
    assert verdict().verdict == "better"
    # The pool has lost nothing, and its assessor goes back to their own topic.
    assert store.value("SELECT count(*) FROM pairs WHERE pooled AND picked") == len(
        {pair for run in contested.runs.values() for pair in run.pairs()}
    )
    assert {topic for topic, _ in owners[0].next(99)} == {first[0]}


def test_two_assessors_get_different_pairs_until_a_hold_lapses(store, client, monkeypatch):
    settling.start(store, NEW_AND_OLD)
    held = client("kim").next(99)
    assert held and not set(held) & set(client("lee").next(99))
    monkeypatch.setattr(shortlist, "HOLD_SECONDS", -1)
    assert client("park").next(1) == held[:1]


def test_nothing_names_a_run(store, client):
    settling.start(store, NEW_AND_OLD)
    kim = client("kim")
    shown = kim.get("/api/next").text + kim.get("/judge").text
    assert "verdict" not in shown and '"old"' not in shown
    assert kim.get("/verdict/progress?step=1").status_code == 403


def test_a_script_that_outruns_the_rounds_judges_to_the_end(contested, cli, store, client):
    step = settling.start(store, NEW_AND_OLD)
    assert f"about {step.to_go} judgments to go" in cli("status").stderr
    assert len(client("kim").judge_all(contested.grade)) > 20
    assert (progress(store), verdict().verdict) == ("settled", "better")


def test_grades_that_unsettle_it_bring_more_pairs_at_once(contested, store, client):
    settling.start(store, NEW_AND_OLD)
    kim = client("kim")
    for pair in kim.judge_all(contested.grade):
        kim.judge(pair, grade=1)
    assert (progress(store), verdict().verdict) == ("settled", "undecided")
    assert kim.next()


def test_an_older_fit_does_not_reopen_a_settled_step(contested, store, client):
    step, boss = settling.start(store, NEW_AND_OLD), client("boss", "coordinator")
    for pair in settling.open_pairs(store, step.id):
        boss.judge(pair, 0)

    def undecided_while_a_newer_fit_settles(*_):
        monkeypatch.setattr(settling, "_to_go", lambda *_: 0)
        monkeypatch.setattr(settling, "_is_confirmed", lambda *_: True)
        settling.advance(store)
        return 10

    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr(settling, "_to_go", undecided_while_a_newer_fit_settles)
        settling.advance(store)
    assert progress(store) == "settled" and not settling.open_pairs(store, step.id)


def test_an_older_fit_does_not_take_back_a_newer_round(contested, store, client):
    step, kim = settling.start(store, NEW_AND_OLD), client("kim")
    first = settling.open_pairs(store, step.id)

    def settled_while_kim_goes_on(*_):
        monkeypatch.undo()
        kim.judge_all(contested.grade, most=len(first) + 1)
        monkeypatch.setattr(settling, "_is_confirmed", lambda *_: True)
        return 0

    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr(settling, "_to_go", settled_while_kim_goes_on)
        settling.advance(store)
    assert progress(store) == "judging" and settling.open_pairs(store, step.id)


def test_it_does_not_stop_at_the_first_grade_that_settles_it(contested, store, client):
    settling.start(store, NEW_AND_OLD)
    kim, verdicts = client("kim"), []
    while kim.judge_all(contested.grade, most=1):
        settling.advance(store)
        verdicts.append(verdict().verdict)
    assert verdicts[-1] == verdicts[-11] == "better" and "undecided" in verdicts


def test_a_second_click_changes_nothing(store):
    step = settling.start(store, NEW_AND_OLD)
    pairs = settling.open_pairs(store, step.id)
    again = settling.start(store, VerdictRequest(("old", "new"), "ndcg_cut.10", judge=True))
    assert [again.id] == [step.id] == store.column("SELECT id FROM pool_steps")
    assert settling.open_pairs(store, step.id) == pairs


def test_an_undo_comes_next_and_changed_grades_reopen_it(contested, store, client, finish):
    settling.start(store, NEW_AND_OLD)
    kim = client("kim")
    judged = finish(kim)
    kim.judge(judged[-1], undo=True)
    settling.advance(store)
    assert kim.next()[0] == judged[-1]
    judged += finish(kim)
    assert (progress(store), kim.next()) == ("settled", [])
    for pair in judged[10:]:
        kim.judge(pair, undo=True)
    for pair in judged[:10]:
        kim.judge(pair, 0)
    settling.advance(store)
    assert (progress(store), verdict().verdict) == ("judging", "undecided")


def test_an_answer_on_its_way_when_the_step_stops_is_kept(cli, store, client, exported):
    settling.start(store, NEW_AND_OLD)
    kim = client("kim")
    pair = kim.next()[0]
    assert "paused" in cli("runs --withdraw old").stderr
    assert (kim.next(), to_go(store)) == ([], 0)
    reply = kim.post("/api/judgments", json={"topic_id": pair[0], "doc_id": pair[1], "grade": 2})
    assert (reply.status_code, exported()) == (201, {pair: 2})
    runs.set_withdrawn(store, "old", False)
    settling.advance(store)
    assert progress(store) == "judging" and kim.next() and pair not in kim.next()


def test_withdrawing_the_step_ends_it(cli, store, client):
    settling.start(store, NEW_AND_OLD)
    kim = client("kim")
    assert kim.next() and "judging" in cli("pool --steps").stdout
    cli("pool --withdraw 1")
    assert (kim.next(), to_go(store)) == ([], 0)
    cli("pool --restore 1")
    assert kim.next()


def test_missing_text_and_cannot_judge_do_not_stall_it(contested, cli, store, client, finish):
    cli("add documents", contested.documents(range(6, 60)))
    settling.start(store, NEW_AND_OLD)

    def answer(pair):
        return (
            {"cannot_judge": "garbled"} if pair[1][-1] == "7" else {"grade": contested.grade(pair)}
        )

    numbers = [int(document[1:]) for _, document in finish(client("kim"), answer)]
    assert min(numbers) >= 6 and any(number % 10 == 7 for number in numbers)
    report = verdict()
    assert report.verdict == "better"
    assert "could not judge" in repr(report) and "have text" in repr(report)


def test_a_run_without_text_is_not_taken_for_a_bad_one(contested, cli, store, client, finish):
    cli("add documents", contested.documents([0]))
    settling.start(store, NEW_AND_OLD)
    kim = client("kim")
    finish(kim)
    assert (progress(store), verdict().verdict) == ("waiting for text", "undecided")
    cli("add documents --only pooled", contested.documents(range(60)))
    finish(kim)
    assert verdict().verdict == "better"


def test_identical_documents_are_judged_once(contested, cli, store, client, finish):
    cli("add documents", contested.documents(range(60), lambda number: f"Text {number // 2}"))
    cli("pool --depth 3")
    settling.start(store, NEW_AND_OLD)
    judged = finish(client("kim"))
    assert progress(store) == "settled"
    assert len({(topic, int(document[1:]) // 2) for topic, document in judged}) == len(judged)


def test_a_topic_that_is_given_back_does_not_stall_it(store, client, finish):
    settling.start(store, NEW_AND_OLD)
    kim, declined = client("kim"), set()
    while pairs := kim.next():
        declined.add(pairs[0][0])
        kim.post("/api/give-back", json={"topic_id": pairs[0][0]})
    for _ in range(3):
        settling.advance(store)
    assert not declined & {topic for topic, _ in finish(kim)}
    assert verdict().verdict == "better"


def test_a_leaderboard_keeps_to_its_budget(store, client, finish):
    settling.start(store, VerdictRequest(judge=True, budget=25))
    kim = client("kim")
    assert (len(finish(kim)), progress(store), kim.next()) == (25, "budget spent", [])
    settling.start(store, VerdictRequest(judge=True, budget=28))
    assert len(finish(kim)) == 3


def test_it_works_with_no_server(contested, cli):
    rounds = 0
    while True:
        cli("verdict new old --judge -o next.tsv", fails=verdict().verdict == "undecided")
        if not (pairs := [line.split() for line in Path("next.tsv").read_text().splitlines()]):
            break
        added = cli("add judgments --assessor kim", contested.qrels("grades.txt", pairs))
        rounds += 1
        assert rounds < 10
    assert rounds > 1 and "it is settled" in added.stderr
    assert "new is better than old" in cli("verdict new old --judge").stdout


def test_a_server_carries_it_on_across_a_restart(contested, cli, serve, invite, store):
    cli("verdict new old --judge", fails=True)
    server, token, judged = serve(), invite("kim"), 0
    # The server waits for the worker's next round, so no items means the end.
    while items := json.loads(server.call(token, "/api/next?text=no")[1])["items"]:
        grade = contested.grade((items[0]["topic_id"], items[0]["doc_id"]))
        server.call(token, "/api/judgments", items[0] | {"grade": grade})
        if (judged := judged + 1) == 12:
            server.kill()
            server.start()
    assert progress(store) == "settled"
    assert judged > 20 and verdict().verdict == "better"
