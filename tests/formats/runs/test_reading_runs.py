import gzip
import json
import random

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.text_strategies import ids
from workbench import rankings
from workbench.cli.wording import worded
from workbench.errors import InputError
from workbench.formats.io import source
from workbench.formats.io.options import ReadOptions
from workbench.formats.pairs import pair_rows
from workbench.formats.runs.reader import read_runs
from workbench.tables import Table

SIX = "7 Q0 a 1 2.5 s\n7 Q0 b 2 1 s\n8 Q0 c 1 -3 s\n"
SCORES = {"7": {"a": 2.5, "b": 1}, "8": {"c": -3}}
BACKWARDS = "7 Q0 a 1 0.1 s\n7 Q0 b 2 0.2 s\n7 Q0 c 3 0.3 s\n"


@pytest.fixture
def read(write):
    def read_one(content, **options):
        (run,) = read_runs(write("r.txt", content), ReadOptions(**options))
        return run

    return read_one


@pytest.fixture
def refusal(read):
    def refuse(content, **options):
        with pytest.raises(InputError) as raised:
            read(content, **options)
        return worded(raised.value)

    return refuse


@pytest.mark.parametrize(
    "content",
    [
        SIX,
        SIX.rstrip(),
        "\ufeff" + SIX.replace(" ", "\t").replace("\n", "\r\n"),
        SIX.replace("\n", "\r"),
        SIX.replace(" ", " \t ").replace("\n", " \n\n  "),
        SIX.replace(" ", "\t", 5),
        SIX.replace(" Q0 ", "\tQ0\t"),
        "# a comment\n  # of six words or so\n" + SIX + "#",
        "".join(reversed(SIX.splitlines(keepends=True))),
        "qid Q0 docno rank score tag\n" + SIX,
        gzip.compress(SIX.encode(), mtime=0),
        SIX.replace(" ", ","),
        SIX.replace(" ", ";").replace(".", ","),
        SIX.replace(" ", "\t").replace(".", ","),
        SIX.replace(" Q0", "").replace(" s", ""),
        "<SYSDESC>BM25, untuned</SYSDESC>\n" + SIX,
        ",qid,docid,docno,rank,score\n0,7,51,a,0,2.5\n1,7,52,b,1,1\n2,8,53,c,0,-3\n",
        '"user","item","score"\r\n"7","a",2.5\r\n7,b ,1\r\n8,c,\u22123\r\n',
        '[{"qid": 7, "doc": "a", "score": 2.5}, {"qid": 7, "doc": "b", "score": 1},\n'
        '{"score": -3, "qid": 8, "doc": "c"}]',
        '{"7": {"b": 1, "a": 2.5}, "8": {"c": -3e0}, "9": {}}',
        "Results for 2024\n\nScore;Item;User\n2,5;a;7\n1;b;7\n;;\n-3;c;8\n",
    ],
)
def test_every_form_gives_the_same_run(read, content):
    run = read(content)
    assert run.to_dict() == SCORES
    assert run.documents.tolist() == ["a", "b", "c"]


def test_name_is_the_tag_or_else_the_file(read):
    tagged, untagged = read(SIX), read("7 a 1\n")
    assert (tagged.name, tagged.tag, tagged.source) == ("s", "s", "r.txt")
    assert (untagged.name, untagged.tag) == ("r", None)


def test_ids_are_exact(read):
    ids = ["007", "1e5", "NA", "seg#2", "a\x01b", "a\u00a0b", "x" * 100_000]
    run = read("".join(f"1.10 Q0 {id} 0 {-n} s\n" for n, id in enumerate(reversed(ids))))
    assert list(run.pairs()) == [("1.10", id) for id in reversed(ids)]


def test_tabs_let_ids_hold_spaces(read):
    run = read("my topic\tQ0\t보고서  3\t1\t  2\tmy run\n7\tQ0\tb\t1\t1\tmy run\n")
    assert (run.tag, run.to_dict()) == ("my run", {"7": {"b": 1}, "my topic": {"보고서  3": 2}})
    assert read("7\ta b c d\t1\n7\te\t2\n").documents.tolist() == ["a b c d", "e"]


