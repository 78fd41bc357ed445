import click

from workbench.campaign import exports, pool, topics
from workbench.campaign.qrels import OFFICIAL, QrelsChoice
from workbench.cli.options import db_option, open_campaign, qrels_options
from workbench.cli.output import remark, render, write_output
from workbench.formats.pools import format_pool

output_option = click.option("-o", "--output", metavar="PATH", help="[default: standard output]")


@click.group()
@db_option
def export() -> None:
    """Write what the campaign holds, for other tools."""


@export.command("qrels")
@qrels_options
@click.option("--binary", is_flag=True, help="Write 1 for relevant and 0 for not.")
@click.option(
    "--format",
    "layout",
    type=click.Choice(["trec", "tsv", "json"]),
    default="trec",
    help="TREC's four columns, BEIR's TSV or ranx's JSON.",
)
@output_option
@db_option
def export_qrels(choice: QrelsChoice | None, binary: bool, layout: str, output: str | None) -> None:
    """One resolved grade for each judged pair. Unjudged pairs are left out."""
    exported = exports.qrels_file(open_campaign(), choice or OFFICIAL, layout, binary, output)
    write_output([exported.text], output)
    remark(*exported.remarks)


@export.command("pool")
@output_option
@db_option
def export_pool(output: str | None) -> None:
    """The pool, as topic<TAB>document lines."""
    write_output([format_pool(pool.all_pairs(open_campaign()))], output)


@export.command("topics")
@click.option(
    "--format", "output_format", type=click.Choice(["table", "tsv", "csv", "json"]), default="tsv"
)
@output_option
@db_option
def export_topics(output_format: str, output: str | None) -> None:
    """The topics: id, title, description, narrative and any other fields."""
    write_output([render(topics.as_table(open_campaign()), output_format)], output)
