"""Two more stand-ins for "all the relevant documents", beside the judged pool."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace

from workbench.errors import WorkbenchError
from workbench.rankings import Qrels, Run
from workbench.records import Pair
from workbench.scoring.evaluation import Evaluation, some
from workbench.scoring.graded import Graded
from workbench.scoring.join import Join


def relative_to(evaluation: Evaluation, reference: Join, depth: int | None = None) -> Evaluation:
    """Recall counts only the relevant documents that the reference runs found."""
    found = (reference.top(depth) if depth else reference).retrieved()
    graded = replace(evaluation.graded, reference=found)
    within = f" in the top {depth}" if depth else ""
    denominator = (
        "Recall is relative: it counts only the relevant documents found"
        f"{within} by {some(sorted(reference.runs))}."
    )
    if empty := int((graded.per_topic(graded.counts_for_recall) == 0).sum()):
        denominator += f" It is zero where there are none, as on {empty:,} of the topics."
    return replace(evaluation, graded=graded, denominator=denominator)


def consensus_qrels(runs: Iterable[Run], teams: Mapping[str, str], least: int, depth: int) -> Qrels:
    """The pairs that at least `least` teams put in their top `depth`, as if relevant."""
    by_team: defaultdict[tuple[bool, str], set[Pair]] = defaultdict(set)
    for run in runs:
        by_team[run.name in teams, teams.get(run.name, run.name)].update(run.top(depth).pairs())
    agreed: defaultdict[str, dict[str, int]] = defaultdict(dict)
    votes = Counter(pair for pairs in by_team.values() for pair in pairs)
    for topic, document in sorted(pair for pair, count in votes.items() if count >= least):
        agreed[topic][document] = 1
    if not agreed:
        raise WorkbenchError(
            f"no document is in the top {depth} of {least} teams (there are {len(by_team)}); "
            "ask for fewer teams or a greater depth"
        )
    return Qrels.from_dict(agreed)


def estimated(
    join: Join, consensus: Qrels, least: int, depth: int, version: int = 10
) -> Evaluation:
    denominator = (
        "These are unjudged estimates: a document counts as relevant if at least "
        f"{least} of the teams put it in their top {depth}. They reward runs that are like others."
    )
    return Evaluation(Graded(join, consensus.grades, 1, version), denominator, is_estimate=True)