def test_a_table_may_hold_several_runs(write):
    table = "system,qid,docid,rank\nx,7,a,2\ny,7,a,1\nx,7,b,1\n"
    runs = read_runs(write("r.csv", table))
    assert {run.name: run.documents.tolist() for run in runs} == {"x": ["b", "a"], "y": ["a"]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "r.txt: the file holds no results"),
        ("# nothing\n\n", "no results"),
        ("topic,document,score\n", "no results"),
        (SIX + "8 Q0 d 2", "r.txt:4: the line has 4 fields, not 6"),
        ("7 Q0 a 1 3 tag\n7 Q0 b 2 2 ta", "r.txt:2: the tag changes from 'tag' to 'ta'"),
        (SIX + "8 Q0 d 4 2 -4 s\n", "r.txt:4: the line has 7 fields"),
        ("7\tQ0\ta\t1\t3\ts\n7\tQ0\tdoc 4\t2\ts\n", "r.txt:2: the line has 5 fields"),
        (SIX + "8 Q0 d 2 nan s\n", "r.txt:4: the score 'nan' is not a finite number"),
        (SIX + "8 Q0 d 2 1e999 s\n", "r.txt:4: the score '1e999'"),
        (SIX + "8 Q0 d two -4 s\n", "r.txt:4: the rank 'two'"),
        ("7 Q0 a 1 0,9 s\n", "r.txt:1: the score '0,9' is written with a comma"),
        (SIX + "7 Q0 a 3 0 s\n", "r.txt:4: document 'a' is in topic '7' twice, first on line 1"),
        (SIX + "8 Q0 d\0 2 -4 s\n", "r.txt:4: the line holds a NUL"),
        ('7 Q0 "a" 1 2 "s"\n', "is in quotes"),
        (BACKWARDS, "--order rank"),
        ("7 Q0 a 12.3 1 s\n7 Q0 b 9.1 2 s\n", "rank and score are not swapped"),
        ("7 0 a 1\n7 0 b 0\n", "looks like qrels"),
        ("7 a L1\n7 b L0\n", "looks like qrels"),
        ("7 a 1\n7 b 1\n7 c 0\n", "the file is qrels"),
        ("7 a\n7 b\n", "r.txt:1: the line has 2 fields"),
        ("7 a 0.9\n7 b 0.5\n", "--order score"),
        ("7 a 3\n7 b 2\n7 c 1\n", "--order score"),
        ("7 a 100\n7 b 200\n", "--order score"),
        ("who,what,much\n7,a,1\n", "--column"),
        ("who\twhat\tmuch\n7\ta\t1\n7\tb\t2\n", "--column"),
        ("topic,document,score\n7,a,1\n7,,2\n", "r.txt:3: the document id is empty"),
        ("topic,document,score,run\n7,a,1,\n", "r.txt:2: the run is empty"),
        ("topic,document,rank\n7,a,0\n7,b,0\n", "ranks are all equal"),
        ('{"7": {"a": 1, "a": 2}}', "'a' has two different values"),
        ('{"7": {"a": NaN}}', "the score '' for document 'a' of topic '7' is not a finite"),
        ('{"7": {"a": true}}', "the score 'True' for document 'a'"),
        ('{"7": ["a"]}', "holds no object of documents"),
        ("query-id\tcorpus-id\tscore\n7\ta\t1\n", "looks like qrels"),
        (json.dumps({topic: {"a": 1} for topic in range(10)}), "looks like qrels"),
        ("7 24 3 881250949\n7 30 3 891717742\n", "add a header"),
        ("user;item;score\n7;a;1.234\n7;b;999,5\n", "r.txt:2: the score '1.234' has a point"),
        ("user,item,score\n7,9.78014E+12,1\n", "r.txt:2: the id '9.78014E+12' is a long number"),
        ("user,item,score,x\n7,a,1,\0\n", "r.txt:2: the line holds a NUL"),
        ("[1]", "is not an object"),
    ],
)
def test_faults_are_named(refusal, content, message):
    assert message in refusal(content)


def test_all_errors_come_together_and_are_capped(refusal):
    lines = refusal(SIX + "8 Q0 c 2 x s\n" + "junk\n" * 500).splitlines()
    assert [line.split(": ")[0] for line in lines[:3]] == ["r.txt:4", "r.txt:4", "r.txt:5"]
    assert len(lines) == 13
    assert "490 more" in lines[-1]


