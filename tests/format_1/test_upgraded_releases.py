"""Format 1 did not record a release's runs or sample, so the upgrade works them out."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from workbench.campaign.contents import runs

FORMAT_1 = Path(__file__).parent
OUTPUTS = json.loads((FORMAT_1 / "expected.json").read_text(encoding="utf-8"))["outputs"]
SENT = 4  # the id of north/sent, which came before the release `first`


@pytest.fixture
def old(write):
    """The campaign, still in format 1, and the time at which `first` was frozen."""
    shutil.copyfile(FORMAT_1 / "campaign.sqlite", "campaign.db")
    with closing(sqlite3.connect("campaign.db", isolation_level=None)) as db:
        yield db, db.execute("SELECT created_at FROM releases WHERE name = 'first'").fetchone()[0]


def upload(db, tag, at, replacing=None):
    """Write what format 1 did for an upload by the team north. Returns the run's id."""
    import_id = db.execute("INSERT INTO imports VALUES (NULL, ?, ?, 0, 0)", (at, at)).lastrowid
    db.execute("UPDATE run_rows SET name = NULL WHERE id = ?", (replacing,))
    return db.execute(
        "INSERT INTO run_rows VALUES (NULL, ?, ?, ?, ?, 'north', NULL, 0, '', 0, '{}')",
        (import_id, f"north/{tag}", tag, f"{tag}.txt"),
    ).lastrowid


def north_in_first(store):
    held = runs.listing(store, release="first")
    return {run.name: run.id for run in held if run.name.startswith("north/")}


@pytest.mark.parametrize("tag", ["sent", "renamed"])
def test_a_run_replaced_after_the_release_comes_back(old, cli, open_store, tag):
    db, frozen_at = old
    upload(db, tag, frozen_at + 0.01, replacing=SENT)
    db.close()
    assert north_in_first(open_store()) == {"north/sent": SENT}
    command = "score --release first -m P@5 -m nDCG@10 -m AP --format tsv"
    scored = cli(command)
    assert scored.stdout.splitlines() == OUTPUTS[command]
    assert "worked out from when each was added" in scored.stderr


def test_a_run_replaced_before_the_release_stays_out(old, open_store):
    db, frozen_at = old
    other = upload(db, "other", frozen_at - 0.02)
    second = upload(db, "sent", frozen_at - 0.01, replacing=SENT)
    upload(db, "sent", frozen_at + 0.01, replacing=second)
    db.close()
    assert north_in_first(open_store()) == {"north/other": other, "north/sent": second}


@pytest.mark.parametrize("withdrawn", [0, 1])
def test_a_later_sample_leaves_the_releases_own(old, cli, withdrawn):
    db, frozen_at = old
    db.execute("UPDATE pool_steps SET withdrawn = ? WHERE strategy = 'sample'", (withdrawn,))
    step_id = db.execute(
        "INSERT INTO pool_steps VALUES (NULL, 'sample', '{\"candidates\": 9}', NULL, ?, 0)",
        (frozen_at + 9,),
    ).lastrowid
    # This one is finished too, so only its time tells it from the release's.
    topic, _, document, _ = OUTPUTS["export qrels --release first"][0].split()
    db.execute(
        "INSERT INTO picks VALUES (NULL, ?, ?, '', 0, 1, 1, '[]', ?)",
        (step_id, topic, json.dumps([document])),
    )
    db.close()
    command = "export qrels --release first --format sampled"
    assert cli(command).stdout.splitlines() == OUTPUTS[command]
