"""A release's results stay as published, whatever happens to the campaign's runs."""

import io
import json
import re
import zipfile

import pytest

import workbench

# Relevant: a for t1 and b for t2. The mean reciprocal ranks are worked out by hand.
RUNS = {"best": ("ax", "bx"), "half": ("xa", "xb"), "none": ("x", "x"), "late": ("a", "xb")}
PUBLISHED = {"north/best": 1, "half": 0.5, "none": 0}


def run_text(name, tag=None):
    return "".join(
        f"{topic} Q0 {document} {rank} {-rank} {tag or name}\n"
        for topic, documents in zip(("t1", "t2"), RUNS[name], strict=True)
        for rank, document in enumerate(documents, 1)
    )


def means(rows):
    return {row["run"]: row["value"] for row in rows}


def tables(page):
    found = re.findall("(?s)<tbody>.*?</tbody>", page)
    assert found
    return found


def unzipped(reply):
    with reply, zipfile.ZipFile(io.BytesIO(reply.data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.fixture
def north(cli, write, judge, client):
    """The team's client, in a campaign whose release `final` is published."""
    cli("init")
    cli("settings --open-submissions")
    team = client("north", "team")
    assert team.post("/api/runs", data=run_text("best")).status_code == 201
    teams = write("teams.tsv", "run\tteam\nhalf\tsouth\nnone\tsouth\n")
    cli("add runs --teams", teams, *(write(name, run_text(name)) for name in ("half", "none")))
    judge("ann", "t1 a 1", "t1 x 0", "t2 b 1")
    cli("release final")
    cli("release final --publish")
    cli("settings --open-submissions")
    return team


@pytest.mark.parametrize("change", ["add", "replace", "rename", "move", "withdraw"])
def test_results_stay_as_published(north, cli, write, client, change):
    boss, south = client("boss", "coordinator"), client("south", "team")

    def results():
        with workbench.Campaign.open("campaign.db") as campaign:
            in_python = campaign.evaluate("RR", workbench.QrelsChoice(release="final")).means
        assert {run: scores["RR"] for run, scores in in_python.items()} == PUBLISHED
        assert means(boss.get("/api/scores?release=final&m=RR").json) == PUBLISHED
        pages = ["leaderboard?", "compare?", "leaderboard/ranking?run=north/best&topic_id=t1&"]
        return [
            cli("score --release final --details").stdout,
            cli("compare --release final --format latex").stdout,
            boss.get("/curves/curves.svg?release=final").text,
            *(table for page in pages for table in tables(boss.get(f"/{page}release=final").text)),
            *(unzipped(one.get("/downloads/pack?release=final")) for one in (north, south, boss)),
        ]

    before, current = results(), cli("runs").stdout + cli("score").stdout
    if change == "add":
        cli("add runs", write("late", run_text("late")))
    elif change in ("replace", "rename"):
        text = run_text("late", "best" if change == "replace" else None)
        assert north.post("/api/runs?replace=best", data=text).status_code == 201
    else:
        cli("runs --team half north" if change == "move" else "runs --withdraw half")
    assert cli("runs").stdout + cli("score").stdout != current
    assert results() == before


def test_scoring_later_runs_is_a_marked_choice(north, cli, write, client):
    cli("add runs", write("late", run_text("late")))
    boss, mark = client("boss", "coordinator"), "own results"
    expected, query = PUBLISHED | {"late": 0.75}, "release=final&current_runs=1"

    as_published = cli("score --release final").stderr
    assert "gained 1 run and lost 0" in as_published and mark not in as_published
    scored = cli("score --release final --current-runs -m RR --format json")
    assert means(json.loads(scored.stdout)) == expected and mark in scored.stderr
    assert mark in cli("score late --release final").stderr
    assert mark in cli("compare --release final --current-runs --format latex").stdout

    reply = boss.get(f"/api/scores?{query}&m=RR")
    assert means(reply.json) == expected
    assert "scores-final-current-runs-rel1.json" in reply.headers["Content-Disposition"]
    page = boss.get(f"/leaderboard?{query}").text
    assert mark in page and page.count("not in the release") == 1
    assert "not in the release" not in boss.get("/leaderboard").text
    assert mark.encode() in unzipped(boss.get(f"/downloads/pack?{query}"))["late/README.txt"]
    assert north.get(f"/downloads/pack?{query}").status_code == 403

    with workbench.Campaign.open("campaign.db") as campaign:
        found = campaign.evaluate("RR", workbench.QrelsChoice(release="final", current_runs=True))
    assert found.mean("RR", "late") == 0.75 and mark in " ".join(found.notes)
    assert "name the release" in cli("score --current-runs", fails=True).stderr


def test_a_release_frozen_before_any_run_says_how_to_score(cli, write, judge, client):
    cli("init")
    judge("ann", "t1 a 1", "t2 b 1")
    cli("release early")
    cli("add runs", write("late", run_text("late")))
    assert "score the current runs" in cli("score --release early", fails=True).stderr
    assert "0.7500" in cli("score --release early --current-runs -m RR").stdout
    page = client("boss", "coordinator").get("/releases/release?release=early").text
    assert "this release has no runs" in page


def test_undecided_cannot_judge_pairs_are_warned_of_and_recorded(pooled, cli, client):
    pool = pooled()
    boss = client("boss", "coordinator")
    boss.judge_all()
    cli("release clean")
    for pair in (pool[0], pool[1], pool[3]):
        boss.judge(pair, cannot_judge="garbled")
    assert "3 pairs marked “cannot judge” are undecided" in " ".join(
        boss.get("/releases").text.split()
    )
    boss.judge(pool[1], 0)

    note = "frozen with 2 undecided “cannot judge” pairs"
    said = cli("release gaps").stderr
    assert "Warning: the campaign has 2 undecided" in said and note in said
    assert "with 1 undecided" in cli("release part --leave-out t2").stderr
    boss.judge(pool[0], 0)
    for command in ("release gaps --show", "score --release gaps", "export qrels --release gaps"):
        assert note in cli(command).stderr
    page = boss.get("/releases/release?release=gaps").text
    assert note in page and "Nothing was left" not in page
    assert "Nothing was left" in boss.get("/releases/release?release=clean").text


def test_the_rule_for_several_models_is_stated_and_followed(pooled, cli, judge, exported, client):
    pooled("--scale graded")
    judge("ann", "t2 t2-d1 1")
    for model, first, second in (("small", 0, 0), ("large", 3, 3)):
        judge(model, f"t1 t1-d1 {first}", f"t1 t1-d2 {second}", options="--model")
    judge("third", "t1 t1-d1 2", options="--model")
    grades = exported("--with-models")
    assert grades["t1", "t1-d1"] == 2 and grades["t1", "t1-d2"] in (0, 3)

    rule, boss = "Where models differ, the middle label counts", client("boss", "coordinator")
    for command in ("release filled", "export qrels", "score"):
        assert rule in cli(f"{command} --with-models").stderr
    assert rule in cli("score --release filled --format latex").stdout
    for url in ("/leaderboard?with_models=1", "/releases/release?release=filled"):
        assert rule in boss.get(url).text
    assert rule in unzipped(boss.get("/downloads/pack?release=filled"))["one/README.txt"].decode()
    assert rule not in cli("score").stderr
