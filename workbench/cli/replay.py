from dataclasses import dataclass

from workbench.analysis.replay import cost
from workbench.analysis.replay.sample_replay import SampleReplayer
from workbench.answers import replays
from workbench.cli.help import command
from workbench.cli.options import (
    details_option,
    format_option,
    qrels_file_option,
    read_options,
    required_runs_argument,
    teams_option,
)
from workbench.cli.output import print_answer, progress, remark, write_output
from workbench.cli.request_options import request_options
from workbench.errors import RequestError
from workbench.formats.io.options import ReadOptions
from workbench.formats.pairs.pools import format_pool
from workbench.messages import Message
from workbench.pooling.candidates import DEFAULT_CANDIDATES
from workbench.pooling.registry import STRATEGIES, strategy_named
from workbench.pooling.sample import SAMPLE
from workbench.requests import Count, Request, Seed, option
from workbench.scoring.method import RELEVANT_FROM
from workbench.usecases.file_source import FileSource


@dataclass(frozen=True)
class ReplayRequest(Request):
    strategy: str = option(
        "depth", Message("One of {names}.", names=", ".join([*STRATEGIES, SAMPLE])), "S"
    )
    budget: Count = option(0, "Judgments a topic.  [required]", "N")
    depth: Count = option(0, "Judge every run's top K first.", "K")
    candidates: Count = option(DEFAULT_CANDIDATES, "Cut every run to its top N.", "N")
    seed: Seed = option(0, "For a sample.", "N")
    trace: str = option("", "Write topic<TAB>document lines in the order judged.", "FILE")
    fairness: bool = option(
        False, "Replay without each team in turn, and print how far its runs drop."
    )
    relevant_from: Count = option(1, *RELEVANT_FROM)

    def check(self) -> None:
        if not self.budget:
            raise RequestError("say how many judgments a topic to spend, such as --budget 50")
        if self.fairness and self.trace:
            raise RequestError("--fairness plays many replays, so it has no one --trace")
        if self.strategy != SAMPLE:
            strategy_named(self.strategy)
        elif self.fairness:
            raise RequestError("a sample gives no estimates for runs left out; drop --fairness")


@command(everyday="--qrels --budget --strategy")
@required_runs_argument
@qrels_file_option("The known grades.", required=True)
@request_options(ReplayRequest, "request")
@teams_option
@read_options(runs=True, grades=True)
@details_option
@format_option
def replay(
    run_paths: tuple[str, ...],
    qrels_file: str,
    teams_file: str | None,
    options: ReadOptions,
    request: ReplayRequest,
    output_format: str,
) -> None:
    """Play a pooling strategy against known grades, and show what each budget would have bought.

    The strategy learns a grade only by spending a judgment on it. A pair that the qrels lack is
    judged not relevant.
    """
    budget, depth, kind = request.budget, request.depth, STRATEGIES.get(request.strategy)
    files = FileSource(run_paths, qrels_file, teams_file or None, options)
    replayer, teams = files.replayer(request.relevant_from, max(request.candidates, depth))
    if replayer.other_topics:
        remark(f"Topics left out because the qrels lack them: {len(replayer.other_topics):,}.")
    trace, remarks = [], []
    with progress(f"Replaying {request.strategy}") as advance:
        if kind is None:
            sampler = SampleReplayer(replayer)
            sample = sampler.draw(budget, depth, request.seed)
            trace = [(one.topic, document) for one in sample.strata for document in one.drawn]
            table = sampler.table(sample)
        elif request.fairness:
            drops = cost.drops_when_left_out(
                replayer, kind, teams, [budget], depth=depth, on_progress=advance
            )
            table = cost.fairness_table(drops, budget)
        else:
            played = replayer.play(kind, budget, depth=depth, on_progress=advance)
            trace, table = list(played.trace), cost.progress_table(played, budget)
            remarks = [cost.most_underrated(played, teams, budget)] if teams_file else []
    if request.trace:
        write_output(format_pool(trace), request.trace)
    if request.trace != "-":
        print_answer(table, output_format, replays.answer)
    remark(*replayer.remarks, *remarks)
