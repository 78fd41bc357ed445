"""Freezing, publishing, comparing and tracing releases."""

import hashlib
import json
import os
import sqlite3
import subprocess

import pytest

from tests.support.servers import WORKBENCH
from workbench.campaign.contents import people
from workbench.campaign.judging import saving
from workbench.campaign.qrels import releases
from workbench.records import Judgment, Purpose

FINISHED = {("t1", "t1-d1"): 2, ("t1", "t1-d2"): 0}


@pytest.fixture
def half_done(pooled, judge):
    """Topic t1 is finished, t2 has a dispute, and t3 has a pair to go."""
    pooled("--scale graded", topics=3, documents=2)
    judge("ann", "t1 t1-d1 2", "t1 t1-d2 0", "t2 t2-d1 3", "t2 t2-d2 1", "t3 t3-d1 1")
    judge("bob", "t2 t2-d1 1")
    judge("cho", "t2 t2-d1 0")


def rows(cli, command):
    return json.loads(cli(f"release {command} --format json").stdout)


def test_with_no_terminal_everything_judged_is_frozen(half_done, cli, exported, open_store):
    said = cli("release first").stderr
    assert "2 unfinished topics (1 judgment to go and 1 open dispute)" in said
    assert exported("--release first") == exported() and len(exported()) == 5
    (listed,) = rows(cli, "")
    text = cli("export qrels --release first").stdout
    assert listed["checksum"] == hashlib.sha256(text.encode()).hexdigest()
    assert [listed[name] for name in ("rule", "topics", "pairs", "relevant")] == ["median", 3, 5, 4]
    recorded = releases.named(open_store(), "first").unfinished
    assert recorded == (("t2", 0, 1, False), ("t3", 1, 0, False))


@pytest.mark.parametrize("flags", ["--leave-out-unfinished", "--leave-out t2 --leave-out t3"])
def test_unfinished_topics_can_be_left_out(half_done, cli, exported, flags):
    cli(f"release first {flags}")
    assert exported("--release first") == FINISHED
    assert "leaves out 2 unfinished topics" in cli("release first --show").stderr


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(("answer", "pairs"), [(b"y\n", 2), (b"n\n", 5)])
def test_a_terminal_is_asked(half_done, exported, answer, pairs):
    ours, theirs = os.openpty()
    os.write(ours, answer)
    command = [*WORKBENCH, "release", "first"]
    subprocess.run(command, stdin=theirs, stderr=theirs, check=True, timeout=60)
    os.close(theirs)
    os.close(ours)
    assert len(exported("--release first")) == pairs


def test_a_release_outlasts_every_change(half_done, cli, judge, exported):
    cli("release first")
    frozen = {flag: exported(f"--release first {flag}") for flag in ("", "--binary")}
    judge("ann", "t1 t1-d1 0", "t3 t3-d2 3")
    cli("settings --relevant-from 3")
    cli("topics --drop t2")
    assert {flag: exported(f"--release first {flag}") for flag in frozen} == frozen
    assert "never changes" in cli("release first", fails=True).stderr


@pytest.mark.parametrize(
    "sql",
    [
        "UPDATE releases SET rule = 'lenient'",
        "DELETE FROM releases",
        "INSERT OR REPLACE INTO releases SELECT * FROM releases",
        "UPDATE release_topic_rows SET grades = '{}'",
        "DELETE FROM release_topic_rows",
        "INSERT INTO release_topic_rows VALUES ('first', 'new', NULL, NULL, '{}', '{}')",
        "INSERT OR REPLACE INTO release_topic_rows SELECT * FROM release_topic_rows",
        "UPDATE release_runs SET team = 'other'",
        "DELETE FROM release_runs",
        "INSERT OR REPLACE INTO release_runs SELECT * FROM release_runs",
        "INSERT INTO release_samples VALUES ('first', 1)",
    ],
)
def test_the_file_itself_refuses_a_change(half_done, cli, open_store, sql):
    cli("release first")
    with pytest.raises(sqlite3.IntegrityError, match="never changes"):
        open_store().execute(sql)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("release ' '", "cannot name a release"),
        ("release a --leave-out t9", "no topic 't9'"),
        ("release a --leave-out t1 --leave-out-unfinished", "no judged pair"),
        ("release a --resolve nobody", "neither a rule"),
        ("release a --publish", "no release 'a'"),
        ("release a --show --publish", "one at a time"),
        ("export qrels --release a --resolve lenient", "a release or a rule"),
    ],
)
def test_refusals_freeze_nothing(half_done, cli, command, message):
    assert message in cli(command, fails=True).stderr
    assert rows(cli, "") == []


