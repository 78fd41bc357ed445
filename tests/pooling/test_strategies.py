from dataclasses import replace

import pytest

from tests.support.invented_runs import campaign, run
from workbench.errors import WorkbenchError
from workbench.pooling.candidates import Candidates
from workbench.pooling.depth import depth_pool
from workbench.pooling.registry import STRATEGIES, strategy_named

pytestmark = pytest.mark.filterwarnings("error")
every_strategy = pytest.mark.parametrize("name", STRATEGIES)


def picked(name, runs, count, grades=None, **options):
    strategy = STRATEGIES[name](Candidates.of(runs), **options)
    return [pick.document for pick in strategy.choose({"t": count}, {"t": grades or {}})["t"]]


def half_judged():
    runs, grades = campaign()
    pool = depth_pool(runs, 3).documents
    return runs, {topic: {d: grades[topic][d] for d in ids} for topic, ids in pool.items()}


def test_depth_goes_by_best_rank_then_by_how_many_runs_return_it():
    assert picked("depth", [run(t="abc"), run(t="zyb")], 9) == [*"azbyc"]


def test_rbp_and_rrf_weigh_agreement_differently():
    # For rbp, z has 2 × 0.8⁴ = 0.82 against a's 1; for rrf, 2/65 against 1/61.
    runs = [run(t="abcdz"), run(t="efghz")]
    assert picked("rbp", runs, 4) == [*"aezb"]
    assert picked("rrf", runs, 4) == [*"zaeb"]


def test_mtf_stays_on_a_run_until_it_misses_and_reuses_known_grades():
    runs = [run(t="abcd"), run(t="wbyz")]
    assert picked("mtf", runs, 1, {"a": 1, "w": 0, "b": 1}) == ["c"]
    assert picked("mtf", runs, 1, {"a": 0, "w": 1, "b": 1}) == ["y"]


def test_maxmean_credits_every_run_that_returns_the_document():
    # The first run has (1 + 1)/(2 + 2) and the second, whose z lies deep, (1 + 1)/(2 + 1).
    runs = [run(t="zabc"), run(t="wxyz")]
    assert picked("maxmean", runs, 2, {"z": 1, "a": 0}) == [*"wx"]


def test_hedge_shifts_weight_to_the_run_that_was_right():
    # With 8 candidates, ranks 2 to 4 vote 0.67, 0.47 and 0.33; the weights are 1 and 0.1.
    assert picked("hedge", [run(t="abcd"), run(t="wxyz")], 4, {"a": 0, "w": 1}) == [*"xyzb"]


@pytest.mark.parametrize("name", ["mtf", "maxmean", "hedge"])
def test_a_changed_grade_changes_the_picks(name):
    runs = [run(t="abcdef"), run(t="uvwxyz")]
    grades = {"a": 2, "b": 2, "u": 1, "v": 1}
    assert picked(name, runs, 1, grades, relevant_from=2) == ["c"]
    assert picked(name, runs, 1, {d: 3 - g for d, g in grades.items()}, relevant_from=2) == ["w"]


@every_strategy
def test_nothing_in_the_pool_is_picked_again(name):
    pooled = {"a": 1, "w": None, "b": -1, "not a candidate": 1}
    assert sorted(picked(name, [run(t="abc"), run(t="wbx")], 50, pooled)) == [*"cx"]


@every_strategy
@pytest.mark.parametrize("grade", [0, 1, 100, None])
@pytest.mark.parametrize(
    "runs", [[run(t="abcd")], [run(t="abcd")] * 2, [run(t="abcd"), run(u="a")]]
)
def test_one_ranking_and_grades_all_alike(name, grade, runs):
    assert sorted(picked(name, runs, 5, {"a": grade, "b": grade})) == [*"cd"]


@every_strategy
def test_topics_with_nothing_to_give(name):
    strategy = STRATEGIES[name](Candidates.of([run(t="a", u="b")]))
    picks = strategy.choose({"t": 3, "u": 0, "unknown": 3}, {"t": {"a": 1}, "other": {"x": 1}})
    assert picks == {"t": [], "u": [], "unknown": []}
    assert STRATEGIES[name](Candidates.of([])).choose({"t": 1}, {}) == {"t": []}


@every_strategy
def test_the_top_of_every_run_comes_first(name):
    runs, _ = campaign()
    top = depth_pool(runs, 2).documents["t0"]
    picks = STRATEGIES[name](Candidates.of(runs), depth=2).choose({"t0": len(top) + 3}, {})["t0"]
    assert sorted(pick.document for pick in picks[: len(top)]) == top
    assert [pick.reason for pick in picks] == ["depth"] * len(top) + [name] * 3
    assert len({pick.document for pick in picks}) == len(picks)


@every_strategy
def test_picks_follow_from_the_state_alone(name):
    runs, pooled = half_judged()
    wanted = dict.fromkeys(pooled, 7)
    used = STRATEGIES[name](Candidates.of(runs))
    used.choose(wanted, {topic: dict.fromkeys(grades, 1) for topic, grades in pooled.items()})

    renamed = [replace(each, name=f"other{index}") for index, each in enumerate(reversed(runs))]
    backwards = {topic: dict(reversed(pooled[topic].items())) for topic in reversed(pooled)}
    fresh = STRATEGIES[name](Candidates.of(renamed))
    assert fresh.choose(dict.fromkeys(backwards, 7), backwards) == used.choose(wanted, pooled)


def test_runs_are_cut_to_the_candidates():
    candidates = Candidates.of([run(t="abc"), run(t="xay")], 2)
    assert candidates.topics["t"].documents == [*"axb"]


def test_an_unknown_strategy_lists_the_known():
    with pytest.raises(WorkbenchError, match=r"no strategy 'best'; choose from depth, .*learned"):
        strategy_named("best")
