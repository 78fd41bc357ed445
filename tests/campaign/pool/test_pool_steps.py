import pytest

from workbench.campaign.pool import budgets, pool_steps
from workbench.pooling.recipe import Recipe


@pytest.fixture
def two_runs(cli, write):
    cli("init")
    cli("add runs", write("a", "7 Q0 x 1 3 a\n7 Q0 y 2 2 a\n7 Q0 z 3 1 a\n"))
    cli("add runs", write("b", "7 Q0 x 1 3 b\n7 Q0 w 2 2 b\n"))
    return lambda: cli("export pool").stdout.replace("7\t", "").split()


def test_pooling_again_only_adds(two_runs, cli, write):
    assert "4 results in, 3 pairs out, 3 of them new" in cli("pool --depth 2").stderr
    assert "0 of them new" in cli("pool --depth 1").stderr
    cli("add runs", write("late", "7 Q0 v 1 3 late\n"))
    cli("runs --withdraw b")
    assert "1 of them new. The pool now has 4 pairs" in cli("pool --depth 1").stderr
    assert two_runs() == ["v", "w", "x", "y"]


def test_a_dry_run_only_counts(two_runs, cli):
    assert "would have 4 pairs" in cli("pool --depth 9 --dry-run").stderr
    assert two_runs() == []


def test_withdrawing_keeps_what_is_judged_or_another_step_chose(two_runs, cli, client, exported):
    cli("pool --depth 9")
    cli("pool --depth 1")
    ann = client("ann")
    ann.next()
    ann.judge(("7", "y"), 1)
    assert "Took 2" in cli("pool --withdraw 1").stderr
    assert two_runs() == ["x", "y"] and ann.next() == [("7", "x")]
    ann.judge(("7", "z"), 0)  # was on the screen already
    assert exported() == {("7", "y"): 1, ("7", "z"): 0}
    cli("pool --restore 1")
    assert two_runs() == ["w", "x", "y", "z"]


def test_a_pool_made_from_files_can_be_added(two_runs, cli):
    cli("add pool -", stdin=cli("pool a b --depth 2").stdout)
    assert two_runs() == ["w", "x", "y"]


@pytest.mark.parametrize(
    "command",
    [
        "pool --depth 2",
        "pool --strategy rbp --budget 3",
        "pool --strategy hedge --budget 4",
        "pool --strategy sample --budget 3",
        "add pool listed.tsv",
    ],
)
def test_the_same_step_is_not_taken_twice(two_runs, cli, write, open_store, command):
    write("listed.tsv", "7\tx\n")
    cli(command)
    pooled = two_runs()
    said = cli(command).stderr
    assert "No step is needed" in said and "--withdraw" not in said
    assert len(pool_steps.steps(open_store()).rows) == 1 and two_runs() == pooled
    cli("pool --withdraw 1")
    cli(command)
    assert two_runs() == pooled


def test_the_same_step_asked_for_twice_at_once_is_taken_once(two_runs, open_store, monkeypatch):
    slow, quick = open_store(), open_store()
    step, transaction = budgets.step(slow, Recipe(depth=2)), slow.transaction

    def overtaken():
        pool_steps.extend(quick, step)
        return transaction()

    monkeypatch.setattr(slow, "transaction", overtaken)
    assert pool_steps.extend(slow, step).is_needless
    assert len(pool_steps.steps(quick).rows) == 1
