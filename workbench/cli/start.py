import sys

import click

from workbench.campaign.contents import people
from workbench.campaign.contents.edit_settings import SettingsRequest
from workbench.campaign.contents.serving import LOOPBACK
from workbench.campaign.contents.sign_ins import open_browser
from workbench.campaign.db.import_report import Readings
from workbench.campaign.state.store import Store
from workbench.cli.options import (
    POSITIVE,
    campaign_path,
    db_option,
    qrels_file_option,
    read_options,
    required_runs_argument,
)
from workbench.cli.output import progress, remark, report_import
from workbench.cli.request_options import request_options
from workbench.cli.serve import no_browser_option, port_option, run_server
from workbench.formats.io.options import ReadOptions
from workbench.usecases.starting import Start


@click.command()
@required_runs_argument
@click.option("--topics", "topic_paths", multiple=True, metavar="PATH", help="The topics' text.")
@click.option(
    "--documents", "document_paths", multiple=True, metavar="PATH", help="The collection."
)
@qrels_file_option("Judge only what these qrels lack, in their topics.")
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
@read_options(runs=True, grades=True)
@db_option
def start(
    run_paths: tuple[str, ...],
    topic_paths: tuple[str, ...],
    document_paths: tuple[str, ...],
    qrels_file: str | None,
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
    readings = Readings(options)
    texts = (topic_paths or None, document_paths or None)
    asked = Start(run_paths, *texts, qrels_file, depth, settings, readings.options)
    asked.prepare(path, report_import, progress)
    remark(*readings.lines())

    def welcome(store: Store) -> None:
        link = f"{people.sign_in_url(store, people.console_token(store))}?to=judge"
        if no_browser or sys.stdout.isatty():
            click.echo(f"Judge at: {link}")
        if not no_browser:
            open_browser(store, "?to=judge")

    run_server(path, LOOPBACK, listening.port, welcome)
