import click

from workbench.campaign.contents import people
from workbench.cli.options import db_option, format_option, open_campaign
from workbench.cli.output import print_table
from workbench.cli.request_options import request_options
from workbench.tables import Table


@click.command()
@click.argument("names", nargs=-1, required=True, metavar="NAME...")
@request_options(people.InviteRequest, "request")
@format_option
@db_option
def invite(names: tuple[str, ...], request: people.InviteRequest) -> None:
    """Make a sign-in link. It is shown only now, and works on any device until revoked."""
    links = people.make_links(open_campaign(), names, request)
    rows = [[person.name, person.role.value, url, token] for person, url, token in links]
    print_table(Table(["name", "role", "url", "token"], rows))
