"""Reading a large forecast a part of its topics at a time, so that memory follows the part."""

import math
import sys
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench import seeded
from workbench.arrays import Indices, Mask, Values
from workbench.errors import WorkbenchError
from workbench.forecasting.features import VOTING_DEPTH
from workbench.forecasting.target import Target, union
from workbench.ids import Ids
from workbench.rankings import ByTopic, Qrels, Run, batches
from workbench.records import Pair
from workbench.scoring.join import Join
from workbench.scoring.measures import Measure
from workbench.scoring.method import Method
from workbench.tracking import tracked

PART_BYTES = 150 << 20  # the working memory of one part, as `Parts._bytes` estimates it
_TOPIC_BYTES = 700  # of each topic's ids, counts and grades, which stay in memory throughout
MOST_PAIRS = 50_000  # in one topic of two runs, since a topic cannot be divided
_RUNS_THAT_DOUBLE_IT = 32  # each run adds columns to every pair


class LazyRun(NamedTuple):
    """A run that need not be in memory."""

    name: str
    topics: Ids
    offsets: Indices
    part: Callable[[int, int], Run]  # the topics from one place up to another

    @classmethod
    def of(cls, run: "Run | LazyRun") -> "LazyRun":
        if isinstance(run, LazyRun):
            return run
        return cls(run.name, Ids.of(run.topics), run.offsets, run.part)


class Counts(NamedTuple):
    """Of the pairs that the measure reads, by topic."""

    pairs: Indices
    judged: Indices
    unjudged: Indices  # that could still get a grade
    without_text: Indices  # of those


