"""`fetch` with no campaign."""

import shutil
import subprocess
import threading
from pathlib import Path

import pytest

import workbench
from tests.support.engines import Reply

FETCH = "fetch shop.toml --topics topics.tsv -o run.txt"


def test_the_run_is_written_in_trecs_format(cli, shop):
    said = cli(f"{FETCH} --depth 2").stderr
    assert Path("run.txt").read_text().splitlines() == [
        "t1 Q0 a 1 2.0 shop",
        "t1 Q0 b 2 1.0 shop",
        "t2 Q0 d 1 2.0 shop",
        "t2 Q0 a 2 1.0 shop",
    ]
    assert said == "Fetched 4 results for 2 topics.\n"
    assert not Path("campaign.db").exists()


def test_python_gets_the_same_run_from_a_file_or_a_dict(shop):
    from_file = workbench.fetch("shop.toml", "topics.tsv", depth=2)
    assert from_file.name == "shop"
    assert from_file.to_dict() == {"t1": {"a": 2, "b": 1}, "t2": {"d": 2, "a": 1}}
    assert workbench.fetch("shop.toml", {"7": "hat"}, depth=1).to_dict() == {"7": {"d": 1}}


@pytest.mark.skipif(not shutil.which("trec_eval"), reason="needs trec_eval")
@pytest.mark.parametrize("scores", [[1, 1, 1], [None] * 3, [1, 2, 3], [1 + 2e-12, 1 + 1e-12, 1]])
def test_trec_eval_reads_the_engines_order_whatever_its_scores(cli, shop, write, scores):
    shop.answer = lambda _: [{"id": id, "score": s} for id, s in zip("abc", scores, strict=True)]
    cli(FETCH)
    write("qrels", "t1 0 a 1\n")
    printed = subprocess.check_output(["trec_eval", "-m", "recip_rank", "qrels", "run.txt"])
    assert printed.split()[-1] == b"1.0000"


def test_a_query_log_and_ids_with_spaces_give_a_run_that_reads_back(cli, shop, write):
    write("log.csv", "query,count\nred shoes,30\nhat,5\n")
    shop.rankings["hat"] = []
    said = cli("fetch shop.toml --topics log.csv -o run.tsv").stderr
    assert "The engine found nothing for 'hat'." in said
    assert "No topic got more than 3 results, though the depth is 100." in said
    write("qrels.csv", "query,document,grade\nred shoes,b,1\nhat,a,1\n")
    assert "\t0.2500" in cli("score run.tsv --qrels qrels.csv -m RR --format tsv").stdout


def test_a_repeated_hit_keeps_its_first_place(cli, shop):
    shop.rankings["red shoes"] = ["a", "b", "a", "c"]
    assert "Left out 1 hit that repeated" in cli(FETCH).stderr
    assert [line.split()[2] for line in Path("run.txt").read_text().splitlines()[:3]] == list("abc")


def test_one_failed_query_leaves_the_old_file(cli, shop, write):
    write("run.txt", "old")
    whole = shop.answer
    shop.answer = lambda got: Reply(b"busy", 503) if got.parameters["q"] == ["hat"] else whole(got)
    said = cli(FETCH, fails=True).stderr
    assert "failed on the query 'hat': it answered with status 503: busy" in said
    assert Path("run.txt").read_text() == "old"


def test_no_result_for_any_topic_is_an_error(cli, shop):
    shop.rankings.clear()
    assert "found nothing for any topic" in cli(FETCH, fails=True).stderr
    assert not Path("run.txt").exists()


def test_four_queries_run_at_once_on_four_connections(cli, shop, write):
    write("topics.tsv", "".join(f"t{number}\that\n" for number in range(12)))
    whole, together, connections = shop.answer, threading.Barrier(4, timeout=20), set()

    def answer(received):
        connections.add(threading.current_thread())
        together.wait()
        return whole(received)

    shop.answer = answer
    cli(FETCH)
    assert (len(connections), len(shop.received)) == (4, 12)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("shop.toml --depth 10001", "from 1 to 10,000"),
        ("shop.toml --name 'a\tb'", "cannot name a run"),
        ("missing.toml", "missing.toml"),
    ],
)
def test_a_bad_request_sends_nothing(cli, shop, options, cause):
    assert cause in cli(f"fetch {options} --topics topics.tsv", fails=True).stderr
    assert not shop.received
