"""Checking submitted runs against the campaign, and storing them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from workbench.campaign import documents, runs, topics
from workbench.campaign.imports import importing
from workbench.campaign.reports import Added, OnProgress
from workbench.campaign.runs import StoredRun
from workbench.campaign.store import Store
from workbench.errors import InputError, Problem
from workbench.formats.checker import CheckedFile, Expected, check_runs
from workbench.formats.options import DEFAULTS, ReadOptions
from workbench.formats.run_files import name_runs
from workbench.formats.source import stem
from workbench.formats.teams import Teams
from workbench.rankings import Run
from workbench.wording import counted


def expectations(store: Store) -> Expected:
    example = documents.example_id(store)
    dropped = topics.dropped_ids(store)
    return Expected(
        topics=[topic.id for topic in topics.with_text(store) if topic.id not in dropped],
        unknown_documents=None if example is None else lambda ids: documents.unknown(store, ids),
        example_document=example,
        max_results=store.settings.max_results,
        digests={run.digest: run.name for run in runs.listing(store)},
    )


def checked(
    paths: Iterable[Path | str], options: ReadOptions, expected: Expected, within: Path | None
) -> list[CheckedFile]:
    """Raises if any file has an error. The folder `within` is no part of any run's name."""
    files = check_runs(paths, options, expected)
    if any(file.errors for file in files):
        raise InputError(problem for file in files for problem in file.problems)
    if within is None:
        return files

    def moved(run: Run) -> Run:
        return replace(run, source=str(Path(run.source).relative_to(within)))

    return [file._replace(runs=list(map(moved, file.runs))) for file in files]


def add(
    store: Store,
    paths: Iterable[Path | str],
    options: ReadOptions = DEFAULTS,
    *,
    teams: Teams | None = None,
    within: Path | None = None,
    on_progress: OnProgress | None = None,
) -> Added:
    """Import every run, or none if any has an error. One that is held already is left alone."""
    files = checked(paths, options, expectations(store), within)
    held = runs.listing(store, with_withdrawn=True)
    new: list[Run] = []
    repeats: list[tuple[Run, StoredRun]] = []
    warnings: list[Problem] = []
    for file in files:
        matches = [(run, same_run(run, held, _team(run, teams))) for run in file.runs]
        new += [run for run, stored in matches if stored is None]
        repeats += [(run, stored) for run, stored in matches if stored is not None]
        if any(stored is None for _, stored in matches):
            warnings += file.problems

    with importing(store) as this:
        run_ids = []
        for run in new:
            run_ids.append(runs.stage(this, run, _team(run, teams)))
            if on_progress:
                on_progress(len(run_ids) / len(new))
        with this.last_commit():
            names = runs.reveal(store, run_ids, lambda taken: name_runs(new, taken))
            for run, stored in repeats:
                if team := _team(run, teams):
                    runs.set_team(store, stored.name, team)
            named = [*zip(new, names, strict=True), *((run, one.name) for run, one in repeats)]
            for run, name in named:
                if teams and (priority := teams.priority(run.source, run.tag)):
                    runs.set_priority(store, name, priority)
    remarks = _remarks(new, names, [stored for _, stored in repeats], teams)
    return Added("run", len(new), len(repeats), warnings, remarks)


def _team(run: Run, teams: Teams | None) -> str | None:
    return teams.of(run.source, run.tag) if teams else None


def same_run(run: Run, held: Sequence[StoredRun], team: str | None) -> StoredRun | None:
    """The same ranking under the same tag, unless it is plainly another team's submission."""
    digest = run.digest()
    alike = [stored for stored in held if (stored.digest, stored.tag) == (digest, run.tag)]
    same_file = [stored for stored in alike if stem(stored.file) == stem(run.source)]
    renamed = [stored for stored in alike if run.tag and team in (None, stored.team)]
    return next(iter(same_file or renamed), None)


def _remarks(
    new: Sequence[Run], names: Sequence[str], repeats: Sequence[StoredRun], teams: Teams | None
) -> list[str]:
    remarks = [
        f"{run.source} is named {name!r}, since its tag {run.tag!r} is shared or taken."
        for run, name in zip(new, names, strict=True)
        if run.tag and name != run.tag
    ]
    remarks += [f"{run.name!r} stays withdrawn." for run in repeats if run.withdrawn]
    teamless = [name for run, name in zip(new, names, strict=True) if not _team(run, teams)]
    if teams and teamless:
        remarks.append(
            f"The table of teams lacks {counted(len(teamless), 'run')}, such as {teamless[0]!r}; "
            "each is its own team."
        )
    return remarks
