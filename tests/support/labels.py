"""Fixtures for labelling through the stand-in endpoint."""

import pytest

from tests.support.endpoints import StandIn

KEY = "sk-not-a-real-key"


@pytest.fixture
def endpoint(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with StandIn() as stand_in:
        yield stand_in


@pytest.fixture
def label(cli, endpoint):
    """`label(options)` runs the command for the model m. An option may name another."""
    return lambda options="", **more: cli(f"label --url {endpoint.url} --model m {options}", **more)
