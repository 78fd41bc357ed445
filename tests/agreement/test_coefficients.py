import itertools
from collections import Counter

import krippendorff
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score, confusion_matrix

from workbench.agreement import coefficients
from workbench.agreement.coefficients import NO_OVERLAP, NO_VARIETY, SharedPairs, Undefined
from workbench.agreement.confusion import Confusion, overlapping
from workbench.agreement.matrix import GradeMatrix

SCALE = [0, 1, 2, 5]
grades = st.sampled_from(SCALE)
campaigns = st.lists(st.dictionaries(st.sampled_from("abcde"), grades), max_size=25)


def matrix_of(by_pair):
    return GradeMatrix.of(Counter(tuple(sorted(pair.items())) for pair in by_pair), SCALE)


def counts_of(*pairs, topics=None):
    counts = np.array([[list(pair).count(grade) for grade in SCALE] for pair in pairs])
    return SharedPairs.of(np.zeros(len(pairs), int) if topics is None else topics, counts)


def alpha(pairs, distance):
    return coefficients.alphas(*pairs.in_all, distance)[0]


def raw_agreement(pairs):
    return coefficients.raw_agreements(*pairs.in_all)[0]


@given(campaigns, st.sampled_from(["nominal", "ordinal"]))
def test_alpha_equals_the_krippendorff_package(by_pair, distance):
    assume(len({g for pair in by_pair if len(pair) > 1 for g in pair.values()}) > 1)
    table = [[pair.get(name, np.nan) for pair in by_pair] for name in "abcde"]
    expected = krippendorff.alpha(table, level_of_measurement=distance, value_domain=SCALE)
    found = alpha(counts_of(*(pair.values() for pair in by_pair)), distance)
    assert found == pytest.approx(expected)


@given(st.lists(st.tuples(grades, grades), min_size=1, max_size=30))
def test_cohen_kappa_equals_scikit_learn(both):
    assume(len({grade for pair in both for grade in pair}) > 1)
    found, (first, second) = Confusion.of(Counter(both), SCALE), zip(*both, strict=True)
    assert found.counts.tolist() == confusion_matrix(first, second, labels=SCALE).tolist()
    for power, weights in enumerate([None, "linear", "quadratic"]):
        expected = cohen_kappa_score(first, second, labels=SCALE, weights=weights)
        assert found.kappa(power) == pytest.approx(expected)
    assert found.leniency() == pytest.approx(np.mean(first) - np.mean(second))


@given(campaigns)
def test_every_two_who_share_a_pair_are_found_most_shared_first(by_pair):
    matrix = matrix_of(by_pair)
    shared = {
        both: sum(set(both) <= pair.keys() for pair in by_pair)
        for both in itertools.combinations("abcde", 2)
    }
    expected = sorted((both for both in shared if shared[both]), key=lambda both: -shared[both])
    found = overlapping(matrix).tolist()
    assert [(matrix.assessors[a], matrix.assessors[b]) for a, b in found] == expected
    assert [Confusion.between(matrix, *two).pairs for two in found] == [shared[e] for e in expected]


def test_raw_agreement_and_fleiss_kappa_by_hand():
    counts = counts_of((0, 0, 0), (0, 0, 1), (1, 1, 1), (0, 1, 2), (5,))
    observed, by_chance = (1 + 1 / 3 + 1 + 0) / 4, (6**2 + 5**2 + 1) / 12**2
    assert raw_agreement(counts) == pytest.approx(observed)
    kappa = (observed - by_chance) / (1 - by_chance)
    assert coefficients.fleiss_kappa(counts) == pytest.approx(kappa)


def test_an_undefined_figure_says_why():
    lone, alike = counts_of((0,), (1,)), counts_of((1, 1), (1, 1), (0,))
    assert raw_agreement(lone) == alpha(lone, "ordinal") == NO_OVERLAP
    assert coefficients.fleiss_kappa(alike) == alpha(alike, "ordinal") == NO_VARIETY
    assert Confusion.of({(1, 1): 1}, SCALE).kappa() == NO_VARIETY
    assert "2 to 3" in coefficients.fleiss_kappa(counts_of((0, 1), (0, 1, 1))).reason
    low, _ = coefficients.alpha_interval(counts_of((0, 1)), "nominal", 0)
    assert isinstance(low, Undefined)


@pytest.mark.parametrize("distance", ["nominal", "ordinal"])
def test_the_interval_is_that_of_a_plain_bootstrap(distance):
    random = np.random.default_rng(1)
    table = np.clip(random.integers(3, size=150) + random.integers(-1, 2, (2, 150)), 0, 2)
    alphas = [
        krippendorff.alpha(table[:, random.integers(150, size=150)], level_of_measurement=distance)
        for _ in range(1000)
    ]
    counts = counts_of(*table.T.tolist())
    found = coefficients.alpha_interval(counts, distance, seed=0)
    assert found == pytest.approx(np.quantile(alphas, [0.025, 0.975]), abs=0.02)
    assert found == coefficients.alpha_interval(
        counts_of(*table.T.tolist()[::-1]), distance, seed=0
    )


def test_the_interval_allows_for_topics_that_differ():
    random = np.random.default_rng(2)
    first = random.integers(2, size=(30, 40))
    slips = random.random(first.shape) < random.choice([0.02, 0.45], size=(30, 1))
    table = np.array([first, first ^ slips])
    drawn = (table[:, random.integers(30, size=30)].reshape(2, -1) for _ in range(500))
    alphas = [krippendorff.alpha(one, level_of_measurement="nominal") for one in drawn]
    counts = counts_of(*table.reshape(2, -1).T.tolist(), topics=np.arange(30).repeat(40))
    found = coefficients.alpha_interval(counts, "nominal", seed=0)
    assert found == pytest.approx(np.quantile(alphas, [0.025, 0.975]), abs=0.03)
