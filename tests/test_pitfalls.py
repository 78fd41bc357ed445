"""Small inputs on which evaluation tools are apt to go wrong. The scores are worked out by hand."""

import pytest


def results(topic="q4", **scores):
    ranked = enumerate(scores.items(), 1)
    return "".join(f"{topic} Q0 {doc} {rank} {score} mine\n" for rank, (doc, score) in ranked)


def grades(topic="q4", **by_document):
    return "".join(f"{topic} 0 {doc} {grade}\n" for doc, grade in by_document.items())


THREE = results(ant=9, bee=6, cow=4)
NEARLY_EQUAL = results(ant=31.0000004, bee=31.0000003, cow=4)
SCORED = {
    "double precision": (grades(ant=1), NEARLY_EQUAL, "-m RR", ["RR\t1.0000"]),
    "single precision": (grades(ant=1), NEARLY_EQUAL, "-m RR --trec-eval 9", ["RR\t0.5000"]),
    "equal scores": (grades(p100=1), results(p100=5, p20=5, p3=5), "-m AP", ["AP\t0.3333"]),
    "topic only in the run": (grades(bee=1), THREE + results("q5", bee=1), "-m AP", ["AP\t0.5000"]),
    "topics only in the qrels": (
        grades(ant=1) + grades("q5", ant=1) + grades("q6", cow=1),
        THREE,
        "-m AP",
        ["AP\t0.3333"],
    ),
    "grade below zero": (
        grades(ant=-3, bee=1, cow=0),
        THREE,
        "-m P@2 -m Bpref",
        ["P@2\t0.5000", "Bpref\t1.0000"],
    ),
    "gains ignore the lowest relevant grade": (
        grades(ant=1, bee=0, cow=3),
        THREE,
        "--relevant-from 3 -m AP -m nDCG",
        ["AP\t0.3333", "nDCG\t0.6885"],
    ),
    "comment, and # in ids": (
        "# pilot\n" + grades(**{"page#c": 1}),
        results(**{"page#a": 7, "page#b": 5, "page#c": 2}),
        "-m RR",
        ["RR\t0.3333"],
    ),
    "byte-order mark, CRLF and tabs": (
        "\ufeff" + grades(ant=1, cow=1).replace("\n", "\r\n\r\n"),
        "\ufeff" + THREE.strip().replace("\n", "\r\n").replace(" ", "\t"),
        "-m P@3",
        ["P@3\t0.6667"],
    ),
}
SCORE = "score mine.run --qrels gold.qrels"
POOL = "pool mine.run --depth 9"
REFUSED = {
    "padded topic id": (SCORE, grades("8", ant=1), results("008", ant=1), "008"),
    "half a grade": (SCORE, grades(ant=1, bee=0, cow=2.5), THREE, "gold.qrels:3"),
    "repeated result": (SCORE, grades(ant=1), THREE + results(bee=2), "mine.run:4"),
    "contradiction": (SCORE, grades(ant=0, bee=1) + grades(ant=2), THREE, "gold.qrels:3"),
    "field counts that cancel": (
        POOL,
        "",
        THREE + "q4 Q0 4 3 mine\nq4 Q0 elk fox 5 2 mine\n",
        "mine.run:4",
    ),
    "NaN": (POOL, "", results(ant=9, bee=6, cow="NaN"), "mine.run:3"),
}


@pytest.mark.parametrize(("qrels", "run", "flags", "rows"), SCORED.values(), ids=SCORED)
def test_scored(cli, write, qrels, run, flags, rows):
    write("gold.qrels", qrels)
    write("mine.run", run)
    printed = cli(f"{SCORE} --format tsv {flags}").stdout
    assert printed.splitlines()[1:] == [f"mine\tall\t{row}" for row in rows]


@pytest.mark.parametrize(("command", "qrels", "run", "said"), REFUSED.values(), ids=REFUSED)
def test_refused(cli, write, command, qrels, run, said):
    write("gold.qrels", qrels)
    write("mine.run", run)
    assert said in cli(command, fails=True).stderr


def test_pooling_breaks_ties_as_scoring_does(cli, write):
    write("mine.run", results(ant=9, bee=6, cow=6))
    assert cli("pool mine.run --depth 2").stdout == "q4\tant\nq4\tcow\n"


def test_ids_that_look_like_numbers_stay_text(cli, write):
    write("mine.run", results("2.5", **{"0042": 1}) + results("2.50", **{"3e2": 8, "NA": 7}))
    assert cli(POOL).stdout == "2.5\t0042\n2.50\t3e2\n2.50\tNA\n"


def test_semicolons_decimal_commas_and_an_empty_row(cli, write):
    write(
        "liked.csv", "Item;User;Rating\n녹차;서연;0\n현미 과자;서연;1\n귤;서연;1\n배;서연;1\n;;\n"
    )
    write("shop.csv", "User;Score;Item\n서연;0,15;녹차\n서연;0,7;현미 과자\n")
    printed = cli("score shop.csv --qrels liked.csv --format tsv -m RR -m SetR").stdout
    assert printed.splitlines()[1:] == ["shop\tall\tRR\t1.0000", "shop\tall\tSetR\t0.3333"]


def test_a_title_over_two_lines_is_one_title(cli, write):
    title = "<title> Topic: moss on\nslate roofs\n"
    write("sgml", f"<top>\n<num> Number: 042\n{title}<desc> Description:\nIs it harmful?\n</top>\n")
    cli("init")
    cli("add topics sgml")
    assert "\n42\tmoss on slate roofs\tIs it harmful?" in cli("export topics --format tsv").stdout


def test_an_unjudged_pair_is_not_exported(cli, write):
    write("mine.run", THREE)
    write("ann", grades(bee=1))
    for command in ("init", "add runs mine.run", "pool --depth 3", "add judgments ann"):
        cli(command)
    assert cli("export qrels").stdout == grades(bee=1)


def test_model_labels_stay_out_of_the_qrels(cli, write):
    write("labeller", grades(ant=1, bee=1, cow=0))
    write("ann", grades(bee=0))
    for command in ("init", "add judgments labeller --model", "add judgments ann"):
        cli(command)
    assert cli("export qrels").stdout == grades(bee=0)
