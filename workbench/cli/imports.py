"""`workbench imports`"""

import click

from workbench.answers import lists
from workbench.campaign.contents import past_imports
from workbench.cli.options import POSITIVE, answer_options, db_option, open_campaign
from workbench.cli.output import print_answer, progress, remark


@click.command()
@click.option(
    "--take-back",
    type=POSITIVE,
    metavar="N",
    help="Undo this import, as long as no judgment depends on it.",
)
@answer_options
@db_option
def imports(take_back: int | None) -> None:
    """List what each import added, the latest first, or take one back."""
    store = open_campaign()
    if take_back is None:
        print_answer(past_imports.as_table(store), lists.imports)
        return
    with progress("Taking the import back"):
        report = past_imports.take_back(store, take_back)
    remark(*report)
