import click

from workbench.campaign.results import disputes as campaign_disputes
from workbench.campaign.results.disputes import Kind
from workbench.cli.options import db_option, format_option, open_campaign
from workbench.cli.output import print_table, progress, remark
from workbench.records import Judgment, Pair


@click.command()
@click.option(
    "--show",
    type=click.Choice([kind.value for kind in Kind]),
    default=Kind.DISPUTED.value,
    show_default=True,
    help="Which pairs to list.",
)
@click.option("-m", "--measure", metavar="MEASURE", help="The leaderboard's.  [default: nDCG@10]")
@click.option(
    "--decide",
    type=(str, str, int),
    metavar="TOPIC DOCUMENT GRADE",
    help="Settle a pair's grade. The assessors' judgments are kept.",
)
@click.option("--take-back", type=(str, str), metavar="TOPIC DOCUMENT", help="Undo a decision.")
@click.option("--note", default="", metavar="TEXT", help="Why you so decided.")
@click.option(
    "--as", "name", default="coordinator", show_default=True, metavar="NAME", help="Who decides."
)
@format_option
@db_option
def disputes(
    show: str,
    measure: str | None,
    decide: tuple[str, str, int] | None,
    take_back: Pair | None,
    note: str,
    name: str,
    output_format: str,
) -> None:
    """List the pairs on which assessors disagree, those that move the leaderboard most first.

    Of a pair's lowest and highest grade, `swaps` counts the runs that would change order, two at
    a time, and `shift` is the most that a gap between two scores would change.
    """
    if decide and take_back:
        raise click.UsageError("--decide and --take-back are both given; use one at a time")
    store = open_campaign()
    if decide:
        campaign_disputes.decide_as(store, name, Judgment(*decide, note=note))
        remark(f"Decided: grade {decide[2]}.")
    elif take_back:
        campaign_disputes.decide_as(store, name, Judgment(*take_back, grade=None, note=note))
        remark("No decision stands on that pair now.")
    else:
        chosen = campaign_disputes.measure_named(measure)
        with progress("Weighing disputes") as on_progress:
            found = campaign_disputes.listing(store, Kind(show), chosen, on_progress)
        print_table(campaign_disputes.as_table(found), output_format)
