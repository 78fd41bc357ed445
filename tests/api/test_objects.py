"""DataFrames, records and other libraries' objects give what files give."""

import subprocess
import sys
from collections import namedtuple

import ir_measures
import pandas as pd
import pytest
from ir_measures import AP, RR, Bpref, Judged, NumRet, P, Qrel, R, Rprec, ScoredDoc, SetF, nDCG

import workbench
from workbench import Campaign, WorkbenchError
from workbench.campaign.contents import documents, topics

RUN = {"007": {"NA": 3.0, "1.10": 2.0, " a": 1.5, "보고서 3": 1.0}, "7": {"seg#2": 2.0, "x": 1.0}}
QRELS = {"007": {"1.10": 2, "보고서 3": 1, "1.1": 3, "NA": 0}, "7": {"x": 2, "y": 1}}


def rows(nested):
    return [(topic, id, value) for topic in nested for id, value in nested[topic].items()]


def terrier_run():
    frame = pd.DataFrame(rows(RUN), columns=["qid", "docno", "score"])
    return frame.assign(docid=range(6), rank=frame.groupby("qid").cumcount(), query="tides")


def terrier_qrels():
    return pd.DataFrame(rows(QRELS), columns=["qid", "docno", "label"]).assign(iteration="0")


class LikeRanx:
    """What is read of a ranx.Run or ranx.Qrels, which take half a minute to compile."""

    def __init__(self, nested, name=None):
        self.name, self.to_dict, self.to_typed_list = name, lambda: nested, None


RUN_FORMS = [
    terrier_run,
    lambda: terrier_run().sample(frac=1, random_state=0),
    lambda: terrier_run().astype({"qid": "category", "score": "float32"}),
    lambda: terrier_run().drop(columns="score"),
    lambda: terrier_run().to_dict("records"),
    lambda: pd.DataFrame(rows(RUN), columns=["query_id", "doc_id", "score"]),
    lambda: (ScoredDoc(*row) for row in rows(RUN)),
    lambda: LikeRanx(RUN),
    lambda: workbench.read_run(RUN).to_pandas(),
]
QRELS_FORMS = [
    terrier_qrels,
    lambda: terrier_qrels().astype({"label": float}),
    lambda: (Qrel(*row) for row in rows(QRELS)),
    lambda: LikeRanx(QRELS),
    lambda: workbench.read_qrels(QRELS).to_pandas(),
]


@pytest.mark.parametrize("form", RUN_FORMS)
def test_a_run_keeps_its_ids_and_order(form, write):
    assert list(workbench.read_run(form()).pairs()) == [row[:2] for row in rows(RUN)]
    assert workbench.plan(form()).rows == workbench.plan(RUN).rows
    expected = ir_measures.calc_aggregate([AP], QRELS, RUN)[AP]
    for runs, name in [(form(), "run"), ([form(), RUN], "run1"), ({"a/b.c": form()}, "a/b.c")]:
        assert workbench.evaluate(QRELS, runs, AP).mean(AP, name) == pytest.approx(expected)
    with Campaign.create("campaign.db") as campaign:
        campaign.add_runs({"mine": form()}, teams={"mine": "us"})
        assert campaign.table("runs").rows[0][:2] == ["mine", "us"]


@pytest.mark.parametrize("form", QRELS_FORMS)
def test_qrels_keep_their_ids(form, write):
    assert workbench.read_qrels(form()).to_dict() == QRELS
    assert workbench.pool(RUN, 3, qrels=form()) == {"007": [" a"], "7": ["seg#2"]}
    with Campaign.create("campaign.db", scale="graded") as campaign:
        campaign.add_judgments(form(), assessor="Ann")
        assert campaign.qrels().to_dict() == QRELS
        assert campaign.add_known(form()).count_added == 6


def test_ir_measures_objects_score_as_they_do_there():
    measures = [nDCG @ 3, nDCG(gains={0: 0, 1: 1, 2: 3, 3: 7}) @ 3, P(rel=2) @ 2, RR, AP @ 2, R @ 4]
    measures += [Bpref, Rprec, Judged @ 2, SetF, NumRet(rel=1), P(judged_only=True) @ 2]
    scores = workbench.evaluate(QRELS, RUN, measures)
    for measure in measures:
        expected = ir_measures.calc_aggregate([measure], QRELS, RUN)[measure]
        assert scores.mean(measure) == pytest.approx(expected), measure
    assert workbench.evaluate(QRELS, RUN, relevant_from=2).mean(P(rel=1) @ 4) == 3 / 8


def test_a_forecast_takes_them_all():
    queries = pd.DataFrame({"qid": ["007", "7"], "query": ["tides", "moon"]})
    runs = {"a": terrier_run(), "b": LikeRanx({"7": {"y": 1.0}})}
    given = workbench.forecast(terrier_qrels(), runs, P @ 2, terrier_qrels(), queries)
    plain = workbench.forecast(QRELS, {"a": RUN, "b": {"7": {"y": 1.0}}}, "P@2", QRELS)
    assert given.score("a") == plain.score("a") and given.to_judge(5) == [("7", "seg#2")]
    assert given.to_pandas().set_index("run").loc["a"].tolist() == list(plain.score("a"))
    assert workbench.forecast(terrier_qrels()[:0], runs, P @ 2).judged == 0


