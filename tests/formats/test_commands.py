"""What the commands say of the files that they read."""

import pytest

RUN = "4 Q0 81 1 9.5 mine\n4 Q0 82 2 7 mine\n"


@pytest.mark.parametrize(
    ("kind", "content", "reading"),
    [
        ("runs", RUN, "a TREC run, starting with topic '4', document '81', rank '1', score '9.5'"),
        ("topics", "owls\n", "queries with no ids, starting with topic 'owls', title 'owls'."),
        ("documents", '{"id": 81, "text": "Hoot"}', "JSON records, starting with document '81'"),
        (
            "judgments",
            "1 qid:4 # 81\n",
            "RankLib, starting with topic '4', document '81', grade '1'",
        ),
        ("known", "4 0 81 1\n", "TREC qrels, starting with topic '4', document '81', grade '1'."),
        ("histories", "item,user\n81,4\n", "a table, starting with user '4', item '81'."),
        ("pool", "4\t81\n", "a table with no header, starting with topic '4', document '81'."),
    ],
)
def test_every_import_shows_its_reading(cli, write, kind, content, reading):
    cli("init")
    assert f"Read file as {reading}" in cli(f"add {kind}", write("file", content)).stderr


def test_words_fractions_and_assessors_columns_are_options(cli, write):
    write("sheet.csv", "query,docid,Mina Oh,Jo\nlamp,81,Good,0.5\nlamp,82,,Related\n")
    cli("init --scale graded")
    columns = "--column 'grade=Mina Oh' --column grade=Jo"
    cli(f"add judgments sheet.csv {columns} --map good=3 --map 0.5=0")
    rows = [line.split("\t")[1:4] for line in cli("export judgments").stdout.splitlines()[1:]]
    assert rows == [["81", "3", "Mina Oh"], ["81", "0", "Jo"], ["82", "1", "Jo"]]
