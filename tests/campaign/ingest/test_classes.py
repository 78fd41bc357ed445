"""Imported classes of near-copies, within which a grade is shared."""

import pytest

from tests.support.near_copies import replace_texts

NIST = 't1-d1\tt1-d1\tSome "text\nt1-d1\tt1-d2\tand\ta tab\nelse\telse\t\n'


@pytest.mark.parametrize(
    "content",
    [
        NIST,
        NIST.replace("\t", " "),
        "t1-d1,t1-d1\nt1-d1,t1-d2\n",
        "docid,Cluster\nt1-d1,7\nt1-d2,7\nt1-d3,-1\nt1-d4,-1",
    ],
)
def test_a_class_is_judged_once(pooled, cli, write, client, exported, content):
    pooled(topics=1, documents=4)
    cli("add classes", write("classes.txt", content))
    judged = client("ann").judge_all(lambda pair: int(pair[1] != "t1-d3"))
    assert len(judged) == 3
    assert exported() == {("t1", f"t1-d{number}"): int(number != 3) for number in (1, 2, 3, 4)}


def test_taking_classes_back_leaves_a_release_as_it_was(pooled, cli, write, client, exported):
    pooled(topics=1)
    cli("add classes", write("classes.txt", NIST))
    assert "0 class members; 3 unchanged" in cli("add classes classes.txt").stderr
    ann = client("ann")
    ann.judge_all()
    cli("release one")
    frozen = exported("--release one")
    latest = cli("imports --format tsv").stdout.splitlines()[1].split("\t")
    assert latest[2].startswith("3 class members")
    cli("imports --take-back", latest[0])
    assert len(frozen) == 3 and exported("--release one") == frozen
    assert len(exported()) == 2 and len(ann.judge_all()) == 1


def test_a_class_takes_in_identical_texts_but_no_other_files_names(pooled, cli, write, exported):
    pooled(topics=1, documents=5)
    replace_texts(cli, write, {"t1-d3": "Text of t1-d2"})
    first = write("a.csv", "class,document\n1,t1-d1\n1,t1-d2\n")
    cli("add classes", first, write("b.csv", "class,document\n1,t1-d4\n1,t1-d5\n"))
    cli("add judgments", write("qrels", "t1 0 t1-d1 1\n"))
    assert exported() == {("t1", f"t1-d{number}"): 1 for number in (1, 2, 3)}


def test_ids_alone_share_a_grade_until_texts_are_awaited(cli, write, exported, client):
    cli("init")
    cli("add pool", write("pool.tsv", "t1\tt1-d1\nt1\tt1-d2\n"))
    cli("add classes --only pooled", write("classes.txt", NIST))
    ann = client("ann")
    assert len(ann.next()) == 1
    replace_texts(cli, write, {"other": "Text"})
    assert ann.next() == []


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ("t1\tt1-d1\nt1\tt1-d2\n", "no line has a class's representative"),
        ("t1-d1\tt1-d1\nt1-d2\tt1-d1\n", ":2: document 't1-d1' came earlier in another class"),
        (NIST + "alone\n", ":4: the row has 1 cell, not 2"),
        ("", "holds no classes"),
    ],
)
def test_a_wrong_file_changes_nothing(pooled, cli, write, client, content, problem):
    pooled(topics=1)
    refusal = cli("add classes", write("classes.txt", content), fails=True).stderr
    assert problem in refusal
    assert len(client("ann").judge_all()) == 3
