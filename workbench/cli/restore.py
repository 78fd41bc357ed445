from pathlib import Path

import click

from workbench.campaign.db.restore import restore as restore_backup
from workbench.cli.options import campaign_path, db_option
from workbench.cli.output import progress, remark
from workbench.messages import counted


@click.command()
@click.argument("backup", type=Path)
@db_option
def restore(backup: Path) -> None:
    """Put a copy of BACKUP in the campaign's place. Stop the server first.

    The file that it replaces is kept under a dated name. Revoked links stay revoked.
    """
    with progress("Restoring the campaign"):
        replaced, has_links, later_judgments = restore_backup(backup, campaign_path())
    remark(f"Restored {campaign_path()} from {backup}.")
    if replaced:
        remark(f"The file that it replaced is now {replaced}.")
    if not has_links:
        remark(
            "No sound campaign was there to say which links have been revoked, so every link "
            "has ended. Make new ones with `workbench invite NAME... --reissue`."
        )
    elif later_judgments:
        remark(
            f"That file has {counted(later_judgments, 'judgment')} that the backup lacks. To bring "
            "them over, run `workbench export judgments -o later.csv` on it with --db, "
            "then `workbench add judgments later.csv`."
        )
