"""The runs and samples of format 1's releases, inferred from the times that it stored."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain, count
from pathlib import PurePath
from typing import Any

from sqlite_utils import Database

_Run = dict[str, Any]

_RUNS = """
    SELECT run_rows.*, finished_at FROM run_rows JOIN imports ON imports.id = import_id
    WHERE finished_at IS NOT NULL ORDER BY finished_at, run_rows.id"""
# Nothing says when a sample was withdrawn, so one counts only where no other stands.
_SAMPLES = """
    WITH earlier AS (
        SELECT releases.name, pool_steps.id, withdrawn FROM releases JOIN pool_steps
        ON strategy = 'sample' AND pool_steps.created_at <= releases.created_at)
    INSERT INTO release_samples SELECT name, id FROM earlier
    WHERE NOT withdrawn OR name NOT IN (SELECT name FROM earlier WHERE NOT withdrawn)"""
_SEAL = """
    CREATE TRIGGER {table}_are_sealed BEFORE INSERT ON {table}
    WHEN EXISTS (SELECT 1 FROM releases WHERE name = new.release)
    BEGIN SELECT RAISE(ABORT, 'a release never changes'); END"""


def migrate(db: Database) -> None:
    runs = list(db.query(_RUNS))
    replacements = _replacements(runs)
    for release, frozen_at in db.execute("SELECT name, created_at FROM releases").fetchall():
        for run, name in _as_they_stood(runs, replacements, frozen_at):
            db.execute(
                "INSERT INTO release_runs VALUES (?, ?, ?, ?, ?, ?)",
                [release, run["id"], name, run["team"] or name, run["priority"], run["withdrawn"]],
            )
    db.execute(_SAMPLES)
    for table in ("release_runs", "release_samples"):
        db.execute(_SEAL.format(table=table))


def _as_they_stood(
    runs: list[_Run], replacements: dict[int, _Run], frozen_at: float
) -> Iterator[tuple[_Run, str]]:
    earlier = [run for run in runs if run["finished_at"] <= frozen_at]
    taken = {run["name"] for run in earlier}
    for run in earlier:
        if run["name"] is not None:
            yield run, run["name"]
        elif run["id"] in replacements and replacements[run["id"]]["finished_at"] > frozen_at:
            # A replaced run lost its name. This is the one that its team's upload would get.
            stem = _prefix(run["team"] or "") + (run["tag"] or PurePath(run["file"]).stem)
            choices = chain([stem], (f"{stem}-{number}" for number in count(2)))
            name = next(choice for choice in choices if choice not in taken)
            taken.add(name)
            yield run, name


def _replacements(runs: list[_Run]) -> dict[int, _Run]:
    """By the id of each replaced run, the run that most likely took its place.

    That is a later one which its team sent alone: the first with the same tag, or else the first
    with the same file name, or else the first of all.
    """
    in_import = Counter(run["import_id"] for run in runs)
    sent_alone = [
        run
        for run in runs
        if run["team"]
        and in_import[run["import_id"]] == 1
        and (run["name"] is None or run["name"].startswith(_prefix(run["team"])))
    ]
    found: dict[int, _Run] = {}
    for alike in ("tag", "file", "team"):
        for old in runs:
            if old["name"] is not None or old["id"] in found:
                continue
            candidates = (
                new
                for new in sent_alone
                if new["finished_at"] > old["finished_at"]
                and new["team"] == (old["team"] or old["tag"])
                and (alike == "team" or (old[alike] and new[alike] == old[alike]))
            )
            if replacement := next(candidates, None):
                found[old["id"]] = replacement
                sent_alone.remove(replacement)
    return found


def _prefix(team: str) -> str:
    """What format 1 put before the names of a team's own uploads."""
    return team.replace("%", "%25").replace("/", "%2F") + "/" if team else ""
