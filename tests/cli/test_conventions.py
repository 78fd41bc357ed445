"""What every command has in common: its help, its refusals and its streams."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.docs import commands

PROGRAM = [sys.executable, "-c", "import workbench.cli as c; c.main()"]


@pytest.fixture
def run(write):
    return write("run.txt", "".join(f"t Q0 d{n} {n} {-n} tag\n" for n in range(1, 20_000)))


def test_help_explains_every_option_without_upper_bounds_or_type_names(cli):
    for name, command in commands():
        noise = re.findall(r"\d<=?x<|x>=?\d|\b(?:INTEGER|FLOAT|NUMBER)\b", cli(f"{name} -h").stdout)
        assert noise == [], name
        options = [one for one in command.params if one.param_type_name == "option"]
        assert [one.opts for one in options if not (one.help or one.hidden)] == [], name


@pytest.mark.parametrize("depth", ["0", "1.5", "ten", "9" * 30])
def test_a_bad_number_is_refused_in_words(cli, run, depth):
    refused = cli("pool", run, "--depth", depth, fails=True)
    assert f"cannot be '{depth}'; give a whole number from 1 to 1,000,000,000" in refused.stderr


def test_a_level_must_be_a_number(cli):
    assert "give a number from" in cli("compare --alpha nan", fails=True).stderr


@pytest.mark.parametrize("command", ["plan", "score", "compare", "audit"])
def test_a_chart_never_replaces_a_run(cli, run, command):
    assert "ends in .svg" in cli(command, "--plot", run, run, fails=True).stderr


@pytest.mark.parametrize(
    "command", ["export pool -o", "replay run.txt --qrels qrels --budget 1 --trace"]
)
def test_output_never_replaces_a_campaign(cli, write, run, command):
    write("qrels", "t 0 d1 1\n")
    cli("init")
    cli("backup other.db")
    assert "this is a campaign" in cli(command, "other.db", fails=True).stderr
    cli("status --db other.db")


def test_a_pool_of_files_follows_the_format(cli, run):
    assert cli("pool --depth 1 --format tsv", run).stdout == "t\td1\n"
    printed = cli("pool --depth 1 --format json", run).stdout
    assert json.loads(printed) == [{"topic": "t", "document": "d1"}]


def test_like_warnings_are_summarised_and_others_kept(cli, write):
    cli("init")
    cli("add documents", write("documents.tsv", "id\ttext\nknown\tSome text.\n"))
    for n in range(6):
        write(f"runs/{n}.txt", f"t Q0 known 1 2 r{n}\nt Q0 other{min(n, 4)} 2 1 r{n}\n")
    printed = cli("add runs runs").stderr
    assert printed.count("unknown document") == 1
    assert "And 5 more warnings like it" in printed
    assert "duplicate" in printed
    assert cli("check runs").stderr.count("unknown document") == 6


def test_a_latex_table_has_few_enough_measures_to_fit_a_page(cli, write, run):
    printed = cli("score --format latex --qrels", write("qrels", "t 0 d1 1\n"), run).stdout
    assert "nDCG@10" in printed and "SetP" not in printed


def test_a_closed_pipe_ends_quietly(run):
    command = [*PROGRAM, "pool", run, "--depth", "20000"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert b"Traceback" not in process.stderr.read()


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_is_an_error_in_words(run):
    with Path("/dev/full").open("w") as full:
        command = [*PROGRAM, "pool", run, "--depth", "20000"]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 1
    assert done.stderr == "standard output: No space left on device; choose another place\n"


def test_no_command_writes_over_the_campaigns_log(pooled, cli, write):
    pooled()
    write("grades", "t1 0 t1-d1 1\n")
    replay = "replay run.txt --qrels grades --strategy depth --budget 1 --trace campaign.db-wal"
    assert "campaign itself" in cli(replay, fails=True).stderr
