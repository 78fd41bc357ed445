import click

from workbench.campaign.results.agreement import AgreementRequest, table
from workbench.cli.options import db_option, format_option, open_campaign
from workbench.cli.output import print_table, progress
from workbench.cli.request_options import request_options


@click.command()
@request_options(AgreementRequest, "request")
@format_option
@db_option
def agreement(request: AgreementRequest, output_format: str) -> None:
    """Measure how well assessors agree. Names that end in _binary are on relevant or not."""
    with progress("Measuring agreement"):
        found = table(open_campaign(), request)
    print_table(found, output_format)
