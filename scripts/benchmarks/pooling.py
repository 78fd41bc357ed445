"""The pooling strategies by the yardstick of docs/pooling.md."""

import time
from pathlib import Path
from statistics import fmean

from workbench.analysis.replay.cost import FULL_BUDGET, JudgmentsNeeded, cost, drops_when_left_out
from workbench.analysis.replay.replayer import Replayer
from workbench.cli.output import print_table
from workbench.formats.io.options import ReadOptions
from workbench.pooling.registry import STRATEGIES
from workbench.tables import Cell, Table
from workbench.usecases.file_source import FileSource

# Each campaign, with the lowest grade that its organisers count as relevant.
CAMPAIGNS = {"dl19-passage": 2, "robust03": 1, "covid-round1": 1, "clef-ehealth2016": 1}
TIMED = "covid-round1"
FAIRNESS_BUDGETS = (50, 100)

Campaign = tuple[Replayer, dict[str, list[str]]]


def main(data: Path) -> None:
    started, cpu_started = time.perf_counter(), time.process_time()
    read(data, TIMED)[0].play(STRATEGIES["learned"], FULL_BUDGET)
    took = (
        f"{time.perf_counter() - started:.1f} s, {time.process_time() - cpu_started:.1f} s of CPU"
    )
    print(f"Reading {TIMED} and replaying learned to {FULL_BUDGET} a topic: {took}")

    campaigns = {name: read(data, name) for name in CAMPAIGNS}
    print("\nJudgments a topic, ranking / found")
    print_table(costs(campaigns))
    print("\nA left-out team's worst drop in rank, mean over teams")
    print_table(fairness(campaigns))


def read(data: Path, name: str) -> Campaign:
    folder = data / "campaigns" / name
    files = folder / "runs", folder / "qrels.txt", folder / "teams.tsv"
    return FileSource(*files, ReadOptions(order="score")).replayer(CAMPAIGNS[name])


def costs(campaigns: dict[str, Campaign]) -> Table:
    needs = {
        name: [
            JudgmentsNeeded.of(replayer.play(kind, FULL_BUDGET))
            for replayer, _ in campaigns.values()
        ]
        for name, kind in STRATEGIES.items()
    }
    rows: list[list[Cell]] = [
        [name, *(f"{ranking} / {found}" for ranking, found in each), cost(each, needs["depth"])]
        for name, each in needs.items()
    ]
    return Table(["strategy", *campaigns, "cost"], rows)


def fairness(campaigns: dict[str, Campaign]) -> Table:
    rows: list[list[Cell]] = []
    for name in ("depth", "learned"):
        drops = [
            drops_when_left_out(replayer, STRATEGIES[name], teams, FAIRNESS_BUDGETS).values()
            for replayer, teams in campaigns.values()
        ]
        for place, budget in enumerate(FAIRNESS_BUDGETS):
            rows.append([name, budget, *(fmean(team[place] for team in each) for each in drops)])
    return Table(["strategy", "budget", *campaigns], rows)
