"""The chance that each candidate is relevant, from its ranks and the grades so far."""

from collections import Counter
from collections.abc import Mapping
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from workbench.arrays import Values
from workbench.pooling.candidates import Candidates, TopicCandidates
from workbench.pooling.regression import Examples, fit, logistic
from workbench.pooling.strategy import TopicState

# Standard deviations of the weights before any grade is seen. docs/strategies.md has the method.
SHARED_RUN_SPREAD = 3.9  # of all runs together, so that it suits any number of runs
OWN_RUN_SPREAD = 1.6
OWN_TRAIT_SPREADS = np.array([0.8, 0.3, 0.3])  # of the first traits; the others are only shared
GRADE_EFFECT = 0.5

_RANK_SCALES = (3, 10, 30)


class TopicFeatures:
    """A run's vote for a document falls with the logarithm of its rank. Traits sum the votes up."""

    def __init__(self, topic: TopicCandidates, depth: int, topics_with: Mapping[str, int]) -> None:
        def vote(rank: NDArray[np.int32]) -> Values:
            return np.asarray(1 - np.log(rank) / np.log(5 * depth))

        self.topic = topic
        self.votes = vote(topic.rank)
        self.length = np.sqrt(topic.sum_by_candidate(self.votes**2))
        fusion = 2 + np.log(topic.sum_by_candidate(self.votes) / topic.run_count)
        traits = [
            np.full(len(topic), 2),
            fusion,
            vote(topic.best_rank),
            *(2 * np.exp(-topic.best_rank / scale) for scale in _RANK_SCALES),
            np.log([topics_with[document] for document in topic.documents]),
        ]
        self.traits = np.column_stack(traits).astype(np.float32)
        self.offset = fusion - 1
        self.shared_spread = SHARED_RUN_SPREAD / np.sqrt(topic.run_count)

    def examples(self, state: TopicState, relevant_from: int) -> Examples:
        judged = np.flatnonzero(state.judged)
        votes, traits = self.topic.by_run(judged, self.votes), self.traits[judged]
        # At unit length, a topic's weights say which runs agree on a document, not how many.
        pattern = votes * (OWN_RUN_SPREAD / self.length[judged, None])
        grade = state.grades[judged] / relevant_from
        return Examples(
            shared=np.hstack([traits, votes * self.shared_spread]),
            own=np.hstack([traits[:, : len(OWN_TRAIT_SPREADS)] * OWN_TRAIT_SPREADS, pattern]),
            offset=self.offset[judged],
            target=np.where(grade >= 1, 1, GRADE_EFFECT * grade),
            importance=1 + GRADE_EFFECT * np.clip(grade - 1, 0, 2),
        )

    def log_odds(self, shared: Values, own: Values | None) -> Values:
        """Of every candidate, without writing out a table of candidates by runs."""
        traits, own_traits = self.traits.shape[1], len(OWN_TRAIT_SPREADS)
        odds = self.offset + self.traits @ shared[:traits]
        odds += self._vote(shared[traits:] * self.shared_spread)
        if own is not None:
            odds += self.traits[:, :own_traits] @ (own[:own_traits] * OWN_TRAIT_SPREADS)
            odds += self._vote(own[own_traits:] * OWN_RUN_SPREAD) / self.length
        return np.asarray(odds)

    def _vote(self, run_weights: Values) -> Values:
        return self.topic.sum_by_candidate(self.votes * run_weights[self.topic.run])


class RelevanceModel:
    def __init__(self, candidates: Candidates, relevant_from: int) -> None:
        topics_with = Counter(chain.from_iterable(t.documents for t in candidates.topics.values()))
        self.relevant_from = relevant_from
        self.features = {
            name: TopicFeatures(topic, candidates.depth, topics_with)
            for name, topic in candidates.topics.items()
        }

    def chances(self, states: Mapping[str, TopicState]) -> dict[str, Values]:
        """For each candidate of these topics: 0 or 1 if it is judged, else its chance."""
        examples = {
            topic: self.features[topic].examples(state, self.relevant_from)
            for topic, state in states.items()
            if state.judged.any()
        }
        if not examples:
            return {topic: logistic(self.features[topic].offset) for topic in states}
        shared, weights = fit(list(examples.values()))
        own = dict(zip(examples, weights, strict=True))
        return {
            topic: np.where(
                state.judged,
                state.relevant,
                logistic(self.features[topic].log_odds(shared, own.get(topic))),
            )
            for topic, state in states.items()
        }
