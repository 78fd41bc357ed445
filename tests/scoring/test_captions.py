"""Every result says which qrels and threshold made it, and never swaps a measure unasked."""

from pathlib import Path
from xml.etree import ElementTree

import pytest

import workbench


def words_of(svg):
    return " ".join(ElementTree.fromstring(svg).itertext())


@pytest.fixture
def boss(campaign, cli, client):
    cli("release v1")
    cli("settings --relevant-from 2")
    return client("boss", "coordinator")


@pytest.mark.parametrize(
    ("options", "qrels", "threshold"),
    [
        ("", "the current judgments, resolved by the rule median", 2),
        ("--resolve lenient --relevant-from 1", "resolved by the rule lenient", 1),
        ("--release v1", "release v1, of 20", 1),
        ("runs --qrels qrels.txt", "The qrels are qrels.txt.", 1),
    ],
)
def test_latex_charts_and_tables_have_a_caption(boss, cli, options, qrels, threshold):
    for command in ("score", "compare"):
        latex = cli(f"{command} {options} --format latex --plot chart.svg").stdout
        chart = words_of(Path("chart.svg").read_text(encoding="utf-8"))
        table = cli(f"{command} {options} --format tsv")
        for text in (latex, chart, table.stderr):
            assert qrels in text and f"A grade of {threshold} or more" in text
        assert table.stdout.startswith("run\t") and "grade" not in table.stdout


@pytest.mark.parametrize(
    ("url", "name"),
    [
        ("/downloads/qrels", "qrels-current-median-rel2.txt"),
        ("/api/qrels?release=v1&binary=1&format=tsv", "qrels-v1-rel1-binary.tsv"),
        ("/api/qrels?resolve=lenient&with_models=1", "qrels-current-lenient-with-models-rel2.txt"),
        ("/downloads/pack?release=v1&team=good", "good-v1-rel1.zip"),
        ("/leaderboard/scores.csv?release=v1&relevant_from=2", "scores-v1-rel2.csv"),
        ("/leaderboard/scores.csv?consensus=2", "scores-unjudged-consensus2.csv"),
        ("/curves/curves.svg?resolve=strictest", "curves-current-strictest-rel2.svg"),
        ("/compare/comparison.tex?release=v1", "comparison-v1-rel1.tex"),
    ],
)
def test_a_download_is_named_for_what_made_it(boss, url, name):
    with boss.get(url) as reply:
        assert reply.headers["Content-Disposition"] == f"attachment; filename={name}"


def test_compare_with_gmap_gives_a_message_and_no_other_measure(boss, cli):
    assert "GMAP is not a mean" in cli("compare -m GMAP", fails=True).stderr
    alone = boss.get("/compare?measure=GMAP").text
    assert "GMAP cannot be compared" in alone and "Verdict" not in alone and "P@10" not in alone
    mixed = boss.get("/compare?measure=AP GMAP").text
    assert "GMAP cannot be compared" in mixed and "Verdict" in mixed
    assert "comparison.tex?measure=AP&amp;" in mixed
    for measures in ("GMAP", "AP GMAP"):
        refused = boss.get(f"/compare/comparison.tex?measure={measures}")
        assert refused.status_code == 400 and "GMAP is not a mean" in refused.text


def test_results_with_their_topics_id_are_counted_and_pointed_out(boss, cli, write):
    # Topic 3 is not scored, and document 2 is not topic 1's own id.
    results = ["1 Q0 1 1 3", "1 Q0 a 2 2", "1 Q0 2 3 1", "2 Q0 2 1 2", "2 Q0 e 2 1", "3 Q0 3 1 1"]
    write("echo", "".join(f"{result} echo\n" for result in results))
    assert "BEIR" not in cli("score").stderr
    cli("add runs echo")
    on_files = cli("score echo runs --qrels qrels.txt -m RR")
    in_python = workbench.evaluate("qrels.txt", "echo", "RR")
    assert in_python.mean("RR") == 0.5
    pages = (boss.get(url).text for url in ("/leaderboard", "/leaderboard/run?run=echo"))
    for said in (on_files.stderr, cli("compare").stderr, " ".join(in_python.notes), *pages):
        assert "BEIR drops it, so its scores may differ: echo has 2 results like that" in said
    assert "BEIR" not in cli("score --run good").stderr
