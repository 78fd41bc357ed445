"""Scores against a release, on the residual collection, and in the teams' packs."""

import csv
import json
import random
import shlex
import statistics
from pathlib import Path

import pytest
import pytrec_eval

from workbench.campaign.export import packs
from workbench.campaign.export.archives import safe_names
from workbench.campaign.results import stored_scores

TOPICS, TEAMS = ["t1", "t2", "t3", "t4"], {"a1": "north", "a2": "north", "b1": "south"}


@pytest.fixture
def rounds(cli, write, judge):
    """Two releases, relevant from 2, in a campaign that has since moved on."""
    chance, documents = random.Random(1), [f"d{number}" for number in range(40)]
    runs = {
        name: {
            t: {d: chance.randrange(30) / 7 for d in chance.sample(documents, 25)} for t in TOPICS
        }
        for name in TEAMS
    }
    del runs["a2"]["t2"]
    for name, run in runs.items():
        lines = (f"{t} Q0 {d} 0 {score} {name}\n" for t in run for d, score in run[t].items())
        write(f"runs/{name}", "".join(lines))
    write("teams.tsv", "run\tteam\n" + "".join(f"{run}\t{team}\n" for run, team in TEAMS.items()))
    cli("init --scale graded --relevant-from 2")
    cli("add runs runs --teams teams.tsv")
    first = {(t, d): chance.randrange(4) for t in TOPICS for d in chance.sample(documents, 10)}
    # The second round adds nothing to t4, which so leaves the residual collection.
    more = {(t, d): chance.randrange(4) for t in TOPICS[:3] for d in chance.sample(documents, 20)}
    for name, grades in (("first", first), ("second", more)):
        judge("ann", *(f"{t} {d} {grade}" for (t, d), grade in grades.items()))
        cli(f"release {name}")
    judge("ann", *(f"t1 {d} 3" for d in documents))
    cli("settings --relevant-from 1")
    return runs, first, first | more


def reference(rounds, residual):
    """By run, the AP that trec_eval's code gives on each topic of qrels filtered here."""
    runs, first, second = rounds
    left_out, grades = first if residual else {}, {}
    for (topic, document), grade in second.items():
        if (topic, document) not in left_out:
            grades.setdefault(topic, {})[document] = grade
    evaluator, found = pytrec_eval.RelevanceEvaluator(grades, {"map"}, relevance_level=2), {}
    for name, run in runs.items():
        kept = {t: {d: s for d, s in run[t].items() if (t, d) not in left_out} for t in run}
        scored = evaluator.evaluate(kept)
        found[name] = {t: scored[t]["map"] if t in scored else 0 for t in grades}
    return found


@pytest.mark.parametrize("residual", ["", "first"])
def test_commands_and_pages_score_by_the_release(rounds, cli, client, residual):
    means = {run: statistics.mean(ap.values()) for run, ap in reference(rounds, residual).items()}
    options = "--release second -m AP --format json" + " --residual first" * bool(residual)
    boss, query = client("boss", "coordinator"), f"release=second&residual={residual}&m=AP"
    for found in (
        json.loads(cli(f"score {options}").stdout),
        json.loads(cli(f"score runs {options}").stdout),
        boss.get(f"/api/scores?{query}").json,
    ):
        assert {row["run"]: row["value"] for row in found} == pytest.approx(means)
    leaderboard = boss.get(f"/leaderboard?{query}").text
    assert all(f"{mean:.4f}" in leaderboard for mean in means.values())
    assert "The qrels are release second" in leaderboard
    (compared,) = json.loads(cli(f"compare --run a1 --run b1 {options}").stdout)
    assert abs(compared["difference"]) == pytest.approx(abs(means["a1"] - means["b1"]))


def test_a_residual_with_nothing_left_is_refused(rounds, cli):
    assert "none would be left" in cli("score --release first --residual second", fails=True).stderr


