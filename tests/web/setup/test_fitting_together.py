"""Scoring where runs, qrels and histories come from different hands."""

import pytest

import workbench
from workbench.errors import WorkbenchError

RUN = "4 Q0 81 1 9.5 mine\n4 Q0 82 2 7 mine\n"
AS_FLOATS = "qid,docno,label\n4,81.0,1\n"


def test_ids_that_differ_in_spelling_are_an_error(cli, write):
    run, qrels = write("run", RUN), write("qrels", AS_FLOATS)
    said = "the run has '81' where the qrels have '81.0'"
    assert said in cli("score run --qrels qrels", fails=True).stderr
    with pytest.raises(WorkbenchError, match=said):
        workbench.evaluate(qrels=qrels, runs=run)
    for command in ("init", "add runs run", "add judgments qrels"):
        cli(command)
    assert said in cli("score", fails=True).stderr


@pytest.mark.parametrize(
    "command", ["audit", "estimate --budget 9", "replay --budget 2", "pool --depth 2"]
)
def test_also_in_the_other_commands_that_grade_runs(cli, write, command):
    said = cli(command, write("run", RUN), "--qrels", write("qrels", AS_FLOATS), fails=True).stderr
    assert "the run has '81' where the qrels have '81.0'" in said


@pytest.mark.parametrize("command", ["audit", "replay --budget 2"])
def test_they_name_a_run_that_found_nothing(cli, write, command):
    runs = write("run", RUN), write("other", "4 Q0 lamp-9 1 1 other\n")
    said = cli(command, *runs, "--qrels", write("qrels", "4 0 lamp-9 1\n")).stderr
    assert "mine found nothing, since no document id is in both" in said


def test_a_run_that_found_nothing_scores_zero_with_a_note(cli, write):
    write("run", RUN)
    write("qrels", "4 0 lamp-9 1\n")
    result = cli("score run --qrels qrels -m AP --format tsv")
    assert result.stdout.endswith("AP\t0.0000\n")
    assert "the run (such as '81') and the qrels (such as 'lamp-9')" in result.stderr


def test_one_misspelt_run_leaves_the_leaderboard_standing(cli, write, coordinator):
    write("runs/a", RUN)
    write("runs/b", "4 Q0 081 1 1 padded\n")
    write("qrels", "4 0 81 1\n")
    boss = coordinator()
    for command in ("add runs runs", "add judgments qrels"):
        cli(command)
    assert "padded found nothing, since no document id is in both" in boss.get("/leaderboard").text


def test_histories_can_be_left_out_of_scores(cli, write, coordinator):
    write("run", RUN)
    write("qrels", "4 0 82 1\n")
    write("bought.csv", "user,item,date\n4,81,May\n")
    without = cli("score run --qrels qrels --without bought.csv -m RR --format tsv")
    assert without.stdout.endswith("RR\t1.0000\n")
    boss = coordinator()
    for command in ("add runs run", "add judgments qrels", "add histories bought.csv"):
        cli(command)
    page = boss.get("/leaderboard?measure=RR").text
    assert 'name="without_histories"' in page
    assert "0.500" in page
    assert "0.500" not in boss.get("/leaderboard?measure=RR&without_histories=1").text
