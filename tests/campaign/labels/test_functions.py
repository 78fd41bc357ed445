"""Labelling from Python, with a function in place of an endpoint."""

import numpy as np
import pytest

import workbench


def test_a_function_gives_grades_and_reasons(pooled, exported, cli):
    pooled("--scale graded", topics=1, documents=7)
    results = [np.int64(3), (2, "Close."), np.True_, '{"grade": 0}', None, 0.7, 9]
    by_text = {f"Text of t1-d{number}": one for number, one in enumerate(results, 1)}
    with workbench.Campaign.open("campaign.db") as campaign:
        assert campaign.label(lambda *_: 1 / 0, "mine", dry_run=True).pairs == 7
        done = campaign.label(lambda topic, document: by_text[document.text], "mine")
    assert sorted(doc_id for _, doc_id, _ in done.failures) == ["t1-d5", "t1-d6", "t1-d7"]
    assert list(exported("--with-models").values()) == [3, 2, 1, 0]
    assert exported() == {} and "Close." in cli("export judgments").stdout


def test_an_exception_keeps_the_labels_so_far(pooled, exported):
    pooled()
    grades = [1, 1]
    with workbench.Campaign.open("campaign.db") as campaign:
        with pytest.raises(IndexError):
            campaign.label(lambda *_: grades.pop(), "mine")
        assert len(exported("--with-models")) == 2
        assert campaign.label(lambda *_: 0, "mine", limit=3).labels == 3


def test_a_function_may_go_by_ids_but_not_by_a_persons_name(cli, write, exported):
    cli("init")
    cli("add runs", write("run.txt", "t Q0 a 1 2 one\nt Q0 b 2 1 one\n"))
    cli("invite ann")
    with workbench.Campaign.open("campaign.db") as campaign:
        with pytest.raises(workbench.WorkbenchError, match="is a person"):
            campaign.label(lambda *_: 1, "ann")
        campaign.label(lambda topic, document: (topic.id, document.id) == ("t", "b"), "mine")
    assert exported("--with-models") == {("t", "a"): 0, ("t", "b"): 1}
