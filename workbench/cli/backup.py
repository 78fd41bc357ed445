from pathlib import Path

import click

from workbench.campaign.db.backup import write
from workbench.cli.options import db_option, open_campaign
from workbench.cli.output import progress, remark


@click.command()
@click.argument("path", type=Path)
@db_option
def backup(path: Path) -> None:
    """Copy the campaign to PATH: a new file, or a folder. Judging can go on meanwhile."""
    with progress("Copying the campaign"):
        written = write(open_campaign(), path)
    remark(f"Wrote {written}. It is a campaign file: use it with --db.")
