"""Checking submitted runs against the campaign, and storing them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from workbench.campaign.contents import documents, people, runs, topics
from workbench.campaign.contents.batched_import import importing
from workbench.campaign.contents.runs import StoredRun
from workbench.campaign.db.import_report import Added, OnProgress
from workbench.campaign.ingest.run_staging import IncomingRun, Staging
from workbench.campaign.state.store import Store
from workbench.errors import WorkbenchError
from workbench.formats.io.options import DEFAULTS, ReadOptions
from workbench.formats.io.source import stem
from workbench.formats.runs.checker import Expected
from workbench.formats.runs.run_files import name_runs
from workbench.formats.runs.teams import Teams
from workbench.messages import Message, counted
from workbench.rankings import Run


def expectations(store: Store) -> Expected:
    example = documents.example_id(store)
    return Expected(
        topics=[topic.id for topic in topics.in_play(store)],
        unknown_documents=None if example is None else lambda ids: documents.unknown(store, ids),
        example_document=example,
        max_results=store.settings.max_results,
        digests={run.digest: run.name for run in runs.listing(store)},
    )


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
    expected = expectations(store)
    return _add(store, lambda to: to.read(paths, options, expected, on_progress), teams, within)


def add_records(store: Store, records: Iterable[Run], teams: Teams | None = None) -> Added:
    """A run that has no tag or source takes its name for them."""
    named = [
        replace(run, tag=run.tag or run.name, source=run.source or run.name) for run in records
    ]
    if not all(map(len, named)):
        raise WorkbenchError("a run has no results; give it at least one")
    return _add(store, lambda to: to.take(named, expectations(store)), teams, None)


def _add(
    store: Store, fill: Callable[[Staging], None], teams: Teams | None, within: Path | None
) -> Added:
    held = runs.listing(store, with_withdrawn=True)
    teams = teams and _as_invited(store, teams)
    added_for = dict(map(tuple, store.rows("SELECT id, added_for FROM runs")))
    with importing(store) as this:
        staged = Staging(
            this,
            lambda run: _team(run, teams),
            lambda run: _held_as(run, held, added_for, _team(run, teams)),
            within,
        )
        fill(staged)
        new, repeats = staged.new, staged.repeats
        with this.last_commit():
            labels = [run.label for run in new]
            names = runs.reveal(store, staged.run_ids, lambda taken: name_runs(labels, taken))
            staged.keep_origins(sent_by_team=False)
            for run, name in zip(new, names, strict=True):
                if teams and (priority := teams.priority(run.source, run.tag)):
                    runs.set_priority(store, name, priority)
            changes = [line for both in repeats for line in _apply_table(store, *both, teams)]
    remarks = _remarks(new, names, [stored for _, stored in repeats], teams)
    remarks += _remarks_on_held(new, held, teams)
    return Added("run", len(new), len(repeats), staged.warnings(), [*remarks, *changes])


def is_revision(run: IncomingRun, earlier: StoredRun) -> bool:
    """Whether it has other results than an active run, under that run's tag or file name."""
    is_namesake = run.tag == earlier.tag and (run.tag or stem(run.source) == stem(earlier.file))
    return bool(is_namesake) and not earlier.withdrawn and run.digest != earlier.digest


def _as_invited(store: Store, teams: Teams) -> Teams:
    """A team that was invited as "baseline" must see the runs that a table gives to "BASELINE"."""
    invited = store.column("SELECT name FROM people WHERE role = 'team'")
    held = store.column("SELECT team FROM runs WHERE team NOT NULL")
    spelled = people.spelled_as(teams.by_run.values(), invited, set(held).difference(invited))
    return replace(teams, by_run={run: spelled[team] for run, team in teams.by_run.items()})


def _team(run: IncomingRun, teams: Teams | None) -> str | None:
    return teams.of(run.source, run.tag) if teams else None


def same_run(run: IncomingRun, held: Sequence[StoredRun]) -> StoredRun | None:
    """The same ranking under the same tag or, where it has no tag, from a file of the same name."""
    alike = [stored for stored in held if (stored.digest, stored.tag) == (run.digest, run.tag)]
    same_file = [stored for stored in alike if stem(stored.file) == stem(run.source)]
    return next(iter(same_file or (alike if run.tag else ())), None)


def _held_as(
    run: IncomingRun,
    held: Sequence[StoredRun],
    added_for: Mapping[int, str | None],
    team: str | None,
) -> StoredRun | None:
    """Another team's run is never the same one, and a run with no team only by its file's name."""
    own = [one for one in held if team in (None, one.team, added_for.get(one.id))]
    teamless = [one for one in held if one.team == one.name and not added_for.get(one.id)]
    same_file = [one for one in teamless if stem(one.file) == stem(run.source)]
    return same_run(run, own + same_file)


def _apply_table(
    store: Store, run: IncomingRun, stored: StoredRun, teams: Teams | None
) -> list[str]:
    """Give a held run the team that it lacks, and its priority. Says what changed."""
    changes: list[str] = []
    team, priority = _team(run, teams), teams.priority(run.source, run.tag) if teams else None
    adopt = "UPDATE run_rows SET added_for = ? WHERE id = ? AND team IS NULL AND added_for IS NULL"
    if team and store.execute(adopt, (team, stored.id)).rowcount:
        runs.set_team(store, stored.name, team)
        changes.append(Message("{run!r} now belongs to {team!r}.", run=stored.name, team=team))
    if priority and priority != stored.priority:
        runs.set_priority(store, stored.name, priority)
        changes.append(Message("{run!r} now has priority {n}.", run=stored.name, n=priority))
    return changes


def _remarks_on_held(
    new: Sequence[IncomingRun], held: Sequence[StoredRun], teams: Teams | None
) -> list[str]:
    remarks: list[str] = []
    for run in new:
        team = _team(run, teams)
        if team and (twin := same_run(run, held)):
            remark = Message(
                "{file} is added for {team!r}, and the identical run {twin!r} stays with "
                "{its_team!r}. If it is one run, withdraw one of the two.",
                file=run.source,
                team=team,
                twin=twin.name,
                its_team=twin.team,
            )
            remarks.append(remark)
        revised = [one for one in held if is_revision(run, one)]
        own = [one for one in revised if one.team in (team, one.name)]
        if earlier := next(iter(own if own or team else revised), None):
            remark = Message(
                "The earlier run {name!r} still stands. If {file} corrects it, withdraw {name!r}.",
                name=earlier.name,
                file=run.source,
            )
            remarks.append(remark)
    return remarks


def _remarks(
    new: Sequence[IncomingRun],
    names: Sequence[str],
    repeats: Sequence[StoredRun],
    teams: Teams | None,
) -> list[str]:
    remarks: list[str] = [
        Message(
            "{file} is named {name!r}, since its tag {tag!r} is shared or taken.",
            file=run.source,
            name=name,
            tag=run.tag,
        )
        for run, name in zip(new, names, strict=True)
        if run.tag and name != run.tag
    ]
    remarks += [Message("{run!r} stays withdrawn.", run=r.name) for r in repeats if r.withdrawn]
    teamless = [name for run, name in zip(new, names, strict=True) if not _team(run, teams)]
    if teams and teamless:
        remark = Message(
            "The table of teams lacks {runs}, such as {name!r}; each is its own team.",
            runs=counted(len(teamless), "run"),
            name=teamless[0],
        )
        remarks.append(remark)
    return remarks
