"""From a request to the pairs that it pools, for files and campaigns alike."""

from collections import Counter
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from workbench.messages import Message, counted
from workbench.pooling.candidates import Candidates
from workbench.pooling.depth import depth_pool
from workbench.pooling.recipe import Recipe
from workbench.pooling.sample import SAMPLE, Stratum
from workbench.pooling.strategy import Pooled, Strategy
from workbench.rankings import Run


class Pick(NamedTuple):
    """Documents chosen for one topic, for one reason."""

    topic_id: str
    documents: Sequence[str]
    reason: str
    tier: int = 0  # lower tiers are judged first
    stratum: int | None = None
    probability: float | None = None
    undrawn: Sequence[str] = ()  # the rest of a sample's stratum


class Reserve(NamedTuple):
    """What a strategy would pick in one topic if no more grades came."""

    topic_id: str
    goal: int  # the topic's pool size once the budget is spent
    choices: Sequence[tuple[str, str]]  # document and reason, best first


class PoolState(NamedTuple):
    """What a strategy may see: the pairs that are pooled or judged, and their grades."""

    grades: Pooled
    sizes: Mapping[str, int] = {}  # by topic, the pairs that count against the budget
    relevant_from: int = 1


class Selection(NamedTuple):
    picks: Sequence[Pick]
    remarks: Sequence[str] = ()
    results_in: int | None = None
    reserves: Sequence[Reserve] = ()  # an adaptive strategy's picks, in its order
    reach: int = 0  # how far down the runs a sample's candidates go


def select(
    recipe: Recipe,
    tops: Iterable[Iterable[Run]],
    groups: Callable[[], Iterable[Candidates]],
    state: Callable[[Iterable[str]], PoolState],
) -> Selection:
    """A depth pool reads `tops`, and any other the `groups`. Both go by groups of topics."""
    picks: list[Pick] = []
    if recipe.strategy == SAMPLE:
        sample = recipe.draw(groups())
        picks += map(_stratum_pick, sample.strata)
        return Selection(picks, sample.remarks, reach=sample.candidates)
    if not recipe.budget:
        reason, results_in = depth_reason(recipe.depth), 0
        for pool in (depth_pool(runs, recipe.depth) for runs in tops):
            picks += (Pick(topic_id, ids, reason) for topic_id, ids in pool.documents.items())
            results_in += pool.results_in
        return Selection(picks, results_in=results_in)
    chosen, counts = [], Counter[str]()
    for candidates in groups():
        known = state(candidates.topics)
        strategy = recipe.set_up(candidates, known.relevant_from)
        found = choose(strategy, recipe.budget, known, candidates.topics)
        picks += (pick for one in found for pick in as_picks(one.topic_id, one.choices))
        chosen += found if strategy.adaptive else []
        counts.update(_budget_counts(recipe, candidates, known))
    return Selection(picks, _budget_remarks(recipe, counts), reserves=chosen)


def choose(
    strategy: Strategy,
    budget: int,
    state: PoolState,
    topic_ids: Iterable[str],
    hidden: Container[str] = (),
) -> list[Reserve]:
    """All that is left of the budget in each of these topics, by the grades so far."""
    sizes = {topic_id: state.sizes.get(topic_id, 0) for topic_id in topic_ids}
    wanted = {topic_id: budget - size for topic_id, size in sizes.items()}
    seen = {topic_id: one for topic_id, one in state.grades.items() if topic_id not in hidden}
    reasons = {"depth": depth_reason(strategy.depth), strategy.name: f"chosen by {strategy.name}"}
    return [
        Reserve(
            topic_id,
            min(budget, sizes[topic_id] + len(picks)),
            [(pick.document, reasons[pick.reason]) for pick in picks],
        )
        for topic_id, picks in strategy.choose(wanted, seen).items()
    ]


def depth_reason(depth: int) -> str:
    return f"in a run's top {depth}"


def as_picks(topic_id: str, choices: Sequence[tuple[str, str]], first_tier: int = 0) -> list[Pick]:
    """One pick for each reason, to be judged in that order."""
    return [
        Pick(topic_id, [doc_id for doc_id, _ in alike], reason, tier)
        for tier, (reason, alike) in enumerate(groupby(choices, itemgetter(1)), first_tier)
    ]


def _stratum_pick(stratum: Stratum) -> Pick:
    # All strata share a tier, so that assessors meet them mixed and cannot tell which is which.
    how = f"with probability {stratum.probability:.3g}" if stratum.undrawn else "whole"
    reason = f"sample, stratum {stratum.number}, drawn {how}"
    design = stratum.number, stratum.probability, stratum.undrawn
    return Pick(stratum.topic, stratum.drawn, reason, 0, *design)


def _budget_counts(recipe: Recipe, candidates: Candidates, state: PoolState) -> dict[str, int]:
    topics, budget = candidates.topics, recipe.budget
    return {
        "all": len(topics),
        "cut": sum(int((one.best_rank <= recipe.depth).sum()) > budget for one in topics.values()),
        "short": sum(len(one) < budget for one in topics.values()),
        "full": sum(state.sizes.get(topic_id, 0) >= budget for topic_id in topics),
    }


def _budget_remarks(recipe: Recipe, counts: Counter[str]) -> list[str]:
    remarks: list[str] = []
    if cut := counts["cut"]:
        text = "The budget is too small for every run's top {depth} in {cut:,} of {all:,} topics."
        remarks.append(Message(text, depth=recipe.depth, cut=cut, all=counts["all"]))
    if short := counts["short"]:
        text = (
            "The runs' top {reach} hold fewer pairs than the budget in {short:,} of {all:,} topics."
        )
        remarks.append(Message(text, reach=recipe.reach, short=short, all=counts["all"]))
    if full := counts["full"]:
        text = "The budget counts the pairs already pooled, and is spent in {topics}."
        remarks.append(Message(text, topics=counted(full, "topic")))
    return remarks
