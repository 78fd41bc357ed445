from importlib import import_module

import pytest

from tests.support.paths import ROOT


@pytest.fixture
def kills(monkeypatch, write):
    monkeypatch.syspath_prepend(ROOT / "scripts")
    return import_module("benchmarks.kills")


def test_a_killed_server_keeps_every_acknowledged_judgment(kills, tmp_path):
    assert kills.kill("server", tmp_path, 3)["judgments acknowledged and kept"] >= 3


@pytest.mark.parametrize("kind", ["documents", "runs", "judgments"])
def test_a_killed_import_leaves_all_or_nothing(kills, tmp_path, kind):
    assert kills.kill(kind, tmp_path, 1).total() == 1
