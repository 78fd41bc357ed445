"""Against real OpenSearch. It is one test, so that parallel workers do not each start a node."""

import json
from pathlib import Path

import pytest

import workbench
from scripts import opensearch
from workbench.engines import http_engine

HOME = opensearch.find_home()


@pytest.mark.skipif(not HOME, reason="needs opensearch on the PATH, which .ci/run installs")
def test_fetching_from_opensearch(cli, write, data, monkeypatch):
    monkeypatch.setattr(http_engine, "RETRY_WAITS", (0,))
    with opensearch.running(HOME) as node:
        scifact_scores_as_rank_eval_does(cli, write, node, data / "collections/scifact")
        # Eight topics are enough to be sent in batches.
        topics = ({"id": f"t{n}", "query": '"red" {shoes} \\ 신발'} for n in range(8))
        write("topics.jsonl", "\n".join(map(json.dumps, topics)))
        shoes = [{"_id": id, "title": "신발", "price": price} for price, id in enumerate("bca")]
        opensearch.index(f"{node}/shoes", shoes, {})
        the_order_is_kept_without_scores(cli, write, node)
        partial_and_failed_searches_are_refused(cli, write, node)


def scifact_scores_as_rank_eval_does(cli, write, node, scifact):
    url, queries, qrels = f"{node}/scifact", scifact / "queries.jsonl", scifact / "qrels/test.tsv"
    opensearch.index(url, opensearch.json_lines(scifact / "corpus.jsonl"), {})
    request = opensearch.rank_eval_request("scifact", queries, qrels)
    theirs = opensearch.call("POST", f"{url}/_rank_eval", request)
    write("engine.toml", opensearch.engine_file(url))
    cli("init")
    cli("add topics", queries)
    cli("add judgments", qrels)
    cli("fetch engine.toml --depth 10")
    rows = json.loads(cli("score -m nDCG@10 --per-topic --format json").stdout)
    ours = {row["topic"]: row["value"] for row in rows if row["measure"] == "nDCG@10"}
    assert round(ours.pop("all"), 4) == round(theirs["metric_score"], 4) == 0.6537
    assert ours == pytest.approx({id: one["metric_score"] for id, one in theirs["details"].items()})
    only_ids = workbench.fetch("engine.toml", queries, depth=10)
    assert round(workbench.evaluate(qrels, only_ids, "nDCG@10").mean("nDCG@10"), 4) == 0.6537
    # The fetched texts are the collection's own, or this would be refused as a change.
    cli("add documents", scifact / "corpus.jsonl")


def fetch(cli, write, url, fails=False, **body):
    body = json.dumps(opensearch.multi_match("{query}") | body)
    write("shoes.toml", f"kind = 'opensearch'\nurl = '{url}'\nbody = '{body}'")
    return cli("fetch shoes.toml --topics topics.jsonl -o run.txt", fails=fails).stderr


def the_order_is_kept_without_scores(cli, write, node):
    fetch(cli, write, f"{node}/shoes", sort=["price"], size=1)
    lines = Path("run.txt").read_text().splitlines()
    assert "".join(line.split()[2] for line in lines) == "bca" * 8


def partial_and_failed_searches_are_refused(cli, write, node):
    def refusal(index, **body):
        return fetch(cli, write, f"{node}/{index}", fails=True, **body)

    # SciFact has no price to sort by, so its shard fails while the reply's status is 200.
    assert '"failed": 1' in refusal("shoes,scifact", sort=["price"])
    assert "terminated_early" in refusal("shoes", terminate_after=1)
    assert '"total": 0' in refusal("nothing*")
    assert "status 404: no such index [nothing]" in refusal("nothing")
    opensearch.call("PUT", f"{node}/shoes/_settings", {"index.max_result_window": 5})
    assert "status 400: Result window is too large" in refusal("shoes")
