import click

from workbench.cli.options import db_option, format_option, open_campaign, read_options
from workbench.cli.output import print_table, remark, write_output
from workbench.formats.options import ReadOptions


@click.command()
@click.argument("run_paths", nargs=-1, metavar="[RUN]...")
@click.option("--depth", type=click.IntRange(min=1), metavar="K", help="Take every run's top K.")
@click.option("--dry-run", is_flag=True, help="Only count.")
@click.option("--steps", is_flag=True, help="List the steps that built the campaign's pool.")
@click.option("--withdraw", type=int, metavar="STEP", help="Take out a step's unjudged pairs.")
@click.option("--restore", type=int, metavar="STEP", help="Put a withdrawn step back.")
@read_options(runs=True)
@format_option
@db_option
def pool(
    run_paths: tuple[str, ...],
    depth: int | None,
    dry_run: bool,
    steps: bool,
    withdraw: int | None,
    restore: int | None,
    options: ReadOptions,
    output_format: str,
) -> None:
    """Merge the top results of runs into a pool that holds each pair once.

    Given run files, print their pool as topic<TAB>document lines. Otherwise extend the
    campaign's pool, which only ever adds pairs.
    """
    if steps or withdraw is not None or restore is not None:
        if run_paths or depth or dry_run:
            raise click.UsageError("--steps, --withdraw and --restore go alone")
        _manage_steps(withdraw, restore, output_format)
    elif depth is None:
        raise click.UsageError("say how deep to pool, such as --depth 10")
    elif run_paths:
        _pool_files(run_paths, depth, dry_run, options)
    else:
        _pool_campaign(depth, dry_run)


def _pool_files(paths: tuple[str, ...], depth: int, dry_run: bool, options: ReadOptions) -> None:
    from operator import methodcaller

    from workbench.formats.pools import format_pool
    from workbench.formats.run_files import map_runs
    from workbench.pooling.depth import depth_pool

    tops = [top for _, top in map_runs(paths, methodcaller("top", depth), options)]
    pooled = depth_pool(tops, depth)
    if not dry_run:
        write_output([format_pool(pooled.pairs())], None)
    remark(f"{pooled.results_in:,} results in, {len(pooled):,} pairs out.")


def _pool_campaign(depth: int, dry_run: bool) -> None:
    from workbench.campaign import pool

    store = open_campaign()
    extension = pool.extend(store, pool.depth_step(store, depth), dry_run=dry_run)
    remark(extension)
    if extension.step_id and extension.pairs_new:
        remark(f"If this was a mistake: `workbench pool --withdraw {extension.step_id}`.")


def _manage_steps(withdraw: int | None, restore: int | None, output_format: str) -> None:
    from workbench.campaign import pool

    store = open_campaign()
    if withdraw is not None:
        remark(
            f"Took {pool.set_withdrawn(store, withdraw, True):,} unjudged pairs out of the pool."
        )
    if restore is not None:
        remark(f"Put {pool.set_withdrawn(store, restore, False):,} pairs back in the pool.")
    print_table(pool.steps(store), output_format)
