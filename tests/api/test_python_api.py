from pathlib import Path

import pytest
import pytrec_eval

import workbench
from workbench import Campaign, QrelsChoice, WorkbenchError

pytestmark = pytest.mark.usefixtures("files")


def test_every_public_name_loads():
    assert all(getattr(workbench, name).__name__ == name for name in workbench.__all__)
    assert not hasattr(workbench, "nothing")


def test_nested_dicts_score_as_in_pytrec_eval():
    qrels, run = (
        {"q": {"a": 1, "b": 2}, "r": {"a": 1}},
        {"q": {"b": 0.5, "x": 2.0}, "r": {"a": 1.0}},
    )
    expected = pytrec_eval.RelevanceEvaluator(qrels, {"map"}).evaluate(run)
    scores = workbench.evaluate(qrels, run, "map")
    assert scores.per_topic() == {topic: {"AP": row["map"]} for topic, row in expected.items()}
    assert scores.means == {"run": {"AP": 0.625}}
    assert scores.mean("RR") == 0.75


def test_runs_and_qrels_may_come_in_any_form():
    run, qrels = workbench.read_run("runs/fair"), workbench.read_qrels("qrels.txt")
    named = [{"fair": form} for form in (run, run.to_dict(), "runs/fair")]
    for runs in ["runs", Path("runs/fair"), run, [run, "runs/good", run.to_dict()], *named]:
        for grades in ("qrels.txt", qrels, qrels.to_dict()):
            assert workbench.evaluate(grades, runs).mean("RR", "fair") == 0.75


def test_pool():
    assert workbench.pool(["runs", {"2": {"y": 1, "z": 1}}], 1) == {
        "1": ["a", "n"],
        "2": ["e", "m", "z"],
    }


@pytest.mark.parametrize(
    "call",
    [
        lambda: workbench.evaluate("qrels.txt", []),
        lambda: workbench.evaluate(None, "runs"),
        lambda: workbench.evaluate("qrels.txt", {1: {"a": 1.0}}),
        lambda: workbench.evaluate("qrels.txt", {"all": "runs"}),
        lambda: workbench.evaluate("qrels.txt", [workbench.read_run("runs/good"), "runs"]),
        lambda: workbench.evaluate("qrels.txt", "runs").mean("AP"),
        lambda: workbench.evaluate("qrels.txt", "runs", relevant_from=0),
        lambda: workbench.read_run("runs"),
        lambda: workbench.pool("runs", 0),
        lambda: Campaign.open("missing.db"),
    ],
)
def test_mistakes_raise_the_one_error(call):
    with pytest.raises(WorkbenchError):
        call()


def test_a_misspelt_keyword_is_not_ignored():
    with pytest.raises(TypeError, match="relevant"):
        workbench.evaluate("qrels.txt", "runs", relevant=2)


def test_a_whole_campaign(write):
    with Campaign.create("new.db", scale="graded", relevant_from=2) as campaign:
        assert campaign.add_runs("runs").count_added == 3
        campaign.add_topics(write("topics.tsv", "1\tOne\n2\tTwo\n"))
        campaign.add_documents([write("documents.jsonl", '{"id": "a", "text": "A"}\n')])
        assert campaign.pool(1).pairs_new == 4
        with pytest.raises(WorkbenchError):
            campaign.pool(0)
        campaign.add_judgments("qrels.txt", assessor="one")
        campaign.add_judgments(write("model.txt", "1 0 u 3\n"), model=True)
    with Campaign.open("new.db") as campaign:
        assert campaign.qrels().to_dict() == workbench.read_qrels("qrels.txt").to_dict()
        assert len(campaign.qrels(QrelsChoice(with_models=True))) == 8
        on_files = workbench.evaluate("qrels.txt", "runs", relevant_from=2)
        assert campaign.evaluate().means == on_files.means
        assert campaign.compare("RR", baseline="poor").differences[0].difference == 1
        status = campaign.status()
        assert (status["runs"], status["topics"], status["documents"]) == (3, 2, 1)