class Parts:
    """A forecast that fits in one part is read only once."""

    def __init__(
        self,
        qrels: Qrels,
        runs: Sequence[LazyRun],
        reference: Sequence[LazyRun],
        topics: Sequence[str],
        measure: Measure,
        method: Method,
        depth: int,
        unjudgeable: Collection[Pair],
        lacks_text: Callable[[ByTopic], Mask],
    ) -> None:
        self.topics, self.lacks_text = tuple(sorted(set(topics))), lacks_text
        self._qrels, self._measure, self._method = qrels, measure, method
        self._depth, self._unjudgeable = depth, unjudgeable
        number_of = {topic: number for number, topic in enumerate(self.topics)}

        def numbered(ids: Iterable[str]) -> NDArray[np.int32]:
            return np.array([number_of.get(id, -1) for id in ids], np.int32)

        self._graded = numbered(qrels.topics)
        self._runs = [(run, numbered(run.topics.tolist())) for run in runs]
        self._reference = [(run, numbered(run.topics.tolist())) for run in reference]
        number_of.clear()
        self._require_shared_topics()
        self.counts = Counts(*np.zeros((len(Counts._fields), len(self.topics)), np.int64))
        self._room = max(PART_BYTES - _TOPIC_BYTES * len(self.topics), PART_BYTES // 2)
        pieces = _cut(self._bytes(), self._room)
        # Runs go by their content, so that their names and order change no draw.
        first = [(self._read(*run, pieces[0]), run) for run in self._runs]
        first.sort(key=lambda one: (one[0].digest(), one[0].name))
        self._runs = [run for _, run in first]
        self.names = tuple(run.name for run, _ in self._runs)
        self._last: Target | None = self._target(pieces[0], [read for read, _ in first])
        del first
        hashes = np.concatenate([self._count(piece) for piece in tracked(pieces)])
        self._hashes, self._topics_with = np.unique(hashes, return_counts=True)
        self.all = _cut(self._bytes(), self._room)

    def target(self, numbers: Indices) -> Target:
        """For the topics at these ascending places."""
        if self._last is None or self._last.pool.topics != self._ids(numbers):
            self._last = None  # so that two are never held at once
            self._last = self._target(numbers, [self._read(*run, numbers) for run in self._runs])
        return self._last

    def unjudged(self, among: Container[str] | None = None) -> Iterator[ByTopic]:
        """The open pairs of these topics or of all, and perhaps of some others."""
        is_wanted = self.counts.unjudged > 0
        if among is not None:
            is_wanted &= np.array([topic in among for topic in self.topics])
        return (self.target(part).open_pairs for part in self.all if is_wanted[part].any())

    def left_out(self) -> list[str]:
        others = (run.topics[numbers < 0] for run, numbers in self._runs)
        return sorted({topic for topics in others for topic in topics.tolist()})

    def sample(self) -> Indices:
        """As many topics as fit in a part, drawn by lot in proportion to their grades."""
        lots = np.array([seeded.draw(0, "forecast", topic) for topic in self.topics])
        waits = -np.log1p(-lots) / np.maximum(self.counts.judged, 1)
        order = np.lexsort((waits, self.counts.judged == 0, self.counts.pairs == 0))
        fitting = np.count_nonzero(np.cumsum(self._bytes()[order]) <= self._room)
        return np.sort(order[: max(fitting, 1)])

    def topics_with(self, documents: Ids) -> Indices:
        """For each of these documents, how many topics of any part have it."""
        return self._topics_with[self._hashes.searchsorted(documents.hashes())]

    def _bytes(self) -> Values:
        """By topic, about what its fit and draws take. The factors were measured."""
        reach, runs = _reach(self._measure, self._method), len(self._runs)
        taken = np.full(len(self.topics), 30.0 * (runs + 10) ** 2)
        for run, numbers in (*self._runs, *self._reference):
            sizes = np.diff(run.offsets)[numbers >= 0]
            each = 130 * sizes.clip(max=reach) + 200 * sizes.clip(max=self._depth)
            taken[numbers[numbers >= 0]] += each
        taken += 1000 * self.counts.pairs + (500 + 70 * runs) * self.counts.judged
        return taken

    def _count(self, numbers: Indices) -> NDArray[np.uint32]:
        """Fills in the counts of these topics, and gives the hash of each pair's document."""
        target = self.target(numbers)
        topic = target.pool.topic_index()
        unjudged = topic[target.is_open]
        counted = topic, topic[target.grades >= 0], unjudged
        lacking = unjudged[self.lacks_text(target.open_pairs)]
        for counts, of_pairs in zip(self.counts, (*counted, lacking), strict=True):
            counts[numbers] = np.bincount(of_pairs, minlength=len(numbers))
        self._require_small_topics()
        return target.pool.documents.hashes()

    def _target(self, numbers: Indices, runs: Sequence[Run]) -> Target:
        reference = [self._read(*run, numbers) for run in self._reference]
        topics = self._ids(numbers)
        # To search the whole qrels would index them whole.
        qrels = self._qrels.where(
            np.isin(self._graded, numbers).repeat(np.diff(self._qrels.offsets))
        )
        return Target.of(qrels, runs, reference, topics, self._depth, self._unjudgeable)

    def _ids(self, numbers: Indices) -> tuple[str, ...]:
        return tuple(self.topics[number] for number in numbers.tolist())

    def _read(self, run: LazyRun, numbers: NDArray[np.int32], wanted: Indices) -> Run:
        """`numbers` has the place of each of the run's topics among the forecast's, or -1."""
        is_wanted, pieces = np.isin(numbers, wanted), []
        for batch, _, _ in batches(run.offsets):
            if len(places := batch.start + np.flatnonzero(is_wanted[batch])):
                first, end = int(places[0]), int(places[-1]) + 1
                piece = run.part(first, end)
                if len(places) < end - first:
                    piece = piece.where(is_wanted[first:end][piece.topic_index()])
                pieces.append(as_read(piece, self._measure, self._method))
        return replace(Run.joined(pieces or [Run.from_dict({})]), name=run.name)

    def _require_shared_topics(self) -> None:
        for run, numbers in self._runs:
            if not (numbers >= 0).any():
                whole = replace(run.part(0, len(numbers)), name=run.name)
                Join.of([whole], union([whole], self.topics)).require_shared_topics()

    def _require_small_topics(self) -> None:
        most = int(MOST_PAIRS / (1 + max(len(self._runs) - 2, 0) / _RUNS_THAT_DOUBLE_IT))
        if (pairs := int(self.counts.pairs.max())) > most and self.counts.unjudged.any():
            raise WorkbenchError(
                "the measure reads {pairs:,} pairs of one topic, and with these runs "
                "a forecast takes at most {most:,}; use a smaller cutoff or fewer runs",
                pairs=pairs,
                most=most,
            )


def topics_of(runs: Iterable[LazyRun]) -> set[str]:
    return {topic for run in runs for topic in run.topics.tolist()}


def as_read(run: Run, measure: Measure, method: Method) -> Run:
    """The run as it is scored, less the results that no forecast reads."""
    run, depth = method.prepare(run), _reach(measure, method)
    # A run passes through here more than once, and each cut is a copy.
    return run.top(depth) if np.diff(run.offsets).max(initial=0) > depth else run


def _reach(measure: Measure, method: Method) -> int:
    if not measure.cutoff or method.reference or dict(measure.parameters).get("judged_only"):
        return sys.maxsize
    return max(measure.cutoff, VOTING_DEPTH)


def _cut(sizes: Values, room: int) -> list[Indices]:
    """The topics' places, whole if they fit in `room` bytes, or in even stretches of half that.

    A campaign that needs several parts takes more of the server's memory in other ways too.
    """
    ends = np.cumsum(sizes)
    count = 1 if ends[-1] <= room else math.ceil(2 * ends[-1] / room)
    part = (ends - sizes) // (ends[-1] / count)
    return np.split(np.arange(len(sizes)), np.flatnonzero(np.diff(part)) + 1)
