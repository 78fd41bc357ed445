"""Whole campaigns, labels and collections go in by the commands, and other tools read the qrels."""

import gzip
import json
import shutil
import subprocess

import ir_measures
import pytest

from tests.support.real_files import parse_qrels


def text_of(path):
    content = path.read_bytes()
    return (gzip.decompress(content) if path.suffix == ".gz" else content).decode()


def count(path, mark):
    """The number of records that start with `mark`, or else of lines."""
    text = text_of(path)
    return text.count(mark) if mark else len(text.strip().split("\n"))


@pytest.mark.parametrize("name", ["dl19-passage", "robust03", "covid-round1", "clef-ehealth2016"])
def test_every_run_imports_whole(data, cli, name):
    folder = data / "campaigns" / name / "runs"
    cli("init")
    cli("add runs --order score" if name == "covid-round1" else "add runs", folder)
    stored = {run["file"]: run["results"] for run in json.loads(cli("runs --format json").stdout)}
    assert stored == {path.name: count(path, None) for path in folder.iterdir()} != {}


@pytest.mark.parametrize(
    ("kind", "name", "mark"),
    [
        ("topics", "campaigns/dl19-passage/topics.tsv", None),
        ("topics", "campaigns/robust03/topics.txt", "<top>"),
        ("topics", "campaigns/covid-round1/topics.xml", "<topic "),
        ("topics", "collections/scifact/queries.jsonl", None),
        ("topics", "collections/korean/queries.jsonl", None),
        ("topics", "collections/vaswani/query-text.trec", "<top>"),
        ("documents", "campaigns/dl19-passage/passages.jsonl.gz", None),
        ("documents", "collections/scifact/corpus.jsonl", None),
        ("documents", "collections/korean/corpus.jsonl", None),
        ("documents", "collections/vaswani/doc-text.trec", "<DOCNO>"),
    ],
)
def test_topics_and_documents_import_whole(data, cli, kind, name, mark):
    cli("init")
    assert f"Added {count(data / name, mark):,} " in cli(f"add {kind}", data / name).stderr


@pytest.mark.parametrize(
    "pattern",
    [
        "campaigns/*/qrels.txt",
        "collections/*/qrels/test.tsv",
        "collections/vaswani/qrels",
        "labels/dl19-rejudged/*/*.txt",
        "labels/llmjudge/**/*.txt",
        "trec_eval-suite/qrels.*",
    ],
)
def test_qrels_come_out_as_they_went_in(data, cli, write, pattern):
    scale = write("scale.tsv", "grade\tlabel\n" + "".join(f"{g}\tG{g}\n" for g in range(11)))
    paths = sorted(data.glob(pattern))
    assert paths
    for number, path in enumerate(paths):
        lines = [line for line in text_of(path).splitlines() if not line.startswith("#")]
        is_beir = path.suffix == ".tsv"
        rows = [line.split("\t" if is_beir else None) for line in lines[is_beir:]]
        expected = {(row[0], row[-2]): int(row[-1]) for row in rows if int(row[-1]) >= 0}
        cli(f"--db {number}.db init --scale", scale)
        cli(f"--db {number}.db add judgments", path)
        nested = json.loads(cli(f"--db {number}.db export qrels --format json").stdout)
        found = {(t, d): grade for t, grades in nested.items() for d, grade in grades.items()}
        assert found == expected, path


@pytest.fixture
def dl19(data, cli, write):
    """The official qrels and a run, with those qrels imported and exported to the file `out`."""
    folder = data / "campaigns/dl19-passage"
    cli("init --scale graded")
    cli("add judgments", folder / "qrels.txt")
    cli("export qrels -o out")
    return folder / "qrels.txt", write("run", text_of(folder / "runs/idst_bert_pr1.gz"))


def test_ir_measures_reads_the_export(dl19):
    read = {}
    for qrel in ir_measures.read_trec_qrels("out"):
        read.setdefault(qrel.query_id, {})[qrel.doc_id] = qrel.relevance
    assert read == parse_qrels(text_of(dl19[0]))


@pytest.mark.skipif(not shutil.which("trec_eval"), reason="needs trec_eval on the PATH")
def test_trec_eval_scores_the_export_as_it_does_the_original(dl19):
    official, run = dl19
    ours, theirs = (
        subprocess.check_output(["trec_eval", "-q", "-m", "all_trec", qrels, run])
        for qrels in ("out", official)
    )
    assert ours == theirs != b""
