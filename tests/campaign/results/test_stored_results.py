"""Results from the cache equal those computed afresh, whatever has happened to the campaign."""

import json
import random
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from click.testing import CliRunner

import workbench
from tests.support.campaigns import Client
from workbench.campaign.contents import blocks, people
from workbench.campaign.results import audit, fitted
from workbench.campaign.state.store import Store
from workbench.cli import workbench as commands
from workbench.scoring.names import parse_measure
from workbench.web.app import create_app
from workbench.web.support import connections

TOPICS = ["1", "10", "2", "3", "4", "5", "한"]
DOCUMENTS = [f"d{number}" for number in range(8)]
SCORES = "-m AP -m P@2 -m nDCG@3 -m Bpref -m Judged@3 --per-topic"
RESULTS = [
    f"score {SCORES}",
    "score -m AP --resolve dawid-skene",
    "score -m AP --resolve strictest --with-models",
    "score -m AP --release first",
    "score -m AP --residual first",
    "score -m R@2 --reference r0",
    "score -m AP --consensus 2 --depth 3",
    "export qrels",
    "score -m infAP --resolve ann",
    "export qrels --resolve dawid-skene --with-models --residual first",
    "agreement",
    *(f"agreement --by {by}" for by in ("topic", "assessor", "two-assessors", "model", "run")),
    *(f"disputes --show {show}" for show in ("disputed", "decided")),
    *(f"audit --show {show}" for show in ("findings", "teams", "runs", "topics", "next")),
    "estimate",
    "verdict",
    "plan --depth 4",
    "status",
    "runs",
]
# It dies as it is about to put its nth result in place.
KILLED = """
import os, pathlib, signal, sys
from workbench.campaign.contents import blocks
from workbench.cli import workbench
blocks.TOPICS_IN_A_BLOCK, blocks.FEWEST_BLOCKS = 2, 1
left, replace = iter(range(int(sys.argv[1]))), pathlib.Path.replace
def replace_or_die(path, target):
    if next(left, None) is None:
        os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))
    return replace(path, target)
pathlib.Path.replace = replace_or_die
workbench(sys.argv[2:])
"""


def outcome(command):
    """What it prints, with figures rounded so that the order of adding does not show."""
    done = CliRunner().invoke(commands, [*command.split(), "--format=json"], catch_exceptions=False)
    printed = json.loads(done.stdout or "null", parse_float=lambda text: round(float(text), 9))
    return done.exit_code, printed, done.stderr.splitlines()


class Changes:
    """Each public method is something that can happen to a campaign."""

    def __init__(self, rng, cli, write):
        self._rng, self._cli, self._write = rng, cli, write
        self._runs = 0

    def _try(self, command):
        """A refusal, as of restoring what was never withdrawn, just changes nothing."""
        done = CliRunner().invoke(commands, command.split(), catch_exceptions=False)
        assert done.exit_code in (0, 1), done.output

    def save(self):
        with Store.open(Path("campaign.db")) as store:
            token = people.invite(store, f"a{self._rng.getrandbits(32)}")
            pairs = store.rows("SELECT topic_id, doc_id FROM live_pairs ORDER BY 1, 2")
        app = create_app(Path("campaign.db"))
        for _ in range(3):
            pair = tuple(self._rng.choice(pairs))
            client = Client(app, token)
            client.judge(next(iter(client.next()), pair), self._rng.randrange(3))
        connections.close_all(app)

    def add_run(self):
        rng, name = self._rng, f"r{self._runs}"
        pairs = [(t, d) for t in rng.sample(TOPICS, 6) for d in rng.sample(DOCUMENTS, 5)]
        self._write(
            f"runs/{name}", "".join(f"{t} Q0 {d} 1 {rng.random()} {name}\n" for t, d in pairs)
        )
        self._cli(f"add runs runs/{name}")
        self._runs += 1

    def add_judgments(self, who=None):
        rng, who = self._rng, who or self._rng.choice(["ann", "bob", "bot --model"])
        pairs = [(t, d) for t in rng.sample(TOPICS, 4) for d in rng.sample(DOCUMENTS, 5)]
        self._write("grades", "".join(f"{t} 0 {d} {rng.randrange(3)}\n" for t, d in pairs))
        self._cli(f"add judgments grades --assessor {who}")

    def take_back(self):
        with closing(sqlite3.connect("campaign.db")) as file:
            self._try(
                f"imports --take-back {file.execute('SELECT max(id) FROM imports').fetchone()[0]}"
            )

    def withdraw(self):
        self._try(f"runs --{self._rng.choice(['withdraw', 'withdraw', 'restore'])} r1")

    def change_team(self):
        self._try(f"runs --team r2 {self._rng.choice(['r0', 'other'])}")

    def pool(self):
        self._try(self._rng.choice(["pool --depth 4", "pool --withdraw 1", "pool --restore 1"]))

    def drop(self):
        self._try(f"topics --{self._rng.choice(['drop', 'drop', 'restore'])} 10")

    def decide(self):
        with workbench.Campaign.open("campaign.db") as campaign:
            for row in outcome("disputes")[1][:2]:
                campaign.decide(row["topic"], row["document"], 2)

    def exclude(self):
        self._try(f"people --{self._rng.choice(['exclude', 'exclude', 'include'])} bob")

    def change_settings(self):
        rng = self._rng
        self._try(f"settings --relevant-from {rng.randint(1, 2)} --overlap {rng.randint(1, 2)}")

    def restore(self):
        """The campaign goes back, and then on in another way."""
        self._cli("restore backup.db")
        self.add_judgments()

    def kill(self):
        self.add_judgments()
        self.add_run()
        command = [sys.executable, "-c", KILLED, str(self._rng.randrange(10)), *RESULTS[0].split()]
        assert subprocess.run(command, capture_output=True, check=False).returncode not in (0, 1, 2)

    def damage_cache(self):
        self.add_judgments()
        for path in sorted(Path("campaign.db-cache").iterdir()):
            content = path.read_bytes()
            path.write_bytes(self._rng.choice([content, content[:-1], content[:-1] + b"\xff"]))

    def delete_cache(self):
        shutil.rmtree("campaign.db-cache")


