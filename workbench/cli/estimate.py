from typing import Any

import click

from workbench.answers import estimates
from workbench.cli.help import command
from workbench.cli.options import answer_options
from workbench.cli.output import print_answer, progress
from workbench.cli.request_options import request_options
from workbench.cli.sources import Inputs, source_options
from workbench.pooling.recipe import Recipe
from workbench.pooling.sample import SAMPLE
from workbench.usecases.requests import EstimateRequest


@command(everyday="--cutoff --details --format")
@request_options(EstimateRequest, "request")
@request_options(Recipe, "drawn_with", ["budget", "depth", "candidates", "seed"], make=dict)
@answer_options
@source_options("With run files: the sample's grades.", teams=False)
def estimate(inputs: Inputs, request: EstimateRequest, drawn_with: dict[str, Any]) -> None:
    """Estimate relevant documents, precision and recall from a judged random sample.

    Draw the sample with `workbench pool --strategy sample`. Given run files, the sample is drawn
    again from the --budget, --depth, --candidates and --seed that `pool` was given, and the qrels
    must grade all of it.
    """
    if drawn_with and "budget" not in drawn_with:
        raise click.UsageError("give run files, and the --budget that the sample was drawn with")
    sample = Recipe(SAMPLE, **drawn_with) if drawn_with else None
    with progress("Estimating"):
        found = inputs.source().estimates(request, sample)
    print_answer(found.table(), lambda _: estimates.answer(found))
