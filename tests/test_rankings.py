import pickle
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench import ids, rankings
from workbench.errors import WorkbenchError
from workbench.ids import Ids
from workbench.rankings import Qrels, Run

# Long shared beginnings, lengths on both sides of a word, and letters past ASCII.
an_id = st.builds(
    lambda size, tail: "x" * size + tail,
    st.sampled_from([0, 0, 0, 0, 6, 7, 15, 40, 300]),
    st.text("ab9é보\x01 ", min_size=1, max_size=2),
)
nested = st.dictionaries(
    st.sampled_from(["1", "10", "2", "é"]), st.dictionaries(an_id, st.integers(-1, 2), max_size=15)
)


def ranked_pairs(results):
    return [
        (topic, document)
        for topic in sorted(results, key=str.encode)
        for document in sorted(
            results[topic], key=lambda d: (results[topic][d], d.encode()), reverse=True
        )
    ]


def assert_finds(grades, results):
    qrels, run = Qrels.from_dict(grades), Run.from_dict(results)
    row_of = {pair: row for row, pair in enumerate(qrels.pairs())}
    assert qrels.find(run).tolist() == [row_of.get(pair, -1) for pair in run.pairs()]


@given(nested)
def test_ranks_by_score_then_id_descending(results):
    run = Run.from_dict(results)
    assert list(run.pairs()) == ranked_pairs(results)
    assert run.to_dict() == {topic: scores for topic, scores in results.items() if scores}


@given(nested, nested)
def test_find_agrees_with_a_dict(grades, results):
    assert_finds(grades, results)


@given(nested, nested)
def test_batches_change_nothing(grades, results):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(rankings, "_BATCH_ROWS", 4)
        patch.setattr(ids, "_BLOCK_ROWS", 5)
        assert list(Run.from_dict(results).pairs()) == ranked_pairs(results)
        assert_finds(grades, results)


def test_equal_hashes_are_never_taken_for_equal_pairs(monkeypatch):
    monkeypatch.setattr(rankings, "_pair_hashes", lambda t, _: np.zeros(len(t), np.uint64))
    assert_finds({"1": {"a": 1, "b": 0}, "2": {"c": 1}}, {"1": {"b": 2, "c": 1}, "3": {"a": 1}})
    monkeypatch.setattr(ids, "_hash", lambda block: np.zeros(len(block), np.uint32))
    rows, firsts = Ids.of("abaab").repeats(np.array([0, 0, 1, 0, 0]))
    assert (rows.tolist(), firsts.tolist()) == ([3, 4], [0, 1])


@given(st.lists(an_id))
def test_ids_survive_storage(texts):
    column = Ids.of(texts)
    assert column.to_bytes() == b"".join(text.encode() + b"\0" for text in texts)
    assert pickle.loads(pickle.dumps(column[::-1].compact())).tolist() == texts[::-1]


def test_one_long_id_does_not_widen_the_others():
    results = {"1": dict.fromkeys([*map(str, range(5000)), "z" * 10**6, "z" * 10**6 + "y"], 1)}
    tracemalloc.start()
    run = Run.from_dict(results)
    found = Qrels.from_dict(results).find(run.top(3))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found.tolist() == [5001, 5000, 999]
    assert peak < 100e6


def test_top_lets_go_of_the_rest():
    run = Run.from_dict({"1": {f"d{n}": n for n in range(10_000)}, "2": {"a": 1}})
    top = run.top(2)
    assert top.to_dict() == {"1": {"d9999": 9999, "d9998": 9998}, "2": {"a": 1}}
    assert top.documents.buffer.nbytes < 1000


def test_where_drops_emptied_topics():
    qrels = Qrels.from_dict({"1": {"a": 0}, "2": {"b": 1, "c": 0}, "3": {"d": 0}})
    assert qrels.where(qrels.grades > 0).to_dict() == {"2": {"b": 1}}
    assert qrels.where(qrels.grades > 1).topics == ()
    assert (qrels.rows("2"), qrels.rows("25")) == (slice(1, 3), slice(0, 0))


def test_single_precision_ties_close_scores():
    run = Run.from_dict({"7": {"a": 20.0000002, "b": 20.0000001, "c": 1e300, "d": 1e299}})
    assert run.documents.tolist() == ["c", "d", "a", "b"]
    assert run.in_single_precision().documents.tolist() == ["d", "c", "b", "a"]


def test_digest_is_of_the_ranking_alone():
    digest = Run.from_dict({"1": {"a": 2, "b": 1}}, "one").digest()
    assert Run.from_dict({"1": {"b": 0.1, "a": 9}}, "two").digest() == digest
    assert Run.from_dict({"1": {"a": 1, "b": 2}}).digest() != digest
    assert Run.from_dict({"2": {"a": 2, "b": 1}}).digest() != digest


@pytest.mark.parametrize(
    ("kind", "given", "message"),
    [
        (Run, {"1": {"a": 1, "b": float("nan")}}, "document 'b' for topic '1' is nan"),
        (Run, {"1": {"a": "3"}}, "finite number"),
        (Run, {"1": {"a": 10**400}}, "finite number"),
        (Run, {1: {"a": 1}}, "the id 1 is not text"),
        (Run, {"1": {"a\0b": 1}}, "NUL"),
        (Run, {"1": {"\ud800": 1}}, "half a character"),
        (Run, {"1": {"": 1}}, "empty"),
        (Run, {"1": ["a"]}, "dict of dicts"),
        (Qrels, {"1": {"a": 1.5}}, "is 1.5; give an integer"),
        (Qrels, {"1": {7: 1}}, "the id 7 is not text"),
    ],
)
def test_bad_dicts_are_refused(kind, given, message):
    with pytest.raises(WorkbenchError, match=message):
        kind.from_dict(given)


def test_numpy_values_are_taken():
    assert Run.from_dict({np.str_("1"): {"a": np.float32(0.5)}}).to_dict() == {"1": {"a": 0.5}}
    assert Qrels.from_dict({"1": {"a": np.int8(2)}}).to_dict() == {"1": {"a": 2}}


@pytest.mark.parametrize("slots", [1, 1 << 22])
def test_distinct_ids_are_those_of_a_set_however_their_hashes_clash(monkeypatch, slots):
    monkeypatch.setattr(ids, "_SIEVE_WORDS", slots)
    columns = [["a", "b", "a", "보고서 3"], ["b", "x" * 300, "c", "ab"], ["x" * 301, "a", "d"]]
    assert ids.distinct(map(Ids.of, columns)) == {one for column in columns for one in column}
