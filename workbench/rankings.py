"""Runs and qrels as arrays, and the one ranking order."""

from bisect import bisect_left, bisect_right
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from importlib import import_module
from itertools import chain, pairwise
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from workbench.errors import WorkbenchError
from workbench.ids import Ids, Words, ranges

_BATCH_ROWS = 1 << 17


@dataclass(frozen=True, kw_only=True, eq=False)
class ByTopic:
    """Documents grouped by topic: `topics[i]` has rows `offsets[i]` up to `offsets[i + 1]`.

    Topics are in ascending byte order, and none is empty.
    """

    topics: tuple[str, ...]
    offsets: NDArray[np.int64]
    documents: Ids

    def __len__(self) -> int:
        return len(self.documents)

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def rows(self, topic: str) -> slice:
        """The topic's rows; none for an unknown topic."""
        index = bisect_left(self.topics, topic)
        if self.topics[index : index + 1] != (topic,):
            return slice(0, 0)
        return slice(int(self.offsets[index]), int(self.offsets[index + 1]))

    def topic_index(self) -> NDArray[np.int64]:
        """For each row, the index of its topic."""
        return np.repeat(np.arange(len(self.topics)), np.diff(self.offsets))

    def pairs(self) -> Iterator[tuple[str, str]]:
        topics = np.repeat(np.array(self.topics, dtype=object), np.diff(self.offsets))
        return zip(topics.tolist(), self.documents.tolist(), strict=True)

    def find(self, other: "ByTopic") -> NDArray[np.int64]:
        """For each row of `other`, the row here that holds the same pair, or -1."""
        found = np.full(len(other), -1)
        if len(self):
            index = self._index
            topics = np.array([index.topics.get(topic, -1) for topic in other.topics], np.int64)
            for batch, rows, offsets in batches(other.offsets):
                topic_index = np.repeat(topics[batch], np.diff(offsets))
                index.find(topic_index, other.documents[rows], found[rows])
        return found

    @cached_property
    def _index(self) -> "_PairIndex":
        return _PairIndex(self)

    def _kept(self, rows: NDArray[np.int64]) -> dict[str, Any]:
        """The fields that hold just these ascending rows."""
        offsets = np.searchsorted(rows, self.offsets)
        filled = np.flatnonzero(np.diff(offsets))
        return {
            "topics": tuple(self.topics[index] for index in filled.tolist()),
            "offsets": np.append(offsets[filled], len(rows)),
            "documents": self.documents[rows].compact(),
        }

    def _between(self, first: int, end: int) -> dict[str, Any]:
        """The fields that hold just the topics from one place up to another."""
        offsets = self.offsets[first : end + 1]
        return {
            "topics": self.topics[first:end],
            "offsets": offsets - offsets[0],
            "documents": self.documents[offsets[0] : offsets[-1]],
        }

    def _frame(self, name: str, values: NDArray[Any]) -> Any:
        """With the columns that ir_measures reads. pandas is the caller's to install."""
        frame = import_module("pandas").DataFrame(self.pairs(), columns=["query_id", "doc_id"])
        return frame.assign(**{name: values})

    def _nested(self, values: Sequence[Any]) -> dict[str, dict[str, Any]]:
        documents = self.documents.tolist()
        return {
            topic: dict(zip(documents[first:last], values[first:last], strict=True))
            for topic, (first, last) in zip(self.topics, pairwise(self.offsets), strict=True)
        }


class _Ranked(ByTopic):
    def ranks(self) -> NDArray[np.int64]:
        """For each row, its rank in its topic, from 1."""
        ranks = np.arange(1, len(self) + 1)
        ranks -= np.repeat(self.offsets[:-1], np.diff(self.offsets))
        return ranks


