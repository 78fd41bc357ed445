"""The arguments and options that say where runs, teams and qrels come from."""

import functools
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from workbench.agreement.qrels_choice import OFFICIAL, QrelsChoice
from workbench.cli.options import (
    Command,
    Decorator,
    campaign_path,
    db_option,
    format_option_with,
    open_campaign,
    qrels_file_option,
    read_options,
    stacked,
    teams_option,
)
from workbench.cli.output import progress
from workbench.cli.request_options import qrels_options, request_options
from workbench.errors import WorkbenchError
from workbench.scoring.evaluation import Evaluation
from workbench.scoring.method import Method
from workbench.usecases.file_source import FileSource
from workbench.usecases.inputs import as_pairs, as_weights
from workbench.usecases.requests import ScoreRequest

if TYPE_CHECKING:
    from workbench.usecases.campaign_source import CampaignSource, Source


class Inputs(NamedTuple):
    files: FileSource
    choice: QrelsChoice | None

    def source(self) -> "Source":
        """The run files, or with none, the campaign."""
        if self.files.runs:
            if self.choice:
                raise click.UsageError("the choice of qrels is for a campaign, not for run files")
            return self.files
        if self.files.qrels or self.files.teams:
            raise click.UsageError(
                "--teams and --qrels go with run files; a campaign has its own teams and judgments"
            )
        return self.campaign()

    def evaluation(self, method: Method) -> Evaluation:
        """Scoring alone may take the runs from one source and the qrels from the other."""
        files = self.files
        if self.choice and (files.qrels or method.consensus):
            raise click.UsageError(
                "the campaign's qrels cannot be chosen with --qrels or --consensus"
            )
        if files.teams and not (method.consensus and files.runs):
            raise click.UsageError("--teams goes with run files and --consensus")
        if bool(files.runs) == bool(files.qrels) or (files.runs and method.consensus):
            return self.source().evaluation(method)
        if files.runs and not campaign_path().exists():
            raise WorkbenchError("there are no qrels to score by; name them with --qrels FILE")
        return self.campaign().evaluation_with(files, method)

    def verdict_beside(
        self, found: Evaluation, method: Method, request: ScoreRequest, baseline: str | None
    ) -> list[str]:
        """For `compare`: the verdict on the best run and the baseline, or the next best."""
        from workbench.usecases import verdicts

        campaign = None if self.files.qrels or found.is_estimate else self.campaign()
        measure = verdicts.measure_for(request)
        names = verdicts.leading_pair(found, measure, baseline)
        report = verdicts.beside(found, names, measure, method, campaign)
        return [*report.lines(), *report.notes] if report else []

    def campaign(self) -> "CampaignSource":
        from workbench.usecases.campaign_source import CampaignSource

        return CampaignSource(open_campaign(), self.choice or OFFICIAL)


def source_options(qrels_help: str, *, teams: bool = True, grades: bool = True) -> Decorator:
    """Pass the command its `inputs`. `grades` adds the options that choose and convert grades."""
    added = [
        click.argument("run_paths", nargs=-1, metavar="[RUN]..."),
        qrels_file_option(qrels_help),
        *([teams_option] if teams else []),
        *([qrels_options] if grades else []),
        read_options(runs=True, grades=grades),
        db_option,
    ]

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def with_inputs(run_paths: tuple[str, ...], qrels_file: str | None, **given: Any) -> Any:
            teams_file, options = given.pop("teams_file", None), given.pop("options")
            files = FileSource(run_paths, qrels_file or None, teams_file or None, options)
            return command(inputs=Inputs(files, given.pop("choice", None)), **given)

        return stacked(added, with_inputs)

    return decorate


def _weights(name: str, inputs: Inputs) -> Mapping[str, float]:
    if name != "topics":
        return as_weights(name, inputs.files.options)
    from workbench.campaign.contents import topics
    from workbench.formats.texts.query_logs import weights_of

    return weights_of(topics.with_text(open_campaign()))


def scoring_options(command: Command, with_verdict: bool = False) -> Command:
    """For `score` and `compare`, which are passed `evaluation` and `request`.

    `with_verdict` also passes `verdict`, a function from the baseline to the lines to print.
    """

    @request_options(ScoreRequest, "request")
    @format_option_with("latex")
    @request_options(Method, "method")
    @click.option(
        "--without",
        metavar="FILE",
        help="Take this file's pairs out of runs and qrels: users' histories, or other qrels.",
    )
    @click.option(
        "--weights",
        metavar="topics|FILE",
        help="Weight the means by the counts of the campaign's topics, or of a query log.",
    )
    @source_options("The qrels to score by.  [default: the campaign's]")
    @functools.wraps(command)
    def with_evaluation(
        inputs: Inputs, request: ScoreRequest, method: Method, without: str | None, **given: Any
    ) -> Any:
        inputs = inputs._replace(files=replace(inputs.files, keeps_runs=with_verdict))
        with progress("Scoring"):
            left_out = as_pairs(without, inputs.files.options) if without else None
            method = replace(method, without=left_out)
            found = inputs.evaluation(method)
        if weights := given.pop("weights"):
            found = found.weighted(_weights(weights, inputs))
        if without:
            caption = f"The pairs in {Path(without).name} are left out."
            found = replace(found, source=(*found.source, caption))
        evaluation = found.select(request.runs) if request.runs else found
        if with_verdict:
            given["verdict"] = functools.partial(inputs.verdict_beside, evaluation, method, request)
        return command(evaluation=evaluation, request=request, **given)

    return with_evaluation
