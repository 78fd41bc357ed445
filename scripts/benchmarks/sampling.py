"""The figures of docs/audit.md, from campaigns whose grades are known."""

import math
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from workbench.analysis.audit.figures import Audit, AuditRequest
from workbench.analysis.audit.next_judgments import NEXT, best_next
from workbench.analysis.estimates import Estimate, Estimates
from workbench.analysis.replay.replayer import Replayer
from workbench.analysis.replay.sample_replay import SampleReplayer, judge
from workbench.arrays import Values
from workbench.cli.output import print_table
from workbench.pooling.candidates import Candidates
from workbench.pooling.depth import depth_pool
from workbench.pooling.published import Depth
from workbench.rankings import Qrels
from workbench.records import Pair
from workbench.scoring.graded import Graded
from workbench.scoring.join import Join
from workbench.tables import Cell, Table

from .pooling import CAMPAIGNS, Campaign, read

REPLAYS = 200
BUDGET = 100
WHOLE = 5
AUDITED_DEPTHS = (1, 3, 5, 10)

Rows = list[list[Cell]]


def main(data: Path) -> None:
    campaigns = {name: read(data, name) for name in CAMPAIGNS}
    print(f"{REPLAYS} samples of {BUDGET} judgments a topic, with depth {WHOLE} judged whole")
    columns = ["estimate", "covered", "worst_run", "half_width", "error", "depth_pool_error"]
    rows = [[name, *row] for name, (one, _) in campaigns.items() for row in sampling(one, REPLAYS)]
    print_table(Table(["campaign", *columns], rows))

    print(f"\nAudits of depth pools, and the relevant documents in the next {NEXT} judgments")
    columns = [
        "depth",
        "found",
        "bound",
        "known_missed",
        "topics_over",
        "next",
        "expected",
        "deeper",
    ]
    rows = [
        [name, *audit(one, depth)] for name, one in campaigns.items() for depth in AUDITED_DEPTHS
    ]
    print_table(Table(["campaign", *columns], rows))


def sampling(replayer: Replayer, replays: int) -> Rows:
    """Errors are root mean squares over runs and replays."""
    sampler = SampleReplayer(replayer)
    drawn = [
        _named(sampler.estimates(sampler.draw(BUDGET, WHOLE, seed))) for seed in range(replays)
    ]
    pooled = _by_depth_pool(replayer)
    rows: Rows = []
    for name, (truth, _, _) in _named(sampler.truth).items():
        value, low, high = np.array([one[name] for one in drawn]).transpose(1, 0, 2)
        covered = (low - 1e-9 <= truth) & (truth <= high + 1e-9)
        figures = [covered.mean(), covered.mean(axis=0).min(), (high - low).mean() / 2]
        errors = [np.sqrt(np.mean((each - truth) ** 2)) for each in (value, pooled[name])]
        rows.append([name, *map(float, figures + errors)])
    return rows


def _named(found: Estimates) -> dict[str, Estimate]:
    named = {"relevant": found.relevant}
    for one in found.cutoffs:
        named |= {f"P@{one.cutoff}": one.precision, f"SummedR@{one.cutoff}": one.recall}
    return named


def _by_depth_pool(replayer: Replayer) -> dict[str, Values]:
    """The same figures from a depth pool of the same cost."""
    judged = Qrels.from_dict(judge(replayer, replayer.play(Depth, BUDGET).trace))
    graded = Graded(Join.of(replayer.runs, judged), judged.grades, replayer.relevant_from)
    relevant = graded.all_relevant.sum(dtype=np.float64, keepdims=True)
    figures = {"relevant": relevant}
    for cutoff in (10, replayer.depth):
        found = graded.top(cutoff).found
        figures[f"P@{cutoff}"] = found.mean(axis=1) / cutoff
        figures[f"SummedR@{cutoff}"] = found.sum(axis=1) / relevant
    return figures


def audit(campaign: Campaign, depth: int) -> list[Cell]:
    """Pool to `depth`, and hold the audit of that against the campaign's full qrels."""
    replayer, members = campaign
    level, candidates = replayer.relevant_from, Candidates.of(replayer.runs)
    grades = judge(replayer, depth_pool(replayer.runs, depth).pairs())
    shallow = Qrels.from_dict(grades)
    found = Audit.of(
        lambda: [Graded(Join.of(replayer.runs, shallow), shallow.grades, level)],
        dict(sorted((run, team) for team, runs in members.items() for run in runs)),
        lambda: best_next(replayer.tops, grades, level),
        AuditRequest(),
    )

    def relevant_among(pairs: Iterable[Pair]) -> int:
        return sum(replayer.grade(*pair) >= level for pair in pairs)

    missed = [
        sum(grade >= level for grade in replayer.grades[one.topic].values()) - one.relevant
        for one in found.topics
    ]
    # Rounding up gives the deeper pool a few more judgments than the audit has.
    deeper = Depth(candidates).choose(dict.fromkeys(grades, math.ceil(NEXT / len(grades))), grades)
    return [
        depth,
        found.relevant,
        found.missing,
        sum(missed),
        sum((one.missing or 0) > known for one, known in zip(found.topics, missed, strict=True)),
        relevant_among((one.topic, one.document) for one in found.suggestions),
        round(sum(one.chance for one in found.suggestions)),
        relevant_among((topic, pick.document) for topic in deeper for pick in deeper[topic]),
    ]
