"""The whole loop, from runs to scores."""

import json
import shlex
import subprocess
import sys

import pytest
import pytrec_eval
from playwright.sync_api import expect

from tests.support.paths import ROOT
from tests.support.real_files import parse_qrels, parse_run


def test_dl19_is_pooled_judged_exported_and_scored(data, cli, write, serve, invite):
    dl19 = data / "campaigns" / "dl19-passage"
    nist = parse_qrels((dl19 / "qrels.txt").read_text())
    cli("init --scale graded --relevant-from 2")
    cli("add runs", dl19 / "runs")
    cli("add topics", dl19 / "topics.tsv")
    assert "2,495 pairs out" in cli("pool --depth 10").stderr
    listed = cli("export pool").stdout
    assert listed == cli("pool --depth 10", dl19 / "runs").stdout
    pool = [tuple(line.split("\t")) for line in listed.splitlines()]
    texts = (json.dumps({"id": doc, "text": f"Passage {doc}"}) for doc in {doc for _, doc in pool})
    cli("add documents", write("passages.jsonl", "\n".join(texts)))

    server, token = serve(), invite("nist")
    while items := json.loads(server.call(token, "/api/next")[1])["items"]:
        for item in items:
            topic, doc = item["topic_id"], item["doc_id"]
            body = {"topic_id": topic, "doc_id": doc, "grade": nist[topic].get(doc, 0)}
            assert server.call(token, "/api/judgments", body)[0] == 201

    export = cli("export qrels")
    assert "trec_eval -c -l2" in export.stderr
    qrels = parse_qrels(export.stdout)
    assert {(t, d): g for t in qrels for d, g in qrels[t].items()} == {
        (t, d): nist[t].get(d, 0) for t, d in pool
    }
    assert sum(doc not in nist[topic] for topic, doc in pool) == 1
    rows = json.loads(cli("score -m P@10 -m R@10 --format json").stdout)
    ours = {(row["run"], row["measure"]): row["value"] for row in rows}
    assert len(ours) == 2 * 37
    evaluator = pytrec_eval.RelevanceEvaluator(qrels, {"P.10", "recall.10"}, relevance_level=2)
    for path in (dl19 / "runs").iterdir():
        tag, run = parse_run(path)
        by_topic = evaluator.evaluate(run).values()
        for measure, their_name in (("P@10", "P_10"), ("R@10", "recall_10")):
            theirs = sum(values[their_name] for values in by_topic) / len(qrels)
            assert ours[tag, measure] == pytest.approx(theirs, abs=1e-12)


def test_make_pool_is_the_pool_command(pooled, cli):
    pooled()
    script = [sys.executable, ROOT / "scripts" / "make_pool.py", "run.txt", "--depth", "1"]
    done = subprocess.run(script, capture_output=True, text=True, check=True)
    assert done.stdout == "t1\tt1-d1\nt2\tt2-d1\n"
    assert "2 results in, 2 pairs out" in done.stderr


def test_start_opens_on_the_first_document_and_goes_on_where_it_stopped(
    write, serve, visit, exported
):
    write("run.txt", "7 Q0 a 1 2 s\n7 Q0 b 2 1 s\n")
    write("topics.tsv", "7\ttides\n")
    write("docs.tsv", "a\tFirst text\nb\tSecond text\n")
    start = shlex.split("start run.txt --topics topics.tsv --documents docs.tsv --no-browser")
    for judged in (1, 2):
        server = serve(*start)
        page = visit(server, server.wait_for(r"/invitation/(\S+)\n")[1])
        expect(page.locator(".text")).to_contain_text("text")
        page.keyboard.press("1")
        expect(page.locator("#save-state")).to_have_text("All saved")
        server.kill()
        assert len(exported()) == judged


def test_a_failed_start_leaves_no_campaign(cli, write, tmp_path):
    assert "run.txt:1" in cli("start", write("run.txt", "7 Q0 a 1 x s\n"), fails=True).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["run.txt"]
