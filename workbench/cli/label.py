from dataclasses import replace

import click

from workbench.campaign.labels import labellers
from workbench.campaign.labels.job import LabellingJob
from workbench.campaign.labels.requests import Endpoint, Scope
from workbench.cli.options import db_option, open_campaign
from workbench.cli.output import print_table, progress, remark
from workbench.cli.request_options import request_options
from workbench.formats.io.source import read_bytes
from workbench.tables import Table
from workbench.tracking import listener


@click.command()
@request_options(Endpoint, "endpoint")
@click.option(
    "--prompt",
    metavar="FILE",
    help="Your own prompt, with {topic} and {document}, and perhaps {scale} and {guidelines}.",
)
@request_options(Scope, "scope")
@click.option("--dry-run", is_flag=True, help="Count pairs and estimate tokens, and send nothing.")
@db_option
def label(endpoint: Endpoint, prompt: str | None, scope: Scope, dry_run: bool) -> None:
    """Have a language model label the pool, through an OpenAI-compatible endpoint.

    The key is read from OPENAI_API_KEY. Each label is saved as it arrives, and the same command
    goes on where it stopped. Pairs that got no grade are listed, and the exit status is then 1.
    """
    if prompt:
        endpoint = replace(endpoint, template=read_bytes(prompt).decode())
    store = open_campaign()
    job = LabellingJob(store, labellers.at_endpoint(endpoint, store.settings), scope)
    if dry_run:
        remark(job.dry_run(store))
        return
    try:
        with progress("Labelling"):
            job.run(store, listener())
    finally:
        if job.outcome.failures:
            print_table(Table(["topic", "document", "problem"], job.outcome.failures))
        remark(job.outcome)
    if job.outcome.failures or job.outcome.was_stopped:
        raise SystemExit(1)
