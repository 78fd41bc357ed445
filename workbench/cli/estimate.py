"""`workbench estimate`"""

from dataclasses import replace
from operator import methodcaller
from typing import TYPE_CHECKING

import click

from workbench.analysis.estimates import DEFAULT_CUTOFF, Estimates, JudgedSample
from workbench.cli.options import (
    POSITIVE,
    db_option,
    format_option,
    open_campaign,
    qrels_file_option,
    qrels_options,
    read_options,
    relevant_from_option,
    runs_argument,
)
from workbench.cli.output import print_table, progress
from workbench.formats.io.options import ReadOptions
from workbench.formats.qrels.reader import read_qrels
from workbench.formats.runs.run_files import map_runs
from workbench.pooling.candidates import Candidates
from workbench.pooling.recipe import Recipe
from workbench.pooling.sample import SAMPLE, draw_sample

if TYPE_CHECKING:
    from workbench.campaign.qrels.resolve import QrelsChoice

_AS_DRAWN = "With run files: as given to `pool`."


@click.command()
@runs_argument
@qrels_file_option("With run files: the sample's grades.")
@click.option("--budget", type=POSITIVE, metavar="N", help=_AS_DRAWN)
@click.option("--depth", type=POSITIVE, metavar="K", help=_AS_DRAWN)
@click.option("--candidates", type=POSITIVE, metavar="N", help=_AS_DRAWN)
@click.option("--seed", type=int, metavar="N", help=_AS_DRAWN)
@click.option(
    "--cutoff",
    "cutoffs",
    type=POSITIVE,
    multiple=True,
    metavar="K",
    help=f"Of precision and recall.  [default: {DEFAULT_CUTOFF}, and as deep as the sample goes]",
)
@relevant_from_option
@qrels_options
@read_options(runs=True, grades=True)
@format_option
@db_option
def estimate(
    run_paths: tuple[str, ...],
    qrels_file: str | None,
    cutoffs: tuple[int, ...],
    relevant_from: int | None,
    choice: "QrelsChoice | None",
    options: ReadOptions,
    output_format: str,
    **drawn_with: int | None,
) -> None:
    """Estimate relevant documents, precision and recall from a judged random sample.

    Draw the sample with `workbench pool --strategy sample`. Given run files, the sample is drawn
    again from the same options, and the qrels must grade all of it.
    """
    design = {name: value for name, value in drawn_with.items() if value is not None}
    if run_paths and (choice or not qrels_file or "budget" not in design):
        raise click.UsageError(
            "run files take --qrels and the --budget that the sample was drawn with, "
            "and not --resolve or --with-models"
        )
    if not run_paths and (qrels_file or design):
        raise click.UsageError("a campaign knows its own sample and grades; give run files too")
    with progress("Estimating"):
        if qrels_file:
            recipe = Recipe(SAMPLE, **design)
            found = _of_files(run_paths, qrels_file, recipe, cutoffs, relevant_from or 1, options)
        else:
            from workbench.campaign.qrels import resolve
            from workbench.campaign.results import estimates

            chosen = choice or resolve.OFFICIAL
            found = estimates.estimates(open_campaign(), chosen, cutoffs, relevant_from)
    print_table(found.table(), output_format)


def _of_files(
    run_paths: tuple[str, ...],
    qrels_file: str,
    recipe: Recipe,
    cutoffs: tuple[int, ...],
    relevant_from: int,
    options: ReadOptions,
) -> Estimates:
    qrels = read_qrels(qrels_file, options)
    read = map_runs(run_paths, methodcaller("top", recipe.reach), options)
    tops = [replace(top, name=label.name) for label, top in read]
    candidates = Candidates.of(tops, recipe.reach)
    sample = draw_sample(candidates, recipe.budget, recipe.depth, recipe.seed or 0)
    return JudgedSample.of(sample, qrels).estimates(tops, relevant_from, cutoffs)
