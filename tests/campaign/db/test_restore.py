"""Going back to a backup."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.campaigns import Client
from tests.support.paths import ROOT
from workbench.campaign.contents import people
from workbench.campaign.state.store import Store
from workbench.web.support import connections


@pytest.fixture
def tokens(pooled, invite, app, cli):
    """Ann judges two pairs before backup.db is made, and three after it. Then links change."""
    pooled(topics=1, documents=6)
    tokens = {name: invite(name) for name in ("ann", "revoked", "reissued")}
    ann = Client(app(), tokens["ann"])
    ann.judge_all(most=2)
    cli("backup backup.db")
    ann.judge_all(most=3)
    connections.close_all(app())
    cli("people --revoke revoked")
    with Store.open(Path("campaign.db")) as store:
        tokens["new link"] = people.reissue(store, "reissued")
    return tokens | {"newcomer": invite("newcomer")}


def working(tokens):
    with Store.open(Path("campaign.db")) as store:
        return {name for name, token in tokens.items() if people.with_token(store, token)}


def damage(name, table):
    with closing(sqlite3.connect(name)) as db:
        (page,) = db.execute("SELECT rootpage FROM sqlite_schema WHERE name = ?", (table,))
    with Path(name).open("r+b") as file:
        file.seek((page[0] - 1) * 4096)
        file.write(b"\xff" * 4096)


def test_a_restore_keeps_revoked_links_revoked_and_loses_nothing(tokens, cli, exported):
    before, backup = exported(), Path("backup.db").read_bytes()
    said = cli("restore backup.db").stderr
    (kept,) = Path().glob("campaign-before-restore-*.db")
    assert kept.name in said and "3 judgments" in said
    assert len(exported()) == 2
    assert working(tokens) == {"ann", "new link", "newcomer"}
    assert Path("backup.db").read_bytes() == backup
    cli("export judgments -o later.csv --db", kept)
    cli("add judgments later.csv")
    assert exported() == before
    assert cli("export judgments").stdout.count("\n") == 1 + 5


def test_a_restore_keeps_the_times_at_which_links_were_revoked(tokens, cli):
    def times():
        with Store.open(Path("campaign.db")) as store:
            return sorted(map(tuple, store.rows("SELECT * FROM revocations")))

    before = times()
    cli("restore backup.db")
    assert times() == before and [name for name, *_ in before] == ["reissued", "revoked"]


def test_a_restore_can_be_taken_back(tokens, cli, exported):
    cli("restore backup.db")
    cli("restore", *Path().glob("campaign-before-restore-*.db"))
    assert len(exported()) == 5
    assert len(list(Path().glob("campaign-before-restore-*.db"))) == 2


def test_an_old_copy_in_the_campaigns_place_revives_no_link(tokens, cli):
    Path("campaign.db").rename("newer.db")
    shutil.copy("backup.db", "campaign.db")
    cli("restore newer.db")
    assert working(tokens) == {"ann", "new link", "newcomer"}


def test_a_backup_in_the_first_format_is_restored_and_left_in_it(cli, exported):
    original = ROOT / "tests/format_1/campaign.sqlite"
    shutil.copy(original, "backup.db")
    shutil.copy(original, "campaign.db")
    before = exported()
    assert "every link" not in cli("restore backup.db").stderr
    assert exported() == before
    assert Path("backup.db").read_bytes() == original.read_bytes()


def test_a_browser_stays_signed_in_or_out(tokens, app, cli):
    stays, leaves = app().test_client(), app().test_client()
    leaves.get(f"/invitation/{tokens['ann']}")
    cookie = leaves.get_cookie(app().config["SESSION_COOKIE_NAME"])
    cli("backup signed-in.db")
    leaves.post("/sign-out")
    leaves.set_cookie(cookie.key, cookie.value)
    stays.get(f"/invitation/{tokens['ann']}")
    connections.close_all(app())
    cli("restore signed-in.db")
    assert [one.get("/api/next").status_code for one in (stays, leaves)] == [200, 401]


def test_links_outlast_damage_elsewhere(tokens, cli, exported):
    damage("campaign.db", "judgment_rows")
    cli("restore backup.db")
    assert len(exported()) == 2
    assert working(tokens) == {"ann", "new link", "newcomer"}


@pytest.mark.parametrize("fate", ["missing", "damaged", "overwritten"])
def test_every_link_ends_if_none_can_be_vouched_for(tokens, cli, exported, fate):
    if fate == "missing":
        Path("campaign.db").unlink()
    elif fate == "damaged":
        damage("campaign.db", "people")
    else:
        with Store.open(Path("campaign.db")) as store:
            people.invite(store, "last")
            log = Path("campaign.db-wal").read_bytes()
        Path("campaign.db-wal").write_bytes(log)
        shutil.copy("backup.db", "campaign.db")
    assert "every link has ended" in cli("restore backup.db").stderr
    assert len(exported()) == 2 and working(tokens) == set()
    if fate == "overwritten":
        assert [path.read_bytes() for path in Path().glob("*-wal")] == [log]
    cli("invite ann --reissue")
    with Store.open(Path("campaign.db")) as store:
        assert store.rows("SELECT * FROM revocations WHERE ended_at IS NULL") == []


def test_a_refused_restore_changes_nothing(tokens, cli, write, open_store, exported):
    cli("init --db other.db")
    damage(shutil.copy("backup.db", "damaged.db"), "judgment_rows")
    write("notes.txt", "some notes\n" * 200)
    write("empty", "")
    open_store()
    files = set(Path().iterdir())
    for name, reason in {
        "backup.db": "in use",
        "campaign.db": "campaign itself",
        "other.db": "another campaign",
        "damaged.db": "damaged",
        "notes.txt": "not a campaign file",
        "empty": "not a campaign file",
        "absent.db": "no such file",
    }.items():
        assert reason in cli("restore", name, fails=True).stderr.replace(name, "")
    assert set(Path().iterdir()) == files and len(exported()) == 5
