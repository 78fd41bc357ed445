"""Where further judgments are most likely to find what the pool missed."""

import math
from collections.abc import Iterable, Sequence
from heapq import nsmallest
from itertools import chain
from typing import NamedTuple

from workbench.pooling.candidates import DEFAULT_CANDIDATES, Candidates, topic_groups
from workbench.pooling.learned import Learned
from workbench.pooling.strategy import Pooled
from workbench.pooling.tops import Top, candidates_in

NEXT = 500
# A topic's chances err together, so no topic may have more than this many even shares.
MOST_SHARES = 3
# Half of what a strategy takes, since a page waits for the fit and shares its memory.
_RESULTS_IN_A_GROUP = 250_000


class Suggestion(NamedTuple):
    topic: str
    document: str
    chance: float  # of being relevant


class Offer(NamedTuple):
    """In the order in which they are taken."""

    is_beyond_share: bool
    doubt: float  # the chance, negated
    topic: str
    document: str


def offers(
    candidates: Candidates, pooled: Pooled, relevant_from: int, count: int, topic_count: int
) -> list[Offer]:
    """The likeliest candidates outside the pool, from those of these topics that have grades.

    `topic_count` counts the graded topics that share the judgments, here and in other groups.
    """
    learned = Learned(candidates, relevant_from=relevant_from)
    states = {topic: learned.state(topic, pooled) for topic in candidates.topics}
    states = {topic: state for topic, state in states.items() if state.judged.any()}
    if not states:
        return []
    most = math.ceil(MOST_SHARES * count / topic_count)
    found = (
        Offer(turn >= most, -float(chances[at]), topic, candidates.topics[topic].documents[at])
        for topic, chances in learned.chances.given(states).items()
        for turn, at in enumerate(states[topic].best(chances, count).tolist())
    )
    return nsmallest(count, found)


def best_of(groups: Iterable[Iterable[Offer]], count: int) -> list[Suggestion]:
    best = nsmallest(count, chain.from_iterable(groups))
    return [Suggestion(topic, document, -doubt) for _, doubt, topic, document in best]


def groups_of(topic_ids: Iterable[str], run_count: int) -> list[Sequence[str]]:
    return topic_groups(topic_ids, run_count, DEFAULT_CANDIDATES, _RESULTS_IN_A_GROUP)


def best_next(
    tops: Sequence[Top], pooled: Pooled, relevant_from: int, count: int = NEXT
) -> list[Suggestion]:
    """For runs from files. `pooled` has the topics of the qrels."""
    groups = candidates_in(tops, groups_of(pooled, len(tops)))
    return best_of(
        (offers(one, pooled, relevant_from, count, len(pooled)) for one in groups), count
    )
