"""Where further judgments are most likely to find what the pool missed."""

import math
from typing import NamedTuple

from workbench.pooling.candidates import Candidates
from workbench.pooling.learned import Learned
from workbench.pooling.strategy import Pooled

NEXT = 500
# A topic's chances err together, so no topic may have more than this many even shares.
MOST_SHARES = 3


class Suggestion(NamedTuple):
    topic: str
    document: str
    chance: float  # of being relevant


def best_next(
    candidates: Candidates, pooled: Pooled, relevant_from: int, count: int = NEXT
) -> list[Suggestion]:
    """The likeliest candidates outside the pool, from the topics that have some grades."""
    learned = Learned(candidates, relevant_from=relevant_from)
    states = {topic: learned.state(topic, pooled) for topic in candidates.topics}
    states = {topic: state for topic, state in states.items() if state.judged.any()}
    if not states:
        return []
    most = math.ceil(MOST_SHARES * count / len(states))
    offers = [
        (turn >= most, -float(chances[number]), topic, candidates.topics[topic].documents[number])
        for topic, chances in learned.chances.given(states).items()
        for turn, number in enumerate(states[topic].best(chances, count).tolist())
    ]
    return [Suggestion(topic, doc, -chance) for _, chance, topic, doc in sorted(offers)[:count]]
