import click

from workbench.campaign import progress
from workbench.cli.options import db_option, format_option, open_campaign
from workbench.cli.output import print_table, remark


@click.command()
@click.option("--no-text", is_flag=True, help="List the pooled topics and documents with no text.")
@format_option
@db_option
def status(no_text: bool, output_format: str) -> None:
    """Show progress, and what to do next."""
    store = open_campaign()
    if no_text:
        print_table(progress.lacking_text(store), output_format)
        return
    now = progress.status(store)
    print_table(now.as_table(), output_format)
    remark(*progress.remarks(store, now))
    remark(f"Next: {now.next_step.advice} (`{now.next_step.command}`)")
