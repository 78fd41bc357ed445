"""Playing a pooling strategy against known grades."""

from dataclasses import dataclass
from typing import NamedTuple

from workbench.analysis.replay import cost
from workbench.analysis.replay.sample_replay import SampleReplayer
from workbench.errors import RequestError
from workbench.messages import Message
from workbench.pooling.candidates import DEFAULT_CANDIDATES
from workbench.pooling.registry import STRATEGIES, strategy_named
from workbench.pooling.sample import SAMPLE
from workbench.records import Pair
from workbench.requests import Count, Request, Seed, option
from workbench.scoring.method import RELEVANT_FROM
from workbench.tables import Table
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
    fairness: bool = option(
        False, "Replay without each team in turn, and print how far its runs drop."
    )
    relevant_from: Count = option(1, *RELEVANT_FROM)

    def check(self) -> None:
        if not self.budget:
            raise RequestError("say how many judgments a topic to spend, such as a budget of 50")
        if self.strategy != SAMPLE:
            strategy_named(self.strategy)
        elif self.fairness:
            raise RequestError("a sample gives no estimates for runs left out; leave out fairness")


class Replayed(NamedTuple):
    table: Table
    trace: list[Pair]  # in the order judged
    remarks: list[str]


def replay(files: FileSource, request: ReplayRequest) -> Replayed:
    budget, depth, kind = request.budget, request.depth, STRATEGIES.get(request.strategy)
    replayer, teams = files.replayer(request.relevant_from, max(request.candidates, depth))
    trace: list[Pair] = []
    remarks: list[str] = []
    if count := len(replayer.other_topics):
        remarks.append(
            Message("Topics left out because the qrels lack them: {count:,}.", count=count)
        )
    if kind is None:
        sampler = SampleReplayer(replayer)
        sample = sampler.draw(budget, depth, request.seed)
        trace = [(one.topic, document) for one in sample.strata for document in one.drawn]
        table = sampler.table(sample)
    elif request.fairness:
        drops = cost.drops_when_left_out(replayer, kind, teams, [budget], depth=depth)
        table = cost.fairness_table(drops, budget)
    else:
        played = replayer.play(kind, budget, depth=depth)
        trace, table = list(played.trace), cost.progress_table(played, budget)
        remarks += [cost.most_underrated(played, teams, budget)] if files.teams else []
    return Replayed(table, trace, [*replayer.remarks, *remarks])
