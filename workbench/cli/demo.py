from pathlib import Path

import click

from workbench.campaign.contents import people
from workbench.campaign.contents.edit_settings import SettingsRequest
from workbench.campaign.contents.serving import LOOPBACK
from workbench.campaign.contents.sign_ins import open_browser
from workbench.campaign.state.store import Store
from workbench.cli.output import remark
from workbench.cli.serve import no_browser_option, port_option, run_server
from workbench.demo.build import build_demo, new_folder
from workbench.demo.files import write_examples
from workbench.demo.rankers import RANKERS


@click.command()
@port_option
@no_browser_option
@click.option("--files-only", is_flag=True, help="Only write the example files.")
def demo(listening: SettingsRequest, no_browser: bool, files_only: bool) -> None:
    """Build a sample campaign in a new folder, serve it and print sign-in links."""
    folder = new_folder(Path())
    remark(f"Example files are in {folder}. Their text is model-written and model-labelled.")
    if files_only:
        write_examples(folder)
        return

    def welcome(store: Store) -> None:
        coordinator = people.sign_in_url(store, people.console_token(store))
        click.echo(f"Coordinator: {coordinator}")
        click.echo(f"Assessor:    {people.sign_in_url(store, people.invite(store, 'visitor'))}")
        team = people.invite(store, RANKERS[0].team, people.Role.TEAM)
        click.echo(f"Team:        {people.sign_in_url(store, team)}")
        remark("As the coordinator, follow the four links at the top of the page.")
        if not no_browser:
            open_browser(store)

    run_server(build_demo(folder), LOOPBACK, listening.port, welcome)
