import itertools

import ir_measures
import numpy as np
import pytest
from scipy.stats import kendalltau

from tests.support.reference_measures import ir_measure
from workbench.analysis import dispute_effects
from workbench.analysis.grade_resampling import DrawSums, OpenPair, resampled
from workbench.rankings import Qrels, Run
from workbench.scoring.graded import Graded
from workbench.scoring.join import Join
from workbench.scoring.names import parse_measure

random = np.random.default_rng(3)
GRADES = {t: {f"d{n}": int(random.integers(4)) for n in range(8)} for t in "abc"}
RUNS = [
    {t: {f"d{n}": random.random() for n in range(10) if random.random() < 0.8} for t in "abc"}
    for _ in range(6)
]
QRELS = Qrels.from_dict(GRADES)
JOIN = Join.of([Run.from_dict(run, f"r{n}") for n, run in enumerate(RUNS)], QRELS)
GRADED = Graded(JOIN, QRELS.grades)


def reference_means(measure, grades):
    parsed = ir_measure(measure)
    return np.array([ir_measures.calc_aggregate([parsed], grades, run)[parsed] for run in RUNS])


def effects_in_topic_b(measure, pairs, graded=GRADED):
    leaderboard = dispute_effects.Leaderboard(measure, measure.means(graded), 3)
    found = leaderboard.effects(dispute_effects.Changes.of(graded, measure, pairs), len(pairs))
    return list(map(dispute_effects.Effect, *found))


def by_brute_force(before, afters):
    def order(means):
        return np.sign([round(a - b, 10) for a, b in itertools.combinations(means, 2)])

    swaps = max((order(after) != order(before)).sum() for after in afters)
    return pytest.approx((swaps, max(np.ptp(after - before) for after in afters)))


@pytest.mark.parametrize("name", ["nDCG@5", "AP", "P@3", "R@4", "Bpref", "P(judged_only=True)@3"])
def test_a_dispute_has_the_effect_that_scoring_it_all_again_shows(name, monkeypatch):
    monkeypatch.setattr(dispute_effects, "_CELLS_AT_ONCE", 200)
    found = effects_in_topic_b(
        parse_measure(name), [OpenPair([8 + n], [0, 1, 3]) for n in range(8)]
    )
    for n, effect in enumerate(found):
        variants = [GRADES | {"b": GRADES["b"] | {f"d{n}": grade}} for grade in (0, 3)]
        afters = [reference_means(name, variant) for variant in variants]
        assert effect == by_brute_force(reference_means(name, GRADES), afters)
    assert any(effect.swaps for effect in found)


@pytest.mark.parametrize("name", ["gm_map", "num_rel_ret"])
def test_geometric_means_and_sums_and_copies(name):
    measure, rows = parse_measure(name), [9, 12]
    variants = np.tile(QRELS.grades, (2, 1))
    variants[:, rows] = [[0], [3]]
    graded = [Graded(JOIN, grades) for grades in variants]
    (found,) = effects_in_topic_b(measure, [OpenPair(rows, [0, 3])], graded[0])
    assert found == by_brute_force(measure.means(graded[0]), [measure.means(graded[1])])


def test_resampling_takes_each_assessor_as_often_and_tau_equals_scipy():
    measure = parse_measure("AP")
    sums = DrawSums.of(GRADED, measure, [OpenPair([8, 9], [0, 3, 3, 3])], seed=0)
    found = resampled(JOIN.runs, measure, [sums])
    low, high = (
        reference_means("AP", GRADES | {"b": GRADES["b"] | {"d0": grade, "d1": grade}})
        for grade in (0, 3)
    )
    is_high = np.isclose(found.drawn, high).all(axis=1)
    assert np.allclose(found.drawn[~is_high], low)
    assert is_high.mean() == pytest.approx(3 / 4, abs=0.08)
    taus = [kendalltau(found.official, drawn).statistic for drawn in found.drawn]
    assert found.summary()["tau_mean"] == pytest.approx(np.mean(taus))
    assert found.summary()["tau_lowest"] == pytest.approx(min(taus))
    assert min(taus) < 1


def test_ranks_range_until_the_dispute_is_decided(two_runs, graded, cli, rows, statistics):
    def ranges():
        listed = rows("agreement --by run -m RR")
        return {row["run"]: (row["best_rank"], row["worst_rank"]) for row in listed}

    graded(ann="1 0 1 0", bob="0 0 1")
    assert ranges() == {"one": (1, 2), "two": (1, 2)}
    assert statistics("--matters -m RR")["tau_lowest"] == -1
    assert "Of the 4 judged pairs, 1" in cli("agreement --matters").stderr
    cli("disputes --decide t1 t1-d1 0")
    assert ranges() == {"two": (1, 1), "one": (2, 2)}


def test_one_run_has_no_tau(pooled, graded, cli, statistics):
    pooled(topics=1)
    graded(ann="1 0", bob="0 0")
    assert statistics("--matters")["tau_mean"] is None
    assert "needs two runs" in cli("agreement --matters").stderr


def test_a_copy_moves_with_its_original(two_runs, write, cli, graded, rows):
    write("same.jsonl", '{"id": "t1-d2", "text": "Text of t1-d1"}\n')
    cli("add documents same.jsonl --replace")
    graded(ann="1 - 0 0", bob="0 - 0 0")
    assert rows("disputes -m P@2")[0]["shift"] == 1
