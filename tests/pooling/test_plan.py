"""`plan`, and `pool` with a budget or a limit on each team's runs."""

import gzip
import json
from collections import defaultdict

import pytest

from tests.support.paths import ROOT
from workbench.campaign.pool import pool_steps
from workbench.pooling.plan import LEARNED_COST

RANKINGS = {"a1": "a b c d", "a2": "b a e f", "b1": "g b h c"}


@pytest.fixture
def runs(write):
    """One topic, whose pool has 3, 3, 6 and 8 pairs at depths 1 to 4."""
    for name, ranking in RANKINGS.items():
        lines = (f"1 Q0 {d} {r} {-r} {name}\n" for r, d in enumerate(ranking.split(), 1))
        write(f"runs/{name}.txt", "".join(lines))
    write("teams.tsv", "run\tteam\tpriority\na1\tA\t2\na2\tA\t1\nb1\tB\t\n")
    write("qrels.txt", "1 0 a 1\n1 0 e 0\n1 0 z 1\n1 0 h -1\n")


@pytest.fixture
def campaign(cli, runs):
    cli("init --overlap 2")
    cli("add runs runs --teams teams.tsv")


def column(result, name):
    return [row[name] for row in json.loads(result.stdout)]


def documents(result):
    return "".join(line.split("\t")[1] for line in result.stdout.splitlines())


def test_sizes_and_hours_at_each_depth(cli, runs):
    result = cli("plan runs --seconds 1200 --overlap 2 --format json")
    assert column(result, "depth") == [1, 2, 3, 5]
    assert column(result, "pairs") == [3, 3, 6, 8]
    assert column(result, "hours") == pytest.approx([2, 2, 4, 16 / 3])
    assert "30 seconds a judgment (assumed)" in cli("plan runs").stderr


@pytest.mark.parametrize(
    ("budget", "verdict"),
    [
        ("--judgments 2", "no depth pool"),
        ("--judgments 5", "depth 2:"),
        ("--judgments 6", "depth 3:"),
        ("--judgments 6 --overlap 2", "depth 2:"),
        ("--hours 0.05", "depth 3:"),
        ("--hours 1 --judgments 5", "depth 2:"),
        ("--hours 1 --depth 1", "depth 4, which is every result"),
    ],
)
def test_the_deepest_pool_within_a_budget(cli, runs, budget, verdict):
    assert f"The budget allows {verdict}" in cli(f"plan runs {budget}").stderr


def test_the_offer_of_learned_is_the_documented_figure(cli, runs):
    assert f"**{LEARNED_COST:.2f}**" in (ROOT / "docs/pooling.md").read_text(encoding="utf-8")
    assert f"about {LEARNED_COST:.0%} of a depth pool" in cli("plan runs --details").stderr


def test_judged_pairs_are_left_out(cli, runs):
    assert column(cli("plan runs --qrels qrels.txt --format json"), "judgments") == [2, 2, 4, 6]
    assert documents(cli("pool runs --depth 3 --qrels qrels.txt")) == "bcgh"
    assert documents(cli("pool runs --budget 3 --qrels qrels.txt")) == "bcg"


def test_a_team_takes_part_by_priority_and_else_by_name(cli, write, runs):
    assert documents(cli("pool runs --depth 4 --per-team 1 --teams teams.tsv")) == "abcefgh"
    write("plain.tsv", "run\tteam\na2\tA\na1\tA\n")
    assert documents(cli("pool runs --depth 4 --per-team 1 --teams plain.tsv")) == "abcdgh"
    write("bad.tsv", "run\tteam\tpriority\na1\tA\tfirst\n")
    assert "bad.tsv:2: the priority" in cli("plan runs --teams bad.tsv", fails=True).stderr


def test_a_campaign_plans_with_its_overlap_priorities_and_judgments(cli, campaign, write):
    cli("add judgments", write("earlier.txt", "1 0 a 1\n1 0 e 0\n"))
    assert column(cli("plan --format json"), "judgments") == [5, 5, 10, 14]  # one of two is given
    assert column(cli("plan --with-judged --format json"), "judgments") == [6, 6, 12, 16]
    cli("runs --priority a2 1")
    assert column(cli("plan --per-team 1 --depth 4 --format json"), "pairs") == [7]
    cli("pool --depth 4 --per-team 1")
    assert documents(cli("export pool")) == "abcefgh"


def test_the_pace_is_measured_from_people_less_their_breaks(cli, pooled, client):
    pairs = pooled(topics=1, documents=21)
    ann, robot = client("ann"), client("robot", model=True)
    for pair, seconds in zip(pairs, [10, 20] * 10 + [5000], strict=True):
        ann.judge(pair, 1, seconds=seconds)
        robot.judge(pair, 1, seconds=1)
    assert "15 seconds a judgment (the mean of the last 20" in cli("plan").stderr
    assert "7 seconds a judgment (as given)" in cli("plan --seconds 7").stderr


def test_a_fixed_strategy_gives_the_same_pool_from_files_and_in_a_campaign(cli, campaign):
    # 0.8 ** (rank - 1) adds up to b 2.6, a 1.8, c 1.152 and g 1.
    assert documents(cli("pool runs --strategy rbp --budget 3")) == "abc"
    assert documents(cli("pool runs --strategy rbp --budget 3 --depth 1")) == "abg"
    assert documents(cli("pool runs --strategy rbp --budget 5 --candidates 2")) == "abg"
    cli("pool --strategy rbp --budget 3")
    assert documents(cli("export pool")) == "abc"
    cli("pool --strategy rbp --budget 4")
    why = cli("pool --why --format json")
    assert column(why, "document") == list("abcg") and column(why, "step") == [1, 1, 1, 2]


def test_a_dry_run_counts_the_whole_budget_and_changes_nothing(cli, campaign, open_store):
    said = cli("pool --strategy learned --budget 5 --dry-run").stderr
    assert "would have 5 pairs, 2 of them to be chosen" in said
    assert not pool_steps.steps(open_store()).rows


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("pool runs --strategy hedge --budget 5", "workbench replay"),
        ("pool runs --strategy rbp --depth 5", "needs a budget"),
        ("pool runs --strategy best --budget 5", "there is no strategy"),
        ("pool runs --depth 5 --candidates 9", "give a budget too"),
        ("plan runs --per-team 1", "give --teams"),
        ("plan --qrels qrels.txt", "go with run files"),
        ("plan runs --hours nan", "cannot be 'nan'"),
        ("plan runs --seconds 0", "from 0.001"),
    ],
)
def test_refusals_say_what_to_do(cli, runs, command, message):
    assert message in cli(command, fails=True).stderr


def test_sizes_match_a_plain_count_of_real_runs(cli, data):
    folder, pooled = data / "campaigns" / "clef-ehealth2016" / "runs", set()
    for path in folder.iterdir():
        results = defaultdict(list)
        with gzip.open(path, "rt") as lines:
            for topic, _, document, _, score, _ in map(str.split, lines):
                results[topic].append((float(score), document))
        pooled |= {(t, d) for t, one in results.items() for _, d in sorted(one, reverse=True)[:10]}
    assert column(cli("plan --depth 10 --format json", folder), "pairs") == [len(pooled)]


def test_qrels_whose_ids_are_spelt_otherwise_are_refused(cli, write):
    run, qrels = write("run.txt", "1 Q0 17 1 1 r\n"), write("qrels.txt", "1 0 17.0 1\n")
    assert "write document ids alike" in cli("plan", run, "--qrels", qrels, fails=True).stderr
