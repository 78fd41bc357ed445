"""Pooling what is unjudged, from Python."""

import pytest
import pytrec_eval

import workbench
from tests.support.docs import blocks


def test_only_unjudged_pairs_are_pooled(cli, write):
    run = {"1": {"a": 4, "b": 3, "c": 2, "d": 1}, "2": {"a": 1}, "3": {"a": 1}}
    unjudged = workbench.pool(run, 3, qrels={"1": {"a": 0, "b": -1}, "2": {"a": 1}})
    assert unjudged == {"1": ["b", "c"], "3": ["a"]}
    with workbench.Campaign.create("campaign.db") as campaign:
        campaign.add_pool(unjudged)
    assert cli("export pool").stdout == "1\tb\n1\tc\n3\ta\n"


@pytest.mark.parametrize("documents", [{"1": "abc"}, {"1": [7]}, {1: ["a"]}])
def test_a_pool_needs_lists_of_text_ids(write, documents):
    with workbench.Campaign.create("c.db") as campaign, pytest.raises(workbench.WorkbenchError):
        campaign.add_pool(documents)


def test_the_ten_lines_agree_with_pytrec_eval(data, monkeypatch, capsys):
    monkeypatch.chdir(data / "collections")
    (example,) = blocks("python.md", "python")
    assert len(example.splitlines()) == 10
    made = {}
    exec(example, made)
    printed, grades = capsys.readouterr().out, made["qrels"].to_dict()
    evaluator = pytrec_eval.RelevanceEvaluator(grades, {"ndcg_cut_10"})
    for run in made["runs"].values():
        total = sum(topic["ndcg_cut_10"] for topic in evaluator.evaluate(run).values())
        assert f"{total / len(grades):.4f}" in printed
    assert made["unjudged"]
    assert not any(grades[topic].keys() & ids for topic, ids in made["unjudged"].items())
