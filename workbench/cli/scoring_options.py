"""The arguments and options that `score` and `compare` share."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from workbench.api import inputs
from workbench.cli.options import (
    POSITIVE,
    Command,
    Decorator,
    campaign_path,
    db_option,
    format_option_with,
    open_campaign,
    qrels_file_option,
    qrels_options,
    read_options,
    relevant_from_option,
    runs_argument,
    stacked,
    teams_option,
    version_option,
)
from workbench.cli.output import progress
from workbench.errors import WorkbenchError
from workbench.formats.io.options import ReadOptions
from workbench.scoring.evaluation import Evaluation
from workbench.scoring.method import CONSENSUS_DEPTH, Method
from workbench.scoring.names import parse_measures
from workbench.scoring.score_tables import DEFAULT_CUTOFF

if TYPE_CHECKING:
    from workbench.campaign.qrels.resolve import QrelsChoice

_OPTIONS: list[Decorator] = [
    runs_argument,
    qrels_file_option("The qrels to score by.  [default: the campaign's]"),
    click.option("--run", "only", multiple=True, metavar="NAME", help="Keep to the runs named."),
    click.option(
        "-m",
        "--measure",
        "measures",
        multiple=True,
        metavar="MEASURE",
        callback=lambda _context, _option, names: parse_measures(names),
        help="Such as P@10, R@100, AP, nDCG@10 or AP(rel=2). trec_eval's names work too.",
    ),
    click.option(
        "--cutoff",
        type=POSITIVE,
        default=DEFAULT_CUTOFF,
        metavar="K",
        help=f"The cutoff of the measures given without -m.  [default: {DEFAULT_CUTOFF}]",
    ),
    format_option_with("latex"),
    relevant_from_option,
    version_option,
    click.option(
        "--reference",
        multiple=True,
        metavar="RUN",
        help="Relative recall: count only the relevant documents that these runs found.",
    ),
    click.option(
        "--consensus",
        type=POSITIVE,
        metavar="M",
        help="An unjudged estimate: count as relevant what at least M teams rank highly.",
    ),
    click.option(
        "--depth",
        type=POSITIVE,
        metavar="K",
        help="How far down to read runs for --reference [default: to the end] or "
        f"--consensus [default: {CONSENSUS_DEPTH}].",
    ),
    teams_option,
    click.option(
        "--without",
        metavar="FILE",
        help="Take this file's pairs out of runs and qrels: users' histories, or other qrels.",
    ),
    qrels_options,
    read_options(runs=True, grades=True),
    db_option,
]


@dataclass(frozen=True)
class _Sources:
    run_paths: Sequence[str]
    qrels_file: str | None
    teams_file: str | None
    only: Sequence[str]
    without: str | None
    choice: "QrelsChoice | None"
    options: ReadOptions

    def evaluation(self, method: Method) -> Evaluation:
        if self.choice and (self.qrels_file or method.consensus):
            raise click.UsageError(
                "the campaign's qrels cannot be chosen with --qrels or --consensus"
            )
        if self.teams_file and not (method.consensus and self.run_paths):
            raise click.UsageError("--teams goes with run files and --consensus")
        if self.without:
            method = replace(method, without=inputs.as_pairs(self.without, self.options))
        if self.run_paths and (self.qrels_file or method.consensus):
            found = self._of(self.qrels_file, self.run_paths, method)
        else:
            found = self._with_campaign(method)
        if self.without:
            left_out = f"The pairs in {Path(self.without).name} are left out."
            found = replace(found, source=(*found.source, left_out))
        return found.select(self.only) if self.only else found

    def _with_campaign(self, method: Method) -> Evaluation:
        from workbench.campaign.contents import runs
        from workbench.campaign.qrels import resolve
        from workbench.campaign.results import scores

        if self.run_paths and not campaign_path().exists():
            raise WorkbenchError("there are no qrels to score by; name them with --qrels FILE")
        store, choice = open_campaign(), self.choice or resolve.OFFICIAL
        if self.qrels_file:
            return self._of(self.qrels_file, runs.load(store), scores.completed(store, method))
        if not self.run_paths:
            return scores.require_scores(scores.evaluation(store, choice, method))
        grades = resolve.resolved(store, choice)
        found = self._of(grades, self.run_paths, scores.completed(store, method, choice))
        # Run files are never a release's own runs, and are marked like any later ones.
        source = resolve.source(store, replace(choice, current_runs=bool(choice.release)))
        remarks = (*found.remarks, *resolve.caveats(store, choice))
        return replace(found, source=tuple(source), remarks=remarks)

    def _of(self, qrels: inputs.QrelsLike | None, runs: inputs.Runs, method: Method) -> Evaluation:
        return inputs.evaluation(qrels, runs, method, self.teams_file, self.options)


def scoring_options(command: Command) -> Command:
    """The command is passed `evaluation`, `measures`, `cutoff` and `output_format`."""

    @functools.wraps(command)
    def with_evaluation(**given: Any) -> Any:
        sources = _Sources(**{field.name: given.pop(field.name) for field in fields(_Sources)})
        method = Method(**{f.name: given.pop(f.name) for f in fields(Method) if f.name in given})
        with progress("Scoring"):
            evaluation = sources.evaluation(method)
        return command(evaluation=evaluation, **given)

    return stacked(_OPTIONS, with_evaluation)
