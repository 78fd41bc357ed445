"""`workbench check`"""

from dataclasses import replace

import click

from workbench.answers import lists
from workbench.cli.options import (
    POSITIVE,
    campaign_path,
    db_option,
    format_option,
    open_campaign,
    output_format,
    read_options,
)
from workbench.cli.output import print_table, progress, remark
from workbench.formats.io.options import ReadOptions
from workbench.formats.runs.checker import Expected
from workbench.usecases import checks


@click.command()
@click.argument("paths", metavar="RUN...", nargs=-1, required=True)
@click.option("--topics", "topics_file", metavar="FILE", help="The topics that runs should answer.")
@click.option("--max-results", type=POSITIVE, metavar="N", help="The most allowed for a topic.")
@read_options(runs=True)
@format_option
@db_option
def check(
    paths: tuple[str, ...],
    topics_file: str | None,
    max_results: int | None,
    options: ReadOptions,
) -> None:
    """Validate runs and report every problem.

    Where there is a campaign, runs are also checked against its topics, documents and runs.
    Errors make the exit status 1; warnings do not.
    """
    expected = _campaign_expectations()
    with progress("Checking runs"):
        table = checks.check(paths, options, expected, topics_file or None, max_results)
    if output_format() == "table":
        remark(lists.check_sentence(table))
    remark(*table.notes)
    print_table(replace(table, notes=()))
    if any(row["verdict"] == "refused" for row in table.records()):
        click.get_current_context().exit(1)


def _campaign_expectations() -> Expected:
    # A campaign that was asked for by name must be there.
    if not campaign_path().exists() and "db" not in click.get_current_context().meta:
        return Expected()
    from workbench.campaign.ingest.run_import import expectations

    return expectations(open_campaign())
