import click

from workbench.campaign.contents import people
from workbench.cli.options import db_option, format_option, open_campaign
from workbench.cli.output import print_table
from workbench.tables import Table


@click.command()
@click.argument("names", nargs=-1, required=True, metavar="NAME...")
@click.option(
    "--role",
    type=click.Choice([role.value for role in people.Role]),
    default=people.Role.ASSESSOR.value,
    show_default=True,
    help="What the link lets them do.",
)
@click.option("--model", is_flag=True, help="The assessor is a model, whose labels stay apart.")
@click.option("--reissue", is_flag=True, help="End the person's old link and make a new one.")
@format_option
@db_option
def invite(
    names: tuple[str, ...], role: str, model: bool, reissue: bool, output_format: str
) -> None:
    """Make a sign-in link. It is shown only now, and works on any device until revoked."""
    store = open_campaign()
    rows = []
    with store.transaction():
        for name in names:
            if reissue:
                token = people.reissue(store, name)
            else:
                token = people.invite(store, name, people.Role(role), model)
            role_held = people.named(store, name).role.value
            rows.append([name, role_held, people.sign_in_url(store, token), token])
    print_table(Table(["name", "role", "url", "token"], rows), output_format)
