import click

from workbench.answers import agreement as answers
from workbench.campaign.results import disputes as campaign_disputes
from workbench.campaign.results.disputes import DisputesRequest
from workbench.cli.options import answer_options, db_option, open_campaign
from workbench.cli.output import print_answer, progress, remark
from workbench.cli.request_options import request_options
from workbench.records import Judgment, Pair


@click.command()
@request_options(DisputesRequest, "request")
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
@answer_options
@db_option
def disputes(
    request: DisputesRequest,
    decide: tuple[str, str, int] | None,
    take_back: Pair | None,
    note: str,
    name: str,
) -> None:
    """List the pairs on which assessors disagree, those that move the leaderboard most first.

    Each pair is tried with its lowest and its highest grade. `swaps` counts how often two runs
    would change order, and `shift` is the most that a gap between two scores would change.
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
        with progress("Weighing disputes"):
            found = campaign_disputes.table(store, request)
        print_answer(found, lambda whole: answers.disputes(whole, request.show))
