import click

from workbench.cli.options import (
    POSITIVE,
    db_option,
    format_option,
    open_campaign,
    overlap_option,
    plot_option,
    read_options,
    runs_argument,
)
from workbench.cli.output import print_table, progress, write_output
from workbench.cli.pool_sources import Sources, source_options
from workbench.formats.io.options import ReadOptions
from workbench.pooling.candidates import Candidates
from workbench.pooling.plan import ASSUMED_SECONDS, USUAL_DEPTHS, Pace, Question, Work, make_plan


@click.command()
@runs_argument
@click.option(
    "--depth",
    "depths",
    type=POSITIVE,
    multiple=True,
    metavar="K",
    help="Show this depth; may be repeated.  [default: a dozen from 1 to 100]",
)
@click.option("--hours", type=float, metavar="H", help="Find the deepest pool within H hours.")
@click.option("--judgments", type=int, metavar="N", help="Or within N judgments in all.")
@click.option(
    "--seconds",
    type=float,
    metavar="S",
    help=f"For each judgment.  [default: as timed in the campaign, else {ASSUMED_SECONDS:g}]",
)
@overlap_option
@source_options
@click.option("--with-judged", is_flag=True, help="Count the work of pairs judged already.")
@plot_option("Draw the hours at each depth.")
@read_options(runs=True)
@format_option
@db_option
def plan(
    run_paths: tuple[str, ...],
    depths: tuple[int, ...],
    hours: float | None,
    judgments: int | None,
    seconds: float | None,
    overlap: int | None,
    per_team: int | None,
    teams_file: str | None,
    qrels_file: str | None,
    with_judged: bool,
    plot: str | None,
    options: ReadOptions,
    output_format: str,
) -> None:
    """Show the pool's size and the hours of judging at each depth. Nothing is changed.

    Given run files, plan for those alone. Otherwise plan for the campaign, leaving out the
    pairs that it has judged.
    """
    sources = Sources(run_paths, per_team, teams_file, qrels_file, options)
    sources.check()
    question = Question(depths or USUAL_DEPTHS, hours, judgments)
    with progress("Merging runs"):
        if run_paths:
            judged = {} if with_judged else sources.judged()
            made = make_plan(
                lambda depth: Candidates.of(sources.tops(depth), depth),
                {topic: Work.finished(documents) for topic, documents in judged.items()},
                question,
                Pace(overlap=overlap or 1).unless_given(seconds),
            )
        else:
            from workbench.campaign.pool import planning

            store = open_campaign()
            pace = planning.pace(store, overlap).unless_given(seconds)
            made = planning.plan(store, question, pace, per_team, with_judged)
    if plot:
        write_output(made.chart(), plot)
    print_table(made.as_table(), output_format)
