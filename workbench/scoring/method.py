"""How to score, and what stands in for all the relevant documents, which nobody knows."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Literal, TypeVar

from workbench.errors import WorkbenchError
from workbench.messages import Message, first_few, joined
from workbench.rankings import Qrels, Run
from workbench.records import Pair
from workbench.requests import Count, Request, option
from workbench.scoring.evaluation import Evaluation
from workbench.scoring.graded import Graded
from workbench.scoring.join import Join
from workbench.scoring.measures import Divisor, Measure
from workbench.scoring.scored import Scored

CONSENSUS_DEPTH = 10
Pairs = TypeVar("Pairs", Run, Qrels)
RELEVANT_FROM = (Message("The lowest grade that counts as relevant."), "G")
TREC_EVAL_VERSION = {
    "help": Message("The version of trec_eval whose arithmetic to follow."),
    "name": "trec_eval",
    "label": Message("the version of trec_eval"),
}


@dataclass(frozen=True)
class Method(Request):
    relevant_from: Count | None = option(None, *RELEVANT_FROM)  # else the campaign's own, or 1
    version: Literal[9, 10] = option(10, **TREC_EVAL_VERSION)
    reference: tuple[str, ...] = option(
        (), "Relative recall: count only the relevant documents that these runs found.", "RUN"
    )
    consensus: Count | None = option(
        None, "An unjudged estimate: count as relevant what at least M teams rank highly.", "M"
    )
    depth: Count | None = option(
        None,
        Message(
            "How far down to read the reference runs [default: to the end] or the runs of a "
            "consensus [default: {depth}].",
            depth=CONSENSUS_DEPTH,
        ),
        "K",
    )
    without: Qrels | None = None  # pairs to take out of runs and qrels before scoring

    def check(self) -> None:
        if self.consensus and (self.reference or self.relevant_from):
            raise WorkbenchError(
                "a consensus takes the place of grades; leave out reference and relevant from"
            )
        if self.depth and not (self.reference or self.consensus):
            raise WorkbenchError("a depth applies to a reference or a consensus; give one of them")

    def remaining(self, pairs: Pairs) -> Pairs:
        return pairs if self.without is None else pairs.where(self.without.find(pairs) < 0)

    @property
    def changes_runs(self) -> bool:
        """Whether `prepare` has anything to do."""
        return self.without is not None or self.version == 9

    def prepare(self, run: Run) -> Run:
        """The run as it is to be scored."""
        run = self.remaining(run)
        return run.in_single_precision() if self.version == 9 else run


def with_grades(join: Join, qrels: Qrels, method: Method, reference: Join | None = None) -> Graded:
    """`reference` holds the reference runs, if they are not all among those joined."""
    graded = Graded(
        join, qrels.grades, method.relevant_from or 1, method.version, strata=qrels.strata
    )
    if not method.reference:
        return graded
    reference = reference or join.select(method.reference)
    found = (reference.top(method.depth) if method.depth else reference).retrieved()
    return replace(graded, reference=found)


def described(scored: Scored, method: Method, reference: Iterable[str] | None = None) -> Evaluation:
    """With what recall divides by. `reference` names those runs, if the method has their files."""
    if method.consensus:
        denominator = Message(
            "These are unjudged estimates: a document counts as relevant if at least {teams} of "
            "the teams put it in their top {depth}. That favours runs which resemble the others.",
            teams=method.consensus,
            depth=method.depth or CONSENSUS_DEPTH,
        )
        return Evaluation(scored, denominator, is_estimate=True)
    if not method.reference:
        return Evaluation(scored)
    text = (
        "Recall is relative: it counts only the relevant documents found in the top {depth} by "
        "{runs}."
        if method.depth
        else "Recall is relative: it counts only the relevant documents found by {runs}."
    )
    names = first_few(sorted(set(reference or method.reference)))
    sentences = [Message(text, depth=method.depth, runs=names)]
    if empty := int((scored.values(Divisor(Measure("SetR")))[0] == 0).sum()):
        text = "It is zero where there are none, as on {count:,} of the topics."
        sentences.append(Message(text, count=empty))
    return Evaluation(scored, joined(sentences))


def agreed_pairs(runs: Iterable[Run], teams: Mapping[str, str], method: Method) -> Qrels:
    """The pairs that enough teams rank highly, as if relevant. `teams` is by run name."""
    least, depth = method.consensus or 1, method.depth or CONSENSUS_DEPTH
    by_team: defaultdict[str, set[Pair]] = defaultdict(set)
    for run in runs:
        by_team[teams.get(run.name, run.name)].update(run.top(depth).pairs())
    votes = Counter(pair for pairs in by_team.values() for pair in pairs)
    agreed: defaultdict[str, dict[str, int]] = defaultdict(dict)
    for topic, document in sorted(pair for pair, count in votes.items() if count >= least):
        agreed[topic][document] = 1
    return Qrels.from_dict(agreed)


def no_consensus(teams: Mapping[str, str], method: Method) -> WorkbenchError:
    return WorkbenchError(
        "no document is in the top {depth} of {least} teams (there are {count}); ask for "
        "fewer teams or a greater depth",
        depth=method.depth or CONSENSUS_DEPTH,
        least=method.consensus,
        count=len(set(teams.values())),
    )
