import functools
from collections.abc import Callable
from typing import Any

import click

from workbench.campaign.db.import_report import Added, Readings
from workbench.campaign.ingest.import_request import ImportRequest
from workbench.cli.options import (
    Command,
    db_option,
    open_campaign,
    read_options,
    stacked,
    teams_option,
)
from workbench.cli.output import progress, remark, report_import
from workbench.cli.request_options import request_options
from workbench.formats.io.options import ReadOptions
from workbench.tracking import listener

Paths = tuple[str, ...]


@click.group()
@db_option
def add() -> None:
    """Import files, folders or standard input (-). An import that fails changes nothing.

    Each import shows how it read its files. `workbench imports` can take a wrong one back.
    """


def importer(
    *fields: str, runs: bool = False, grades: bool = False
) -> Callable[[Command], Command]:
    """Make an `add` command, with these fields of an import's request.

    After the report that its function returns, it says what the files were understood to be.
    """

    def decorate(add_files: Command) -> Command:
        @functools.wraps(add_files)
        def command(options: ReadOptions, **given: Any) -> None:
            readings = Readings(options)
            with progress("Importing"):
                report = add_files(options=readings.options, **given)
            report_import(report)
            remark(*readings.lines())

        paths = click.argument("paths", nargs=-1, required=True, metavar="PATH...")
        request = [request_options(ImportRequest, "request", fields)] if fields else []
        teams, reading = [teams_option] if runs else [], read_options(runs=runs, grades=grades)
        return add.command()(stacked([paths, *teams, *request, reading, db_option], command))

    return decorate


@importer(runs=True)
def runs(paths: Paths, teams_file: str | None, options: ReadOptions) -> Added:
    """Check runs, and import them if none has an error."""
    from workbench.campaign.ingest import run_import
    from workbench.formats.runs.teams import read_teams

    store = open_campaign()
    teams = read_teams(teams_file, options) if teams_file else None
    return run_import.add(store, paths, options, teams=teams, on_progress=listener())


@importer("replace", "sample")
def topics(paths: Paths, request: ImportRequest, options: ReadOptions) -> Added:
    """Import topics, with every field."""
    from workbench.campaign.ingest import topic_import

    return topic_import.add(open_campaign(), paths, options, request)


@importer("only", "replace")
def documents(paths: Paths, request: ImportRequest, options: ReadOptions) -> Added:
    """Import documents, from a collection of any size."""
    from workbench.campaign.ingest import document_import

    return document_import.add(open_campaign(), paths, options, request, listener())


@importer("assessor", "is_model", grades=True)
def judgments(paths: Paths, request: ImportRequest, options: ReadOptions) -> Added:
    """Import qrels, or a table of judgments."""
    from workbench.campaign.ingest import judgment_import

    return judgment_import.add(open_campaign(), paths, options, request, listener())


@importer(grades=True)
def known(paths: Paths, options: ReadOptions) -> Added:
    """Import known grades, to check assessors. Their pairs are mixed in unmarked."""
    from workbench.campaign.ingest import judgment_import

    return judgment_import.add_known_grades(open_campaign(), paths, options)


@importer("only")
def classes(paths: Paths, request: ImportRequest, options: ReadOptions) -> Added:
    """Import classes of near-copies, each of which is judged once in a topic."""
    from workbench.campaign.ingest import class_import

    return class_import.add(open_campaign(), paths, options, request)


@importer()
def histories(paths: Paths, options: ReadOptions) -> Added:
    """Import what a recommender's users chose before: a table of user and item."""
    from workbench.campaign.ingest import user_histories

    return user_histories.add(open_campaign(), paths, options)


@importer()
def pool(paths: Paths, options: ReadOptions) -> str:
    """Add pairs to the pool, as `workbench pool RUN...` prints them."""
    from workbench.campaign.pool import pool_steps

    return pool_steps.add_files(open_campaign(), paths, options)
