import click

from workbench.answers import lists
from workbench.campaign.contents import people as campaign_people
from workbench.campaign.status import progress
from workbench.cli.options import answer_options, db_option, open_campaign
from workbench.cli.output import print_answer


@click.command()
@click.option("--revoke", metavar="NAME", help="End their link and free their topics.")
@click.option("--exclude", metavar="NAME", help="Keep their judgments, but stop counting them.")
@click.option("--include", metavar="NAME", help="Count an excluded assessor's judgments again.")
@answer_options
@db_option
def people(revoke: str | None, exclude: str | None, include: str | None) -> None:
    """List assessors, coordinators and teams, after revoking or excluding one if asked."""
    store = open_campaign()
    if revoke:
        campaign_people.revoke(store, revoke)
    if exclude:
        campaign_people.set_excluded(store, exclude, True)
    if include:
        campaign_people.set_excluded(store, include, False)
    print_answer(progress.people_table(store), lists.people)
