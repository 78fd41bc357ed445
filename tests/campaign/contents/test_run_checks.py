"""Runs whose ids do not fit: what the team is told, what the coordinator sees, what is pooled."""

import json

import pytest

from tests.support.pages import run_text, text_of


def submit(team, text):
    reply = team.post("/api/runs", data=text)
    assert reply.status_code == 201, reply.json
    return " ".join(problem["what"] for problem in reply.json["problems"])


def test_wrong_document_ids_are_told_to_the_team_and_the_coordinator(pooled, client, cli):
    pooled(topics=1)
    assert "no document id is in both" in submit(client("red", "team"), run_text("x", "T1-D1"))
    assert "red/x: warning: no document id is in both" in cli("runs").stderr
    assert "do not fit the campaign: red/x. (`workbench runs`)" in cli("status").stderr
    page = text_of(client("boss", "coordinator").get("/runs"))
    assert "red/x ids do not fit" in page and "'T1-D1'" in page


@pytest.mark.parametrize(
    ("texts", "option", "is_told"),
    [("a\tA\nz\tZ\n", "", True), ("a\tA\n", "", False), ("a\tA\nz\tZ\n", "--only pooled", False)],
)
def test_documents_that_follow_the_runs_tell_a_team_nothing(
    cli, write, client, texts, option, is_told
):
    cli("init")
    cli("add runs", write("rival.txt", run_text("rival", "a")))
    cli("pool --depth 1")
    cli(f"add documents {option}", write("texts.tsv", texts))
    assert bool(submit(client("red", "team"), run_text("x", "q"))) == is_told
    assert "red/x: warning: no document id" in cli("runs").stderr


def test_a_run_is_checked_against_what_comes_after_it(cli, write, client):
    cli("init")
    red = client("red", "team")
    for tag, documents in {"one": "ab", "two": "ba", "odd": "AB"}.items():
        submit(red, run_text(tag, *documents))
    (warning,) = cli("runs --format tsv").stderr.splitlines()
    assert warning.startswith("red/odd: warning: no document id is in both its top results")
    cli("add documents", write("texts.tsv", "A\tSome words\n"))
    warnings = cli("runs --format tsv").stderr.splitlines()
    assert [line[:7] for line in warnings] == ["red/one", "red/two"]
    cli("add topics", write("topics.tsv", "T1\tTides\n"))
    assert cli("runs").stderr.count("no topic id is in both") == 3


def test_a_teams_unknown_topics_stay_out_of_the_pool_until_they_are_added(
    pooled, client, cli, write
):
    def pooled_topics():
        cli("pool --depth 3")
        return [row["topic"] for row in json.loads(cli("topics --format json").stdout)]

    pooled(topics=1)
    submit(client("red", "team"), run_text("x", "t1-d1") + run_text("x", "t1-d1", topic="T2"))
    assert "the pool leaves out its 1 unknown topic, such as 'T2'" in cli("runs").stderr
    cli("pool --strategy rbp --budget 3")
    assert pooled_topics() == ["t1"]
    cli("add topics", write("more.tsv", "T2\tLate\n"))
    assert pooled_topics() == ["T2", "t1"]
    assert "T2\tt1-d1" in cli("pool --why --format tsv").stdout


def test_and_leave_it_if_they_were_pooled_before_there_were_topics(client, cli, write):
    def pooled():
        return [line.split("\t")[0] for line in cli("export pool").stdout.splitlines()]

    cli("init")
    submit(client("red", "team"), run_text("x", "a") + run_text("x", "a", topic="T2"))
    cli("pool --depth 1")
    assert "Dropped 1 pooled topic" in cli("add topics", write("one.tsv", "t1\tTides\n")).stderr
    assert pooled() == ["t1"]
    said = cli("status").stderr
    assert "do not fit the campaign: red/x" in said and "missing topics" not in said
    cli("add topics", write("two.tsv", "T2\tLate\n"))
    assert pooled() == ["T2", "t1"]
    for expected in (["t1"], ["T2", "t1"]):
        latest = json.loads(cli("imports --format json").stdout)[0]["import"]
        cli(f"imports --take-back {latest}")
        assert pooled() == expected


def test_the_checkers_warnings_are_kept_until_the_run_is_withdrawn(cli, client):
    cli("init")
    assert "tied" in (said := submit(client("red", "team"), "1 Q0 a 1 5 x\n1 Q0 b 2 5 x\n"))
    assert said in cli("runs").stderr
    assert said in text_of(client("boss", "coordinator").get("/runs"))
    assert cli("runs --withdraw red/x --format tsv").stderr == ""
