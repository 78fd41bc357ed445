"""A team's own runs. Nothing that a team is told here depends on any other team's."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from workbench.campaign.contents import documents, people, runs
from workbench.campaign.contents.batched_import import importing
from workbench.campaign.contents.runs import StoredRun
from workbench.campaign.db.import_report import Added
from workbench.campaign.ingest import run_import, staging
from workbench.campaign.ingest.run_staging import IncomingRun, Staging
from workbench.campaign.ingest.staging import Upload
from workbench.campaign.state.store import Store
from workbench.errors import ConflictError, NotFoundError, WorkbenchError
from workbench.formats.io.options import DEFAULTS, ReadOptions
from workbench.formats.runs.checker import Expected
from workbench.formats.runs.run_files import RunLabel, name_runs
from workbench.formats.runs.teams import Teams
from workbench.messages import Message, quoted
from workbench.tables import Table


def own_runs(store: Store, team: str) -> dict[str, StoredRun]:
    return by_own_names(runs.listing(store, with_withdrawn=True), team)


def by_own_names(stored: Iterable[StoredRun], team: str) -> dict[str, StoredRun]:
    """The team's runs among these, by the names that the team knows them under.

    A run that the coordinator imported may owe its stored name to another team's tag, so it is
    named afresh, as if the team were alone.
    """
    prefix = _prefix(team)
    held = [run for run in stored if run.team == team]
    own = {run.name.removeprefix(prefix): run for run in held if run.name.startswith(prefix)}
    imported = [run for run in held if not run.name.startswith(prefix)]
    names = name_runs([RunLabel(run.file, run.tag, run.file) for run in imported], own)
    return dict(sorted([*own.items(), *zip(names, imported, strict=True)]))


def as_table(store: Store, team: str) -> Table:
    return runs.table_of(run._replace(name=name) for name, run in own_runs(store, team).items())


def receive(
    store: Store,
    sender: people.Person,
    files: Iterable[staging.Sent],
    options: ReadOptions,
    team: str | None = None,
    replacing: str | None = None,
) -> Added:
    """Import runs that were sent to the server: by a team, or by a coordinator for any `team`."""
    is_team = sender.role == people.Role.TEAM
    if is_team and team not in (None, sender.name):
        raise WorkbenchError("a team submits only its own runs; leave out the team")
    if replacing and not is_team:
        raise WorkbenchError("only a team replaces its run; withdraw the old one and add the new")
    upload = staging.stage(store.path, files)
    try:
        if is_team:
            return submit(store, sender.name, upload, options, replacing)
        teams = Teams({one.name: people.check_name(team) for one in upload.files}) if team else None
        with upload.own_names():
            added = run_import.add(
                store, upload.files, options, teams=teams, within=upload.files_folder
            )
        return added._replace(warnings=upload.as_sent(added.warnings))
    finally:
        upload.discard()


def submit(
    store: Store,
    team: str,
    upload: Upload,
    options: ReadOptions = DEFAULTS,
    replacing: str | None = None,
) -> Added:
    """Store every run, or none if any has an error. A replacement keeps the old run's priority."""
    require_open(store)
    old = None if replacing is None else _changeable_run(store, team, replacing)
    kept = {name: run for name, run in own_runs(store, team).items() if run != old}
    expected = _expectations(store, kept)
    active = [] if old else [run for run in kept.values() if not run.withdrawn]
    with importing(store) as this:
        staged = Staging(
            this, lambda _: team, lambda run: run_import.same_run(run, active), upload.files_folder
        )
        with upload.own_names():
            staged.read(upload.files, options, expected)
        new, run_ids = staged.new, staged.run_ids
        if old and len(new) > 1:
            raise WorkbenchError("{count} runs cannot replace one; send just one", count=len(new))
        with this.last_commit():
            require_open(store)
            _refuse_barred(store, team, new)
            if old and replacing:
                old_id, old = old.id, _changeable_run(store, team, replacing)
                if old.id != old_id:
                    raise ConflictError(
                        "{replacing} was replaced meanwhile; check it", replacing=quoted(replacing)
                    )
                runs.hide(store, old.name)
            staged.keep_origins(sent_by_team=True)
            stored = runs.reveal(store, run_ids, lambda taken: _names(store, team, new, taken))
            if old:
                runs.set_priority(store, stored[0], old.priority)
    names = [name.removeprefix(_prefix(team)) for name in stored]
    remarks = [
        Message("{file} is your run {name!r}.", file=run.source, name=name)
        for run, name in zip(new, names, strict=True)
    ]
    if old:
        remarks.append(Message("It replaces the run that was called {name!r}.", name=replacing))
    remarks += [
        Message(
            "Your earlier run {name!r} still stands. If {file} corrects it, withdraw {name!r}.",
            name=name,
            file=run.source,
        )
        for run in new
        for name, earlier in kept.items()
        if run_import.is_revision(run, earlier)
    ]
    if new and expected.unknown_documents is None:
        remarks.append(
            Message("Document ids could not be checked, so compare them with the collection's.")
        )
    warnings = upload.as_sent(staged.warnings())
    return Added("run", len(new), len(staged.repeats), warnings, remarks)


