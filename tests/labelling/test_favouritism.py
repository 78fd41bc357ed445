"""Simulated models, with and without a favourite run."""

import numpy as np
import pytest

from workbench.labelling import favouritism
from workbench.labelling.favouritism import Checked

PAIRS = [(f"t{topic}", f"d{document}") for topic in range(20) for document in range(30)]


def run_biases(results, labels, grades):
    def block(topics):
        pairs = [pair for pair in returned if pair[0] in topics]
        columns = [
            [topics.index(t) for t, _ in pairs],
            map(labels.get, pairs),
            map(grades.get, pairs),
        ]
        is_in = np.array([[pair in run for pair in pairs] for run in results.values()], bool)
        return Checked(
            *(np.fromiter(one, int) for one in columns), is_in.reshape(len(results), len(pairs))
        )

    returned = sorted(set().union(*results.values()) & grades.keys())
    topics = sorted({topic for topic, _ in PAIRS})
    return favouritism.run_biases(list(results), [block(topics[:7]), block(topics[7:])])


def simulated(seed, favour):
    """Runs of very different quality, and a noisy model that errs alike within a topic."""
    random = np.random.default_rng(seed)
    grades = random.integers(0, 4, (20, 30))
    results = {}
    for quality in range(4):
        order = np.argsort(-(quality * grades + random.normal(0, 2, grades.shape)))
        results[f"run{quality}"] = {PAIRS[30 * t + d] for t in range(20) for d in order[t, :10]}
    liked = np.array([pair in results["run1"] for pair in PAIRS]).reshape(grades.shape)
    noise = random.normal(0, 0.7, grades.shape) + random.normal(0, 0.5, (20, 1))
    labels = np.clip(np.rint(0.6 + 0.6 * grades + noise + favour * liked), 0, 3)
    return results, *(dict(zip(PAIRS, one.ravel(), strict=True)) for one in (labels, grades))


def test_the_bias_is_the_least_squares_coefficient():
    results, labels, grades = simulated(0, 0.8)
    pairs = sorted(set().union(*results.values()))
    found = run_biases(results, labels, grades)
    assert len(found) == 4
    for one in found:
        design = [[pair in results[one.run], *(grades[pair] == np.arange(4))] for pair in pairs]
        fitted = np.linalg.lstsq(np.array(design, float), [labels[pair] for pair in pairs])[0]
        assert one.bias == pytest.approx(fitted[0])


def test_a_favourite_is_found_and_a_fair_model_is_seldom_accused():
    tops = [run_biases(*simulated(seed, 0.8))[0] for seed in range(10)]
    assert {(top.run, top.is_clear) for top in tops} == {("run1", True)}
    alarms = [any(one.is_clear for one in run_biases(*simulated(seed, 0))) for seed in range(100)]
    assert sum(alarms) <= 8


def test_too_few_checked_pairs_say_nothing():
    results, labels, grades = simulated(0, 0.8)
    assert run_biases(results, labels, dict(list(grades.items())[:90])) == []
    assert run_biases(results, labels, {}) == run_biases({}, labels, grades) == []
