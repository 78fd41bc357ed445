import textwrap

import click

from workbench.analysis.audit.charts import charts_file
from workbench.analysis.audit.figures import Audit, AuditRequest
from workbench.analysis.audit.findings import TABLES, Level, advice, findings
from workbench.cli.help import command
from workbench.cli.options import (
    answer_options,
    open_campaign,
    output_format,
    plot_option,
    wants_details,
)
from workbench.cli.output import print_table, progress, remark, render, write_output
from workbench.cli.pool import remark_on_undoing
from workbench.cli.request_options import request_options
from workbench.cli.sources import Inputs, source_options
from workbench.tables import Table

_WIDTH = 88


@command(everyday="--details --show --add-next --qrels --teams")
@click.option("--show", type=click.Choice(list(TABLES)), help="Print this table.")
@request_options(AuditRequest, "request")
@click.option(
    "--add-next", is_flag=True, help="Add the next judgments to the campaign's pool, as one step."
)
@plot_option("Draw the charts.")
@answer_options
@source_options("With run files: the qrels to audit.")
def audit(
    inputs: Inputs,
    request: AuditRequest,
    show: str | None,
    add_next: bool,
    plot: str | None,
) -> None:
    """Say whether qrels are fit to publish, and where to judge next.

    Checks fairness to a team left out of the pool, the relevant documents missed, the topics and
    the runs. Give run files and --qrels, or neither for the campaign.
    """
    if inputs.files.runs and add_next:
        raise click.UsageError("--add-next is for a campaign; from files, use --show next")
    with progress("Auditing"):
        found = inputs.source().audit(request)
    if plot:
        write_output(charts_file(found), plot)
    if show or output_format() != "table":
        print_table(TABLES[show or "findings"](found))
    else:
        write_output("".join(_in_words(found)), None)
        more = f"--details has every check, and --show {'|'.join(list(TABLES)[1:])} the figures."
        remark(*found.remarks, more)
    if add_next:
        _add_next(found)


def _in_words(found: Audit) -> list[str]:
    """The verdict and the checks that did not pass, or with details, all there is to say."""
    verdict, *checks = findings(found)
    shown = [verdict, *(one for one in checks if wants_details() or one.level != Level.GOOD)]
    parts = [(f"{one.question} [{one.level}]", one.answer) for one in shown]
    if wants_details() or (found.suggestions and verdict.level != Level.GOOD):
        parts.append(("Where are the next judgments best spent?", advice(found)))
    # As rows of a table, so that an id cannot carry control codes to the terminal.
    return [
        render(Table([heading], [[f"  {line}"] for line in _wrapped(answer)])) + "\n"
        for heading, answer in parts
    ]


def _wrapped(text: str) -> list[str]:
    return textwrap.wrap(text, _WIDTH, break_long_words=False, break_on_hyphens=False)


def _add_next(found: Audit) -> None:
    from workbench.campaign.results.audit import add_next

    extension = add_next(open_campaign(), found)
    remark(extension, *extension.remarks)
    remark_on_undoing(extension.step_id)
