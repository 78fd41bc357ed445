"""A finished campaign's files, read for replay."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from workbench.analysis.replay.replayer import Replayer
from workbench.formats.io.options import DEFAULTS, ReadOptions
from workbench.formats.qrels.reader import read_qrels
from workbench.formats.runs.run_files import map_runs
from workbench.formats.runs.teams import Teams, read_teams
from workbench.pooling.candidates import DEFAULT_CANDIDATES


def read_replayer(
    run_paths: Iterable[str | Path],
    qrels_file: str | Path,
    teams_file: str | Path | None = None,
    *,
    relevant_from: int = 1,
    candidates: int = DEFAULT_CANDIDATES,
    options: ReadOptions = DEFAULTS,
) -> tuple[Replayer, dict[str, list[str]]]:
    """The replayer, and the names of each team's runs."""
    qrels = read_qrels(qrels_file, options)
    teams = read_teams(teams_file, options) if teams_file else Teams()
    runs = []
    members: dict[str, list[str]] = {}
    for (name, tag, source), top in map_runs(run_paths, lambda run: run.top(candidates), options):
        runs.append(replace(top, name=name))
        members.setdefault(teams.of(source, tag) or name, []).append(name)
    return Replayer(runs, qrels, relevant_from=relevant_from, candidates=candidates), members
