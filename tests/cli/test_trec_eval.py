import csv
import json
from collections import defaultdict
from pathlib import Path

import pytest

from workbench.formats.io.options import ReadOptions
from workbench.formats.qrels.reader import read_qrels
from workbench.formats.runs.run_files import map_runs
from workbench.scoring.trec_report import TrecFlags, trec_report

QRELS = "1 0 a 1\n1 0 b 0\n1 0 c 2\n2 0 a 1\n"
RUN = "1 Q0 x 1 4 tag\n1 Q0 b 2 3 tag\n1 Q0 a 3 2 tag\n"


def table(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def rows(result):
    return [tuple(line.split()) for line in result.stdout.splitlines()]


@pytest.fixture
def one_run(write):
    write("q", QRELS)
    write("r", RUN)


@pytest.mark.parametrize("number", range(9))
def test_trec_evals_own_suite_matches_byte_for_byte(cli, data, number):
    suite = data / "trec_eval-suite"
    case = table(suite / "CASES.tsv")[number]
    result = cli(f"trec-eval {case['flags']}", suite / case["qrels"], suite / case["run"])
    assert result.stdout_bytes == (suite / case["expected"]).read_bytes()


@pytest.mark.parametrize(
    ("campaign", "level", "count"),
    [
        ("dl19-passage", 2, 37),
        ("robust03", 1, 17),
        ("covid-round1", 1, 143),
        ("clef-ehealth2016", 1, 16),
    ],
)
def test_every_real_run_matches_trec_eval_10(data, campaign, level, count):
    folder = data / "campaigns" / campaign
    expected = defaultdict(dict)
    for row in table(folder / "trec_eval-10.tsv"):
        expected[row["file"]][row["measure"]] = row["value"].strip()
    qrels = read_qrels(folder / "qrels.txt")
    runs = map_runs([folder / "runs"], lambda run: run, ReadOptions(order="score"))
    assert len(runs) == len(expected) == count
    flags = TrecFlags(["all_trec"], complete=True, relevant_from=level)
    for _, run in runs:
        lines = (line.split() for line in trec_report(run, qrels, flags).splitlines()[1:])
        assert {name: value for name, _, value in lines} == expected[Path(run.source).stem], (
            run.name
        )


def test_score_gives_the_same_figures_for_many_runs_at_once(cli, data):
    folder = data / "campaigns" / "dl19-passage"
    command = "score -m all_trec --relevant-from 2 --format json --qrels"
    scored = json.loads(cli(command, folder / "qrels.txt", folder / "runs").stdout)
    expected = table(folder / "trec_eval-10.tsv")
    by_run = defaultdict(list)
    for row in scored:
        by_run[row["run"]].append(row["value"])
    for row in expected:
        value = by_run[row["file"].removeprefix("dl-19-official-input.")].pop(0)
        # With -c, trec_eval's num_rel disregards the level of relevance.
        assert row["measure"] == "num_rel" or float(f"{value:.4f}") == float(row["value"]), row


def test_a_missing_topic_is_refused_unless_counted_or_left_out(cli, one_run):
    assert "topic 2" in cli("trec-eval -m map q r", fails=True).stderr
    assert rows(cli("trec-eval -m map --trec-eval 9 q r")) == [("map", "all", "0.1667")]
    first, mean = ("map", "1", "0.1667"), ("map", "all", "0.0833")
    assert rows(cli("trec-eval -qc -m map q r")) == [first, ("map", "2", "0.0000"), mean]
    assert rows(cli("trec-eval -qc -m map --trec-eval 9 q r")) == [first, mean]


@pytest.mark.parametrize(
    ("flags", "line"),
    [
        ("-J -m recip_rank", ("recip_rank", "all", "0.2500")),
        ("-J -M2 -m num_ret", ("num_ret", "all", "1")),
        ("-N 100 -m utility.0,0,0,1", ("utility_0,0,0,1", "all", "48.0000")),
        ("-m P.3 -m P.10", ("P_3", "all", "0.1667")),
        ("-l2 -m num_rel", ("num_rel", "all", "3")),
        ("-qn -m relstring --trec-eval 9", ("relstring", "1", "'-01'")),
    ],
)
def test_flags(cli, one_run, flags, line):
    assert rows(cli(f"trec-eval -c {flags} q r")) == [line]


def test_runs_are_taken_as_leniently_as_trec_eval_takes_them(cli, one_run):
    loose = "1 Q0 b first 1 tag and more\n1 Q0 a second 2 tag\n"
    result = cli("trec-eval -c -m runid -m P.1 q -", stdin=loose)
    assert rows(result) == [("runid", "all", "tag"), ("P_1", "all", "0.5000")]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("-R prefs", "preference"),
        ("-m all_prefs", "preference"),
        ("-Z means", "-Z is not supported"),
        ("-m P_5", "P.5,10"),
        ("-m P.5,5", "each value once"),
        ("-m P.0", "cutoff of 1"),
        ("-m utility.1", "four numbers"),
    ],
)
def test_what_it_cannot_do_is_refused_clearly(cli, one_run, flags, message):
    assert message in cli(f"trec-eval -c {flags} q r", fails=True).stderr
