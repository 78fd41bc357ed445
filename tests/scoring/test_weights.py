"""Means and tests that are weighted by a query log's counts."""

import numpy as np
import pytest
from scipy import stats

import workbench

COUNTS = {"a": 5, "b": 3, "c": 2, "d": 2, "e": 0}
RANKS = {"new": [1, 1, 2, 4, 1], "old": [2, 4, 1, 5, 2]}
QRELS = {topic: {"hit": 1} for topic in COUNTS}
RUNS = {
    name: {
        topic: {"hit": 0.0} | {f"miss{n}": 1.0 for n in range(rank - 1)}
        for topic, rank in zip(COUNTS, ranks, strict=True)
    }
    for name, ranks in RANKS.items()
}
NEW = (5 + 3 + 2 / 2 + 2 / 4) / 12


def test_means_are_weighted_and_counts_are_not():
    scores = workbench.evaluate(QRELS, RUNS, ["RR", "NumRel", "gm_map"], weights=COUNTS)
    assert scores.mean("RR", "new") == pytest.approx(NEW)
    assert scores.table().rows[0][3] == pytest.approx(NEW)
    assert scores.mean("NumRel", "new") == 5
    expected = stats.gmean(1 / np.array(RANKS["new"]), weights=list(COUNTS.values()))
    assert scores.mean("gm_map", "new") == pytest.approx(expected)
    assert "weighted" in scores.notes[0] and "1 topic with no count" in scores.notes[0]


def test_equal_weights_change_nothing():
    for call, more in ((workbench.evaluate, {"intervals": True}), (workbench.compare, {})):
        weighted = call(QRELS, RUNS, weights=dict.fromkeys(COUNTS, 7)).table(**more)
        assert weighted.to_tsv() == call(QRELS, RUNS).table(**more).to_tsv()


def test_the_tests_are_scipys_on_weighted_scores():
    new, old = (np.array([5, 3, 2, 2]) / RANKS[name][:4] for name in RANKS)
    (found,) = workbench.compare(QRELS, RUNS, "RR", weights=COUNTS).differences
    assert found.difference == pytest.approx((new - old).sum() / 12)
    assert found.p_t == pytest.approx(stats.ttest_rel(new, old).pvalue)
    swaps = stats.permutation_test((new - old,), np.mean, permutation_type="samples")
    assert found.p_randomisation == pytest.approx(swaps.pvalue)


@pytest.mark.parametrize("weights", [{"z": 1}, {"a": -1}, {"a": float("nan")}, {"a": "many"}])
def test_useless_weights_are_refused(weights):
    with pytest.raises(workbench.WorkbenchError):
        workbench.evaluate(QRELS, RUNS, weights=weights)


def test_commands_pages_and_python_agree(cli, write, client):
    log = write("log.csv", "query,count\n" + "".join(f"{q},{n}\n" for q, n in COUNTS.items()))
    with workbench.Campaign.start("campaign.db", RUNS, log, qrels=QRELS) as campaign:
        assert campaign.evaluate(weights="topics").mean("RR", "new") == pytest.approx(NEW)
    for weights in ("topics", log):
        assert f"{NEW:.4f}" in cli(f"score -m RR --weights {weights}").stdout
        assert f"{NEW:.4f}" in cli(f"compare -m RR --weights {weights}").stdout
    chief = client("chief", "coordinator")
    assert "Weight the topics" in chief.get("/leaderboard").text
    for page in ("leaderboard", "compare"):
        assert f"{NEW:.4f}" in chief.get(f"/{page}?measure=RR&weights=topics").text
        assert f"{NEW:.4f}" not in chief.get(f"/{page}?measure=RR").text
