import json
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from scipy import stats

from workbench import read_qrels
from workbench.scoring.method import Method
from workbench.scoring.plots import curves
from workbench.usecases.file_source import FileSource

pytestmark = pytest.mark.usefixtures("files")
FILES = "--qrels qrels.txt runs"


def test_the_table_has_a_row_for_each_run_and_says_what_recall_divides_by(cli):
    result = cli(f"score {FILES} --cutoff 2 --details")
    heading, *rows = (line.split() for line in result.stdout.splitlines())
    assert " ".join(heading) == "run P@2 P@2 at most R@2 F1@2 Judged@2 SetP SetR SetF AP nDCG@2"
    assert [row[:3] for row in rows] == [
        ["good", "0.7500", "0.7500"],
        ["fair", "0.5000", "0.7500"],
        ["poor", "0.2500", "0.2500"],
    ]
    assert "found in the judged pool" in result.stderr
    assert "counts as zero: poor omits 1" in result.stderr


def test_long_rows_hold_just_what_was_asked_for(cli):
    printed = cli("score --qrels qrels.txt runs/fair -m recip_rank --per-topic --format tsv").stdout
    assert printed.splitlines() == [
        "run\ttopic\tmeasure\tvalue",
        "fair\t1\tRR\t1.0000",
        "fair\t2\tRR\t0.5000",
        "fair\tall\tRR\t0.7500",
    ]


def test_the_order_of_files_changes_nothing(cli):
    one, other = (
        cli(f"score --qrels qrels.txt {runs} --format csv").stdout
        for runs in ("runs/poor runs/good", "runs/good runs/poor")
    )
    assert one == other


def test_intervals_are_students(cli, data):
    folder = data / "campaigns" / "dl19-passage"
    command = "score -m AP --per-topic --intervals --format json --qrels"
    *topics, mean = json.loads(cli(command, folder / "qrels.txt", folder / "runs/p_bert.gz").stdout)
    expected = stats.ttest_1samp([row["value"] for row in topics], 0).confidence_interval()
    assert (mean["low"], mean["high"]) == pytest.approx(expected)


@pytest.mark.parametrize("reference", ["fair", "runs/fair"])
def test_relative_recall_changes_recall_and_not_precision(means, reference):
    scored = means(f"{FILES} --reference {reference} -m SetR -m R@1 -m SetP")
    assert scored["good", "SetR"] == 1
    assert scored["good", "R@1"] == (1 / 2 + 1) / 2
    assert scored["poor", "SetR"] == 0
    assert scored["poor", "SetP"] == (1 / 2 + 0) / 2


def test_several_reference_runs_to_a_depth(cli, means):
    arguments = f"{FILES} --reference fair --reference poor --depth 2 -m SetR"
    assert means(arguments)["poor", "SetR"] == (1 / 2 + 0) / 2
    assert "found in the top 2 by fair, poor" in cli(f"score {arguments}").stderr


def test_a_consensus_counts_teams_and_not_runs(cli, write, means):
    label = "NumRel (unjudged estimate)"
    assert means("runs --consensus 2 --depth 4 -m NumRel")["good", label] == 6
    write("teams.tsv", "run\tteam\ngood\tA\nfair\tA\n")
    assert means("runs --consensus 2 --teams teams.tsv -m NumRel")["good", label] == 2
    assert "there are 2" in cli("score runs --consensus 3 --teams teams.tsv", fails=True).stderr


@pytest.mark.parametrize("command", ["score", "compare"])
@pytest.mark.parametrize("output", ["table", "tsv", "csv", "json", "latex"])
def test_an_estimate_is_marked_in_every_output(cli, command, output):
    printed = cli(f"{command} runs --consensus 2 -m AP --format {output} --plot p.svg").stdout
    assert "unjudged estimate" in printed
    assert "unjudged estimate" in Path("p.svg").read_text(encoding="utf-8")


def test_pairs_can_be_taken_out_of_runs_and_qrels(write, means):
    write("seen.txt", "1 0 a 1\n1 0 u 1\n")
    scored = means(f"{FILES} --without seen.txt -m RR -m NumRel")
    assert (scored["fair", "RR"], scored["fair", "NumRel"]) == (0.5, 4)


def test_curves_pass_through_the_right_points():
    qrels = read_qrels("qrels.txt")
    found = FileSource("runs/fair", qrels).evaluation(Method())
    trade_off, precision, recall = (each.lines[0] for each in curves(found))
    assert trade_off.y == [0.75] * 4 + [0.5] * 3 + [0.25] * 4
    assert precision.x == recall.x == [1, 2, 3, 4]
    assert precision.y == pytest.approx([1 / 2, 1 / 2, 1 / 3, 3 / 8])
    assert recall.y == [1 / 8, 5 / 8, 5 / 8, 3 / 4]


def test_plot_writes_three_charts_of_every_run(cli):
    cli(f"score {FILES} --plot curves.svg")
    charts = ElementTree.parse("curves.svg").findall(".//{*}svg")
    assert len(charts) == 3
    assert all({"good", "fair", "poor"} <= set(chart.itertext()) for chart in charts)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("runs", "--qrels FILE"),
        (f"{FILES} -m P@ten", "is not a measure"),
        (f"{FILES} --run best", "choose from fair, good, poor"),
        (f"{FILES} --reference best", "no run named 'best'"),
        (f"{FILES} --consensus 2", "give one of the two"),
        (f"{FILES} --depth 2", "a depth applies to"),
        (f"{FILES} --resolve strictest", "cannot be chosen"),
        (f"{FILES} --plot runs/good", "ends in .svg"),
    ],
)
def test_mistakes_are_explained(cli, arguments, message):
    assert message in cli(f"score {arguments}", fails=True).stderr


@pytest.mark.parametrize(
    ("arguments", "slow"),
    [
        ("--help", {"numpy"}),
        (f"score {FILES}", {"scipy", "rich", "flask", "sqlite_utils", "sqlite3", "numpy.ma"}),
        ("status", {"scipy", "rich", "flask", "sqlite_utils"}),
    ],
)
def test_slow_imports_are_left_alone(cli, arguments, slow):
    cli("init")
    command = [sys.executable, "-X", "importtime", "-m", "workbench", *arguments.split()]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "click" in imported and not slow & imported
