import click

from workbench.campaign.status import advice, eta, progress
from workbench.cli.options import db_option, format_option, open_campaign
from workbench.cli.output import print_table, remark
from workbench.messages import counted


@click.command()
@click.option("--no-text", is_flag=True, help="List the pooled topics and documents with no text.")
@format_option
@db_option
def status(no_text: bool, output_format: str) -> None:
    """Show progress, when judging should be finished, and what to do next."""
    store = open_campaign()
    if no_text:
        print_table(progress.lacking_text(store), output_format)
        return
    now = progress.status(store)
    print_table(now.as_table(), output_format)
    if to_come := now.total("to_come"):
        remark(f"The pool includes {counted(to_come, 'pair')} to be chosen as grades arrive.")
    for concern in advice.concerns(store, now):
        remark(concern.text + f" (`{concern.command}`)" * bool(concern.command))
    if estimate := eta.estimate(store, now.total("missing")):
        remark(estimate)
    step = advice.next_step(now)
    remark(f"Next: {step.text} (`{step.command}`)")