def test_a_column_may_name_the_runs_and_pairs_need_no_grades():
    both = pd.concat([terrier_run().assign(system=name) for name in "ab"])
    seen = pd.DataFrame({"user": ["007", "7"], "item": ["NA", "seg#2"]})
    assert workbench.evaluate(QRELS, both, RR, without=seen).means == {n: {"RR": 1} for n in "ab"}


@pytest.mark.parametrize(
    ("run", "says"),
    [
        (terrier_run().astype({"qid": int}), "the topic 7 is not text.*dtype=str"),
        (terrier_run().replace("NA", None), "a row has no document.*keep_default_na"),
        (terrier_run().replace(2.0, float("nan")), "the score of document '1.10'.* is nan"),
        (terrier_run().set_index("docno").drop(columns="docid"), "reset any index"),
        (pd.concat([terrier_run()] * 2), "twice"),
        (terrier_run().assign(score=lambda frame: frame["rank"]), "run against the ranks"),
        (terrier_run()[:0], "no rows"),
        ({"mine": rows(RUN)}, "no named fields"),
        (7, "this is a int"),
    ],
)
def test_a_faulty_run_is_refused_with_the_cause(run, says):
    with pytest.raises(WorkbenchError, match=says):
        workbench.evaluate(QRELS, run)


def test_faulty_qrels_are_refused_with_the_cause():
    with pytest.raises(WorkbenchError, match="whole number"):
        workbench.read_qrels(terrier_run())
    with pytest.raises(WorkbenchError, match="two grades"):
        workbench.read_qrels(pd.concat([terrier_qrels(), terrier_qrels().assign(label=0)]))


def test_topics_and_documents(write, open_store):
    query = namedtuple("TrecQuery", "query_id title description")
    doc = namedtuple("TrecDoc", "doc_id text marked_up_doc")
    with Campaign.create("campaign.db") as campaign:
        campaign.add_topics(iter([query("007", "tides", "Why are there two?")]))
        campaign.add_topics(pd.DataFrame({"qid": ["7"], "query": ["moon"], "narrative": [None]}))
        campaign.add_documents([doc("1.10", "Spring tide", "<p>Spring tide</p>")])
        campaign.add_documents(pd.DataFrame({"docno": ["NA"], "text": ["Neap"], "title": [pd.NA]}))
        campaign.add_documents({"y": "Ebb"})
        campaign.add_documents(terrier_run()[2:].assign(text="Flood"))
        with pytest.raises(WorkbenchError, match="the document 7 is not text"):
            campaign.add_documents([{"docno": "z", "text": "a"}, {"docno": 7, "text": "b"}])
    store = open_store()
    assert sorted(topics.with_text(store)) == [
        ("007", "tides", {"description": "Why are there two?"}),
        ("7", "moon", {}),
    ]
    shown = [documents.get(store, id)[1:5] for id in ("1.10", "NA", "y", " a", "z")]
    # No rank or score of the run's frame is among the fields, which assessors see.
    assert shown == [(text, "", "", {}) for text in ("Spring tide", "Neap", "Ebb", "Flood", "")]


def test_results_convert_and_display():
    runs = {"<b>": RUN, "other": {"7": {"y": 1.0}}}
    scores, comparison = workbench.evaluate(QRELS, runs, RR), workbench.compare(QRELS, runs, RR)
    assert scores.to_pandas().to_dict("list") == {"run": ["<b>", "other"], "RR": [0.5, 0.5]}
    assert scores.to_pandas(per_topic=True)["topic"].tolist() == ["007", "7"] * 2
    assert comparison.to_pandas()["wins"].tolist() == [1]
    for result in (scores, comparison, scores.table()):
        assert "<td>&lt;b&gt;</td>" in result._repr_html_()
        assert "counts as relevant" in result._repr_html_()


def test_none_of_the_libraries_is_imported():
    script = (
        "import sys, workbench; workbench.Campaign;"
        "workbench.evaluate([dict(qid='1', docno='a', label=1)], {'1': {'a': 1}})._repr_html_();"
        "assert not {'pandas', 'ranx', 'ir_measures', 'ir_datasets'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("ranks", [{}, {"rank": [1, 2, 1, 2]}])
def test_two_systems_in_one_frame_are_a_question(ranks):
    columns = {"docno": list("abcd"), "score": [0.8, 0.6, 0.9, 0.1], "variant": list("xxyy")}
    frame, qrels = pd.DataFrame({"qid": "9", **columns, **ranks}), {"9": {"a": 1}}
    with pytest.raises(WorkbenchError, match=r"'variant'.* may tell runs or topics apart"):
        workbench.evaluate(qrels, frame, "RR")
    apart = workbench.ReadOptions(columns={"run": "variant"})
    scores = workbench.evaluate(qrels, frame, "RR", options=apart)
    assert scores.means == {"x": {"RR": 1}, "y": {"RR": 0}}
