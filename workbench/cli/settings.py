from pathlib import Path
from typing import Any

import click

from workbench.campaign.contents import edit_settings
from workbench.cli.options import (
    between,
    db_option,
    format_option,
    open_campaign,
    overlap_option,
    read_options,
    relevant_from_option,
    scale_option,
)
from workbench.cli.output import print_table
from workbench.formats.io.options import ReadOptions


@click.command()
@click.option("--name", help="The campaign's name, shown on its pages.")
@scale_option
@relevant_from_option
@click.option("--guidelines", "guidelines_file", metavar="FILE", help="Plain text for assessors.")
@overlap_option
@click.option(
    "--second-opinions",
    type=between(0, 1, float),
    metavar="SHARE",
    help="The share of pairs that get a second opinion when the overlap is 1.",
)
@click.option(
    "--share-topics/--own-topics", default=None, help="Let many assessors work on one topic."
)
@click.option(
    "--max-results", type=between(0, 10**9), metavar="N", help="For each topic; 0 for any."
)
@click.option(
    "--open-submissions/--close-submissions",
    "submissions_open",
    default=None,
    help="Whether teams may submit and change their runs.",
)
@click.option("--document-url", metavar="PATTERN", help="A link for documents, with {id} in it.")
@click.option("--picture-folder", metavar="FOLDER", help="Where the items' pictures are.")
@click.option("--picture-hosts", metavar="HOSTS", help="Hosts to show pictures from, with commas.")
@click.option("--url", "public_url", help="The public URL, for invitations.")
@read_options()
@format_option
@db_option
def settings(
    scale: str | None,
    relevant_from: int | None,
    guidelines_file: str | None,
    options: ReadOptions,
    output_format: str,
    **given: Any,
) -> None:
    """Show the campaign's settings, after changing any that are given."""
    changes = {name: value for name, value in given.items() if value is not None}
    if guidelines_file:
        changes["guidelines"] = edit_settings.read_guidelines(Path(guidelines_file), options)
    store = open_campaign()
    if scale or relevant_from:
        changes["scale"] = edit_settings.chosen_scale(store, scale, relevant_from, options)
    if changes:
        edit_settings.change(store, **changes)
    print_table(store.settings.as_table(), output_format)
