import json
from itertools import product

import numpy as np
import pytest
from scipy import stats

import workbench
from workbench.scoring import significance
from workbench.scoring.latex import to_latex
from workbench.tables import Table


def scipy_randomisation(one, other, resamples):
    return stats.permutation_test(
        (one - other,),
        lambda gaps, axis: gaps.mean(axis=axis),
        permutation_type="samples",
        n_resamples=resamples,
        rng=1,
    ).pvalue


def ranked_at(*ranks):
    """A run with the one relevant document of each topic at these ranks."""
    return {
        str(topic): {"hit": -rank, **{f"miss{above}": -above for above in range(1, rank)}}
        for topic, rank in enumerate(ranks)
    }


QRELS = {str(topic): {"hit": 1} for topic in range(8)}
RUNS = {
    "top_1": ranked_at(1, 1, 1, 1, 1, 1, 1, 2),
    "near": ranked_at(1, 1, 1, 1, 1, 2, 2, 1),
    "low": ranked_at(4, 5, 4, 5, 4, 5, 4, 3),
}


def test_real_runs_agree_with_scipy(cli, data):
    folder = data / "campaigns" / "dl19-passage"
    files = [folder / "runs" / f"{run}.gz" for run in ("p_bert", "idst_bert_p1", "TUA1-1")]
    scores = workbench.evaluate(folder / "qrels.txt", files, ["AP", "P@10"])
    command = "compare -m AP -m P@10 --format json --qrels"
    rows = json.loads(cli(command, folder / "qrels.txt", *files).stdout)
    assert len(rows) == 6
    for row in rows:
        one, other = (
            np.array([topic[row["measure"]] for topic in scores.per_topic(run).values()])
            for run in (row["run"], row["against"])
        )
        gaps = one - other
        assert row["p_t"] == pytest.approx(stats.ttest_rel(one, other).pvalue)
        sampled = scipy_randomisation(one, other, 20_000)
        assert row["p_randomisation"] == pytest.approx(sampled, abs=0.025)
        assert row["effect_size"] == pytest.approx(gaps.mean() / stats.tstd(gaps))
        assert (row["wins"], row["ties"], row["losses"]) == tuple(
            map(sum, (gaps > 0, gaps == 0, gaps < 0))
        )


@pytest.mark.parametrize(("seed", "topics"), list(product(range(4), (3, 11))))
def test_few_topics_give_scipys_exact_p_value(seed, topics):
    tenths = np.random.default_rng(seed).integers(0, 11, (2, topics))
    found = significance.randomisation_test(tenths / 10, np.array([0]), np.array([1]), 10_000, 0)
    assert found == pytest.approx(scipy_randomisation(*tenths, np.inf))


def test_holm_by_hand():
    corrected = significance.holm(np.array([0.04, 0.01, 0.03, 0.6, 0.005]))
    assert corrected == pytest.approx([0.09, 0.04, 0.09, 0.6, 0.025])


def test_the_correction_is_over_the_pairs_of_one_measure():
    rows = workbench.compare(QRELS, RUNS, ["RR", "P@1"], baseline="low").differences
    assert [(row.run, row.measure) for row in rows[:2]] == [("top_1", "RR"), ("near", "RR")]
    assert rows[0].p_t_holm == pytest.approx(2 * rows[0].p_t)
    assert rows[0].p_randomisation_holm == 2 * 2 / 2**8


def test_runs_that_never_differ_or_always_differ_alike_have_no_nan():
    runs = {"a": ranked_at(*[1] * 8), "b": ranked_at(*[1] * 8), "c": ranked_at(*[3] * 8)}
    same, constant, _ = json.loads(workbench.compare(QRELS, runs, "RR").table().to_json())
    assert (same["effect_size"], same["p_t"], same["p_randomisation"]) == (0, 1, 1)
    assert (constant["effect_size"], constant["p_t"]) == (None, 0)


def test_latex_marks_the_rows_that_a_run_beats():
    lines = workbench.compare(QRELS, RUNS, "RR").latex().splitlines()
    assert lines[8:11] == [
        r"1 & top\_1 & \textbf{0.9375}$^{3}$ \\",
        r"2 & near & 0.8750$^{3}$ \\",
        r"3 & low & 0.2417 \\",
    ]


def test_latex_marks_the_side_of_a_baseline():
    lines = workbench.compare(QRELS, RUNS, "RR", baseline="near").latex().splitlines()
    assert lines[8:11] == [
        r"1 & near & 0.8750 \\",
        r"2 & top\_1 & \textbf{0.9375} \\",
        r"3 & low & 0.2417$^{\downarrow}$ \\",
    ]


def test_names_stay_text_in_latex():
    drawn = to_latex(Table(["run"], [["[\\input{x}] 5% a&b--c\n"]]), "$")
    assert r"{[}\textbackslash{}input\{x\}] 5\% a\&b-{}-c  \\" in drawn
    assert r"\caption{\$}" in drawn


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("runs/good", "two runs or more"),
        ("runs -m GMAP", "not a mean"),
        ("runs --baseline best", "no run named"),
    ],
)
def test_mistakes_are_explained(cli, files, arguments, message):
    assert message in cli(f"compare --qrels qrels.txt {arguments}", fails=True).stderr


@pytest.mark.parametrize("differing", [12, 20_000])
def test_randomisation_on_very_many_topics_agrees_with_the_sign_test(differing):
    """Where every difference is of one size, swapping is tossing coins."""
    wins = differing // 2 + round(differing**0.5)
    values = np.zeros((2, 30_000))
    values[0, :wins] = values[1, wins:differing] = 0.1
    (found,) = significance.randomisation_test(values, np.array([0]), np.array([1]), 10_000, 0)
    assert found == pytest.approx(stats.binomtest(wins, differing).pvalue, abs=0.01)