def set_withdrawn(store: Store, team: str, name: str, withdrawn: bool) -> None:
    with store.transaction():
        require_open(store)
        runs.set_withdrawn(store, _changeable_run(store, team, name).name, withdrawn, by_team=True)


def set_priority(store: Store, team: str, name: str, priority: int | None) -> None:
    with store.transaction():
        require_open(store)
        runs.set_priority(store, _own_run(store, team, name).name, priority)


def is_barred(run: StoredRun) -> bool:
    """Whether the coordinator withdrew it, which its team cannot undo."""
    return run.withdrawn and not run.withdrawn_by_team


def require_open(store: Store) -> None:
    if not store.settings.submissions_open:
        raise WorkbenchError("submissions are closed; ask the coordinator if a run must change")


def _own_run(store: Store, team: str, name: str) -> StoredRun:
    if run := own_runs(store, team).get(name):
        return run
    raise NotFoundError("your team has no run {name}; check its name", name=quoted(name))


def _changeable_run(store: Store, team: str, name: str) -> StoredRun:
    if is_barred(run := _own_run(store, team, name)):
        raise WorkbenchError(
            "the coordinator withdrew {name}; ask them to restore it", name=quoted(name)
        )
    return run


def _refuse_barred(store: Store, team: str, new: Sequence[IncomingRun]) -> None:
    """Another tag or file name does not make a withdrawn ranking a new run."""
    barred = {run.digest: name for name, run in own_runs(store, team).items() if is_barred(run)}
    for run in new if barred else ():
        if name := barred.get(run.digest):
            raise WorkbenchError(
                "{source} has the ranking of {name}, which the coordinator withdrew; ask them "
                "to restore it",
                source=run.source,
                name=quoted(name),
            )


def _expectations(store: Store, own: dict[str, StoredRun]) -> Expected:
    """Documents that were chosen by the runs would give those away, so they check nothing."""
    digests = {run.digest: name for name, run in own.items() if not run.withdrawn}
    expected = replace(run_import.expectations(store), digests=digests)
    if documents.follow_runs(store):
        return replace(expected, unknown_documents=None, example_document=None)
    return expected


def _names(store: Store, team: str, new: Sequence[IncomingRun], taken: set[str]) -> list[str]:
    """Names under the team's own prefix, where no other team's tag can be in the way."""
    prefix = _prefix(team)
    in_use = {name.removeprefix(prefix) for name in taken if name.startswith(prefix)}
    return [
        prefix + name
        for name in name_runs([run.label for run in new], {*in_use, *own_runs(store, team)})
    ]


def _prefix(team: str) -> str:
    """No team's prefix starts another's."""
    return team.replace("%", "%25").replace("/", "%2F") + "/"