def test_differences(half_done, cli, judge):
    cli("release first")
    judge("ann", "t3 t3-d2 3")
    cli("release second --resolve lenient --leave-out t1")
    assert [list(row.values()) for row in rows(cli, "second --diff first")] == [
        ["t1", "t1-d1", 2, None, "removed"],
        ["t1", "t1-d2", 0, None, "removed"],
        ["t2", "t2-d1", 1, 3, "changed"],
        ["t3", "t3-d2", None, 3, "added"],
    ]


def test_a_trace_shows_the_judgments_as_they_stood(half_done, cli, judge, open_store):
    def trace(name):
        found = rows(cli, f"{name} --trace t2 t2-d1")
        return [(row["assessor"], row["grade"], row["part"]) for row in found]

    store = open_store()
    judge("ann", "t2 t2-d1 2")
    people.set_excluded(store, "cho", True)
    cli("release first")
    people.set_excluded(store, "cho", False)
    people.invite(store, "boss", people.Role.COORDINATOR)
    decision = Judgment("t2", "t2-d1", 3, purpose=Purpose.ADJUDICATION)
    saving.save(store, people.named(store, "boss"), decision)
    cli("release second")
    assert trace("first") == [
        ("ann", 3, "did not count"),
        ("bob", 1, "counted"),
        ("cho", 0, "did not count"),
        ("ann", 2, "counted"),
        ("boss", 3, "after the release"),
    ]
    assert [row for row in trace("second") if row[2] == "counted"] == [("boss", 3, "counted")]
    assert "the decision of boss" in cli("release second --trace t2 t2-d1").stderr
    assert "has no line" in cli("release first --trace t3 t3-d2", fails=True).stderr


def test_a_carried_grade_is_traced_to_its_original(pooled, cli, write, judge):
    pooled(topics=1, documents=2)
    cli("add documents --replace", write("same.jsonl", '{"id": "t1-d2", "text": "Text of t1-d1"}'))
    judge("ann", "t1 t1-d1 1")
    cli("release first")
    judge("bob", "t1 t1-d2 0")
    traced = cli("release first --trace t1 t1-d2 --format json")
    assert "given by ann, carried from its copy t1-d1" in traced.stderr
    parts = [(row["document"], row["part"]) for row in json.loads(traced.stdout)]
    assert parts == [("t1-d1", "counted"), ("t1-d2", "after the release")]


def test_publishing_closes_submissions(pooled, client, cli):
    pooled()
    client("ann").judge_all()
    cli("release final")
    assert "submissions\topen" in cli("settings --format tsv").stdout
    cli("release final --publish")
    assert "submissions\tclosed" in cli("settings --format tsv").stdout


def test_work_that_is_not_left_is_not_named():
    disputed, unjudged = (releases.Unfinished("t", *left, False) for left in [(0, 2), (3, 0)])
    assert releases.open_work([disputed]) == "1 unfinished topic (2 open disputes)"
    assert releases.open_work([unjudged]) == "1 unfinished topic (3 judgments to go)"
    assert releases.open_work([releases.Unfinished("t", 0, 0, True)]) == "1 topic"