@contextmanager
def on_a_copy(monkeypatch):
    """It has no cache, and all its topics in one block."""
    shutil.rmtree("copy", ignore_errors=True)
    Path("copy").mkdir()
    with workbench.Campaign.open("campaign.db") as campaign:
        campaign.backup("copy/campaign.db")
    with monkeypatch.context() as patch:
        patch.chdir("copy")
        patch.setattr(blocks, "TOPICS_IN_A_BLOCK", 100)
        yield


@pytest.fixture
def changes(request, cli, write, monkeypatch):
    monkeypatch.setattr(blocks, "TOPICS_IN_A_BLOCK", 2)
    monkeypatch.setattr(blocks, "FEWEST_BLOCKS", 1)
    made = Changes(random.Random(getattr(request, "param", 0)), cli, write)
    Path("runs").mkdir()
    cli("init --scale graded --seed 1")
    for _ in range(3):
        made.add_run()
    cli("pool --depth 3")
    cli("pool --strategy sample --budget 4 --depth 1 --seed 1")
    rows = [row.split() for row in cli("export pool").stdout.splitlines()]
    pool = "".join(f"{row[0]} 0 {row[-1]} {made._rng.randrange(3)}\n" for row in rows)
    cli("add judgments --assessor ann", write("grades", pool))
    cli("release first --keep-unfinished")
    made.add_judgments("bob")
    made.add_judgments("bob")
    made.add_judgments("bot --model")
    cli("add judgments --assessor ann", write("grades", "1 0 late 1\n"))
    cli("backup backup.db")
    return made


@pytest.mark.parametrize("changes", range(2), indirect=True)
def test_stored_results_equal_fresh_ones_after_any_changes(changes, cli, write, monkeypatch):
    assert [command for command in RESULTS if outcome(command)[0]] == []
    names = [name for name in vars(Changes) if not name.startswith("_")]
    for name in changes._rng.sample(names, len(names)):
        getattr(changes, name)()
        with on_a_copy(monkeypatch):
            fresh = {command: outcome(command) for command in RESULTS}
        for command in RESULTS:
            assert outcome(command) == fresh[command], (name, command)

        # Scoring files shares neither the blocks nor the cache.
        write("qrels.json", json.dumps(fresh["export qrels"][1]))
        files = " ".join(f"runs/{row['run']}" for row in fresh["runs"][1] if not row["state"])
        with Store.open(Path("campaign.db")) as store:
            level = store.settings.scale.relevant_from
        of_files = outcome(f"score {files} --qrels qrels.json --relevant-from {level} {SCORES}")
        assert of_files[1] == fresh[RESULTS[0]][1], name


def test_fitted_results_fall_behind_by_single_judgments_alone(changes, monkeypatch):
    def shown(may_lag):
        with Store.open(Path("campaign.db")) as store, store.snapshot():
            report, behind = fitted.leaderboard(store, parse_measure("nDCG@10"), may_lag)
            found, also_behind = fitted.next_judgments(store, audit.audit(store), may_lag)
            assert behind == also_behind
            return [report.rows, report.notes, found.suggestions], behind

    def fresh():
        with on_a_copy(monkeypatch):
            return shown(may_lag=False)[0]

    monkeypatch.setattr(fitted, "QUICK_RESULTS", 0)
    for name in (name for name in vars(Changes) if not name.startswith("_") and name != "kill"):
        before, _ = shown(may_lag=False)
        getattr(changes, name)()
        only_judges = name in ("save", "decide")
        unsaved = before if only_judges else fresh()
        changes.save()
        results, behind = shown(may_lag=True)
        assert results == (unsaved if behind else fresh()), name
        assert behind or not only_judges


def test_a_restored_campaign_that_goes_on_otherwise_has_its_own_results(changes, cli, write):
    found = []
    for grade in (0, 2):
        cli("restore backup.db")
        cli("add judgments", write("late", f"1 0 new {grade}\n"))
        found.append(outcome("score -m NumRel")[1][0]["value"])
    assert found[1] == found[0] + 1


def test_scores_are_of_one_moment_and_outlast_their_campaign(changes):
    with workbench.Campaign.open("campaign.db") as campaign:
        expected = workbench.evaluate(campaign.qrels(), "runs", "RR").mean("RR", "r0")
        scores = campaign.evaluate("AP")
    changes.add_judgments("ann")
    changes.delete_cache()
    assert scores.mean("RR", "r0") == expected != outcome("score -m RR --run r0")[1][0]["value"]
