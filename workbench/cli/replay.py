import click

from workbench.analysis.replay import cost
from workbench.analysis.replay.files import read_replayer
from workbench.analysis.replay.sample_replay import SampleReplayer
from workbench.cli.options import (
    POSITIVE,
    format_option,
    qrels_file_option,
    read_options,
    relevant_from_option,
    required_runs_argument,
    teams_option,
)
from workbench.cli.output import print_table, progress, remark, write_output
from workbench.formats.io.options import ReadOptions
from workbench.formats.pairs.pools import format_pool
from workbench.pooling.candidates import DEFAULT_CANDIDATES
from workbench.pooling.registry import STRATEGIES, strategy_named
from workbench.pooling.sample import SAMPLE


@click.command()
@required_runs_argument
@qrels_file_option("The known grades.", required=True)
@click.option(
    "--strategy", default="depth", metavar="S", help=f"One of {', '.join([*STRATEGIES, SAMPLE])}."
)
@click.option("--budget", type=POSITIVE, required=True, metavar="N", help="Judgments a topic.")
@click.option("--depth", type=POSITIVE, metavar="K", help="Judge every run's top K first.")
@click.option(
    "--candidates",
    type=POSITIVE,
    default=DEFAULT_CANDIDATES,
    show_default=True,
    metavar="N",
    help="Cut every run to its top N.",
)
@click.option("--seed", type=int, default=0, metavar="N", help="For a sample.")
@click.option("--trace", metavar="FILE", help="Write topic<TAB>document lines in the order judged.")
@click.option(
    "--fairness",
    is_flag=True,
    help="Replay without each team in turn, and print how far its runs drop.",
)
@relevant_from_option
@teams_option
@read_options(runs=True, grades=True)
@format_option
def replay(
    run_paths: tuple[str, ...],
    qrels_file: str,
    strategy: str,
    budget: int,
    depth: int | None,
    candidates: int,
    seed: int,
    trace: str | None,
    fairness: bool,
    relevant_from: int | None,
    teams_file: str | None,
    options: ReadOptions,
    output_format: str,
) -> None:
    """Play a pooling strategy against known grades, and show what each budget would have bought.

    The strategy learns a grade only by spending a judgment on it. A pair that the qrels lack is
    judged not relevant.
    """
    if fairness and trace:
        raise click.UsageError("--fairness plays many replays, so it has no one --trace")
    if fairness and strategy == SAMPLE:
        raise click.UsageError("a sample gives no estimates for runs left out; drop --fairness")
    kind, depth = None if strategy == SAMPLE else strategy_named(strategy), depth or 0
    replayer, teams = read_replayer(
        run_paths,
        qrels_file,
        teams_file,
        relevant_from=relevant_from or 1,
        candidates=max(candidates, depth),
        options=options,
    )
    if replayer.other_topics:
        remark(f"Topics left out because the qrels lack them: {len(replayer.other_topics):,}.")
    if kind is None:
        _replay_sample(SampleReplayer(replayer), budget, depth, seed, trace, output_format)
        return
    if fairness:
        with progress("Leaving each team out") as advance:
            drops = cost.drops_when_left_out(
                replayer, kind, teams, [budget], depth=depth, on_progress=advance
            )
        print_table(cost.fairness_table(drops, [budget]), output_format)
        return
    with progress(f"Replaying {strategy}") as advance:
        played = replayer.play(kind, budget, depth=depth, on_progress=advance)
    if trace:
        write_output(format_pool(played.trace), trace)
    if trace != "-":
        print_table(cost.progress_table(played, budget), output_format)
    if teams_file:
        remark(cost.most_underrated(played, teams, budget))


def _replay_sample(
    sampler: SampleReplayer,
    budget: int,
    depth: int,
    seed: int,
    trace: str | None,
    output_format: str,
) -> None:
    sample = sampler.draw(budget, depth, seed)
    if trace:
        in_turn = ((one.topic, document) for one in sample.strata for document in one.drawn)
        write_output(format_pool(in_turn), trace)
    if trace != "-":
        print_table(sampler.table(sample), output_format)
