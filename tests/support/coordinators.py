from pathlib import Path

import pytest


@pytest.fixture
def coordinator(cli, client):
    """`coordinator()` signs one in, on a new campaign unless the test has made one."""

    def sign_in():
        if not Path("campaign.db").exists():
            cli("init")
        return client("boss", "coordinator")

    return sign_in
