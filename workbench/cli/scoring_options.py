"""The arguments and options that `score` and `compare` share."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Any

import click

from workbench.api import inputs
from workbench.cli.options import (
    Command,
    campaign_path,
    db_option,
    open_campaign,
    qrels_options,
    read_options,
    relevant_from_option,
    teams_option,
)
from workbench.errors import WorkbenchError
from workbench.formats.options import ReadOptions
from workbench.scoring.evaluation import Evaluation
from workbench.scoring.method import CONSENSUS_DEPTH, Method
from workbench.scoring.names import parse_measures
from workbench.scoring.score_tables import DEFAULT_CUTOFF

if TYPE_CHECKING:
    from workbench.campaign.qrels import QrelsChoice

_POSITIVE = click.IntRange(1, 10**9)
version_option = click.option(
    "--trec-eval",
    "version",
    type=click.Choice([9, 10]),
    default=10,
    show_default=True,
    help="The version of trec_eval whose arithmetic to follow.",
)
_OPTIONS: list[Callable[[Command], Command]] = [
    click.argument("run_files", nargs=-1, metavar="[RUN]..."),
    click.option("--qrels", "qrels_file", metavar="FILE", help="[default: the campaign's]"),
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
        type=_POSITIVE,
        default=DEFAULT_CUTOFF,
        metavar="K",
        help=f"The cutoff of the measures given without -m.  [default: {DEFAULT_CUTOFF}]",
    ),
    click.option(
        "--format",
        "output_format",
        type=click.Choice(["table", "tsv", "csv", "json", "latex"]),
        default="table",
        help="How to print the table.",
    ),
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
        type=_POSITIVE,
        metavar="M",
        help="An unjudged estimate: count as relevant what at least M teams rank highly.",
    ),
    click.option(
        "--depth",
        type=_POSITIVE,
        metavar="K",
        help="How far down to read runs for --reference [default: to the end] or "
        f"--consensus [default: {CONSENSUS_DEPTH}].",
    ),
    teams_option,
    click.option(
        "--without",
        metavar="FILE",
        help="Take the pairs in these qrels out of runs and qrels, such as training items.",
    ),
    qrels_options,
    read_options(runs=True, grades=True),
    db_option,
]


@dataclass(frozen=True)
class _Sources:
    run_files: Sequence[str]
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
        if self.teams_file and not (method.consensus and self.run_files):
            raise click.UsageError("--teams goes with run files and --consensus")
        if self.without:
            method = replace(method, without=inputs.as_qrels(self.without, self.options))
        if self.run_files and (self.qrels_file or method.consensus):
            found = self._of(self.qrels_file, self.run_files, method)
        else:
            found = self._with_campaign(method)
        return found.select(self.only) if self.only else found

    def _with_campaign(self, method: Method) -> Evaluation:
        from workbench.campaign import qrels, runs, scores

        if self.run_files and not campaign_path().exists():
            raise WorkbenchError("there are no qrels to score by; name them with --qrels FILE")
        store, choice = open_campaign(), self.choice or qrels.OFFICIAL
        if self.qrels_file:
            return self._of(self.qrels_file, runs.load(store), scores.with_scale(store, method))
        if not self.run_files:
            return scores.require_scores(scores.evaluation(store, choice, method))
        grades = qrels.resolved(store, choice)
        found = self._of(grades, self.run_files, scores.with_scale(store, method, choice))
        return replace(found, remarks=tuple(qrels.remarks(store, choice)))

    def _of(self, qrels: inputs.QrelsLike | None, runs: inputs.Runs, method: Method) -> Evaluation:
        return inputs.evaluation(qrels, runs, method, self.teams_file, self.options)


def plot_option(purpose: str) -> Callable[[Command], Command]:
    # Were any name taken, `--plot runs/*` would write over the first run.
    def check(_context: click.Context, _option: click.Parameter, path: str | None) -> str | None:
        if path and not path.lower().endswith(".svg"):
            raise click.BadParameter("charts are SVG; give a name that ends in .svg")
        return path

    return click.option("--plot", metavar="FILE.svg", callback=check, help=purpose)


def scoring_options(command: Command) -> Command:
    """The command is passed `evaluation`, `measures`, `cutoff` and `output_format`."""

    @functools.wraps(command)
    def with_evaluation(**given: Any) -> Any:
        sources = _Sources(**{field.name: given.pop(field.name) for field in fields(_Sources)})
        method = Method(**{f.name: given.pop(f.name) for f in fields(Method) if f.name in given})
        return command(evaluation=sources.evaluation(method), **given)

    decorated: Command = with_evaluation
    for option in reversed(_OPTIONS):
        decorated = option(decorated)
    return decorated
