from workbench.pooling.depth import depth_pool
from workbench.rankings import Run


def test_pool_holds_each_pair_once_in_order():
    first = Run.from_dict({"2": {"b": 3, "a": 2, "z": 1}, "10": {"보고서 3": 1}})
    second = Run.from_dict({"2": {"b": 9, "007": 8}})
    pool = depth_pool([first, second], 2)
    assert list(pool.pairs()) == [("10", "보고서 3"), ("2", "007"), ("2", "a"), ("2", "b")]
    assert (pool.results_in, len(pool)) == (5, 4)


def test_tie_at_the_cut_goes_to_the_greater_id():
    assert depth_pool([Run.from_dict({"1": {"a": 1, "b": 1}})], 1).documents == {"1": ["b"]}


def test_no_runs_give_an_empty_pool():
    assert len(depth_pool([], 10)) == 0
