import sys

import click

from workbench.campaign.contents import edit_settings, people
from workbench.campaign.contents.edit_settings import SettingsRequest
from workbench.campaign.db.import_report import Readings
from workbench.campaign.db.settings import Settings
from workbench.campaign.ingest import document_import, run_import, topic_import
from workbench.campaign.ingest.import_request import ImportRequest
from workbench.campaign.pool import budgets, pool_steps
from workbench.campaign.state.store import Store
from workbench.cli.options import (
    POSITIVE,
    campaign_path,
    db_option,
    read_options,
    required_runs_argument,
)
from workbench.cli.output import progress, remark, remark_on_runs
from workbench.cli.request_options import request_options
from workbench.cli.serve import LOOPBACK, no_browser_option, open_browser, port_option, run_server
from workbench.formats.io.options import ReadOptions
from workbench.pooling.recipe import Recipe


@click.command()
@required_runs_argument
@click.option("--topics", "topic_paths", multiple=True, metavar="PATH", help="The topics' text.")
@click.option(
    "--documents", "document_paths", multiple=True, metavar="PATH", help="The collection."
)
@click.option(
    "--depth",
    type=POSITIVE,
    default=10,
    metavar="K",
    show_default=True,
    help="Pool every run's top K.",
)
@request_options(SettingsRequest, "settings", ["scale", "relevant_from"])
@port_option
@no_browser_option
@read_options(runs=True)
@db_option
def start(
    run_paths: tuple[str, ...],
    topic_paths: tuple[str, ...],
    document_paths: tuple[str, ...],
    depth: int,
    settings: SettingsRequest,
    listening: SettingsRequest,
    no_browser: bool,
    options: ReadOptions,
) -> None:
    """Judge on your own: init, add, pool and serve, opening on the first document.

    Run it again to go on where you stopped.
    """
    path = campaign_path()
    is_new = not path.exists()
    try:
        with Store.create(path, Settings()) if is_new else Store.open(path) as store:
            edit_settings.apply(store, settings, options)
            readings = Readings(options)
            options = readings.options
            if topic_paths:
                remark(*topic_import.add(store, topic_paths, options).lines())
            with progress("Adding runs") as on_progress:
                added = run_import.add(store, run_paths, options, on_progress=on_progress)
            remark_on_runs(added)
            if document_paths:
                with progress("Adding documents") as on_progress:
                    added = document_import.add(
                        store, document_paths, options, ImportRequest(only="retrieved"), on_progress
                    )
                remark(*added.lines())
            remark(*readings.lines())
            extension = pool_steps.extend(store, budgets.step(store, Recipe(depth=depth)))
            if extension.pairs_new:
                remark(extension)
    except BaseException:
        if is_new:
            path.unlink(missing_ok=True)
        raise

    def welcome(store: Store) -> None:
        link = f"{people.sign_in_url(store, people.console_token(store))}?to=judge"
        if no_browser or sys.stdout.isatty():
            click.echo(f"Judge at: {link}")
        if not no_browser:
            open_browser(store, "?to=judge")

    run_server(path, LOOPBACK, listening.port, welcome)
