import sys
from collections.abc import Callable
from pathlib import Path

import click

from workbench.campaign.contents import people, serving
from workbench.campaign.contents.edit_settings import SettingsRequest
from workbench.campaign.contents.serving import LOOPBACK
from workbench.campaign.state.store import Store
from workbench.cli.options import campaign_path, db_option
from workbench.cli.output import remark
from workbench.cli.request_options import request_options

port_option = request_options(SettingsRequest, "listening", ["port"])
no_browser_option = click.option("--no-browser", is_flag=True, help="Do not open a browser.")


@click.command()
@click.option(
    "--host", default=LOOPBACK, show_default=True, metavar="HOST", help="The address to listen on."
)
@port_option
@click.option(
    "--url",
    metavar="URL",
    help='The public URL that people will use. The campaign remembers it; "" forgets it.',
)
@click.option("--engine", metavar="FILE", help="For the Search page, in place of the built-in one.")
@db_option
def serve(host: str, listening: SettingsRequest, url: str | None, engine: str | None) -> None:
    """Serve the campaign's pages and API until interrupted."""
    with Store.open(campaign_path()) as store:
        remark(*serving.prepare(store, host, url))
    run_server(campaign_path(), host, listening.port, _print_coordinators_link, engine)


def run_server(
    path: Path,
    host: str,
    port: int | None,
    welcome: Callable[[Store], None],
    engine_file: str | None = None,
) -> None:
    from workbench.web.serving import server

    def on_ready(store: Store) -> None:
        remark(f"Serving {path} at {store.settings.base_url}/ (Ctrl+C stops it)")
        welcome(store)

    server.serve(path, host, port, on_ready, Path(engine_file) if engine_file else None)


def _print_coordinators_link(store: Store) -> None:
    # Anything but a terminal may be a log, where a token must not end up.
    if sys.stdout.isatty():
        click.echo(f"Coordinator: {people.sign_in_url(store, people.console_token(store))}")
    else:
        remark("For a sign-in link, run `workbench invite NAME --role coordinator`.")
