import pytest


def listed(rows, options=""):
    return [(row["document"], row["state"]) for row in rows(f"disputes {options}")]


def test_those_that_move_the_leaderboard_come_first(two_runs, graded, rows):
    graded(ann="0 3 0 1", bob="0 0 0 0")
    first, second = rows("disputes -m P@1")
    assert (first["document"], first["swaps"], first["shift"]) == ("t1-d4", 1, 1)
    assert (second["answers"], second["swaps"], second["shift"]) == ("ann: 3; bob: 0", 0, 0)


def test_with_no_runs_the_widest_disagreement_comes_first(cli, graded, rows):
    cli("init --scale graded")
    graded(ann="1 3 1 2", bob="0 0 1 0")
    graded("--model", machine="0 0 0 0")
    assert [row["document"] for row in rows("disputes")] == ["t1-d2", "t1-d4", "t1-d1"]


def test_a_decision_overrides_is_reopened_and_is_taken_back(two_runs, graded, cli, rows, exported):
    graded(ann="0", bob="0", cat="1")
    cli("disputes --decide t1 t1-d1 3")
    assert (listed(rows), listed(rows, "--show decided")) == ([], [("t1-d1", "decided")])
    graded(ann="1")
    assert listed(rows) == [("t1-d1", "reopened")]
    assert exported() == {("t1", "t1-d1"): 3}
    cli("disputes --take-back t1 t1-d1")
    assert listed(rows) == [("t1-d1", "disputed")]
    assert exported() == {("t1", "t1-d1"): 1}


def test_cannot_judge_waits_for_the_coordinator(pooled, client, cli, rows, exported):
    pair = pooled()[0]
    client("ann").judge(pair, cannot_judge="garbled")
    assert rows("disputes --show cannot-judge")[0]["answers"] == "ann: cannot judge (garbled)"
    cli("disputes --decide t1 t1-d1 0")
    assert (listed(rows, "--show cannot-judge"), exported()) == ([], {pair: 0})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--decide t1 t1-d1 7", "not on the scale"),
        ("--decide t1 nowhere 1", "not in the pool"),
        ("--decide t1 t1-d1 1 --as ann", "already has the role assessor"),
    ],
)
def test_a_mistaken_decision_changes_nothing(two_runs, graded, cli, rows, options, message):
    graded(ann="0", bob="1")
    assert message in cli(f"disputes {options}", fails=True).stderr
    assert listed(rows) == [("t1-d1", "disputed")]
    assert [row["name"] for row in rows("people")] == ["ann", "bob"]


@pytest.mark.parametrize(("again", "state"), [(0, "decided"), (1, "reopened")])
def test_an_undo_reopens_a_decision_only_if_another_grade_follows(
    pooled, client, cli, rows, again, state
):
    pair, ann = pooled("--scale graded")[0], client("ann")
    ann.judge(pair, 0)
    cli("disputes --decide t1 t1-d1 3")
    ann.judge(pair, undo=True)
    ann.judge(pair, again)
    assert listed(rows) + listed(rows, "--show decided") == [("t1-d1", state)]
