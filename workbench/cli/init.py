import click

from workbench.campaign.contents import edit_settings
from workbench.campaign.contents.edit_settings import SettingsRequest
from workbench.cli.options import campaign_path, db_option, read_options
from workbench.cli.output import remark
from workbench.cli.request_options import request_options
from workbench.formats.io.options import ReadOptions


@click.command()
@request_options(SettingsRequest, "request", ["name", "scale", "relevant_from", "overlap", "seed"])
@read_options()
@db_option
def init(request: SettingsRequest, options: ReadOptions) -> None:
    """Create a campaign file. Unless told otherwise it is binary, with each pair judged once."""
    with edit_settings.create(campaign_path(), request, options) as store:
        scale = store.settings.scale
    remark(
        f"Created {campaign_path()}: grades {scale}, relevant from {scale.relevant_from}.",
        "Next: `workbench add runs FOLDER`, or `workbench serve` to go on in the browser.",
    )
