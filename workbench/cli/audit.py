"""`workbench audit`"""

import textwrap
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from workbench.analysis.audit.charts import TITLES, charts
from workbench.analysis.audit.figures import Audit, Criteria
from workbench.analysis.audit.files import audit_files
from workbench.analysis.audit.findings import advice, findings, findings_table
from workbench.analysis.audit.next_judgments import NEXT
from workbench.charts.svg import sheet
from workbench.cli.options import (
    POSITIVE,
    db_option,
    format_option,
    open_campaign,
    plot_option,
    qrels_file_option,
    qrels_options,
    read_options,
    relevant_from_option,
    runs_argument,
    teams_option,
)
from workbench.cli.output import print_table, progress, remark, render, write_output
from workbench.formats.io.options import ReadOptions
from workbench.formats.qrels.reader import read_qrels
from workbench.scoring.evaluation import threshold_sentence
from workbench.scoring.names import parse_measure
from workbench.tables import Table

if TYPE_CHECKING:
    from workbench.campaign.qrels.resolve import QrelsChoice

_TABLES = {
    "findings": findings_table,
    "teams": Audit.team_table,
    "runs": Audit.run_table,
    "topics": Audit.topic_table,
    "next": Audit.next_table,
}
_WIDTH = 88


@click.command()
@runs_argument
@qrels_file_option("With run files: the qrels to audit.")
@teams_option
@click.option("--show", type=click.Choice(list(_TABLES)), help="Print this table.")
@click.option(
    "-m",
    "--measure",
    default="AP",
    show_default=True,
    metavar="MEASURE",
    help="To rank the runs by.",
)
@click.option(
    "--cutoff", type=POSITIVE, default=10, show_default=True, metavar="K", help="The k of Judged@k."
)
@click.option(
    "--depth", type=POSITIVE, metavar="K", help="The pool's depth.  [default: told from the qrels]"
)
@click.option(
    "--next",
    "count",
    type=POSITIVE,
    default=NEXT,
    show_default=True,
    metavar="N",
    help="Judgments to place.",
)
@click.option("--add-next", is_flag=True, help="Add those to the campaign's pool, as one step.")
@plot_option("Draw the charts.")
@relevant_from_option
@qrels_options
@read_options(runs=True, grades=True)
@format_option
@db_option
def audit(
    run_paths: tuple[str, ...],
    qrels_file: str | None,
    teams_file: str | None,
    show: str | None,
    measure: str,
    cutoff: int,
    depth: int | None,
    count: int,
    add_next: bool,
    plot: str | None,
    relevant_from: int | None,
    choice: "QrelsChoice | None",
    options: ReadOptions,
    output_format: str,
) -> None:
    """Say whether qrels are fit to publish, and where to judge next.

    Checks fairness to a team left out of the pool, the relevant documents missed, the topics and
    the runs. Give run files and --qrels, or neither for the campaign.
    """
    if bool(run_paths) != bool(qrels_file) or (teams_file and not run_paths):
        raise click.UsageError("run files, --qrels and --teams go together; a campaign needs none")
    if run_paths and (choice or add_next):
        raise click.UsageError(
            "--add-next and the choice of qrels are for a campaign; from files, use --show next"
        )
    criteria = Criteria(parse_measure(measure), cutoff, depth, count)
    with progress("Auditing"):
        if qrels_file:
            grades = read_qrels(qrels_file, options)
            found = audit_files(
                run_paths, grades, teams_file, relevant_from or 1, criteria, options
            )
            threshold = threshold_sentence(relevant_from or 1)
            found = replace(found, caption=f"The qrels are {Path(qrels_file).name}. {threshold}")
        else:
            from workbench.campaign.qrels import resolve
            from workbench.campaign.results import audit

            found = audit.audit(
                open_campaign(), choice or resolve.OFFICIAL, criteria, relevant_from
            )
    if plot:
        drawn = [(TITLES[name], chart) for name, chart in charts(found).items()]
        write_output(sheet("Audit of the qrels", drawn, found.caption), plot)
    if show or output_format != "table":
        print_table(_TABLES[show or "findings"](found), output_format)
    else:
        write_output("".join(_in_words(found)), None)
        remark(*found.remarks, f"For the figures: --show {'|'.join(list(_TABLES)[1:])}.")
    if add_next:
        _add_next(found)


def _in_words(found: Audit) -> list[str]:
    parts = [(f"{one.question} [{one.level}]", one.answer) for one in findings(found)]
    parts.append(("Where are the next judgments best spent?", advice(found)))
    # As rows of a table, so that an id cannot carry control codes to the terminal.
    return [
        render(Table([heading], [[f"  {line}"] for line in _wrapped(answer)]), "table") + "\n"
        for heading, answer in parts
    ]


def _wrapped(text: str) -> list[str]:
    return textwrap.wrap(text, _WIDTH, break_long_words=False, break_on_hyphens=False)


def _add_next(found: Audit) -> None:
    from workbench.campaign.results.audit import add_next

    extension, remarks = add_next(open_campaign(), found)
    undo = f"If this was a mistake: `workbench pool --withdraw {extension.step_id}`."
    remark(extension, *remarks, undo)
