import functools
from typing import Any

import click

from workbench.campaign.db.import_report import Readings
from workbench.campaign.ingest import document_import
from workbench.campaign.ingest.document_import import Only
from workbench.cli.options import Command, db_option, open_campaign, read_options, teams_option
from workbench.cli.output import progress, remark, remark_on_runs
from workbench.formats.io.options import ReadOptions

paths_argument = click.argument("paths", nargs=-1, required=True, metavar="PATH...")
replace_option = click.option(
    "--replace", is_flag=True, help="Take the new text where an id already has another."
)


def showing_readings(command: Command) -> Command:
    """After the command's own report, say what its files were understood to be."""

    @functools.wraps(command)
    def with_readings(options: ReadOptions, **given: Any) -> None:
        readings = Readings(options)
        command(options=readings.options, **given)
        remark(*readings.lines())

    return with_readings


@click.group()
@db_option
def add() -> None:
    """Import files, folders or standard input (-). An import that fails changes nothing.

    Each import shows how it read its files. `workbench imports` can take a wrong one back.
    """


@add.command()
@paths_argument
@teams_option
@read_options(runs=True)
@db_option
@showing_readings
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
@paths_argument
@replace_option
@read_options()
@db_option
@showing_readings
def topics(paths: tuple[str, ...], replace: bool, options: ReadOptions) -> None:
    """Import topics, with every field."""
    from workbench.campaign.contents import topics

    with progress("Adding topics"):
        added = topics.add(open_campaign(), paths, options, replace)
    remark(*added.lines())


@add.command()
@paths_argument
@click.option(
    "--only",
    type=click.Choice(["pooled", "retrieved"]),
    help="Keep just the documents in the pool or that an adaptive step may choose; "
    "or those in any run.",
)
@replace_option
@read_options()
@db_option
@showing_readings
def documents(
    paths: tuple[str, ...], only: Only | None, replace: bool, options: ReadOptions
) -> None:
    """Import documents, from a collection of any size."""

    store = open_campaign()
    with progress("Adding documents") as on_progress:
        added = document_import.add(
            store, paths, options, only=only, replace=replace, on_progress=on_progress
        )
    remark(*added.lines())


@add.command()
@paths_argument
@click.option("--assessor", metavar="NAME", help="Else the assessor column, else the file's name.")
@click.option("--model", is_flag=True, help="These are a model's labels, kept out of the qrels.")
@read_options(grades=True)
@db_option
@showing_readings
def judgments(
    paths: tuple[str, ...], assessor: str | None, model: bool, options: ReadOptions
) -> None:
    """Import qrels, or a table of judgments."""
    from workbench.campaign.ingest import judgment_import

    store = open_campaign()
    with progress("Adding judgments") as on_progress:
        added = judgment_import.add(
            store, paths, options, assessor=assessor, is_model=model, on_progress=on_progress
        )
    remark(*added.lines())


@add.command()
@paths_argument
@read_options(grades=True)
@db_option
@showing_readings
def known(paths: tuple[str, ...], options: ReadOptions) -> None:
    """Import known grades, to check assessors. Their pairs are mixed in unmarked."""
    from workbench.campaign.ingest import judgment_import

    with progress("Adding known grades"):
        added = judgment_import.add_known_grades(open_campaign(), paths, options)
    remark(*added.lines())


@add.command()
@paths_argument
@read_options()
@db_option
@showing_readings
def histories(paths: tuple[str, ...], options: ReadOptions) -> None:
    """Import what a recommender's users chose before: a table of user and item."""
    from workbench.campaign.ingest import user_histories

    with progress("Adding histories"):
        added = user_histories.add(open_campaign(), paths, options)
    remark(*added.lines())


@add.command()
@paths_argument
@read_options()
@db_option
@showing_readings
def pool(paths: tuple[str, ...], options: ReadOptions) -> None:
    """Add pairs to the pool, as `workbench pool RUN...` prints them."""
    from workbench.campaign.pool import pool_steps

    with progress("Adding pairs"):
        extension = pool_steps.extend(open_campaign(), pool_steps.file_step(paths, options))
    remark(extension)
