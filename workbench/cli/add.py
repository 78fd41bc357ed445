import functools
from typing import Any

import click

from workbench.campaign.db.import_report import Readings
from workbench.campaign.ingest.import_request import ImportRequest
from workbench.cli.options import (
    Command,
    Decorator,
    db_option,
    open_campaign,
    read_options,
    stacked,
    teams_option,
)
from workbench.cli.output import progress, remark, remark_on_runs
from workbench.cli.request_options import request_options
from workbench.formats.io.options import ReadOptions


def imports_files(*fields: str, runs: bool = False, grades: bool = False) -> Decorator:
    """Add the arguments of an import, with these fields of its request.

    After the command's own report, it says what the files were understood to be.
    """

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def with_readings(options: ReadOptions, **given: Any) -> None:
            readings = Readings(options)
            command(options=readings.options, **given)
            remark(*readings.lines())

        paths = click.argument("paths", nargs=-1, required=True, metavar="PATH...")
        request = [request_options(ImportRequest, "request", fields)] if fields else []
        reading = read_options(runs=runs, grades=grades)
        return stacked([paths, *request, reading, db_option], with_readings)

    return decorate


@click.group()
@db_option
def add() -> None:
    """Import files, folders or standard input (-). An import that fails changes nothing.

    Each import shows how it read its files. `workbench imports` can take a wrong one back.
    """


@add.command()
@teams_option
@imports_files(runs=True)
def runs(paths: tuple[str, ...], teams_file: str | None, options: ReadOptions) -> None:
    """Check runs, and import them if none has an error."""
    from workbench.campaign.ingest import run_import
    from workbench.formats.runs.teams import read_teams

    store = open_campaign()
    teams = read_teams(teams_file, options) if teams_file else None
    with progress("Adding runs") as on_progress:
        added = run_import.add(store, paths, options, teams=teams, on_progress=on_progress)
    remark_on_runs(added)


@add.command()
@imports_files("replace", "sample")
def topics(paths: tuple[str, ...], request: ImportRequest, options: ReadOptions) -> None:
    """Import topics, with every field."""
    from workbench.campaign.ingest import topic_import

    with progress("Adding topics"):
        added = topic_import.add(open_campaign(), paths, options, request)
    remark(*added.lines())


@add.command()
@imports_files("only", "replace")
def documents(paths: tuple[str, ...], request: ImportRequest, options: ReadOptions) -> None:
    """Import documents, from a collection of any size."""
    from workbench.campaign.ingest import document_import

    store = open_campaign()
    with progress("Adding documents") as on_progress:
        added = document_import.add(store, paths, options, request, on_progress)
    remark(*added.lines())


@add.command()
@imports_files("assessor", "is_model", grades=True)
def judgments(paths: tuple[str, ...], request: ImportRequest, options: ReadOptions) -> None:
    """Import qrels, or a table of judgments."""
    from workbench.campaign.ingest import judgment_import

    store = open_campaign()
    with progress("Adding judgments") as on_progress:
        added = judgment_import.add(store, paths, options, request, on_progress)
    remark(*added.lines())


@add.command()
@imports_files(grades=True)
def known(paths: tuple[str, ...], options: ReadOptions) -> None:
    """Import known grades, to check assessors. Their pairs are mixed in unmarked."""
    from workbench.campaign.ingest import judgment_import

    with progress("Adding known grades"):
        added = judgment_import.add_known_grades(open_campaign(), paths, options)
    remark(*added.lines())


@add.command()
@imports_files("only")
def classes(paths: tuple[str, ...], request: ImportRequest, options: ReadOptions) -> None:
    """Import classes of near-copies, each of which is judged once in a topic."""
    from workbench.campaign.ingest import class_import

    with progress("Adding classes"):
        added = class_import.add(open_campaign(), paths, options, request)
    remark(*added.lines())


@add.command()
@imports_files()
def histories(paths: tuple[str, ...], options: ReadOptions) -> None:
    """Import what a recommender's users chose before: a table of user and item."""
    from workbench.campaign.ingest import user_histories

    with progress("Adding histories"):
        added = user_histories.add(open_campaign(), paths, options)
    remark(*added.lines())


@add.command()
@imports_files()
def pool(paths: tuple[str, ...], options: ReadOptions) -> None:
    """Add pairs to the pool, as `workbench pool RUN...` prints them."""
    from workbench.campaign.pool import pool_steps

    with progress("Adding pairs"):
        extension = pool_steps.extend(open_campaign(), pool_steps.file_step(paths, options))
    remark(extension)
