"""Verdicts and intervals on simulated campaigns that break the model's assumptions."""

import random
from itertools import combinations

import numpy as np
import pytest

import workbench
from tests.forecasting.simulation import simulate
from workbench.forecasting import draws

SEEDS = range(4)


@pytest.fixture(autouse=True)
def few_draws(monkeypatch):
    monkeypatch.setattr(draws, "MOST_DRAWS", 100)


def relabelled(campaign, label):
    lots = random.Random(0)
    labels = {}
    for topic, document in campaign.pool():
        if (given := label(campaign.grades[topic][document], (topic, document), lots)) is not None:
            labels.setdefault(topic, {})[document] = given
    return labels


def favouring_the_worse_run(campaign):
    favoured = set(campaign.pool(runs=campaign.runs[1:2]))
    return relabelled(campaign, lambda grade, pair, _: min(grade + (pair in favoured), 3))


def at_random(campaign):
    return relabelled(campaign, lambda _, __, lots: lots.randrange(4))


def in_percent(campaign):
    return relabelled(campaign, lambda grade, _, lots: 25 * grade + lots.randrange(26))


def for_some_pairs(campaign):
    return relabelled(campaign, lambda grade, _, lots: grade if lots.random() < 0.4 else None)


def upside_down(campaign):
    return relabelled(campaign, lambda grade, *_: 3 - grade)


CASES = {
    "near-copies": ({"likeness": 0.95}, "nDCG@10", None),
    "few relevant": ({"relevant": 0.03}, "nDCG@10", None),
    "binary scale": ({"top_grade": 1}, "P@10", None),
    "wide scale": ({"top_grade": 20}, "nDCG@10", None),
    "reciprocal rank": ({}, "RR@10", None),
    "labels that favour one run": ({}, "nDCG@10", favouring_the_worse_run),
    "random labels": ({}, "nDCG@10", at_random),
    "labels on another scale": ({}, "nDCG@10", in_percent),
    "labels for some pairs": ({}, "AP@10", for_some_pairs),
    "labels upside down": ({}, "nDCG@10", upside_down),
}


@pytest.mark.parametrize(("shape", "measure", "labeller"), CASES.values(), ids=CASES)
def test_verdicts_are_right_and_come_early(shape, measure, labeller):
    wrong, judged, pool = 0, 0, 0
    for seed in SEEDS:
        campaign = simulate(seed, (1.0 + 0.3 * seed, 1.0), **shape)
        verdict, count = campaign.settle(measure, labels=labeller and labeller(campaign))
        truth = campaign.truth(measure)
        assert verdict != ("worse" if truth["r0"].mean() > truth["r1"].mean() else "better")
        wrong += verdict not in campaign.allowed_verdicts(measure)
        judged, pool = judged + count, pool + len(campaign.pool())
    assert wrong <= 1
    assert judged < pool / 2


@pytest.mark.parametrize(("shape", "measure", "labeller"), CASES.values(), ids=CASES)
def test_intervals_hold_on_a_leaderboard(shape, measure, labeller):
    held = []
    for seed in range(3):
        campaign = simulate(seed, np.linspace(1, 1.5, 6), topics=20, **shape)
        labels, truth, pairs = labeller and labeller(campaign), campaign.truth(measure), []
        for _ in range(2):
            pairs += campaign.forecast(pairs, measure, labels=labels).to_judge(55)
        forecast = campaign.forecast(pairs, measure, labels=labels)
        for run, against in combinations(truth, 2):
            _, low, high = forecast.gap(run, against)
            held.append(low - 1e-9 <= np.mean(truth[run] - truth[against]) <= high + 1e-9)
    # The gaps of one leaderboard err together, so this is a loose bound on so few of them.
    assert np.mean(held) >= 0.8


def test_good_labels_narrow_the_interval_and_random_ones_do_not():
    campaign = simulate(0)
    pairs = random.Random(0).sample(campaign.pool(), 120)

    def width(labels):
        _, low, high = campaign.forecast(pairs, labels=labels).gap("r0", "r1")
        return high - low

    assert width(in_percent(campaign)) < 0.7 * width(None)
    assert width(at_random(campaign)) > 0.85 * width(None)


def test_picks_narrow_the_interval_more_than_random_ones():
    widths = []
    for seed in SEEDS:
        campaign = simulate(seed, likeness=0.7)
        picked = campaign.forecast([]).to_judge(100)
        drawn = random.Random(0).sample(campaign.pool(), 100)
        gaps = (campaign.forecast(pairs).gap("r0", "r1") for pairs in (picked, drawn))
        widths.append([high - low for _, low, high in gaps])
    by_picks, by_chance = np.mean(widths, axis=0)
    assert by_picks < 0.9 * by_chance


def test_the_judgments_to_settle_are_of_the_right_order():
    foretold, taken = [], []
    for seed in SEEDS:
        campaign = simulate(seed, (1.4, 1.0))
        forecast = campaign.forecast(campaign.forecast([]).to_judge(30))
        foretold.append(forecast.to_settle("r0", "r1"))
        taken.append(campaign.settle()[1] - 30)
    assert 1 / 3 < sum(foretold) / sum(taken) < 3


def test_qrels_that_list_only_relevant_documents_do_not_make_the_rest_look_relevant():
    campaign = simulate(0, relevant=0.1)
    listed = [(t, d) for t, grades in campaign.grades.items() for d, g in grades.items() if g]
    forecast = campaign.forecast(listed, "P@10")
    assert forecast.score("r0").low <= campaign.truth("P@10")["r0"].mean() + 1e-9


@pytest.mark.parametrize("with_all_runs", [True, False])
def test_intervals_hold_for_runs_that_were_left_out_of_the_pool(data, with_all_runs):
    folder = data / "campaigns" / "dl19-passage"
    official = workbench.read_qrels(folder / "qrels.txt").to_dict()
    teams = dict(line.split("\t") for line in (folder / "teams.tsv").read_text().splitlines()[1:])
    runs = {
        team: workbench.read_run(folder / "runs" / f"{name}.gz").top(100)
        for name, team in teams.items()
    }

    def pooled(some):
        pool = workbench.pool(some, 10)
        return {t: {d: grades.get(d, 0) for d in pool[t]} for t, grades in official.items()}

    held = []
    for team, run in list(runs.items())[::2]:
        others = [other for name, other in runs.items() if name != team]
        at_hand = [run, *(others if with_all_runs else others[:1])]
        _, low, high = workbench.forecast(pooled(others), at_hand).score(run.name)
        held.append(
            low
            <= workbench.evaluate(pooled([run, *others]), run, "nDCG@10").mean("nDCG@10")
            <= high
        )
    assert len(held) >= 5 and np.mean(held) >= 0.8


@pytest.mark.parametrize("with_labels", [False, True])
def test_intervals_hold_where_whole_topics_have_no_grades_or_labels(with_labels):
    held = []
    for seed in range(12):
        campaign = simulate(seed, (1.5, 1.0))
        done = {topic: campaign.grades[topic] for topic in list(campaign.grades)[:15]}
        pairs = [(topic, document) for topic in done for document in done[topic]]
        forecast = campaign.forecast(pairs, "P@10", labels=done if with_labels else None)
        truth = campaign.truth("P@10")
        _, low, high = forecast.gap("r0", "r1")
        held.append(low <= np.mean(truth["r0"] - truth["r1"]) <= high)
    assert sum(held) >= 10
