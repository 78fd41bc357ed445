import random
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.errors import WorkbenchError
from workbench.pooling.candidates import Candidates
from workbench.pooling.sample import draw_sample
from workbench.rankings import Run


def rankings(count, length, seed=0):
    chance = random.Random(seed)
    return [[f"d{n}" for n in chance.sample(range(3 * length), length)] for _ in range(count)]


def candidates(lists):
    return Candidates.of(
        Run.from_dict({"t": {doc: -rank for rank, doc in enumerate(docs)}}) for docs in lists
    )


@given(st.integers(1, 6), st.integers(1, 60), st.integers(2, 150), st.integers(0, 8), st.integers())
def test_strata_divide_the_candidates_and_spend_the_budget(count, length, budget, depth, seed):
    lists = rankings(count, length, seed)
    everything = sorted({doc for docs in lists for doc in docs})
    sample = draw_sample([candidates(lists)], budget, depth, seed)
    assert sorted(doc for one in sample.strata for doc in one.drawn + one.undrawn) == everything
    assert len(list(sample.pairs())) == min(budget, len(everything))
    assert all(len(one.drawn) >= 2 for one in sample.strata if one.undrawn)
    assert sample == draw_sample([candidates(lists[::-1])], budget, depth, seed)


def test_the_shallow_pool_is_judged_whole():
    lists = rankings(4, 50)
    first = draw_sample([candidates(lists)], 40, 3, 0).strata[0]
    assert (set(first.drawn), first.probability) == ({d for docs in lists for d in docs[:3]}, 1)


def test_with_no_depth_half_the_budget_is_judged_whole():
    (run,) = rankings(1, 100)
    assert set(draw_sample([candidates([run])], 20, 0, 0).strata[0].drawn) == set(run[:10])


def test_a_depth_that_leaves_nothing_to_sample_is_cut_and_said():
    (run,) = rankings(1, 100)
    sample = draw_sample([candidates([run])], 20, 20, 0)
    assert [len(one.drawn) for one in sample.strata] == [10, 5, 5]
    assert "In 1 of the 1 topics the top 20" in sample.remarks[0]


def test_each_document_is_drawn_as_often_as_its_probability_says():
    frame, seeds = candidates(rankings(3, 20)), 1500
    times = Counter(
        doc for seed in range(seeds) for _, doc in draw_sample([frame], 18, 1, seed).pairs()
    )
    for one in draw_sample([frame], 18, 1, 0).strata:
        for doc in one.drawn + one.undrawn:
            assert times[doc] / seeds == pytest.approx(one.probability, abs=0.05)


def test_a_budget_of_one_is_refused():
    with pytest.raises(WorkbenchError, match="2 or more"):
        draw_sample([candidates(rankings(1, 5))], 1, 0, 0)
