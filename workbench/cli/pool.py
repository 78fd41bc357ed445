from typing import Any

import click

from workbench.answers import lists
from workbench.cli.help import command
from workbench.cli.options import (
    POSITIVE,
    answer_options,
    open_campaign,
    output_format,
)
from workbench.cli.output import print_answer, print_rows, progress, remark, write_output
from workbench.cli.request_options import request_options
from workbench.cli.sources import Inputs, source_options
from workbench.formats.pairs.pools import format_pool
from workbench.pooling.recipe import Recipe
from workbench.tables import Table


@command(everyday="--depth --budget --strategy --dry-run --steps --withdraw")
@request_options(Recipe, "asked", make=dict)
@click.option("--dry-run", is_flag=True, help="Only count.")
@click.option("--steps", is_flag=True, help="List the steps that built the campaign's pool.")
@click.option("--why", is_flag=True, help="List each pooled pair with the reason that it entered.")
@click.option("--withdraw", type=POSITIVE, metavar="STEP", help="Take out a step's unjudged pairs.")
@click.option("--restore", type=POSITIVE, metavar="STEP", help="Put a withdrawn step back.")
@answer_options
@source_options("With run files: leave out the pairs judged here.", grades=False)
def pool(
    inputs: Inputs,
    asked: dict[str, Any],
    dry_run: bool,
    steps: bool,
    why: bool,
    withdraw: int | None,
    restore: int | None,
) -> None:
    """Merge the top results of runs into a pool that holds each pair once.

    \b
    By depth       pool --depth 10
                   The safest for qrels that later runs will use.
    By a budget    pool --budget 50 --strategy learned
                   Grades steer each topic's 50 judgments to where they count.
    As a sample    pool --budget 100 --strategy sample
                   For estimating how many relevant documents there are.
    Until settled  verdict NEW OLD --judge
                   Only the pairs that decide between two runs.

    Given run files, print their pool as topic<TAB>document lines. Otherwise extend the
    campaign's pool, which only ever adds pairs.
    """
    if steps or why or withdraw is not None or restore is not None:
        if inputs.files.runs or asked.keys() & {"depth", "budget"} or dry_run:
            raise click.UsageError("--steps, --why, --withdraw and --restore go alone")
        _manage_steps(withdraw, restore, why)
        return
    with progress("Pooling"):
        recipe = Recipe(**asked)
        result = inputs.source().pool(recipe, dry_run)
    if inputs.files.runs and not dry_run:
        if output_format() in ("csv", "json"):
            print_rows(["topic", "document"], result.pairs)
        else:
            write_output(format_pool(result.pairs), None)
    remark(*result.remarks)
    remark_on_undoing(result.step_id)


def remark_on_undoing(step_id: int | None) -> None:
    if step_id:
        remark(f"If this was a mistake: `workbench pool --withdraw {step_id}`.")


def _manage_steps(withdraw: int | None, restore: int | None, why: bool) -> None:
    from workbench.campaign.pool import pool_steps, refitting

    store = open_campaign()
    for step_id, withdrawn in ((withdraw, True), (restore, False)):
        if step_id is not None:
            remark(refitting.withdraw_or_restore(store, step_id, withdrawn))
    if not why:
        print_answer(pool_steps.steps(store), lists.steps)
        return
    columns, rows = pool_steps.REASON_COLUMNS, pool_steps.each_reason(store)
    if output_format() == "table":
        print_answer(Table(columns, list(rows)), lists.reasons)
    else:
        print_rows(columns, rows)