@pytest.mark.parametrize(
    ("content", "order", "ranking"),
    [
        (BACKWARDS, "rank", "abc"),
        (BACKWARDS, "score", "cba"),
        ("7 Q0 a 0 1 s\n7 Q0 b 0 3 s\n7 Q0 c 0 2 s\n", None, "bca"),
        ("query-id\tcorpus-id\tscore\n7\ta\t1\n7\tb\t2\n7\tc\t0\n", "score", "bac"),
        ("7,a,1\n7,b,2\n7,c,3\n", None, "abc"),
        ("7 a 1\n7 b 2\n7 c 5\n", None, "abc"),
        ("7 b 1\n7 c 2\n7 a 0\n", None, "abc"),
        ("7 a 1\n7 b 2\n7 c 3\n", "score", "abc"),
        ("7 a 0.2\n7 b 0.9\n7 c 0.5\n", "score", "bca"),
        ("7 a 0.2\n7 b 0.9\n7 c 0.5\n", "rank", "acb"),
    ],
)
def test_which_column_decides(read, content, order, ranking):
    run = read(content, order=order)
    assert "".join(run.documents.tolist()) == ranking
    assert run.scores[0] > run.scores[1] > run.scores[2]


def test_lenient_takes_what_trec_eval_takes(read):
    run = read("7 Q0 a x -inf one and more\n7 Q0 b 1 1 two\n7 Q0 c 2 inf last\n", lenient=True)
    assert (run.tag, run.documents.tolist()) == ("last", ["c", "b", "a"])
    assert read(BACKWARDS, lenient=True).documents.tolist() == ["c", "b", "a"]


def test_pieces_change_neither_the_run_nor_its_line_numbers(read, refusal, monkeypatch):
    monkeypatch.setattr(source, "BLOCK", 300)
    monkeypatch.setattr(rankings, "_BATCH_ROWS", 50)
    monkeypatch.setattr(pair_rows, "_MOST_TEXT_FOR_INT32", 2000)
    rng = random.Random(0)
    rows = [(str(rng.randrange(9)), "d" * rng.randrange(30) + str(n), n % 7) for n in range(400)]
    text = "".join(f"{topic} Q0 {document} 0 {score} s\n\n" for topic, document, score in rows)
    rows.sort(key=lambda row: (-int(row[0]), row[2], row[1]), reverse=True)
    assert list(read(text).pairs()) == [row[:2] for row in rows]
    problems = refusal(text + "junk\n" + text.partition("\n")[0])
    assert "r.txt:801: the line has 1 field," in problems
    assert "r.txt:802: document" in problems


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    odd=st.lists(ids, max_size=3, unique=True),
    at=st.integers(0, 40),
    save=st.sampled_from([Table.to_csv, Table.to_tsv, Table.to_json]),
)
def test_a_tables_odd_rows_may_come_in_any_piece(write, monkeypatch, odd, at, save):
    monkeypatch.setattr(source, "BLOCK", 300)
    documents = [f"plain document {n}" for n in range(40)]
    documents[at:at] = odd
    rows = [("xy"[n % 2], str(n % 3), id, n + 0.5) for n, id in enumerate(documents)]
    runs = read_runs(write("r", save(Table(["run", "user", "item", "score"], rows))))
    read = [
        (run.name, *pair, score)
        for run in runs
        for pair, score in zip(run.pairs(), run.scores, strict=True)
    ]
    assert sorted(read) == sorted(rows)


@pytest.mark.parametrize("blank", ["", "\n"])
def test_a_tables_lines_are_counted_across_pieces(refusal, monkeypatch, blank):
    monkeypatch.setattr(source, "BLOCK", 100)
    rows = [f"7,d{n},{n}\n" for n in range(60)]
    problems = refusal(
        "".join(["Title\nuser,item,score\n", *rows[:30], blank, *rows[30:], "7,e,x\n"])
    )
    assert problems.startswith(f"r.txt:{63 + len(blank)}: the score 'x'")


@pytest.mark.parametrize("name", ["dl19-passage/runs/idst_bert_pr1", "robust03/runs/MU03rob01"])
def test_real_runs_read_as_plain_python_reads_them(data, name):
    path = data / "campaigns" / f"{name}.gz"
    lines = [line.split() for line in gzip.decompress(path.read_bytes()).decode().splitlines()]
    rows = sorted(((float(f[4]), f[2], f[0]) for f in lines), reverse=True)
    rows.sort(key=lambda row: row[2])
    (run,) = read_runs(path)
    assert list(run.pairs()) == [(topic, document) for _, document, topic in rows]
    assert run.scores.tolist() == [score for score, _, _ in rows]


def test_trec_evals_own_runs(data):
    paths = sorted((data / "trec_eval-suite").glob("results*"))
    sizes = [len(read_runs(path, ReadOptions(lenient=True))[0]) for path in paths]
    assert sizes == [path.read_text().count("Q0") for path in paths] != []
