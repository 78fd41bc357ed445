import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from tests.support.paths import DATA
from workbench.cli import workbench

pytest_plugins = [
    "tests.support.agreement",
    "tests.support.campaigns",
    "tests.support.coordinators",
    "tests.support.desks",
    "tests.support.engines",
    "tests.support.hostile_campaign",
    "tests.support.labels",
    "tests.support.releases",
    "tests.support.scoring",
    "tests.support.servers",
    "tests.support.verdicts",
]


settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real campaigns, which may not be redistributed with the project."""
    if not DATA.is_dir():
        pytest.skip("no public test data; set WORKBENCH_TEST_DATA to its folder")
    return DATA


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Work in an empty folder. `write(name, text or bytes)` makes a file there."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("WORKBENCH_DB", raising=False)

    def write_file(name, content):
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write_file


@pytest.fixture
def cli(write):
    """`cli("score --qrels q r", path)` runs a command, which must succeed unless `fails`."""

    def run(command, *arguments, fails=False, stdin=None):
        words = [*shlex.split(command), *map(str, arguments)]
        result = CliRunner().invoke(workbench, words, input=stdin, catch_exceptions=False)
        assert (result.exit_code != 0) == fails, result.output
        return result

    return run
