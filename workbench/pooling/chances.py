"""Each candidate's chance of being relevant, by the same model that forecasts use."""

from collections import Counter
from collections.abc import Mapping
from itertools import chain

import numpy as np

from workbench.arrays import Values
from workbench.forecasting.features import Basis, Features, ResultRanks
from workbench.forecasting.relevance import RelevanceModel, Steps
from workbench.pooling.candidates import Candidates
from workbench.pooling.strategy import TopicState

# A strategy refits after every few grades, and needs only the order of the chances.
ROUNDS = 5


class Chances:
    def __init__(self, candidates: Candidates, relevant_from: int) -> None:
        topics = list(candidates.topics.values())
        offsets = np.cumsum([0, *map(len, topics)])
        self._relevant_from = relevant_from
        self._rows = dict(zip(candidates.topics, map(slice, offsets, offsets[1:]), strict=True))
        results = ResultRanks(
            np.concatenate([t.candidate + at for t, at in zip(topics, offsets, strict=False)]),
            np.concatenate([topic.run for topic in topics]),
            np.concatenate([topic.rank for topic in topics]),
            len(candidates),
            candidates.run_count,
        )
        documents = list(chain.from_iterable(topic.documents for topic in topics))
        topics_with = np.array(list(map(Counter(documents).get, documents)))
        self._features = Features.of(
            offsets, results, candidates.depth, topics_with, Basis(), detailed=False
        )

    def given(self, states: Mapping[str, TopicState]) -> dict[str, Values]:
        """For each candidate of these topics: 0 or 1 if it is judged, else its chance."""
        grades = np.full(len(self._features.topic), -1)
        for topic, state in states.items():
            # Telling the higher grades apart would add time and little else.
            grades[self._rows[topic]] = np.minimum(state.grades, self._relevant_from + 1)
        scale = np.union1d(grades[grades >= 0], [0, self._relevant_from])
        steps = Steps.of(scale, self._relevant_from)
        model = RelevanceModel(self._features, grades, steps, ROUNDS)
        chances = model.chances(self._relevant_from)
        return {topic: chances[self._rows[topic]] for topic in states}
