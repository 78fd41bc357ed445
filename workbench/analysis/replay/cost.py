"""What a strategy costs, and whether it is fair to a team that had no part in the pool."""

from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean, geometric_mean
from typing import NamedTuple

import numpy as np

from workbench.analysis.replay.replayer import Replay, Replayer
from workbench.arrays import Indices, Mask
from workbench.messages import Message
from workbench.pooling.strategy import Strategy
from workbench.tables import Table
from workbench.tracking import reporting_to, tracked

STEP = 5
FULL_BUDGET = 300
ENOUGH_TAU = 0.95
ENOUGH_FOUND = 0.7

_ROUND_BUDGETS = (5, 10, 20, 30, 50, 75, 100, 150, 200, 300, 500, 1000, 2000, 5000)


class JudgmentsNeeded(NamedTuple):
    """The judgments a topic that each goal takes, or a step past the budget if it is missed."""

    ranking: int  # to keep tau high enough from then on
    found: int  # to find enough of the relevant candidates

    @classmethod
    def of(cls, replay: Replay, budget: int = FULL_BUDGET) -> "JudgmentsNeeded":
        budgets = [*range(STEP, budget, STEP), budget]
        ranking = never = budget + STEP
        for each in reversed(budgets):
            if round(replay.tau(each) or 0, 12) < ENOUGH_TAU:
                break
            ranking = each
        enough = (each for each in budgets if (replay.share_found(each) or 0) >= ENOUGH_FOUND)
        return cls(ranking, next(enough, never))


def cost(needs: Iterable[JudgmentsNeeded], baseline: Iterable[JudgmentsNeeded]) -> float:
    """The geometric mean of a strategy's needs over the baseline's, campaign by campaign."""
    return geometric_mean(np.ravel(list(needs)) / np.ravel(list(baseline)))


def progress_table(replay: Replay, budget: int) -> Table:
    budget = min(budget, max(replay.lengths))
    budgets = [*(each for each in _ROUND_BUDGETS if each < budget), budget]
    figures = (replay.judgments, replay.found, replay.share_found, replay.tau)
    rows = [[each, *(figure(each) for figure in figures)] for each in budgets]
    needs, relevant = JudgmentsNeeded.of(replay, budget), int(replay.replayer.relevant.sum())
    ranking, found = (
        Message(
            "from {n} judgments a topic" if need <= budget else "not within this budget", n=need
        )
        for need in needs
    )
    truth = (
        "The truth is every candidate judged: {relevant:,} are relevant. "
        "Tau compares the runs' order by mean AP with the truth's."
    )
    enough = "Tau stays at {tau} or more: {ranking}. {share:.0%} found: {found}."
    notes = [
        Message(truth, relevant=relevant),
        Message(enough, tau=ENOUGH_TAU, ranking=ranking, share=ENOUGH_FOUND, found=found),
    ]
    return Table(["budget", "judgments", "relevant", "share_found", "tau"], rows, notes)


def worst_drop(ranks: Indices, reference: Indices, members: Mask) -> int:
    """The most places that one of a team's runs has lost; 0 if none has lost any."""
    return int((ranks - reference)[members].max(initial=0))


def drops_when_left_out(
    replayer: Replayer,
    kind: type[Strategy],
    teams: Mapping[str, Sequence[str]],
    budgets: Sequence[int],
    *,
    depth: int = 0,
) -> dict[str, list[int]]:
    """For each team and budget, its worst drop in a replay without its runs."""
    with_all = replayer.play(kind, max(budgets), depth=depth)
    drops: dict[str, list[int]] = {}
    for team, names in tracked(list(teams.items())):
        with reporting_to(lambda _: None):  # the bar counts teams
            without = replayer.play(kind, max(budgets), depth=depth, without=names)
        members = replayer.among(names)
        drops[team] = [worst_drop(without.ranks(b), with_all.ranks(b), members) for b in budgets]
    return drops


def fairness_table(drops: Mapping[str, Sequence[int]], budget: int) -> Table:
    """`drops` are those of `drops_when_left_out` at this one budget."""
    rows = [(team, drop) for team, (drop,) in sorted(drops.items())]
    note = Message(
        "The most places that a team's run loses when the team is left out. "
        "Mean: {mean:.2f} at {budget}.",
        mean=fmean(drop for _, drop in rows),
        budget=budget,
    )
    return Table(["team", f"worst_drop_at_{budget}"], rows, [note])


def most_underrated(replay: Replay, teams: Mapping[str, Sequence[str]], budget: int) -> str:
    """A sentence on the team that this pool treats worst."""
    ranks, replayer = replay.ranks(budget), replay.replayer
    drops = {
        team: worst_drop(ranks, replayer.true_ranks, replayer.among(names))
        for team, names in sorted(teams.items())
    }
    team = max(drops, key=drops.__getitem__)
    if not drops[team]:
        return Message("No team has a run ranked below its true rank.")
    text = "The largest fall from a true rank is {places}, by a run of {team}."
    return Message(text, places=drops[team], team=team)
