import click

from workbench.answers import lists
from workbench.campaign.contents import topics as campaign_topics
from workbench.campaign.judging import assignments
from workbench.campaign.pool import changed_documents
from workbench.campaign.status import progress
from workbench.cli.options import answer_options, db_option, open_campaign
from workbench.cli.output import print_answer, remark


@click.command()
@click.option("--assign", metavar="TOPIC", help="Hand it to --to, or free it if none is named.")
@click.option("--judge-again", metavar="TOPIC", help="Start a new round, by --to or by anyone.")
@click.option("--to", "assessors", multiple=True, metavar="NAME", help="The first is the owner.")
@click.option("--judge-changed", is_flag=True, help="Reopen the pairs whose text has changed.")
@click.option("--drop", metavar="TOPIC", help="Leave it out of judging and of the qrels.")
@click.option("--restore", metavar="TOPIC", help="Bring a dropped topic back.")
@answer_options
@db_option
def topics(
    assign: str | None,
    judge_again: str | None,
    assessors: tuple[str, ...],
    judge_changed: bool,
    drop: str | None,
    restore: str | None,
) -> None:
    """List the topics with their progress, after changing one if asked."""
    if assessors and not (assign or judge_again):
        raise click.UsageError("--to goes with --assign or --judge-again")
    store = open_campaign()
    if assign:
        assignments.reassign(store, assign, assessors)
    if judge_again:
        assignments.judge_again(store, judge_again, assessors)
    if judge_changed:
        remark(changed_documents.judge_again(store))
    if drop:
        campaign_topics.set_dropped(store, drop, True)
    if restore:
        campaign_topics.set_dropped(store, restore, False)
    counts = progress.count_topics(store)
    print_answer(progress.topics_table(store), lambda table: lists.topics(table, counts))
