"""Pooling what is unjudged, from Python."""

import pytest

import workbench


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
