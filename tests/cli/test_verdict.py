"""`verdict`, and what `score` and `compare` say where judging is unfinished."""

import json
import re
from pathlib import Path

import pytest
from scipy.stats import ttest_rel

import workbench

FILES = "new.txt old.txt"


def by_topic(qrels, run):
    scores = workbench.evaluate(qrels, run, "nDCG@10")
    return [row["nDCG@10"] for row in scores.per_topic().values()]


def test_with_everything_judged_it_is_the_t_test(contest, cli):
    qrels = contest.qrels("all.txt", contest.top("new", "old"))
    (row,) = json.loads(cli(f"verdict {FILES} --qrels all.txt --format json").stdout)
    test = ttest_rel(by_topic(qrels, "new.txt"), by_topic(qrels, "old.txt"))
    assert row["p"] == pytest.approx(test.pvalue) and test.pvalue < 0.05
    assert (row["verdict"], row["to_settle"], row["low"]) == ("better", 0, row["high"])
    worse = cli("verdict old.txt new.txt --qrels all.txt", fails=True)
    assert worse.exit_code == 3
    assert worse.stdout.startswith("old.txt is worse than new.txt by nDCG@10.\nThe gap is -0.")


def test_a_copy_of_a_run_shows_no_clear_difference(contest, cli, write):
    contest.qrels("all.txt", contest.top("new"))
    write("copy.txt", Path("new.txt").read_text())
    assert "no clear difference" in cli("verdict new.txt copy.txt --qrels all.txt").stdout


def test_labels_alone_decide_nothing(contest, cli):
    contest.qrels("labels.txt", contest.top("new", "old"))
    result = cli(f"verdict {FILES} --labels labels.txt", fails=True)
    assert result.exit_code == 4
    assert "undecided" in result.stdout and re.search(r"About \d+0 more judgments", result.stdout)


def test_a_campaign_files_and_python_agree(contested, cli):
    contested.qrels("some.txt", contested.top("new", "old")[::3])
    contested.qrels("labels.txt", contested.top("new", "old"))
    cli("add judgments some.txt --assessor kim")
    cli("add judgments labels.txt --model")
    (stored,) = json.loads(cli("verdict new old -m P@10 --format json").stdout)
    (mixed,) = json.loads(cli("verdict new.txt old -m P@10 --format json").stdout)
    on_files = f"verdict {FILES} -m P@10 --qrels some.txt --labels labels.txt --format json"
    (from_files,) = json.loads(cli(on_files).stdout)
    with workbench.Campaign.open("campaign.db") as campaign:
        assert campaign.verdict("new", "old", "P@10").table().records() == [stored]
        assert [row[0] for row in campaign.forecast().rows] == ["new", "other", "old"]
    assert mixed == stored | {"run": "new.txt"}
    # The files do not say that the scale has a fourth grade, so their draws differ a little.
    assert from_files["gap"] == pytest.approx(stored["gap"], abs=0.02)
    assert cli("verdict --format tsv").stdout.startswith("run\tmeasure\tforecast\tlow\thigh")


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("new", "two different runs"),
        ("new new", "two different runs"),
        ("new gone", "there is no run 'gone'"),
        ("new old -m NumRel", "not a mean over topics"),
        ("new old --budget 5", "a budget limits judging"),
        ("--judge", "needs a budget"),
        ("new.txt old --judge", "needs the runs in the campaign"),
        ("new.txt old.txt --labels x --judge", "not with --judge"),
    ],
)
def test_a_bad_request_is_not_mistaken_for_a_verdict(contested, cli, arguments, said):
    result = cli(f"verdict {arguments}", fails=True)
    assert said in result.stderr and result.exit_code in (1, 2)


def test_a_run_with_a_third_of_its_results_unjudged(contest, cli):
    """Its unjudged results are the good ones that the pooled runs missed."""
    own = sorted(set(contest.top("new")) - set(contest.top("other")))
    holes = set(sorted(own, key=contest.grade, reverse=True)[:70])
    contest.qrels("holes.txt", sorted(set(contest.top("new", "other")) - holes))
    contest.qrels("all.txt", contest.top("new", "other"))
    full = cli("compare new.txt other.txt --qrels all.txt -m nDCG@10 --format json")
    assert json.loads(full.stdout)[0]["run"] == "new" and json.loads(full.stdout)[0]["p_t"] < 0.001
    assert full.stderr.startswith("new is better than other") and "Unjudged" not in full.stderr

    warning = "Unjudged results make up 35% of the top 10"
    options = "new.txt other.txt --qrels holes.txt -m nDCG@10"
    result = cli(f"compare {options} --format json")
    assert json.loads(result.stdout)[0]["p_t"] > 0.05  # the standard figure still misleads
    assert result.stderr.startswith(("new is better than other", "It is undecided"))
    assert warning in result.stderr and "`workbench verdict`" in cli(f"score {options}").stderr
    for command in ("score", "compare"):
        assert warning.replace("%", r"\%") in cli(f"{command} {options} --format latex").stdout


def test_a_poor_model_makes_up_no_difference(contest, cli, write):
    """The two runs are equally good, and the model likes whatever the first returns."""
    halves = [set(list(contest.truth)[start::2]) for start in (0, 1)]
    for name, sources in (("one", ("other", "old")), ("two", ("old", "other"))):
        lines = [
            f"{topic} Q0 {document} {rank} {-rank} {name}\n"
            for source, topics in zip(sources, halves, strict=True)
            for rank, (topic, document) in enumerate(contest.runs[source].pairs())
            if topic in topics
        ]
        write(f"{name}.txt", "".join(lines))
    pool, liked = contest.top("other", "old"), set(workbench.read_run("one.txt").top(10).pairs())
    qrels = contest.qrels("all.txt", pool)
    assert ttest_rel(by_topic(qrels, "one.txt"), by_topic(qrels, "two.txt")).pvalue > 0.1
    cli("init --scale graded")
    cli("add runs one.txt two.txt")
    cli("add judgments --model", contest.qrels("model.txt", pool, lambda pair: 2 * (pair in liked)))
    cli("add judgments", contest.qrels("kim.txt", pool[::4]))
    result = cli("compare --with-models -m nDCG@10 --format json")
    assert json.loads(result.stdout)[0]["p_t"] < 0.01
    assert "is better" not in result.stderr and "is worse" not in result.stderr
    assert "Full judging would give" in result.stderr.splitlines()[1]
    assert "Model labels count as grades here" in result.stderr
    assert "Model labels count as grades" in cli("score --with-models --format latex").stdout
    assert "Model labels count as grades" not in cli("score").stderr
