from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from workbench.campaign.contents import edit_settings
from workbench.campaign.contents.edit_settings import SettingsRequest
from workbench.cli.help import command
from workbench.cli.options import db_option, format_option, open_campaign, read_options
from workbench.cli.output import print_table
from workbench.cli.request_options import request_options
from workbench.formats.io.options import ReadOptions
from workbench.requests import options_of

# `serve` sets the port, and the seed is fixed when the campaign is created.
_OPTIONS = {one.field for one in options_of(SettingsRequest)} - {"port", "seed"}


@command(everyday="--name --scale --relevant-from --guidelines --overlap")
@request_options(SettingsRequest, "request", _OPTIONS)
@click.option("--guidelines", metavar="FILE", help="Plain text for assessors.")
@click.option(
    "--share-topics/--own-topics", default=None, help="Let many assessors work on one topic."
)
@click.option(
    "--open-submissions/--close-submissions",
    "submissions_open",
    default=None,
    help="Whether teams may submit and change their runs.",
)
@read_options()
@format_option
@db_option
def settings(
    request: SettingsRequest,
    guidelines: str | None,
    options: ReadOptions,
    **switches: Any,
) -> None:
    """Show the campaign's settings, after changing any that are given."""
    text = edit_settings.read_guidelines(Path(guidelines), options) if guidelines else None
    request, store = replace(request, guidelines=text, **switches), open_campaign()
    if request != SettingsRequest():
        edit_settings.apply(store, request, options)
    print_table(store.settings.as_table())
