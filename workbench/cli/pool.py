from collections.abc import Iterable

import click

from workbench.cli.options import (
    POSITIVE,
    db_option,
    format_option,
    open_campaign,
    read_options,
    runs_argument,
)
from workbench.cli.output import print_table, progress, remark, render, write_output
from workbench.cli.pool_sources import Sources, source_options
from workbench.errors import WorkbenchError
from workbench.formats.io.options import ReadOptions
from workbench.messages import counted
from workbench.pooling.candidates import DEFAULT_CANDIDATES, Candidates
from workbench.pooling.depth import depth_pool
from workbench.pooling.recipe import Recipe
from workbench.pooling.registry import STRATEGIES, strategy_named
from workbench.pooling.sample import SAMPLE, SAMPLE_DESCRIPTION, draw_sample
from workbench.records import Pair
from workbench.tables import Table

_STRATEGY_HELP = (
    "\b\nStrategies (* chooses as grades arrive, so only in a campaign):\n"
    + "\n".join(
        f"  {name + '*' * kind.adaptive:9} {kind.description}" for name, kind in STRATEGIES.items()
    )
    + f"\n  {SAMPLE:9} {SAMPLE_DESCRIPTION}"
)


@click.command(epilog=_STRATEGY_HELP)
@runs_argument
@click.option("--depth", type=POSITIVE, metavar="K", help="Take every run's top K.")
@click.option(
    "--strategy", default="depth", metavar="S", help="How to spend the budget; see below."
)
@click.option(
    "--budget",
    type=POSITIVE,
    metavar="N",
    help="Bring each topic's pool up to N pairs, those already in it and --depth included.",
)
@click.option(
    "--candidates",
    type=POSITIVE,
    metavar="N",
    help=f"Spend the budget within every run's top N.  [default: {DEFAULT_CANDIDATES}]",
)
@click.option("--seed", type=int, metavar="N", help="For a sample.  [default: the campaign's]")
@source_options
@click.option("--dry-run", is_flag=True, help="Only count.")
@click.option("--steps", is_flag=True, help="List the steps that built the campaign's pool.")
@click.option("--why", is_flag=True, help="List each pooled pair with the reason that it entered.")
@click.option("--withdraw", type=POSITIVE, metavar="STEP", help="Take out a step's unjudged pairs.")
@click.option("--restore", type=POSITIVE, metavar="STEP", help="Put a withdrawn step back.")
@read_options(runs=True)
@format_option
@db_option
def pool(
    run_paths: tuple[str, ...],
    depth: int | None,
    strategy: str,
    budget: int | None,
    candidates: int | None,
    seed: int | None,
    per_team: int | None,
    teams_file: str | None,
    qrels_file: str | None,
    dry_run: bool,
    steps: bool,
    why: bool,
    withdraw: int | None,
    restore: int | None,
    options: ReadOptions,
    output_format: str,
) -> None:
    """Merge the top results of runs into a pool that holds each pair once.

    Given run files, print their pool as topic<TAB>document lines. Otherwise extend the
    campaign's pool, which only ever adds pairs.
    """
    if steps or why or withdraw is not None or restore is not None:
        if run_paths or depth or budget or dry_run:
            raise click.UsageError("--steps, --why, --withdraw and --restore go alone")
        _manage_steps(withdraw, restore, why, output_format)
        return
    if not depth and not budget and strategy == "depth":
        raise click.UsageError("say how much to pool, such as --depth 10 or --budget 50")
    if candidates and not budget:
        raise click.UsageError("--candidates goes with --budget")
    reach = candidates or DEFAULT_CANDIDATES
    recipe = Recipe(strategy, budget or 0, depth or 0, reach, per_team, seed)
    recipe.check()
    sources = Sources(run_paths, per_team, teams_file, qrels_file, options)
    sources.check()
    if run_paths:
        _pool_files(sources, recipe, dry_run, output_format)
    else:
        _pool_campaign(recipe, dry_run)


def _pool_files(sources: Sources, recipe: Recipe, dry_run: bool, output_format: str) -> None:
    from workbench.formats.pairs.pools import format_pool

    kind = None if recipe.strategy == SAMPLE else strategy_named(recipe.strategy)
    if kind and kind.adaptive:
        raise WorkbenchError(
            "{name} chooses from grades as they arrive, and run files have none; use it in a "
            "campaign, or try it on known grades with `workbench replay --strategy {name}`",
            name=kind.name,
        )
    with progress("Reading runs"):
        judged, tops = sources.judged(), sources.tops(recipe.reach)
    chosen: Iterable[Pair]
    if kind is None:
        frame = Candidates.of(tops, recipe.reach)
        sample = draw_sample(frame, recipe.budget, recipe.depth, recipe.seed or 0)
        chosen = sample.pairs()
        remark(*sample.remarks)
    elif recipe.budget:
        strategy = kind(Candidates.of(tops, recipe.reach), depth=recipe.depth)
        picks = strategy.choose(dict.fromkeys(strategy.candidates.topics, recipe.budget), judged)
        chosen = sorted((topic_id, pick.document) for topic_id in picks for pick in picks[topic_id])
        remark(*recipe.remarks(strategy.candidates))
    else:
        chosen = depth_pool(tops, recipe.depth).pairs()
    new = [pair for pair in chosen if pair[1] not in judged.get(pair[0], ())]
    if not dry_run:
        is_table = output_format in ("csv", "json")
        table = Table(["topic", "document"], new)
        write_output(render(table, output_format) if is_table else format_pool(new), None)
    remark(f"{counted(sum(map(len, tops)), 'result')} in, {counted(len(new), 'pair')} out.")


def _pool_campaign(recipe: Recipe, dry_run: bool) -> None:
    from workbench.campaign.pool import budgets, pool_steps

    store = open_campaign()
    with progress("Pooling"):
        step = budgets.step(store, recipe)
        extension = pool_steps.extend(store, step, dry_run=dry_run)
    remark(extension, *step.remarks)
    if extension.step_id and (extension.pairs_new or extension.growth):
        remark(f"If this was a mistake: `workbench pool --withdraw {extension.step_id}`.")


def _manage_steps(withdraw: int | None, restore: int | None, why: bool, output_format: str) -> None:
    from workbench.campaign.pool import pool_steps, refitting

    store = open_campaign()
    for step_id, withdrawn in ((withdraw, True), (restore, False)):
        if step_id is not None:
            remark(refitting.withdraw_or_restore(store, step_id, withdrawn))
    print_table(pool_steps.reasons(store) if why else pool_steps.steps(store), output_format)