@dataclass(frozen=True, kw_only=True, eq=False)
class Run(_Ranked):
    """One system's results: the highest score first, and among equals the last id in bytes."""

    name: str
    scores: NDArray[np.float64]
    tag: str | None = None
    source: str = ""  # the file that it came from

    @classmethod
    def from_dict(cls, results: Mapping[str, Mapping[str, float]], name: str = "run") -> Self:
        pairs, values = _flatten(results)
        scores = _as_array(pairs, values, Real, np.float64, "score", "a finite number")
        return cls(name=name, scores=scores, **vars(pairs))._ranked()

    @staticmethod
    def joined(parts: Sequence["Run"]) -> "Run":
        """Parts of a run whose topics follow one another, as one."""
        scores = np.concatenate([part.scores for part in parts])
        return replace(parts[0], scores=scores, **_chained(parts))

    def to_dict(self) -> dict[str, dict[str, float]]:
        return self._nested(self.scores.tolist())

    def to_pandas(self) -> Any:
        return self._frame("score", self.scores)

    def where(self, keep: NDArray[np.bool_]) -> "Run":
        """The rows marked in `keep`."""
        return self if keep.all() else self._only(np.flatnonzero(keep))

    def top(self, depth: int) -> "Run":
        lengths = np.diff(self.offsets)
        if lengths.max(initial=0) <= depth:
            return self
        return self._only(ranges(self.offsets[:-1], lengths.clip(max=depth)))

    def part(self, first: int, end: int) -> "Run":
        """The topics from place `first` up to `end`."""
        rows = slice(self.offsets[first], self.offsets[end])
        return replace(self, scores=self.scores[rows], **self._between(first, end))

    def in_single_precision(self) -> "Run":
        """Ranked as trec_eval 9 ranks it, where scores that are equal as float32 tie."""
        with np.errstate(over="ignore"):
            narrowed = self.scores.astype(np.float32).astype(np.float64)
        return replace(self, scores=narrowed)._ranked()

    def digest(self) -> str:
        """The same for two runs that rank the same documents alike, whatever their scores."""
        from hashlib import sha256  # slow to import, and scoring has no use for it

        digest = sha256(f"{len(self.topics)}\0".encode())
        digest.update(Ids.of(self.topics).to_bytes())
        digest.update(self.offsets.astype("<i8").tobytes())
        for _, rows, _ in batches(self.offsets):
            digest.update(self.documents[rows].to_bytes())
        return digest.hexdigest()

    def _only(self, rows: NDArray[np.int64]) -> "Run":
        return replace(self, scores=self.scores[rows], **self._kept(rows))

    def _ranked(self) -> Self:
        order = np.empty(len(self), np.int64)
        for _, rows, offsets in batches(self.offsets):
            order[rows] = rows.start + ranking(offsets, self.scores[rows], self.documents[rows])
        return replace(self, scores=self.scores[order], documents=self.documents[order])


@dataclass(frozen=True, kw_only=True, eq=False)
class Rankings(_Ranked):
    """Several runs end to end, so the topics start again with each. It has no scores.

    A block holds little of each of many runs, and one pass over them all is much quicker.
    """

    names: tuple[str, ...]
    run: NDArray[np.int64]  # for each of `topics`, the place of its run among the names

    @classmethod
    def of(cls, runs: Sequence[Run]) -> Self:
        run = np.arange(len(runs)).repeat([len(one.topics) for one in runs])
        return cls(names=tuple(one.name for one in runs), run=run, **_chained(runs))

    def top(self, depth: int, left_out: Container[str]) -> "Rankings":
        """Without the topics that are `left_out`."""
        is_kept = np.array([topic not in left_out for topic in self.topics], np.bool_)
        sizes = np.diff(self.offsets).clip(max=depth) * is_kept
        return replace(
            self, run=self.run[sizes > 0], **self._kept(ranges(self.offsets[:-1], sizes))
        )

    def topics_by_run(self, places: NDArray[np.int64]) -> list[list[str]]:
        """The topics at these places, in a list for each run."""
        lists: list[list[str]] = [[] for _ in self.names]
        for place, run in zip(places.tolist(), self.run[places].tolist(), strict=True):
            lists[run].append(self.topics[place])
        return lists


