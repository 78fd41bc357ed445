"""The `learned` strategy: a model of which candidates are relevant, refitted as grades arrive."""

import numpy as np
from numpy.typing import NDArray

from workbench.pooling.strategy import Pooled, Priorities, Strategy, TopicState


class Learned(Strategy):
    name = "learned"
    description = "Learns from every grade which runs to trust, overall and on each topic."
    adaptive = True
    batch = 5

    def learn(self, pooled: Pooled) -> Priorities:
        states = [self.state(topic, pooled) for topic in self.candidates.topics]
        shared = sum((_evidence(state) for state in states), np.zeros(self.candidates.run_count))

        def priorities(state: TopicState) -> NDArray[np.float64]:
            topic = state.candidates
            weights = np.exp(np.tanh(shared / len(states)) + np.tanh(_evidence(state)))
            return topic.sum_by_candidate(weights[topic.run] / np.sqrt(topic.rank))

        return priorities


def _evidence(state: TopicState) -> NDArray[np.float64]:
    topic = state.candidates
    return topic.sum_by_run((2.0 * state.relevant - state.judged)[topic.candidate] / topic.rank)
