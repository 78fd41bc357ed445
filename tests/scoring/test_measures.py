import math

import numpy as np
import pytest
import pytrec_eval
from hypothesis import given
from hypothesis import strategies as st

from tests.support.reference_measures import ir_measure
from tests.support.run_strategies import DOCUMENTS, RUNS, TOPICS
from workbench.errors import WorkbenchError
from workbench.rankings import Qrels, Run
from workbench.scoring.graded import Graded
from workbench.scoring.join import Join
from workbench.scoring.names import parse_measure, parse_measures
from workbench.scoring.trec_names import NEW_IN_10, TREC_MEASURES, printed_measures

# trec_eval crashes on a topic whose grades are all negative.
GRADES = st.dictionaries(DOCUMENTS, st.integers(-2, 3)).map(lambda grades: {**grades, "other": 0})
QRELS = st.dictionaries(TOPICS, GRADES, min_size=2)
IN_VERSION_9 = [name for name, trec in TREC_MEASURES.items() if trec and name not in NEW_IN_10]


def graded(runs, qrels, **choices):
    qrels = Qrels.from_dict(qrels)
    ranked = [Run.from_dict(run, str(number)) for number, run in enumerate(runs)]
    if choices.get("version") == 9:
        ranked = [run.in_single_precision() for run in ranked]
    return Graded(Join.of(ranked, qrels), qrels.grades, **choices)


def score(name, ranking, grades):
    run = {"1": {document: -rank for rank, document in enumerate(ranking)}}
    return parse_measure(name).means(graded([run], {"1": grades}))[0]


@given(st.lists(RUNS, min_size=1, max_size=3), QRELS, st.integers(1, 3), st.booleans())
def test_version_9_agrees_with_pytrec_eval(runs, qrels, level, judged_only):
    ours = graded(runs, qrels, relevant_from=level, version=9)
    ours = ours.judged_only() if judged_only else ours
    theirs = pytrec_eval.RelevanceEvaluator(qrels, set(IN_VERSION_9), level, judged_only)
    expected = [theirs.evaluate(run) for run in runs]
    for name in IN_VERSION_9:
        for printed, measure in printed_measures(name).items():
            for (run, topic), value in np.ndenumerate(measure.values(ours)):
                # trec_eval has no sound value for a list that is left empty.
                if ours.join.lengths[run, topic]:
                    value = math.log(max(value, 0.00001)) if name.startswith("gm_") else value
                    wanted = expected[run][ours.join.topics[topic]][printed]
                    assert value == pytest.approx(wanted, abs=1e-9), printed


@pytest.mark.parametrize(
    "name",
    [
        "AP(rel=2)",
        "AP@3",
        "P(rel=2)@5",
        "P(judged_only=True)@2",
        "RR@1",
        "RR@3",
        "Judged@2",
        "Judged@10",
        "NumRet(rel=1)",
        "IPrec@0.2",
        "SetF(beta=0.5)",
        "SetP(relative=True)",
        "nDCG(gains={2:3,3:7})@3",
    ],
)
def test_names_are_read_scored_and_written_as_by_ir_measures(name):
    run = {"1": {"x": 5.0, "a": 4.0, "b": 3.0, "c": 2.0, "d": 1.0}}
    qrels = {"1": {"a": 1, "b": 0, "c": 3, "d": 2, "e": 2}}
    theirs, ours = ir_measure(name), parse_measure(name)
    assert str(ours) == str(theirs)
    assert ours.means(graded([run], qrels)) == pytest.approx(theirs.calc_aggregate(qrels, run))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("F1@2", 2 * (1 / 2) * (1 / 3) / (1 / 2 + 1 / 3)),
        ("Judged@4", 2 / 4),
        ("Unjudged@8", 2 / 8),
        ("RBP(p=0.5)", 0.5 * (1 / 3 + 2 / 3 * 0.5**3)),
        ("RBP(p=0.5,rel=2)", 0.5 * 0.5**3),
        ("RBPResidual(p=0.5)", 0.5 * (0.5 + 0.5**2) + 0.5**4),
        ("nDCG(dcg='exp-log2')@4", (1 + 3 / math.log2(5)) / (7 + 3 / math.log2(3) + 1 / 2)),
    ],
)
def test_by_hand(name, expected):
    assert score(name, "axnb", {"a": 1, "b": 2, "c": 3, "n": -1}) == pytest.approx(expected)


def test_exponential_gain_is_refused_where_it_would_overflow():
    with pytest.raises(WorkbenchError, match="too large"):
        score("nDCG(dcg='exp-log2')", "a", {"a": 2000})


def test_the_versions_round_recall_levels_differently():
    runs, qrels = [{"1": {"a": 3, "x": 2, "b": 1}}], {"1": {"a": 1, "b": 1, "c": 1}}
    measure = parse_measure("IPrec@0.4")
    assert measure.means(graded(runs, qrels, version=10)) == 1
    assert measure.means(graded(runs, qrels, version=9)) == 2 / 3


@given(st.lists(RUNS, min_size=1, max_size=3), QRELS, st.randoms(use_true_random=False))
def test_one_join_serves_other_grades(runs, qrels, random):
    first = graded(runs, qrels)
    other = {topic: {d: random.randint(-1, 2) for d in grades} for topic, grades in qrels.items()}
    for measure in parse_measures(["AP", "nDCG@3", "P@3", "Bpref"]):
        measure.values(first)
        again = measure.values(Graded(first.join, Qrels.from_dict(other).grades))
        assert again.tolist() == measure.values(graded(runs, other)).tolist()


def test_no_runs_and_no_qrels_score_without_fault():
    for measure in parse_measures(["all_trec"]):
        assert measure.means(graded([], {"1": {"a": 1}})).tolist() == []
        assert measure.means(graded([{"1": {"a": 1}}], {})).tolist() == [0]


@pytest.mark.parametrize(
    ("written", "printed"),
    [
        ("map", ["AP"]),
        ("MRR@10", ["RR@10"]),
        ("ndcg@10", ["nDCG@10"]),
        ("P_10", ["P@10"]),
        ("P.10,5", ["P@5", "P@10"]),
        ("ndcg_cut_10", ["nDCG@10"]),
        ("iprec_at_recall_0.40", ["IPrec@0.4"]),
        ("rbp", ["RBP(p=0.9)"]),
        ("ndcg.1=3", ["nDCG(gains={1:3.0})"]),
    ],
)
def test_other_names(written, printed):
    assert list(map(str, parse_measures([written]))) == printed


def test_every_printed_name_reads_back():
    measures = parse_measures(["all_trec", "utility.2,-1,0,0", "11pt_avg.0.5", "G.1=2.5"])
    assert parse_measures(map(str, measures)) == measures


@pytest.mark.parametrize(
    "name",
    [
        *["", "nope", "P", "P@0", "P@1.5", "Rprec@5", "IPrec", "P_x", "P_inf", "runid"],
        *["AP(2)", "AP(rel=x)", "AP(rel=-1)", "AP(p=1)", "RBP(p=1)", "nDCG(gains=1)", "AP()()"],
        *["AP(**{})", "nDCG(gains={1:1,'a':2})", "iprec_at_recall.nan", "AP(rel=1\0)"],
    ],
)
def test_bad_names_are_refused(name):
    with pytest.raises(WorkbenchError):
        parse_measure(name)
