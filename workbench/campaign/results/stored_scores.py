"""Each measure's values by run and topic, kept on disk and computed only for changed blocks."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from workbench.agreement.qrels_choice import QrelsChoice
from workbench.arrays import Indices, Mask, Values
from workbench.campaign.contents.blocks import Block
from workbench.campaign.db.packing import digest
from workbench.campaign.results import estimates
from workbench.campaign.results.block_scores import BlockGrades, BlockJoin, Scorer
from workbench.campaign.state.store import Store
from workbench.scoring.join import run_index
from workbench.scoring.measures import Measure
from workbench.scoring.method import Method
from workbench.scoring.scored import Formula, Scored
from workbench.tracking import tracked

T = TypeVar("T")

_VALUES_HELD = 20_000_000  # any more are read from the cache each time


class _Values(NamedTuple):
    """A block's values. Most measures have few different ones, so each is held once."""

    distinct: Values
    codes: NDArray[np.unsignedinteger]  # by run and topic

    @classmethod
    def of(cls, values: Values) -> "_Values":
        distinct, codes = np.unique(values, return_inverse=True)
        return cls(distinct, codes.astype(np.min_scalar_type(len(distinct))))


class _Facts(NamedTuple):
    """What the notes on the scores need to know of a block."""

    hits: Indices  # for each run
    own_ids: list[list[str]]
    left_out: list[str]  # the topics that some run has and the qrels lack
    has_left_out: Mask  # by run and such topic

    @classmethod
    def of(cls, found: BlockJoin) -> "_Facts":
        join, left_out = found.join, found.join.topics_left_out()
        has = [[topic in own for topic in left_out] for own in map(set, join.other_topics)]
        has_left_out = np.array(has, np.bool_).reshape(len(join.runs), len(left_out))
        return cls(join.hits.count.sum(axis=1), found.own_ids, left_out, has_left_out)


class StoredScores(Scored):
    """Of the grades as they stood when it was made, which must be within a snapshot.

    A block's values are found by a digest of its grades, so a judgment that changes no grade costs
    nothing, and values computed later are still of that moment.
    """

    def __init__(self, store: Store, choice: QrelsChoice, method: Method) -> None:
        self.scorer = Scorer(store, choice, method)
        self._cache, self._path = store.cache, store.file.path
        self.parts = [(one, self.scorer.grades(one)) for one in tracked(self.scorer.blocks.all())]
        self.runs = self.scorer.names
        self.topics = tuple(topic for _, grades in self.parts for topic in grades.qrels.topics)
        self.relevant_from = method.relevant_from or 1
        self.is_relative = bool(method.reference)
        self.has_labels = any(grades.labelled is not None for _, grades in self.parts)
        self._rows = np.arange(len(self.runs))
        self._values: dict[Formula, list[_Values]] = {}
        self._samples = [] if method.consensus else estimates.active_samples(store, choice.release)
        self._facts = self._kept({"facts": None}, _Facts, self._block_facts)["facts"]

    def values(self, formula: Formula) -> Values:
        by_block = self._values.get(formula) or self._fetch([formula])[repr(formula)]
        return np.hstack([one.distinct[one.codes[self._rows]] for one in by_block])

    def prepare(self, formulas: Iterable[Formula]) -> None:
        self._fetch(one for one in formulas if one not in self._values)

    def _fetch(self, formulas: Iterable[Formula]) -> dict[str, list[_Values]]:
        wanted = {repr(one): one for one in formulas}
        versions = {
            name: self._sample.version if _uses_sample(one) and self._sample else None
            for name, one in wanted.items()
        }

        def compute(block: Block, grades: BlockGrades, names: list[str]) -> list[_Values]:
            graded = self.scorer.with_grades(self.scorer.joined(block, grades).join, grades)
            if self._samples and any(_uses_sample(wanted[name]) for name in names):
                graded = replace(graded, sample=self.scorer.sample_join(block, grades.qrels))
            return [_Values.of(wanted[name].values(graded)) for name in names]

        found = self._kept(versions, _Values, compute)
        cells = len(self.scorer.names) * len(self.topics)
        if (len(self._values) + len(found)) * cells <= _VALUES_HELD:
            self._values.update((wanted[name], values) for name, values in found.items())
        return found

    def select(self, runs: Iterable[str]) -> "StoredScores":
        chosen = copy(self)
        chosen.runs = tuple(dict.fromkeys(runs))
        chosen._rows = self._rows[[run_index(self.runs, run) for run in chosen.runs]]
        return chosen

    def topics_left_out(self) -> list[str]:
        return [
            facts.left_out[place]
            for facts in self._facts
            if facts.left_out
            for place in np.flatnonzero(facts.has_left_out[self._rows].any(axis=0)).tolist()
        ]

    @property
    def has_strata(self) -> bool:
        return self._sample is not None

    @property
    def has_unjudged(self) -> bool:
        return any((grades.qrels.grades < 0).any() for _, grades in self.parts)

    @property
    def own_ids(self) -> dict[str, list[str]]:
        having = [facts.own_ids for facts in self._facts if any(facts.own_ids)]
        return {
            name: [topic for own_ids in having for topic in own_ids[run]]
            for run, name in enumerate(self.scorer.names)
        }

    @property
    def hit_counts(self) -> Indices:
        """For each run, how many of its results are in the qrels."""
        return np.asarray(np.sum([facts.hits for facts in self._facts], axis=0)[self._rows])

    def _kept(
        self,
        versions: Mapping[str, object],
        kind: type[T],
        compute: Callable[[Block, BlockGrades, list[str]], list[T]],
    ) -> dict[str, list[T]]:
        """Each name's result for each block. A name is one file, which is quick to read whole."""
        scorer, cache = self.scorer, self._cache
        key = (scorer.key, replace(scorer.method, without=None))
        runs = digest((scorer.blocks.runs_version, scorer.names if self.is_relative else None))
        held: dict[str, dict[bytes, T]] = {
            name: cache.read((name, key), (runs, version), dict[bytes, kind]) or {}  # type: ignore[valid-type]
            for name, version in versions.items()
        }
        lacking = [
            (block, grades, names)
            for block, grades in self.parts
            if (names := [name for name in held if grades.version not in held[name]])
        ]
        if lacking:
            with self._campaign():
                for block, grades, names in tracked(lacking):
                    for name, result in zip(names, compute(block, grades, names), strict=True):
                        held[name][grades.version] = result
        current = [grades.version for _, grades in self.parts]
        for name in {name for *_, names in lacking for name in names}:
            cache.write((name, key), (runs, versions[name]), {v: held[name][v] for v in current})
        return {name: [results[version] for version in current] for name, results in held.items()}

    def _block_facts(self, block: Block, grades: BlockGrades, _: list[str]) -> list[_Facts]:
        return [_Facts.of(self.scorer.joined(block, grades))]

    @contextmanager
    def _campaign(self) -> Iterator[None]:
        """A program may ask for another measure after it has closed the campaign."""
        blocks = self.scorer.blocks
        if blocks.store.is_open:
            yield
        else:
            with Store.open(self._path) as blocks.store:
                yield

    @cached_property
    def _sample(self) -> estimates.DrawnSample | None:
        if not self._samples:
            return None
        with self._campaign():
            return self.scorer.sample


def _uses_sample(formula: Formula) -> bool:
    return isinstance(formula, Measure) and formula.definition.uses_sample