@dataclass(frozen=True, kw_only=True, eq=False)
class Qrels(ByTopic):
    """One grade for each pair. A negative grade marks a pair that was pooled but not judged."""

    grades: NDArray[np.int64]
    strata: NDArray[np.int64] | None = None  # of a stratified sample; numbered within each topic

    @classmethod
    def from_dict(cls, grades: Mapping[str, Mapping[str, int]]) -> Self:
        pairs, values = _flatten(grades)
        column = _as_array(pairs, values, Integral, np.int64, "grade", "an integer")
        return cls(grades=column, **vars(pairs))

    @classmethod
    def joined(cls, parts: Sequence["Qrels"]) -> Self:
        """Parts whose topics follow one another, as one. It has no strata."""
        return cls(grades=np.concatenate([part.grades for part in parts]), **_chained(parts))

    def to_dict(self) -> dict[str, dict[str, int]]:
        return self._nested(self.grades.tolist())

    def to_pandas(self) -> Any:
        return self._frame("relevance", self.grades)

    def where(self, keep: NDArray[np.bool_]) -> "Qrels":
        """The rows marked in `keep`."""
        rows = np.flatnonzero(keep)
        strata = None if self.strata is None else self.strata[rows]
        return replace(self, grades=self.grades[rows], strata=strata, **self._kept(rows))

    def between(self, after: str, last: str) -> "Qrels":
        """The topics with `after < id <= last`."""
        return self.part(bisect_right(self.topics, after), bisect_right(self.topics, last))

    def part(self, first: int, end: int) -> "Qrels":
        """The topics from place `first` up to `end`."""
        rows = slice(self.offsets[first], self.offsets[end])
        strata = None if self.strata is None else self.strata[rows]
        return replace(self, grades=self.grades[rows], strata=strata, **self._between(first, end))


def ranking(
    offsets: NDArray[np.int64], scores: NDArray[np.float64], documents: Ids
) -> NDArray[np.int64]:
    """The order that ranks each topic's rows: the one ranking order."""
    order = np.arange(len(scores))
    same_topic = has_neighbour(offsets)
    rising = (scores[1:] > scores[:-1]) & same_topic
    if rising.any():
        sizes = np.diff(offsets)
        # A stable sort of small integers is a radix sort.
        topics = np.arange(len(sizes), dtype=np.min_scalar_type(len(sizes))).repeat(sizes)
        order = np.argsort(-scores)
        order = order[np.argsort(topics[order], kind="stable")]
        scores = scores[order]
    ties_previous = np.zeros(len(scores) + 1, np.bool_)
    ties_previous[1:-1] = (scores[1:] == scores[:-1]) & same_topic
    tied = np.flatnonzero(ties_previous[1:] | ties_previous[:-1])
    if len(tied):
        rows = order[tied]
        order[tied] = rows[documents[rows].descending_within(np.cumsum(~ties_previous[tied]))]
    return order


def has_neighbour(offsets: NDArray[np.int64]) -> NDArray[np.bool_]:
    """For each row but the last, whether the next row is of the same topic."""
    same_topic = np.ones(offsets[-1] - 1, np.bool_)
    same_topic[offsets[1:-1] - 1] = False
    return same_topic


def batches(offsets: NDArray[np.int64]) -> Iterator[tuple[slice, slice, NDArray[np.int64]]]:
    """Whole topics, few enough to keep working arrays small: their indexes, rows and offsets."""
    cuts = np.searchsorted(offsets, np.arange(0, offsets[-1], _BATCH_ROWS)).tolist()
    for first, last in pairwise(sorted({*cuts, len(offsets) - 1})):
        rows = slice(int(offsets[first]), int(offsets[last]))
        yield slice(first, last), rows, offsets[first : last + 1] - rows.start


def _pair_hashes(topic_index: NDArray[np.int64], documents: Ids) -> Words:
    hashes = (topic_index << 32).view(np.uint64)
    hashes |= documents.hashes()
    hashes *= np.uint64(0xD6E8FEB86659FD93)  # odd, so it stirs the top bits and loses nothing
    return hashes


