"""Small inputs on which evaluation tools are apt to go wrong."""

import pytest


@pytest.fixture
def score(cli, write):
    """Score one run, and give its rows."""

    def run(qrels, results, flags):
        write("q", qrels)
        write("r", results)
        return cli(f"score --qrels q r --format tsv {flags}").stdout.splitlines()[1:]

    return run


CLOSE = "7 Q0 a 1 20.0000002 s\n7 Q0 b 2 20.0000001 s\n"
A_THEN_B = "7 Q0 a 1 2 s\n7 Q0 b 2 1 s\n"
SCORED = {
    "close scores do not tie": ("7 0 a 1\n", CLOSE, "-m RR", ["RR\t1.0000"]),
    "but they do in version 9": ("7 0 a 1\n", CLOSE, "-m RR --trec-eval 9", ["RR\t0.5000"]),
    "ties go by document id": (
        "7 0 d10 1\n",
        "7 Q0 d10 1 3 s\n7 Q0 d9 2 3 s\n",
        "-m AP",
        ["AP\t0.5000"],
    ),
    "an unjudged topic is left out": (
        "7 0 a 1\n",
        "7 Q0 a 1 1 s\n8 Q0 a 1 1 s\n",
        "-m AP",
        ["AP\t1.0000"],
    ),
    "an omitted topic is zero": ("7 0 a 1\n8 0 b 1\n", "7 Q0 a 1 1 s\n", "-m AP", ["AP\t0.5000"]),
    "a negative grade is unjudged": (
        "7 0 a -2\n7 0 b 1\n",
        A_THEN_B,
        "-m P@1 -m Bpref",
        ["P@1\t0.0000", "Bpref\t1.0000"],
    ),
    "the relevant grade moves AP alone": (
        "7 0 a 1\n7 0 b 2\n",
        A_THEN_B,
        "-m AP -m nDCG --relevant-from 2",
        ["AP\t0.5000", "nDCG\t0.8597"],
    ),
    "a hash inside an id": (
        "# round one\n7 0 seg#2 1\n",
        "7 Q0 seg#1 1 2 s\n7 Q0 seg#2 2 1 s\n",
        "-m AP",
        ["AP\t0.5000"],
    ),
    "saved on Windows": (
        "\ufeff7 0 a 1\r\n\r\n7 0 b 0\r\n",
        "\ufeff7\tQ0\ta\t1\t2\ts\r\n7\tQ0\tb\t2\t1\ts",
        "-m P@1",
        ["P@1\t1.0000"],
    ),
}
SCORE = "score --qrels q.txt r.txt -m AP"
POOL = "pool r.txt --depth 5"
REFUSED = {
    "no topic in common": (SCORE, "51 0 a 1\n", "051 Q0 a 1 1 s\n", "051"),
    "a fractional grade": (SCORE, "7 0 a 1\n7 0 b 1.6\n", "7 Q0 a 1 2 s\n", "q.txt:2"),
    "a document twice": (
        SCORE,
        "7 0 a 1\n",
        "7 Q0 a 1 3 s\n7 Q0 b 2 2 s\n7 Q0 a 3 1 s\n",
        "r.txt:3",
    ),
    "two grades for a pair": (SCORE, "7 0 a 1\n7 0 a 0\n", "7 Q0 a 1 3 s\n", "q.txt:2"),
    "a short and a long line": (POOL, "", "7 Q0 a 1 3 s\n7 Q0 2 2 s\n7 Q0 c d 3 1 s\n", "r.txt:2"),
    "a score that is no number": (POOL, "", "7 Q0 a 1 3 s\n7 Q0 b 2 nan s\n", "r.txt:2"),
}


@pytest.mark.parametrize(("qrels", "run", "flags", "rows"), SCORED.values(), ids=SCORED)
def test_scored(score, qrels, run, flags, rows):
    assert score(qrels, run, flags) == [f"s\tall\t{row}" for row in rows]


@pytest.mark.parametrize(("command", "qrels", "run", "said"), REFUSED.values(), ids=REFUSED)
def test_refused(cli, write, command, qrels, run, said):
    write("q.txt", qrels)
    write("r.txt", run)
    assert said in cli(command, fails=True).stderr


def test_pooling_breaks_ties_as_scoring_does(cli, write):
    write("r", "7 Q0 a 1 3 s\n7 Q0 b 2 3 s\n")
    assert cli("pool r --depth 1").stdout == "7\tb\n"


def test_ids_that_look_like_numbers_stay_text(cli, write):
    write("r", "1.1 Q0 007 1 2 s\n1.10 Q0 1e5 1 2 s\n1.10 Q0 NA 2 1 s\n")
    assert cli("pool r --depth 5").stdout == "1.1\t007\n1.10\t1e5\n1.10\tNA\n"


def test_recommendations_from_a_spreadsheet(cli, write):
    write("truth.csv", "User;Item;Rating\n민준;파란 우산;1\n민준;노트;0\n민준;연필;1\n;;\n")
    write("recs.csv", "Score;Item;User\n0,25;노트;민준\n0,9;파란 우산;민준\n")
    printed = cli("score --qrels truth.csv recs.csv -m P@1 -m SetR --format tsv").stdout
    assert printed.splitlines()[1:] == ["recs\tall\tP@1\t1.0000", "recs\tall\tSetR\t0.5000"]


def test_a_title_over_two_lines_is_one_title(cli, write):
    title = "<title> Topic: tidal power\nin estuaries\n"
    write("t", f"<top>\n<num> Number: 007\n{title}<desc> Description:\nFind sites.\n</top>\n")
    cli("init")
    cli("add topics t")
    assert "\n7\ttidal power in estuaries\tFind sites." in cli("export topics --format tsv").stdout


def test_an_unjudged_pair_is_not_exported(cli, write):
    write("r", A_THEN_B)
    write("j", "7 0 a 1\n")
    for command in ("init", "add runs r", "pool --depth 2", "add judgments j --assessor one"):
        cli(command)
    assert cli("export qrels").stdout == "7 0 a 1\n"


def test_model_labels_stay_out_of_the_qrels(cli, write):
    write("h", "7 0 a 0\n")
    write("m", "7 0 a 1\n7 0 b 1\n")
    for command in ("init", "add judgments h", "add judgments m --model"):
        cli(command)
    assert cli("export qrels").stdout == "7 0 a 0\n"
