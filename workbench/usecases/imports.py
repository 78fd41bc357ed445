"""Importing into a campaign from files, or from objects that a Python caller holds."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from workbench.campaign.db.import_report import Added
from workbench.campaign.ingest import document_import, judgment_import, run_import, topic_import
from workbench.campaign.ingest.import_request import USUAL, ImportRequest
from workbench.campaign.state.store import Store
from workbench.errors import WorkbenchError
from workbench.formats.io.options import ReadOptions
from workbench.formats.runs.teams import Teams, read_teams
from workbench.rankings import Qrels
from workbench.records import Judgment
from workbench.tracking import listener
from workbench.usecases import inputs, objects
from workbench.usecases.inputs import File, Runs, TeamsLike, Texts


def add_runs(store: Store, runs: Runs, options: ReadOptions, teams: TeamsLike = None) -> Added:
    table = read_teams(teams, options) if isinstance(teams, File) else teams and Teams(teams)
    paths, runs = inputs.paths_or_object(runs)
    if paths is not None:
        return run_import.add(store, paths, options, teams=table or None, on_progress=listener())
    # A campaign names a run by its tag, and the caller's name for it must win.
    named = [replace(run, tag=run.name, source="") for run in inputs.as_runs(runs, options)]
    return run_import.add_records(store, named, table or None)


def add_topics(
    store: Store, topics: Texts, options: ReadOptions, request: ImportRequest = USUAL
) -> Added:
    paths, topics = inputs.paths_or_object(topics)
    if paths is not None:
        return topic_import.add(store, paths, options, request)
    records = [("topics", topic) for topic in objects.topics_in(topics, options)]
    return topic_import.add_records(store, records, request)


def add_documents(
    store: Store, documents: Texts, options: ReadOptions, request: ImportRequest = USUAL
) -> Added:
    paths, documents = inputs.paths_or_object(documents)
    if paths is not None:
        return document_import.add(store, paths, options, request, listener())
    wanted = request.only and document_import.wanted_ids(store, request.only)
    read = objects.documents_in(documents, options, wanted)
    return document_import.add_records(store, (("documents", one) for one in read), request)


def add_judgments(store: Store, grades: Any, options: ReadOptions, request: ImportRequest) -> Added:
    paths, grades = inputs.paths_or_object(grades)
    if paths is not None:
        return judgment_import.add(store, paths, options, request, listener())
    judgments = _judgments(grades, request.assessor or "", options)
    if not all(one.assessor for one in judgments):
        raise WorkbenchError("these grades do not say whose they are; name their assessor")
    return judgment_import.add_records(store, judgments, request.is_model)


def add_known_grades(store: Store, grades: Any, options: ReadOptions) -> Added:
    paths, grades = inputs.paths_or_object(grades)
    if paths is not None:
        return judgment_import.add_known_grades(store, paths, options)
    return judgment_import.add_known_records(store, _judgments(grades, "known", options))


def _judgments(grades: Any, assessor: str, options: ReadOptions) -> list[Judgment]:
    """A negative grade marks a pair that was pooled and never judged."""
    if isinstance(grades, Qrels | Mapping) or objects.is_ranx(grades):
        qrels = inputs.as_qrels(grades, options)
        graded = zip(qrels.pairs(), qrels.grades.tolist(), strict=True)
        judgments = [Judgment(*pair, grade, assessor) for pair, grade in graded]
    else:
        judgments = objects.judgments_in(grades, assessor, options)
    return [one for one in judgments if one.grade is not None and one.grade >= 0]
