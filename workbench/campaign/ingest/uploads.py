"""What can be uploaded, and the import that each kind of file goes to."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from workbench.campaign.db.import_report import Added, OnProgress, Readings
from workbench.campaign.ingest import (
    class_import,
    document_import,
    judgment_import,
    run_import,
    topic_import,
    user_histories,
)
from workbench.campaign.ingest.import_request import USUAL, ImportRequest
from workbench.campaign.ingest.staging import Upload
from workbench.campaign.pool import pool_steps
from workbench.campaign.state.store import Store
from workbench.formats.io.columns import ROLES, Roles
from workbench.formats.io.options import DEFAULTS, ReadOptions
from workbench.formats.pairs.pair_files import PairFile
from workbench.formats.pairs.pools import read_pool
from workbench.formats.qrels.judgment_log import is_judgment_log, read_judgment_log
from workbench.formats.qrels.reader import judgments_in
from workbench.formats.runs.reader import read_runs
from workbench.formats.runs.teams import read_teams
from workbench.formats.texts import copy_classes
from workbench.formats.texts import documents as document_files
from workbench.formats.texts import topics as topic_files
from workbench.formats.texts.user_histories import read_user_histories
from workbench.messages import Message
from workbench.records import Scale

TEAM_ROLES = {role: ROLES[role] for role in ("run", "team", "priority")}


class Choices(NamedTuple):
    """How to import an upload. Each kind of file uses those that apply to it."""

    options: ReadOptions = DEFAULTS
    encodings: Mapping[str, str] = {}  # of the files, by name, that differ from the rest
    teams_options: ReadOptions | None = DEFAULTS  # None leaves the table of teams out
    request: ImportRequest = USUAL


class UploadType(NamedTuple):
    label: str
    description: str
    roles: Roles  # what a table's columns can hold
    # None for runs and pools, which need more than the files and are imported by `_import`.
    add: Callable[[Store, list[Path], ReadOptions, ImportRequest, OnProgress], Added] | None
    # Reads the first of an upload's files as `add` would, and keeps nothing.
    read: Callable[[Sequence[Path], ReadOptions, Scale], object]


def add(
    store: Store, kind: UploadType, upload: Upload, choices: Choices, on_progress: OnProgress
) -> list[str]:
    """Import the upload, all or nothing. Returns the lines of the report."""
    with upload.in_use():
        if choices.encodings:
            upload = upload.in_utf8(choices.options.encoding, choices.encodings)
            choices = choices._replace(options=replace(choices.options, encoding="utf-8"))
        with upload.own_names():
            readings = Readings(choices.options)
            lines = _import(store, kind, upload, choices, readings.options, on_progress)
            return [upload.without_folders(line) for line in [*lines, *readings.lines()]]


def _import(
    store: Store,
    kind: UploadType,
    upload: Upload,
    choices: Choices,
    options: ReadOptions,
    on_progress: OnProgress,
) -> list[str]:
    if kind.add:
        return kind.add(store, upload.files, options, choices.request, on_progress).lines()
    if kind is KINDS["pool"]:
        return [pool_steps.add_files(store, upload.files, options)]
    table, table_options = upload.teams_table, choices.teams_options
    teams = read_teams(table, table_options) if table and table_options else None
    return run_import.add(
        store,
        upload.files,
        options,
        teams=teams,
        within=upload.files_folder,
        on_progress=on_progress,
    ).lines()


def _read_documents(paths: Sequence[Path], options: ReadOptions, _: Scale) -> object:
    # Whether there are other files settles how plain text is read.
    return next(document_files.read_documents(paths[:2], options), None)


def _read_judgments(paths: Sequence[Path], options: ReadOptions, scale: Scale) -> object:
    file = PairFile(paths[0], options)
    return (read_judgment_log if is_judgment_log(file) else judgments_in)(file, options, scale)


def _pair_and(*roles: str) -> Roles:
    return {role: ROLES[role] for role in ("topic", "document", *roles)}


KINDS = {
    "runs": UploadType(
        Message("Runs"),
        Message("Each system's ranked documents: TREC's six columns, JSON, or a table."),
        _pair_and("rank", "score", "run"),
        None,
        lambda paths, options, _: read_runs(paths[0], options),
    ),
    "topics": UploadType(
        Message("Topics"),
        Message("The queries or users: TREC's markup, XML, JSON, or a table."),
        topic_files.ROLES,
        lambda store, paths, options, request, _: topic_import.add(store, paths, options, request),
        lambda paths, options, _: topic_files.read_topics(paths[0], options),
    ),
    "histories": UploadType(
        Message("Users' histories"),
        Message("For a recommender: a table with a row for each item that a user chose before."),
        _pair_and(),
        lambda store, paths, options, *_: user_histories.add(store, paths, options),
        lambda paths, options, _: read_user_histories(paths[0], options),
    ),
    "documents": UploadType(
        Message("Documents"),
        Message(
            "The texts or items to judge: JSON Lines, TREC's markup, a table, or a file for each."
        ),
        document_files.ROLES,
        document_import.add,
        _read_documents,
    ),
    "judgments": UploadType(
        Message("Judgments"),
        Message("Grades given elsewhere, by people or by a model: qrels, or a table."),
        _pair_and("grade", "assessor", "time", "note"),
        judgment_import.add,
        _read_judgments,
    ),
    "known": UploadType(
        Message("Known grades"),
        Message("Pairs whose grade you are sure of, mixed in unmarked to check assessors."),
        _pair_and("grade"),
        lambda store, paths, options, *_: judgment_import.add_known_grades(store, paths, options),
        _read_judgments,
    ),
    "classes": UploadType(
        Message("Classes of near-copies"),
        Message("Documents that are to share one grade: a class and a document on each line."),
        copy_classes.ROLES,
        lambda store, paths, options, request, _: class_import.add(store, paths, options, request),
        lambda paths, options, _: list(copy_classes.read_classes(paths[0], options)),
    ),
    "pool": UploadType(
        Message("Pool"),
        Message("Pairs to judge that were chosen elsewhere: a topic and a document on each line."),
        _pair_and(),
        None,
        lambda paths, options, _: read_pool(paths[0], options),
    ),
}
