"""`workbench verdict`"""

from pathlib import Path
from typing import Any

import click

from workbench.answers import forecasts
from workbench.cli.help import command
from workbench.cli.options import (
    answer_options,
    db_option,
    open_campaign,
    output_format,
    qrels_file_option,
    read_options,
)
from workbench.cli.output import (
    print_answer,
    print_lines,
    print_table,
    progress,
    remark,
    write_output,
)
from workbench.cli.request_options import request_options
from workbench.forecasting.reports import LeaderboardReport, VerdictReport, VerdictRequest
from workbench.formats.io.options import ReadOptions
from workbench.formats.pairs.pools import format_pool
from workbench.rankings import Qrels
from workbench.scoring.method import Method
from workbench.usecases import verdicts
from workbench.usecases.inputs import as_qrels

_STATUSES = {"worse": 3, "undecided": 4}


@command(everyday="-m --judge --budget --qrels")
@click.argument("names", nargs=-1, metavar="[NEW OLD]")
@request_options(VerdictRequest, "given", make=dict)
@click.option("-o", "--output", metavar="PATH", help="With --judge: write the pairs to judge now.")
@qrels_file_option("People's grades so far, for run files.  [default: the campaign's]")
@click.option("--labels", "labels_file", metavar="FILE", help="A model's labels, for run files.")
@request_options(Method, "method", only=["relevant_from"])
@answer_options
@read_options(runs=True, grades=True)
@db_option
def verdict(
    names: tuple[str, ...],
    given: dict[str, Any],
    output: str | None,
    qrels_file: str | None,
    labels_file: str | None,
    method: Method,
    options: ReadOptions,
) -> None:
    """Say whether NEW would beat OLD after full judging, by a paired t-test at 0.05.

    NEW and OLD are runs of the campaign, or run files. The exit status is 0 for better or no clear
    difference, 3 for worse and 4 for undecided. With no runs named, forecast the whole leaderboard.
    """
    on_files = bool(qrels_file or labels_file)
    request = VerdictRequest(names, **given)
    if on_files and (request.judge or not names):
        raise click.UsageError("--qrels and --labels go with two run files, and not with --judge")
    if method.relevant_from and not on_files:
        raise click.UsageError("--relevant-from is for files; use a measure such as P(rel=2)@10")
    if output and not request.judge:
        raise click.UsageError("--output goes with --judge")
    report: VerdictReport | LeaderboardReport
    with progress("Forecasting"):
        if on_files:
            qrels = as_qrels(qrels_file, options) if qrels_file else Qrels.from_dict({})
            labels = as_qrels(labels_file, options) if labels_file else None
            measure = request.parsed_measure
            # Each run goes by its path, since two versions of a ranker often share a tag.
            ranked = verdicts.set_aside({path: path for path in names}, measure, Method(), options)
            report = verdicts.of_files(qrels, ranked, measure, method, labels).verdict(*names)
            advice = "In a campaign, --judge hands out just the pairs that matter."
        else:
            report, advice = _of_campaign(request, options)
    if output:
        write_output(format_pool(report.to_judge), output)
    if isinstance(report, LeaderboardReport):
        print_answer(report, forecasts.answer)
    elif output_format() == "table":
        print_lines(*report.lines())
        remark(*report.notes)
    else:
        print_table(report.table())
    found = report.verdict if isinstance(report, VerdictReport) else ""
    if report.to_judge:
        remark("Judge with `workbench serve`, or elsewhere with -o and `workbench add judgments`.")
    elif found == "undecided" and not request.judge:
        remark(advice)
    click.get_current_context().exit(_STATUSES.get(found, 0))


def _of_campaign(
    request: VerdictRequest, options: ReadOptions
) -> tuple[VerdictReport | LeaderboardReport, str]:
    """With the way to settle it. A name that is not one of the campaign's runs may be a file's."""
    from workbench.campaign.contents import runs
    from workbench.campaign.pool import settling
    from workbench.usecases.campaign_source import CampaignSource

    store = open_campaign()
    if not request.runs:
        return verdicts.leaderboard(CampaignSource(store), request), ""
    stored = {run.name for run in runs.listing(store, with_withdrawn=True)}
    paths = {name: name for name in request.runs if name not in stored and Path(name).exists()}
    if paths and request.judge:
        raise click.UsageError("--judge needs the runs in the campaign; use `workbench add runs`")
    from_files = (
        verdicts.set_aside(paths, request.parsed_measure, Method(), options) if paths else []
    )
    report = verdicts.of_campaign(CampaignSource(store), request, from_files).verdict(*request.runs)
    if paths:
        return report, "After `workbench add runs`, --judge hands out just the pairs that matter."
    if (step := settling.find(store, request)) and step.progress in settling.UNFINISHED:
        return report, step.message
    return report, "Add --judge to hand out just the pairs that matter."
