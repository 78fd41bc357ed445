"""Playing a strategy against grades that are already known."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import chain

import numpy as np

from workbench.arrays import Indices, Mask
from workbench.errors import WorkbenchError, unmatched_ids
from workbench.pooling.candidates import DEFAULT_CANDIDATES
from workbench.pooling.strategy import Strategy
from workbench.pooling.tops import Spool, candidates_in, groups_of
from workbench.rankings import Qrels, Run
from workbench.records import Pair
from workbench.scoring import unmatched
from workbench.scoring.in_memory import InMemory
from workbench.scoring.join import Join
from workbench.scoring.measures import Measure
from workbench.scoring.method import Method
from workbench.scoring.run_ranks import kendall_tau, ranks_by
from workbench.tracking import listener

_NEVER = np.iinfo(np.int64).max


class Replayer:
    """Runs and their known grades. A candidate with no grade is judged not relevant.

    Only the topics of the qrels take part, and only the top `candidates` of each run.
    """

    def __init__(
        self,
        runs: Iterable[Run],
        qrels: Qrels,
        *,
        relevant_from: int = 1,
        candidates: int = DEFAULT_CANDIDATES,
    ) -> None:
        self.qrels, self.relevant_from, self.depth = qrels, relevant_from, candidates
        self.grades = qrels.to_dict()
        self.other_topics: set[str] = set()
        spool, self.tops, joins, apart = Spool(), [], [], []
        retrieved = np.zeros(len(qrels), np.bool_)
        for whole in runs:
            self.other_topics.update(set(whole.topics) - self.grades.keys())
            run = self._on_known_topics(whole.top(candidates))
            self.tops.append(spool.top(run, candidates))
            joins.append(Join.of_run(run, qrels).packed())
            retrieved[joins[-1].hits.row] = True
            if not joins[-1].hits.count.any():
                apart.append((run.name, unmatched.unmatched_documents(run, qrels)))
        if not any(map(len, self.tops)):
            what = unmatched_ids("topic", "the runs", self.other_topics, "the qrels", qrels.topics)
            raise WorkbenchError("{what}; write topic ids alike in both", what=what)
        self._joins = joins
        self.remarks = unmatched.remarks(apart, refuse=len(apart) == len(joins))
        self.relevant = retrieved & (qrels.grades >= relevant_from)
        self.true_ranks = self.ranks(self.relevant)

    @cached_property
    def runs(self) -> list[Run]:
        """All at once, which `play` has no need of."""
        return [top.load() for top in self.tops]

    def play(
        self, kind: type[Strategy], budget: int, *, depth: int = 0, without: Collection[str] = ()
    ) -> "Replay":
        """Judge `budget` pairs of each topic. The runs named in `without` offer no candidates."""
        tops = [top for top in self.tops if top.name not in without]
        groups, rounds = groups_of(tops, self.depth), defaultdict[int, list[Pair]](list)
        # As in a campaign, a strategy learns within each group of topics.
        for done, candidates in enumerate(candidates_in(tops, groups)):
            strategy = kind(candidates, relevant_from=self.relevant_from, depth=depth)
            for number, (pairs, share) in enumerate(self._rounds(strategy, budget)):
                rounds[number] += pairs
                listener()((done + share) / len(groups))
        return Replay(self, list(chain.from_iterable(rounds.values())))

    def _rounds(self, strategy: Strategy, budget: int) -> Iterator[tuple[list[Pair], float]]:
        """The pairs that each round judges, and the share of the budget spent by then."""
        topics = strategy.candidates.topics
        judged: dict[str, dict[str, int]] = {topic: {} for topic in topics}
        budget = min(budget, max(map(len, topics.values()), default=1))
        step = strategy.batch if strategy.adaptive else budget
        for spent in range(0, budget, step):
            # Whole batches are asked for, so that a smaller budget gives a prefix of a larger one.
            chosen = strategy.choose(dict.fromkeys(judged, step), judged).items()
            pairs = [
                (id, pick.document) for id, picks in chosen for pick in picks[: budget - spent]
            ]
            for topic, document in pairs:
                judged[topic][document] = self.grade(topic, document)
            yield pairs, min(1, (spent + step) / budget)

    def grade(self, topic: str, document: str) -> int:
        return max(self.grades[topic].get(document, 0), 0)

    def ranks(self, relevant: Mask) -> Indices:
        """Each run's rank by mean AP, if just these rows of the qrels are relevant."""
        qrels = replace(self.qrels, grades=relevant.astype(np.int64), strata=None)
        measure = Measure("AP")
        return ranks_by(measure.summarise(InMemory(self._joins, qrels, Method()).values(measure)))

    def among(self, names: Collection[str]) -> Mask:
        return np.array([top.name in names for top in self.tops])

    def _on_known_topics(self, run: Run) -> Run:
        known = np.array([topic in self.grades for topic in run.topics], dtype=np.bool_)
        return run.where(known[run.topic_index()])


class Replay:
    """What a strategy judged, and what that shows after any number of judgments a topic."""

    def __init__(self, replayer: Replayer, trace: list[Pair]) -> None:
        self.replayer, self.trace = replayer, trace
        turns: dict[str, dict[str, int]] = {}
        for topic, document in trace:
            earlier = turns.setdefault(topic, {})
            earlier[document] = len(earlier) + 1
        self.lengths = [len(documents) for documents in turns.values()]
        by_pair = Qrels.from_dict(turns)
        # A pair that was never judged is found at row -1.
        self._turn = np.append(by_pair.grades, _NEVER)[by_pair.find(replayer.qrels)]

    def judgments(self, budget: int) -> int:
        return sum(min(length, budget) for length in self.lengths)

    def found(self, budget: int) -> int:
        return int(self._found(budget).sum())

    def share_found(self, budget: int) -> float | None:
        """Of all relevant candidates, if there are any."""
        relevant = int(self.replayer.relevant.sum())
        return self.found(budget) / relevant if relevant else None

    def ranks(self, budget: int) -> Indices:
        """Each run's rank by mean AP on the grades so far."""
        return self.replayer.ranks(self._found(budget))

    def tau(self, budget: int) -> float | None:
        """Against the ranking with every candidate judged."""
        return kendall_tau(self.ranks(budget), self.replayer.true_ranks)

    def _found(self, budget: int) -> Mask:
        return self.replayer.relevant & (self._turn <= budget)
