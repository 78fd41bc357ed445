"""What a forecast promises exactly, whatever its model believes."""

import random

import numpy as np
import pytest
from scipy.stats import ttest_rel

import workbench
from tests.forecasting.simulation import simulate
from workbench import Qrels, WorkbenchError
from workbench.forecasting import parts, selection
from workbench.forecasting.forecast import Forecast
from workbench.scoring.names import parse_measure
from workbench.scoring.registry import DEFINITIONS, At

MEASURES = ["P@10", "R@10", "F1@10", "nDCG@10", "AP@10", "RR@10", "AP", "RR", "nDCG", "Bpref"]


@pytest.fixture(scope="module")
def campaign():
    return simulate(1, (1.2, 0.6, 0.9), topics=12, documents=30)


def half(pairs):
    return random.Random(0).sample(pairs, len(pairs) // 2)


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize("keywords", [{}, {"relevant_from": 2, "reference": "r1", "depth": 5}])
def test_with_everything_judged_it_is_evaluate_and_the_t_test(campaign, measure, keywords):
    forecast = campaign.forecast(campaign.pool(100), measure, **keywords)
    truth = campaign.truth(measure, 100, **keywords)
    assert forecast.score("r0") == pytest.approx((truth["r0"].mean(),) * 3, abs=1e-12)
    assert (forecast.unjudged, forecast.to_judge(5), forecast.to_settle("r0", "r1")) == (0, [], 0)
    for run, against in [("r0", "r1"), ("r1", "r0"), ("r2", "r0")]:
        test = ttest_rel(truth[run], truth[against])
        expected = "better" if test.statistic > 0 else "worse"
        assert forecast.p_value(run, against) == pytest.approx(test.pvalue)
        assert forecast.verdict(run, against) == (
            expected if test.pvalue < 0.05 else "no clear difference"
        )


@pytest.mark.parametrize("measure", MEASURES)
def test_with_one_pair_left_the_interval_spans_scores_that_it_could_give(campaign, measure):
    topic, document = last = next(campaign.runs[0].pairs())
    pairs = [pair for pair in campaign.pool(100) if pair != last]
    possible = []
    for grade in campaign.scale:
        qrels = campaign.graded(pairs)
        qrels[topic][document] = grade
        possible.append(workbench.evaluate(qrels, campaign.runs, measure).mean(measure, "r0"))
    forecast = campaign.forecast(pairs, measure)
    value, low, high = forecast.score("r0")
    assert low < value < high
    assert all(np.isclose(end, possible).any() for end in (low, high))
    assert forecast.to_judge(5) == forecast.unjudged_pairs() == [last]
    assert forecast.p_value("r0", "r1") is None


@pytest.mark.parametrize("definition", DEFINITIONS.values(), ids=DEFINITIONS)
def test_every_measure_can_be_forecast(campaign, definition):
    measure = definition.name + {At.CUTOFF: "@5", At.LEVEL: "@0.5"}.get(definition.at, "")
    forecast = campaign.forecast(half(campaign.pool(5)), measure, candidates=5)
    value, low, high = forecast.score("r0")
    assert low <= value <= high
    assert len(set(forecast.to_judge(10)) & set(forecast.unjudged_pairs())) == 10


def test_intervals_shrink_to_a_point(campaign):
    order = campaign.forecast([]).to_judge(10**6)
    assert sorted(order) == sorted(campaign.pool())
    counts = [0, len(order) // 4, len(order) * 3 // 4, len(order)]
    gaps = [campaign.forecast(order[:count]).gap("r0", "r1") for count in counts]
    widths = [high - low for _, low, high in gaps]
    assert widths[0] > widths[1] > widths[2] > widths[3] == 0


def test_without_grades_from_people_it_is_undecided_whatever_the_labels(campaign):
    forecast = workbench.forecast({}, campaign.runs, labels=campaign.grades)
    assert forecast.topics == tuple(sorted(campaign.grades))
    assert forecast.verdict("r0", "r1") == forecast.verdict("r0", "r0") == "undecided"
    assert 0 < forecast.to_settle("r0", "r1") <= forecast.unjudged


def test_the_order_of_runs_and_keys_changes_nothing(campaign):
    def backwards(nested):
        return {key: dict(reversed(inner.items())) for key, inner in reversed(nested.items())}

    qrels, labels = campaign.graded(half(campaign.pool())), campaign.grades
    runs = {run.name: backwards(run.to_dict()) for run in reversed(campaign.runs)}
    one = workbench.forecast(qrels, campaign.runs, labels=labels)
    other = workbench.forecast(backwards(qrels), runs, labels=backwards(labels))
    assert one.to_judge(30) == other.to_judge(30)
    assert one.gap("r0", "r2") == other.gap("r0", "r2")


def test_files_give_what_dicts_give(campaign, tmp_path):
    qrels, path = campaign.graded(half(campaign.pool())), tmp_path / "qrels.txt"
    path.write_text("".join(f"{t} 0 {d} {g}\n" for t in qrels for d, g in qrels[t].items()))
    for run in campaign.runs:
        rows = zip(run.pairs(), run.ranks(), run.scores, strict=True)
        lines = [f"{t} Q0 {d} {rank} {score} {run.name}\n" for (t, d), rank, score in rows]
        (tmp_path / run.name).write_text("".join(lines))
    files = [tmp_path / "r0", tmp_path / "r1"]
    read = workbench.forecast(path, files, "R@10", path, reference=tmp_path / "r1")
    given = workbench.forecast(qrels, campaign.runs[:2], "R@10", qrels, reference="r1")
    assert read.score("r0") == given.score("r0")
    apart = workbench.forecast(path, files, "R@10", reference=tmp_path / "r2")
    assert apart.runs == ("r0", "r1") and apart.score("r0") != read.score("r0")


def test_waiting_pairs_are_not_asked_for_again(campaign):
    forecast = campaign.forecast(half(campaign.pool()))
    first = forecast.to_judge(20)
    rest = forecast.to_judge(10**6, waiting=[*first, ("no such", "pair")])
    assert sorted(first + rest) == sorted(forecast.unjudged_pairs())
    assert rest[:10] == forecast.to_judge(30)[20:]


def test_pairs_that_cannot_be_judged_stay_unjudged(campaign):
    pool = campaign.pool()
    qrels = campaign.graded(half(pool))
    forecast = Forecast(
        Qrels.from_dict(qrels), campaign.runs, parse_measure("P@10"), unjudgeable=pool
    )
    expected = workbench.evaluate(qrels, campaign.runs, "P@10").mean("P@10", "r0")
    assert forecast.score("r0") == pytest.approx((expected,) * 3)
    assert forecast.to_judge(5) == [] and forecast.verdict("r0", "r1") != "undecided"


def test_a_negative_grade_is_still_to_be_judged():
    forecast = workbench.forecast({"1": {"a": -1, "b": 1}}, {"1": {"a": 2, "b": 1}}, "P@2")
    assert forecast.to_judge(5) == [("1", "a")]


def test_picks_for_two_runs_are_results_on_which_they_differ(campaign):
    first, second = (set(campaign.pool(runs=[run])) for run in campaign.runs[:2])
    picks = campaign.forecast(half(campaign.pool()), "P@10").to_judge(15, "r0", "r1")
    assert set(picks) <= first ^ second


def test_a_measure_with_no_cutoff_reads_the_top_100_unless_told_otherwise():
    run = {"1": {f"d{rank}": -rank for rank in range(1, 151)}}
    assert workbench.forecast({}, run, "AP").unjudged == 100
    forecast = workbench.forecast({"1": {"d1": 0, "d2": 0, "d140": 1}}, run, "AP", candidates=2)
    assert forecast.score("run") == (1 / 140,) * 3


def test_a_topic_that_no_run_has_counts_as_zero():
    run = {"2": {"a": 1, "b": 0}}
    forecast = workbench.forecast({"2": {"a": 1}}, run, "P@2", topics=["1", "2", "3", "2"])
    assert forecast.score("run")[1:] == pytest.approx((1 / 6, 1 / 3))
    assert forecast.to_judge(3) == [("2", "b")]


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"measure": ["AP", "RR"]}, "one measure"),
        ({"topics": "t1"}, "list of their ids"),
        ({"topics": []}, "no topics"),
        ({"topics": [1]}, "not text"),
        ({"topics": ["other"]}, "no topic id is in both"),
        ({"grades": [0, 1]}, "grade 2, which is not on the scale"),
        ({"grades": [1, 1]}, "two grades or more"),
        ({"grades": [0.5]}, "whole numbers"),
        ({"labels": {"t1": {"d": 0.5}}}, "give an integer"),
        ({"candidates": 0}, "give 1 or more"),
        ({"consensus": 2}, "leave out the consensus"),
        ({"reference": "nobody"}, "no run named"),
    ],
)
def test_bad_input_is_explained(campaign, keywords, message):
    with pytest.raises(WorkbenchError, match=message):
        workbench.forecast(campaign.grades, campaign.runs, **keywords)


