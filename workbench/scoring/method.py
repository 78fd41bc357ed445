"""How to score, and what stands in for all the relevant documents, which nobody knows."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import TypeVar

from workbench.errors import WorkbenchError
from workbench.messages import first_few
from workbench.rankings import Qrels, Run
from workbench.records import Pair
from workbench.scoring.evaluation import Evaluation
from workbench.scoring.graded import Graded
from workbench.scoring.join import Join

CONSENSUS_DEPTH = 10
Pairs = TypeVar("Pairs", Run, Qrels)


@dataclass(frozen=True)
class Method:
    relevant_from: int | None = None  # None for the campaign's own, or else 1
    version: int = 10  # of trec_eval
    reference: tuple[str, ...] = ()  # for relative recall: the runs whose finds it divides by
    consensus: int | None = None  # before judging: how many teams must agree on a document
    depth: int | None = None  # how far down the reference runs, or the teams' runs, are read
    without: Qrels | None = None  # pairs to take out of runs and qrels before scoring

    def __post_init__(self) -> None:
        if self.version not in (9, 10):
            raise WorkbenchError(
                "there is no trec_eval {version} to follow; choose 9 or 10", version=self.version
            )
        for name in ("relevant_from", "consensus", "depth"):
            if (value := getattr(self, name)) is not None and not 1 <= value < 2**62:
                raise WorkbenchError(
                    "{replace} cannot be {value}; give 1 or more",
                    replace=name.replace("_", " "),
                    value=value,
                )
        if self.consensus and (self.reference or self.relevant_from):
            raise WorkbenchError(
                "a consensus takes the place of grades; leave out reference and relevant from"
            )
        if self.depth and not (self.reference or self.consensus):
            raise WorkbenchError("a depth applies to a reference or a consensus; give one of them")

    def remaining(self, pairs: Pairs) -> Pairs:
        return pairs if self.without is None else pairs.where(self.without.find(pairs) < 0)

    def prepare(self, run: Run) -> Run:
        """The run as it is to be scored."""
        run = self.remaining(run)
        return run.in_single_precision() if self.version == 9 else run


def judged(join: Join, qrels: Qrels, method: Method, reference: Join | None = None) -> Evaluation:
    """`reference` holds the reference runs, if they are not all among those joined."""
    graded = Graded(
        join, qrels.grades, method.relevant_from or 1, method.version, strata=qrels.strata
    )
    if not method.reference:
        return Evaluation(graded)
    reference = reference or join.select(method.reference)
    found = (reference.top(method.depth) if method.depth else reference).retrieved()
    graded = replace(graded, reference=found)
    within = f" in the top {method.depth}" if method.depth else ""
    denominator = (
        "Recall is relative: it counts only the relevant documents found"
        f"{within} by {first_few(sorted(reference.runs))}."
    )
    if empty := int((graded.per_topic(graded.counts_for_recall) == 0).sum()):
        denominator += f" It is zero where there are none, as on {empty:,} of the topics."
    return Evaluation(graded, denominator)


def consensus_qrels(runs: Iterable[Run], teams: Mapping[str, str], method: Method) -> Qrels:
    """The pairs that enough teams rank highly, as if relevant. `teams` is by run name."""
    least, depth = method.consensus or 1, method.depth or CONSENSUS_DEPTH
    by_team: defaultdict[str, set[Pair]] = defaultdict(set)
    for run in runs:
        by_team[teams.get(run.name, run.name)].update(run.top(depth).pairs())
    votes = Counter(pair for pairs in by_team.values() for pair in pairs)
    agreed: defaultdict[str, dict[str, int]] = defaultdict(dict)
    for topic, document in sorted(pair for pair, count in votes.items() if count >= least):
        agreed[topic][document] = 1
    if not agreed:
        raise WorkbenchError(
            "no document is in the top {depth} of {least} teams (there are {count}); ask for "
            "fewer teams or a greater depth",
            depth=depth,
            least=least,
            count=len(by_team),
        )
    return Qrels.from_dict(agreed)


def estimated(join: Join, consensus: Qrels, method: Method) -> Evaluation:
    denominator = (
        "These are unjudged estimates: a document counts as relevant if at least "
        f"{method.consensus} of the teams put it in their top {method.depth or CONSENSUS_DEPTH}. "
        "That favours runs which resemble the others."
    )
    graded = Graded(join, consensus.grades, version=method.version)
    return Evaluation(graded, denominator, is_estimate=True)
