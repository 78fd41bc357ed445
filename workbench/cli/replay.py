import click

from workbench.answers.replays import answer
from workbench.cli.help import command
from workbench.cli.options import (
    answer_options,
    qrels_file_option,
    read_options,
    required_runs_argument,
    teams_option,
)
from workbench.cli.output import print_answer, progress, remark, write_output
from workbench.cli.request_options import request_options
from workbench.formats.io.options import ReadOptions
from workbench.formats.pairs.pools import format_pool
from workbench.usecases import replays
from workbench.usecases.file_source import FileSource


@command(everyday="--qrels --budget --strategy")
@required_runs_argument
@qrels_file_option("The known grades.", required=True)
@request_options(replays.ReplayRequest, "request")
@click.option("--trace", metavar="FILE", help="Write topic<TAB>document lines in the order judged.")
@teams_option
@read_options(runs=True, grades=True)
@answer_options
def replay(
    run_paths: tuple[str, ...],
    qrels_file: str,
    teams_file: str | None,
    options: ReadOptions,
    request: replays.ReplayRequest,
    trace: str | None,
) -> None:
    """Play a pooling strategy against known grades, and show what each budget would have bought.

    The strategy learns a grade only by spending a judgment on it. A pair that the qrels lack is
    judged not relevant.
    """
    if request.fairness and trace:
        raise click.UsageError("--fairness plays many replays, so it has no one --trace")
    files = FileSource(run_paths, qrels_file, teams_file or None, options)
    with progress(f"Replaying {request.strategy}"):
        played = replays.replay(files, request)
    if trace:
        write_output(format_pool(played.trace), trace)
    if trace != "-":
        print_answer(played.table, answer)
    remark(*played.remarks)
