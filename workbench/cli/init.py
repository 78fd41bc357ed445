import click

from workbench.campaign.db.settings import Settings, scale_named
from workbench.campaign.state.store import Store
from workbench.cli.options import (
    campaign_path,
    db_option,
    overlap_option,
    read_options,
    relevant_from_option,
    scale_option,
)
from workbench.cli.output import remark
from workbench.formats.io.options import ReadOptions


@click.command()
@scale_option
@relevant_from_option
@overlap_option
@click.option("--name", metavar="TEXT", help="The campaign's name, shown on its pages.")
@click.option("--seed", type=int, default=0, metavar="N", help="For shuffles, samples and ties.")
@read_options()
@db_option
def init(
    scale: str | None,
    relevant_from: int | None,
    overlap: int | None,
    name: str | None,
    seed: int,
    options: ReadOptions,
) -> None:
    """Create a campaign file. Unless told otherwise it is binary, with each pair judged once."""
    settings = Settings(
        name=name or Settings.name,
        scale=scale_named(scale or "binary", relevant_from or 1, options),
        overlap=overlap or 1,
        seed=seed,
    )
    Store.create(campaign_path(), settings).close()
    remark(
        f"Created {campaign_path()}: grades {settings.scale}, "
        f"relevant from {settings.scale.relevant_from}.",
        "Next: `workbench add runs FOLDER`, or `workbench serve` to go on in the browser.",
    )