class _PairIndex:
    """A hash table of pairs. A bucket's rows are chained, and a match is confirmed in bytes."""

    def __init__(self, pairs: ByTopic) -> None:
        self.topics = {topic: index for index, topic in enumerate(pairs.topics)}
        self._documents = pairs.documents
        self._topic_index = pairs.topic_index()
        self._hashes = _pair_hashes(self._topic_index, pairs.documents)
        bits = (4 * len(pairs)).bit_length()
        self._shift = np.uint64(64 - bits)
        self._first = np.full(1 << bits, -1, np.int32)
        self._next = np.full(len(pairs), -1, np.int32)
        buckets = self._buckets(self._hashes)
        rows = np.argsort(buckets)
        buckets = buckets[rows]
        follows = np.append(False, buckets[1:] == buckets[:-1])
        self._first[buckets[~follows]] = rows[~follows]
        self._next[rows[:-1][follows[1:]]] = rows[follows]

    def find(self, topics: NDArray[np.int64], documents: Ids, found: NDArray[np.int64]) -> None:
        """Write into `found` the row of each pair that is here."""
        hashes = _pair_hashes(topics, documents)
        candidates = self._first.take(self._buckets(hashes))
        asking = np.flatnonzero(candidates >= 0)
        rows = candidates[asking].astype(np.int64)
        while len(asking):
            likely = np.flatnonzero(self._hashes.take(rows) == hashes.take(asking))
            theirs, ours = asking[likely], rows[likely]
            same = documents[theirs].equals(self._documents[ours])
            same &= self._topic_index[ours] == topics[theirs]
            found[theirs[same]] = ours[same]
            following = self._next.take(rows).astype(np.int64)
            following[likely[same]] = -1
            going_on = np.flatnonzero(following >= 0)
            asking, rows = asking[going_on], following[going_on]

    def _buckets(self, hashes: Words) -> NDArray[np.int64]:
        return (hashes >> self._shift).view(np.int64)


def _chained(parts: Sequence[ByTopic]) -> dict[str, Any]:
    if len(parts) == 1:  # it may be a whole run, which is too large to copy for nothing
        return {field.name: getattr(parts[0], field.name) for field in fields(ByTopic)}
    return {
        "topics": tuple(topic for part in parts for topic in part.topics),
        "offsets": np.concatenate([[0], *(np.diff(part.offsets) for part in parts)]).cumsum(),
        "documents": Ids.from_bytes(b"".join(part.documents.to_bytes() for part in parts)),
    }


def _flatten(nested: Mapping[str, Mapping[str, Any]]) -> tuple[ByTopic, list[Any]]:
    if not isinstance(nested, Mapping) or not all(isinstance(v, Mapping) for v in nested.values()):
        raise WorkbenchError("this is not a dict of dicts; give {topic: {document: number}}")
    topics = tuple(sorted(topic for topic in Ids.of(nested).tolist() if nested[topic]))
    pairs = ByTopic(
        topics=topics,
        offsets=np.cumsum([0, *(len(nested[topic]) for topic in topics)]),
        documents=Ids.of(chain.from_iterable(nested[topic] for topic in topics)),
    )
    if "" in topics or not pairs.documents.lengths.all():
        raise WorkbenchError("an id is empty; give every topic and document an id")
    return pairs, list(chain.from_iterable(nested[topic].values() for topic in topics))


def _as_array(
    pairs: ByTopic, values: list[Any], kind: type, dtype: type, noun: str, wanted: str
) -> NDArray[Any]:
    def convert(some: list[Any]) -> NDArray[Any] | None:
        if not all(issubclass(found, kind) for found in set(map(type, some))):
            return None
        try:
            column: NDArray[Any] = np.array(some, dtype)
        except OverflowError:
            return None
        return column if np.isfinite(column).all() else None

    column = convert(values)
    if column is not None:
        return column
    (topic, document), value = next(
        row for row in zip(pairs.pairs(), values, strict=True) if convert([row[1]]) is None
    )
    raise WorkbenchError(
        "the {noun} of document {document!r} for topic {topic!r} is {value!r}; give {wanted}",
        noun=noun,
        document=document,
        topic=topic,
        value=value,
        wanted=wanted,
    )
