"""The desk's main flow in Firefox. The other browser tests use Chromium."""

import pytest

from scripts.browsers import find_firefox
from tests.support.firefox import ENTER, launched
from workbench.campaign.contents import people
from workbench.campaign.judging import desk

SHOWN = "#document-body .document-id"


@pytest.fixture
def firefox(tmp_path):
    if not (program := find_firefox()):
        pytest.skip("Firefox is not installed; install it, or set WORKBENCH_FIREFOX to its path")
    with launched(program, tmp_path) as browser:
        yield browser
    assert not browser.errors


def test_the_desk_works_in_firefox(pooled, serve, invite, open_store, firefox):
    pooled(topics=1, documents=8)
    server, seen = serve(), []

    def next_document():
        seen.append(firefox.wait_for(SHOWN, lambda shown: shown and shown not in seen))
        return seen[-1]

    def saved():
        firefox.wait_for("#save-state", lambda state: state == "All saved")
        store = open_store()
        mine = desk.own_judgments(store, people.named(store, "ann"))
        return {one.doc_id: (one.grade, one.note) for one in mine if one.grade is not None}

    firefox.open(f"{server.url}/invitation/{invite('ann')}")
    first = next_document()
    assert firefox.text("#document-body mark.topic") == "t1"
    firefox.press("1")
    second = next_document()
    firefox.press(f"nhalf of 1{ENTER}0")
    third = next_document()
    expected = {first: (1, ""), second: (0, "half of 1")}
    assert saved() == expected

    firefox.press("1")
    fourth = next_document()
    firefox.press("u")
    firefox.wait_for(SHOWN, lambda shown: shown == third)
    assert saved() == expected
    firefox.press("0")
    firefox.wait_for(SHOWN, lambda shown: shown == fourth)
    expected[third] = 0, ""
    assert saved() == expected

    firefox.reload()
    firefox.wait_for(SHOWN, lambda shown: shown == fourth)
    server.kill()
    firefox.press("1")
    firefox.wait_for("#save-trouble", lambda notice: "cannot be reached" in notice)
    assert firefox.text("#save-state") == "1 unsaved"
    server.start()
    assert saved() == expected | {fourth: (1, "")}