def test_bad_questions_are_explained(campaign):
    forecast = campaign.forecast([])
    for question, message in [
        (lambda: forecast.verdict("r0", "r9"), "no run named 'r9'; choose from r0, r1, r2"),
        (lambda: forecast.to_judge(-1), "give 0 or more"),
        (lambda: forecast.to_judge(1, "r0"), "both runs"),
        (lambda: campaign.forecast([], "GMAP").verdict("r0", "r1"), "not a mean"),
        (lambda: workbench.forecast({}, campaign.runs, topics=["t1"]).verdict("r0", "r1"), "two"),
    ]:
        with pytest.raises(WorkbenchError, match=message):
            question()


def in_parts(monkeypatch, make, size=100_000):
    """The same forecast whole, and cut up."""
    whole = make()
    monkeypatch.setattr(parts, "PART_BYTES", size)
    cut = make()
    assert len(cut._parts.all) > 2
    return whole, cut


@pytest.mark.parametrize("measure", ["nDCG@10", "GMAP", "NumRelRet"])
def test_in_parts_with_everything_judged_it_is_still_exact(campaign, monkeypatch, measure):
    pool = campaign.pool(100)
    _, cut = in_parts(monkeypatch, lambda: campaign.forecast(pool, measure))
    scores = workbench.evaluate(campaign.grades, campaign.runs, measure)
    assert cut.score("r1") == pytest.approx((scores.mean(measure, "r1"),) * 3, abs=1e-12)
    if measure == "nDCG@10":
        truth = campaign.truth(measure, 100)
        assert cut.p_value("r0", "r2") == pytest.approx(ttest_rel(truth["r0"], truth["r2"]).pvalue)


