"""A command, a page and Python accept and refuse the same settings, invitations and run edits."""

from pathlib import Path

import pytest

from tests.support.pages import form_of, text_of
from workbench import Campaign
from workbench.campaign.contents import people, runs
from workbench.campaign.state.store import Store
from workbench.errors import WorkbenchError


def saved(path):
    with Store.open(Path(path)) as store:
        return store.settings


def post_settings(boss, field, value):
    form = form_of(boss.get("/settings"), "//form[@id='settings']")
    return boss.post("/settings", data=form | {field: value})


@pytest.mark.parametrize(("field", "value"), [("overlap", 3), ("overlap", 1001), ("name", "평가")])
def test_good_settings_are_stored_alike(cli, coordinator, field, value):
    assert post_settings(coordinator(), field, value).status_code == 303
    cli(f"init --db init.db --{field}", value)
    cli("init --db changed.db")
    cli(f"settings --db changed.db --{field}", value)
    Campaign.create("python.db", **{field: value}).close()
    (settings,) = {saved(f"{name}.db") for name in ("campaign", "init", "changed", "python")}
    assert getattr(settings, field) == value


@pytest.mark.parametrize(
    ("field", "value", "reason"),
    [
        ("overlap", 0, "cannot be '0'; give a whole number from 1 to"),
        ("overlap", 1.5, "cannot be '1.5'"),
        ("overlap", 10**10, "cannot be '10000000000'"),
        ("relevant_from", 0, "cannot be '0'"),
        ("relevant_from", 2, "does not divide the scale"),
        ("name", "two\nlines", "cannot be a name"),
    ],
)
def test_bad_settings_are_refused_alike(cli, coordinator, field, value, reason):
    boss, flag = coordinator(), f"--{field.replace('_', '-')}"
    before, reply = saved("campaign.db"), post_settings(boss, field, value)
    assert reply.status_code == 400 and reason in text_of(reply)
    for command in ("init --db new.db", "settings"):
        assert reason in cli(command, flag, value, fails=True).stderr
    with pytest.raises(WorkbenchError, match=reason):
        Campaign.create("new.db", **{field: value})
    assert saved("campaign.db") == before and not Path("new.db").exists()


@pytest.mark.parametrize(
    ("name", "reason"), [("x" * 201, "cannot be a name"), ("boss", "already has the role")]
)
def test_one_bad_name_stops_all_the_invitations(cli, coordinator, open_store, name, reason):
    reply = coordinator().post("/people", data={"names": f"ann\n{name}", "as": "team"})
    assert reply.status_code == 400 and reason in text_of(reply)
    assert reason in cli("invite --role team ann", name, fails=True).stderr
    assert people.find(open_store(), "ann") is None


def test_a_name_given_twice_is_invited_once(cli, coordinator, open_store):
    assert coordinator().post("/people", data={"names": "a\na", "as": "model"}).status_code == 200
    cli("invite --model b b")
    by_page, by_command = (people.named(open_store(), name) for name in "ab")
    assert by_page[1:] == by_command[1:] == ("assessor", True, False, 0, True)


@pytest.mark.parametrize("priority", ["0", "10000", "first"])
def test_a_bad_priority_is_refused_alike(pooled, cli, coordinator, open_store, priority):
    pooled()
    reason = f"cannot be '{priority}'; give a whole number from 1 to 9,999"
    reply = coordinator().post("/runs", data={"priority-one": priority})
    assert reply.status_code == 400 and reason in text_of(reply)
    assert reason in cli("runs --priority one", priority, fails=True).stderr
    assert runs.named(open_store(), "one").priority is None
