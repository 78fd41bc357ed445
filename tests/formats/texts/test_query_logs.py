"""A query log's counts, and samples drawn by them."""

import numpy as np
import pytest

from workbench.campaign.contents.topics import with_text
from workbench.errors import WorkbenchError
from workbench.formats.io.options import ReadOptions
from workbench.formats.texts.query_logs import sample, weights_of
from workbench.formats.texts.topics import read_topics
from workbench.records import Topic


@pytest.mark.parametrize(
    "text",
    [
        "query,count\nred shoes,1200\n운동화,1\n",
        'Search term,Total searches\nred shoes,"1,200"\n운동화,1\n',
        "red shoes\t1200\n운동화\t1\n",
        "query,day,count\nred shoes,Mon,200\n운동화,Mon,1\nred shoes,Tue,1000\n",
        "query\n운동화\n" + "red shoes\n" * 1200,
        "query,count\nred shoes,1200\n운동화,1\nTotal,1201\n",
        '검색어,검색수\nred shoes,1200\n운동화,1\n합계,"9,000"\n',
    ],
    ids=range(7),
)
def test_logs_as_people_save_them(write, text):
    assert weights_of(read_topics(write("log", text))) == {"red shoes": 1200, "운동화": 1}


@pytest.mark.parametrize("rows", ["a b,1.200\n", "a b,-1\n", "a b,2\na b,many\na b,3\n"])
def test_a_count_that_is_no_whole_number_is_refused(write, rows):
    with pytest.raises(WorkbenchError, match="the count of topic 'a b'"):
        weights_of(read_topics(write("log.csv", f"query,count\n{rows}")))


def test_a_raw_log_keeps_nothing_of_who_searched(cli, write, open_store):
    cli("init")
    log = write("log.csv", "user_id,query,shop\nu1,owls,north\nu2,owls,north\nu3,lamps,south\n")
    assert "--column topic=query" in cli("add topics", log, fails=True).stderr
    cli("add topics --column topic=query", log)
    assert {topic.id: topic.fields for topic in with_text(open_store())} == {
        "owls": {"shop": "north", "count": "2"},
        "lamps": {"shop": "south", "count": "1"},
    }


def test_nor_does_a_log_in_which_no_query_is_repeated(write):
    log = write("log.csv", "user_id,query,timestamp,shop\nu1,owls,2024-03-01,north\n")
    (topic,) = read_topics(log, ReadOptions(columns={"topic": "query"}))
    assert (topic.id, topic.fields) == ("owls", {"shop": "north"})


def log(growth=0):
    counts = {f"q{n}": 1000 // n + growth * (n % 2) for n in range(1, 201)}
    return [Topic(id, id, {"count": str(count)}) for id, count in counts.items()], counts


def test_a_samples_weights_estimate_the_logs_totals_without_bias():
    topics, counts = log()
    samples = [weights_of(sample(topics, 20, seed)) for seed in range(200)]
    assert all(len(drawn) == 20 and drawn["q1"] == 1000 for drawn in samples)
    for part in (list(counts), list(counts)[100:]):
        totals = [sum(drawn.get(id, 0) for id in part) for drawn in samples]
        error = np.mean(totals) - sum(counts[id] for id in part)
        assert abs(error) < 3 * np.std(totals) / np.sqrt(len(totals))


def test_a_later_log_draws_mostly_the_same_topics_in_any_order():
    first, later = (weights_of(sample(log(growth)[0], 40, 0)) for growth in (0, 2))
    assert len(first.keys() & later.keys()) >= 35
    assert weights_of(sample(log()[0][::-1], 40, 0)) == first


def test_a_new_sample_takes_the_place_of_the_last(cli, write, open_store):
    cli("init")
    cli("add topics --sample 2", write("a.csv", "query,count\nx,900000\ny,900000\nz,1\n"))
    assert weights_of(with_text(open_store())) == {"x": 900000, "y": 900000}
    later = write("b.csv", "query,count\nx,900000\ny,1\nz,800000\n")
    cli("add topics --sample 2", later, fails=True)
    cli("add topics --sample 2 --replace", later)
    assert weights_of(with_text(open_store())) == {"x": 900000, "y": 0, "z": 800000}


def test_a_search_for_the_word_total_is_a_topic(write):
    path = write("log.csv", "query,count\nshoes,7\nhat,3\ntotal,9\n")
    assert weights_of(read_topics(path)) == {"shoes": 7, "hat": 3, "total": 9}