@pytest.mark.parametrize("with_labels", [False, True])
def test_a_forecast_in_parts_is_like_the_whole(monkeypatch, with_labels):
    campaign = simulate(2, topics=150, documents=25)
    # Some parts have no grades, some no labels, and some nothing left to judge.
    pool = campaign.pool()
    judged = [*half([p for p in pool if p[0] < "t3"]), *(p for p in pool if p[0] > "t5")]
    labels = campaign.graded(p for p in pool if not "t12" < p[0] < "t4") if with_labels else None
    whole, cut = in_parts(monkeypatch, lambda: campaign.forecast(judged, labels=labels), 1_000_000)
    assert (cut.judged, cut.unjudged_pairs()) == (len(judged), whole.unjudged_pairs())
    truth, (value, low, high) = campaign.truth(), cut.gap("r0", "r1")
    assert low < (truth["r0"] - truth["r1"]).mean() < high
    _, whole_low, whole_high = whole.gap("r0", "r1")
    assert whole_low < value < whole_high
    assert 0.8 < (high - low) / (whole_high - whole_low) < 2
    first = cut.to_judge(20)
    assert len(set(first) & set(whole.to_judge(100))) >= 12
    monkeypatch.setattr(selection, "SHORTLIST", 30)
    assert sorted(first + cut.to_judge(10**6, waiting=first)) == sorted(cut.unjudged_pairs())


def test_a_topic_that_would_fill_the_memory_is_refused(monkeypatch):
    monkeypatch.setattr(parts, "MOST_PAIRS", 2)
    results, qrels = {"1": {"a": 3, "b": 2, "c": 1}}, {"1": {"a": 1}}
    assert workbench.forecast(results, {"run": results}, "P@3").unjudged == 0
    assert workbench.forecast(qrels, dict.fromkeys("xy", results), "P@2").unjudged == 1
    with pytest.raises(WorkbenchError, match="reads 3 pairs of one topic"):
        workbench.forecast(qrels, {"run": results}, "P@3")
    with pytest.raises(WorkbenchError, match="takes at most 1;"):
        workbench.forecast(qrels, {str(run): results for run in range(34)}, "P@2")
