import itertools

import krippendorff
import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score, confusion_matrix

from workbench.agreement.figures import MOST_OVERLAPS


def read_qrels(path):
    lines = map(str.split, path.read_text().splitlines())
    return {(topic, document): int(grade) for topic, _, document, grade in lines}


def alpha(people, distance, pairs, of=lambda grade: grade):
    table = [[of(one[p]) if p in one else np.nan for p in pairs] for one in people.values()]
    return pytest.approx(krippendorff.alpha(table, level_of_measurement=distance))


def kappa(first, second, weights=None):
    if len({*first, *second}) == 1:
        return None  # scikit-learn gives NaN
    return pytest.approx(cohen_kappa_score(first, second, weights=weights, labels=range(4)))


def assert_two_compared(row, one, other):
    first, second = np.array([(one[p], other[p]) for p in one.keys() & other.keys()]).T
    assert row["shared_pairs"] == len(first)
    for weights in (None, "linear", "quadratic"):
        assert row[f"kappa_{weights}" if weights else "kappa"] == kappa(first, second, weights)
    assert row["kappa_binary"] == kappa(first // 2, second // 2)
    return confusion_matrix(first, second, labels=range(4)).tolist()


def test_rejudged_passages_equal_krippendorff_and_scikit_learn(data, cli, rows, statistics):
    folder = data / "labels/dl19-rejudged/main"
    cli("init --scale graded --relevant-from 2")
    cli("add judgments", folder)
    people = {path.stem: read_qrels(path) for path in folder.iterdir()}
    pairs, found = sorted(set().union(*people.values())), statistics()
    assert (round(found["alpha_nominal"], 4), round(found["alpha_ordinal"], 4)) == (0.2043, 0.4207)
    assert found["alpha_ordinal"] == alpha(people, "ordinal", pairs)
    assert found["alpha_binary"] == alpha(people, "nominal", pairs, lambda grade: grade >= 2)
    for row in rows("agreement --by topic")[::7]:
        of_topic = [pair for pair in pairs if pair[0] == row["topic"]]
        assert row["alpha_ordinal"] == alpha(people, "ordinal", of_topic)
    by_two = rows("agreement --by two-assessors")
    assert len(by_two) == sum(
        bool(a.keys() & b.keys()) for a, b in itertools.combinations(people.values(), 2)
    )
    for row in by_two:
        expected = assert_two_compared(row, people[row["first"]], people[row["second"]])
        matrix = rows(f"agreement --confusion {row['first']} --with {row['second']}")
        assert [list(line.values())[1:] for line in matrix] == expected


def test_models_are_compared_with_people_and_count_for_nothing_else(data, cli, rows, statistics):
    folder = data / "labels/llmjudge"
    labels = folder / "model-labelled/willia-umbrela1.txt"
    cli("init --scale graded --relevant-from 2")
    cli("add judgments", folder / "human-qrels.txt")
    cli("add judgments --model", labels)
    (row,) = rows("agreement --by model")
    expected = assert_two_compared(row, read_qrels(labels), read_qrels(folder / "human-qrels.txt"))
    matrix = rows("agreement --confusion willia-umbrela1")
    assert [list(line.values())[1:] for line in matrix] == expected
    assert (statistics()["assessors"], statistics()["alpha_nominal"]) == (1, None)


def test_leniency_pace_and_accuracy_by_hand(pooled, cli, write, graded, client, rows):
    pairs = pooled("--scale graded --relevant-from 2 --overlap 3", topics=1)
    graded(bob="1 0 0", cat="3 0")
    ann = client("ann")
    for pair, grade, seconds in zip(pairs, (3, 1, 0), (4, 9, 50), strict=True):
        ann.judge(pair, grade, seconds=seconds)
    write("known.txt", "t1 0 t1-d1 2\nt1 0 t1-d3 0\n")
    cli("add known known.txt")
    assert rows("agreement --by assessor")[0] == pytest.approx(
        {
            "assessor": "ann",
            "judgments": 3,
            "shared_pairs": 3,
            "known_pairs": 2,
            "median_seconds": 9,
            "raw_agreement": (1 / 2 + 0 + 1) / 3,
            "leniency": (1 + 1 + 0) / 3,
            "accuracy": 1 / 2,
            "raw_agreement_binary": (1 / 2 + 1 + 1) / 3,
            "leniency_binary": (1 / 2 + 0 + 0) / 3,
            "accuracy_binary": 1,
        }
    )
    binary = rows("agreement --confusion ann --with bob --binary")
    assert [list(line.values()) for line in binary] == [[0, 2, 0], [1, 1, 0]]


def test_two_who_share_only_checks_get_a_message_and_no_table_of_zeros(pooled, cli, write, client):
    pooled(topics=2, documents=2)
    cli("settings --second-opinions 0")
    cli("add known", write("known.txt", "t1 0 t1-d1 1\n"))
    cli("add judgments --assessor ann", write("ann.txt", "t1 0 t1-d1 1\n"))
    assert ("t1", "t1-d1") in client("bob").judge_all()
    said = cli("agreement --confusion ann --with bob", fails=True)
    assert "no graded pair in common, leaving aside checks" in said.stderr and not said.stdout
    page = client("boss", "coordinator").get("/agreement/confusion?confusion=ann&with=bob")
    assert "no graded pair in common" in page.text


def test_second_opinions_count_but_decisions_and_the_excluded_do_not(
    pooled, cli, client, statistics
):
    pooled(topics=1, documents=4)
    cli("settings --second-opinions 1")
    client("ann").judge_all(lambda _: 1)
    client("bob").judge_all(lambda pair: int(pair[1] != "t1-d1"))
    cli("disputes --decide t1 t1-d1 1")
    assert (statistics()["judgments"], statistics()["raw_agreement"]) == (8, 3 / 4)
    cli("people --exclude bob")
    assert statistics()["shared_pairs"] == 0


@pytest.mark.parametrize("by", ["topic", "assessor", "two-assessors", "model"])
def test_an_empty_campaign_gives_empty_tables(cli, rows, by):
    cli("init")
    assert rows(f"agreement --by {by}") == []


def test_an_undefined_figure_is_empty_and_says_why(cli, graded, statistics):
    cli("init")
    assert "no pair has grades from two assessors" in cli("agreement --format tsv").stderr
    graded(ann="1 1", bob="1 1")
    assert (statistics()["raw_agreement"], statistics()["alpha_nominal"]) == (1, None)
    printed = cli("agreement --format tsv")
    assert "alpha_nominal\t\n" in printed.stdout
    assert "all the grades are the same" in printed.stderr


def test_a_crowd_lists_only_those_who_share_most(cli, write, rows):
    cli("init")
    lines = [f"t\td\t{n % 2}\tw{n}\n" for n in range(300)] + ["t\te\t1\tw8\n", "t\te\t0\tw9\n"]
    write("crowd.tsv", "topic\tdocument\tgrade\tassessor\n" + "".join(lines))
    cli("add judgments crowd.tsv")
    listed = rows("agreement --by two-assessors")
    assert (len(listed), listed[0]["first"], listed[0]["second"]) == (MOST_OVERLAPS, "w8", "w9")
    of_one = rows("agreement --by two-assessors --with w9")
    assert (len(of_one), of_one[0]["first"], of_one[0]["second"]) == (299, "w9", "w8")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--by topic --matters", "choose one"),
        ("--binary", "only a confusion table can be binary"),
        ("--confusion zed", "nobody here is called 'zed'"),
        ("--by two-assessors --with zed", "no grades that count"),
        ("--matters", "no runs"),
    ],
)
def test_mistaken_options_are_refused(cli, options, message):
    cli("init")
    assert message in cli(f"agreement {options}", fails=True).stderr
