"""The strategies of the literature. Each looks at one topic at a time."""

from abc import abstractmethod
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from workbench.messages import Message
from workbench.pooling.strategy import Pooled, Strategy, TopicState


class TopicByTopic(Strategy):
    def pick(self, wanted: Mapping[str, int], pooled: Pooled) -> dict[str, list[int]]:
        picks = {}
        for topic, count in wanted.items():
            state = self.state(topic, pooled)
            picks[topic] = state.best(self.priorities(state), count).tolist()
        return picks

    @abstractmethod
    def priorities(self, state: TopicState) -> NDArray[np.float64]:
        """A number for each candidate. The highest is judged first."""


class Depth(TopicByTopic):
    name = "depth"
    description = Message(
        "Highest in some run first; among equals, the document that more runs return."
    )

    def priorities(self, state: TopicState) -> NDArray[np.float64]:
        # Ties keep the order of the candidates, which is this strategy's own.
        return np.zeros(len(state.candidates))


class RankBiased(TopicByTopic):
    name = "rbp"
    description = Message(
        "By the weight that rank-biased precision gives the document over all runs."
    )
    persistence = 0.8

    def priorities(self, state: TopicState) -> NDArray[np.float64]:
        topic = state.candidates
        return topic.sum_by_candidate(self.persistence ** (topic.rank - 1.0))


class ReciprocalRank(TopicByTopic):
    name = "rrf"
    description = Message(
        "By reciprocal rank fusion, which favours documents that many runs return."
    )
    offset = 60

    def priorities(self, state: TopicState) -> NDArray[np.float64]:
        topic = state.candidates
        return topic.sum_by_candidate(1 / (self.offset + topic.rank))


class MoveToFront(TopicByTopic):
    name = "mtf"
    description = Message(
        "Goes down the run that has given the fewest irrelevant documents so far."
    )
    adaptive = True

    def priorities(self, state: TopicState) -> NDArray[np.float64]:
        # An ungraded document counts as a miss, so picks made ahead are spread over the runs.
        topic = state.candidates
        miss = ~state.relevant[topic.candidate]
        return _by_best_result(state, -topic.sum_above(miss.astype(np.float64)))


class MaxMean(TopicByTopic):
    name = "maxmean"
    description = Message("Goes down the run whose judged documents have most often been relevant.")
    adaptive = True

    def priorities(self, state: TopicState) -> NDArray[np.float64]:
        topic = state.candidates
        relevant = topic.sum_by_run(state.relevant[topic.candidate])
        judged = topic.sum_by_run(state.judged[topic.candidate])
        means = np.unique((1 + relevant) / (2 + judged), return_inverse=True)[1]
        return _by_best_result(state, means[topic.run] - topic.rank / (topic.rank.max() + 1))


class Hedge(TopicByTopic):
    name = "hedge"
    description = Message("By a vote of the runs, in which each grade changes every run's weight.")
    adaptive = True
    decay = 0.1

    def priorities(self, state: TopicState) -> NDArray[np.float64]:
        topic = state.candidates
        size = max(len(topic), 2)
        vote = np.log(size / topic.rank) / np.log(size)
        harm = state.judged - 2.0 * state.relevant
        loss = topic.sum_by_run(harm[topic.candidate] * vote / 2)[topic.run]
        # Weights are relative to the best run that has something left, so they cannot all vanish.
        least = loss.min(where=~state.pooled[topic.candidate], initial=loss.max())
        return topic.sum_by_candidate(self.decay ** np.maximum(loss - least, 0) * vote)


def _by_best_result(state: TopicState, values: NDArray[np.float64]) -> NDArray[np.float64]:
    """For each candidate, the highest value among its results."""
    best = np.full(len(state.candidates), -np.inf)
    np.maximum.at(best, state.candidates.candidate, values)
    return best
