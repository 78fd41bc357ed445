import click

from workbench.answers import lists
from workbench.campaign.contents import run_checks
from workbench.campaign.contents import runs as campaign_runs
from workbench.cli.options import answer_options, db_option, open_campaign
from workbench.cli.output import print_answer, remark


@click.command()
@click.option("--withdraw", metavar="RUN", help="Stop pooling and scoring it. No pair is lost.")
@click.option("--restore", metavar="RUN", help="Bring a withdrawn run back.")
@click.option("--team", type=(str, str), metavar="RUN TEAM", help="Set a run's team.")
@click.option(
    "--priority",
    nargs=2,
    metavar="RUN N",
    help="Set a run's place among its team's, 1 being first.",
)
@answer_options
@db_option
def runs(
    withdraw: str | None,
    restore: str | None,
    team: tuple[str, str] | None,
    priority: tuple[str, str] | None,
) -> None:
    """List the campaign's runs, after changing one if asked."""
    store = open_campaign()
    with store.transaction():
        if withdraw:
            campaign_runs.set_withdrawn(store, withdraw, True)
        if restore:
            campaign_runs.set_withdrawn(store, restore, False)
        if team:
            campaign_runs.set_team(store, *team)
        if priority:
            campaign_runs.set_priority(store, *priority)
    print_answer(campaign_runs.as_table(store), lists.runs)
    misfits, warnings = run_checks.misfits(store), run_checks.warnings(store)
    for name in sorted({*misfits, *warnings}):
        if name in misfits:
            remark(f"{name}: warning: {misfits[name]}")
        remark(*(f"{name}: warning, when it was added: {one}" for one in warnings.get(name, ())))
