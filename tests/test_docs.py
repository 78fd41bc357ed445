"""The docs' examples run, and the reference pages name everything that exists."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import click
import pytest

from tests.support.docs import blocks, commands, page
from tests.support.paths import ROOT
from workbench.agreement.rules import RULES
from workbench.pooling.registry import STRATEGIES

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_campaign_guide_runs_and_prints_what_it_shows(cli, serve, monkeypatch):
    steps = "".join(blocks("campaign.md", "console")).split("$ ")[1:]
    for command, *shown in map(str.splitlines, steps):
        program, name, *arguments = shlex.split(command)
        if program == "cd":
            monkeypatch.chdir(name)
        elif name == "start":
            serve(name, *arguments, "--no-browser")
        elif name == "serve":
            serve(name, *arguments)
        else:
            printed = cli(name, *arguments).output
            assert all(line in printed for line in shown), command
    assert Path("qrels.txt").read_text().count("\n") == 108
    assert len(list(Path("packs").iterdir())) == 4


def test_the_reference_has_every_command_and_option():
    preamble, _, tables = page("commands.md").partition("| Command |")
    for name, command in commands():
        (row,) = re.findall(rf"^\| `{name}[ `].*", tables, re.MULTILINE)
        options = [one for one in command.params if isinstance(one, click.Option)]
        for option in options:
            named = (re.search(f"`{flag}[ `]", preamble + row) for flag in option.opts)
            assert any(named), f"{name} {option.opts}"
        flags = {flag for option in options for flag in option.opts + option.secondary_opts}
        assert set(re.findall(r"`(-\S+)`", row)) <= flags, name


@pytest.mark.parametrize(("name", "names"), [("pooling.md", STRATEGIES), ("judging.md", RULES)])
def test_the_reference_has_every_strategy_and_rule(name, names):
    assert [one for one in names if f"`{one}`" not in page(name)] == []


def test_the_reference_has_every_api_call(cli, app):
    cli("init")
    calls = {
        f"{method} {route.rule}"
        for route in app().url_map.iter_rules()
        for method in route.methods & {"GET", "POST"}
        if route.rule.startswith("/api/")
    }
    assert set(re.findall(r"^\| `(\w+ /api/\S+)`", page("api.md"), re.MULTILINE)) == calls


@pytest.mark.skipif(not (shutil.which("sh") and shutil.which("curl")), reason="needs sh and curl")
def test_the_api_examples_run(pooled, serve, invite, cli, write, exported):
    pool = pooled()
    server = serve()
    sign_in, calls = blocks("api.md", "sh")
    write("judge.py", *blocks("api.md", "python"))
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "no_proxy": "127.0.0.1"}

    def shell(script, **variables):
        command = ["sh", "-ec", script.replace("http://127.0.0.1:8000", server.url)]
        done = subprocess.run(command, env=environment | variables, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    shell(f"{sign_in}python judge.py")
    assert exported("--with-models") == dict.fromkeys(pool, 1)
    cli("add judgments", write("grades", "t1 0 t1-d2 1\n"))
    write("run.txt", "t1 Q0 t1-d2 1 1 late\n")
    printed = shell(calls, URL=server.url, TOKEN=invite("chief", "coordinator"))
    assert '{"run": "late", "topic": "all", "measure": "AP", "value": 1.0}' in printed
    assert Path("qrels.txt").read_text() == "t1 0 t1-d2 1\n"


def test_a_measure_is_added_as_the_architecture_page_shows(write):
    write("q", "7 0 a 1\n7 0 b 1\n")
    write("r", "7 Q0 a 1 2 s\n7 Q0 b 2 1 s\n")
    (added,) = blocks("architecture.md", "python")
    script = f"from workbench.scoring.binary import *\n{added}import workbench.cli as c; c.main()"
    score = shlex.split("score r --qrels q -m Hits@5 --format tsv")
    assert "Hits@5\t2" in subprocess.check_output([sys.executable, "-c", script, *score], text=True)


def anchors(path):
    headings = re.findall(r"^#+ (.+)", path.read_text(encoding="utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    for link in re.findall(r"\]\((?!http)([^)]+)\)", path.read_text(encoding="utf-8")):
        name, _, anchor = link.partition("#")
        target = path.parent / name if name else path
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link
