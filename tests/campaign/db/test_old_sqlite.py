import runpy
import sqlite3
from pathlib import Path

import pytest

from tests.support.paths import ROOT

REASON = "needs SQLite 3.37 or later, and this Python has 3.34.1"


def use_old_sqlite(monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version", "3.34.1")
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))


@pytest.mark.parametrize(
    "command",
    ["init --db new.db", "start run.txt --db new.db", "status", "serve", "restore run.txt", "demo"],
)
def test_a_command_names_the_cause_and_a_remedy(pooled, cli, monkeypatch, command):
    pooled()
    use_old_sqlite(monkeypatch)
    said = cli(command, fails=True).stderr
    assert REASON in said and "conda-forge" in said
    assert list(Path().rglob("*.db")) == [Path("campaign.db")]


@pytest.mark.parametrize("script", ["demo.py", "test.py"])
def test_the_scripts_say_so_before_they_install_anything(monkeypatch, script):
    use_old_sqlite(monkeypatch)
    monkeypatch.syspath_prepend(ROOT / "scripts")
    monkeypatch.setattr("venv.create", lambda *_, **__: pytest.fail("it began to install"))
    monkeypatch.setattr("subprocess.call", lambda *_, **__: pytest.fail("it ran a command"))
    with pytest.raises(SystemExit, match=REASON):
        runpy.run_path(ROOT / "scripts" / script, run_name="__main__")