@pytest.mark.parametrize("residual", ["", "--residual first"])
def test_a_pack_holds_the_teams_own_scores_and_everyones_range(rounds, cli, monkeypatch, residual):
    if residual:  # as on a large campaign
        monkeypatch.setattr(packs, "_TOPICS_AT_ONCE", 2)
        monkeypatch.setattr(packs, "_RESULTS_HELD", 0)
        monkeypatch.setattr(stored_scores, "_VALUES_HELD", 0)
    cli(f"export packs --release second {residual}")
    expected = reference(rounds, residual)
    assert sorted(path.name for path in Path("packs").iterdir()) == ["north", "south"]
    for run, team in TEAMS.items():
        lines = map(str.split, Path(f"packs/{team}/scores/{run}.txt").read_text().splitlines())
        found = {t: float(value) for name, t, value in lines if name == "map" and t != "all"}
        assert found == pytest.approx(expected[run], abs=5e-5)
    for path in filter(Path.is_file, Path("packs/south").rglob("*")):
        assert not {"a1", "a2", "north"} & set(path.read_text(encoding="utf-8").split())
    with Path("packs/south/best-median-worst.csv").open(encoding="utf-8-sig") as file:
        ranges = {row["topic"]: row for row in csv.DictReader(file) if row["measure"] == "AP"}
    assert ranges.keys() == expected["a1"].keys()
    for topic, row in ranges.items():
        ordered = sorted(by_topic[topic] for by_topic in expected.values())
        found = [float(row[column]) for column in ("worst", "median", "best")]
        assert found == pytest.approx(ordered, abs=5e-5)
    assert "already holds files" in cli("export packs", fails=True).stderr


@pytest.mark.parametrize("residual", ["", "--residual first"])
def test_a_packs_commands_reproduce_its_scores(rounds, cli, trec_eval, residual):
    cli(f"export packs --release second --trec-eval 9 --team north {residual}")
    commands = Path("packs/north/README.txt").read_text().splitlines()[-2:]
    for run, command in zip(["a1", "a2"], commands, strict=True):
        printed = trec_eval(*shlex.split(command)[1:], cwd="packs/north")
        assert printed == Path(f"packs/north/scores/{run}.txt").read_text()


def test_a_pack_can_be_reproduced_though_ids_hold_spaces(cli, write, monkeypatch):
    cli("init")
    cli("add runs", write("r.csv", "topic,document,score\n질문 1,보고서 3,0.5\n질문 1,007,0.25\n"))
    cli("add judgments", write("q.csv", "topic,document,grade\n질문 1,007,1\n"))
    cli("export packs")
    monkeypatch.chdir("packs/r")
    command = Path("README.txt").read_text(encoding="utf-8").splitlines()[-1]
    printed = cli(command.removeprefix("workbench ")).stdout
    assert printed == Path("scores/r.txt").read_text(encoding="utf-8")
    assert f"{'map':<22}\t질문 1\t0.5000" in printed


def test_a_pack_does_not_show_that_another_team_shared_a_tag(cli, write):
    cli("init")
    write("runs/first.txt", "t Q0 a 1 1 bm25\n")
    write("runs/second.txt", "t Q0 b 1 1 bm25\n")
    cli("add runs runs --teams", write("teams.csv", "run,team\nfirst,north\nsecond,south\n"))
    cli("add judgments", write("q.txt", "t 0 a 1\n"))
    cli("export packs")
    assert Path("packs/south/runs/bm25.txt").read_text().split()[-1] == "bm25"
    assert "second" not in Path("packs/south/scores/bm25.txt").read_text()


def test_file_names_are_safe_and_distinct():
    texts = [
        "../up",
        "up",
        "UP",
        "..",
        "CON",
        "nul.txt",
        "-rf",
        "a:b*?",
        "팀 하나",
        "$(x)",
        "가" * 200,
    ]
    assert list(map(safe_names(texts).get, texts)) == [
        *("up-3", "up-2", "UP", "unnamed", "_CON", "_nul.txt", "rf", "a_b", "팀_하나", "x"),
        "가" * 50,
    ]
