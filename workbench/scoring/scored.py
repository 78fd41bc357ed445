"""Values by run and topic, which are all that an `Evaluation` needs of runs and qrels."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import replace
from typing import Protocol

from workbench.arrays import Values
from workbench.scoring.graded import Graded


class Formula(Protocol):
    """A measure, or the like. Its repr tells it from any other."""

    def values(self, graded: Graded) -> Values:
        """By run and topic. A topic's values must not depend on the other topics."""


class Scored(ABC):
    """Files give one join in memory. A campaign has one for each block of topics, on disk."""

    runs: tuple[str, ...]
    topics: tuple[str, ...]
    relevant_from: int
    is_relative: bool  # recall counts only what the reference runs found
    has_labels: bool  # some grades may be a model's

    @abstractmethod
    def values(self, formula: Formula) -> Values: ...

    @abstractmethod
    def prepare(self, formulas: Iterable[Formula]) -> None:
        """Say which values will be wanted, in case it is quicker to compute them together."""

    @abstractmethod
    def select(self, runs: Iterable[str]) -> "Scored":
        """The named runs alone, in the order given."""

    @abstractmethod
    def topics_left_out(self) -> list[str]:
        """Those that some run has and the qrels lack."""

    @property
    @abstractmethod
    def has_strata(self) -> bool:
        """Whether the qrels are, or include, a stratified sample."""

    @property
    @abstractmethod
    def has_unjudged(self) -> bool:
        """Whether the qrels mark any pair as pooled but not judged."""


class InMemory(Scored):
    def __init__(self, graded: Graded) -> None:
        self.graded, self.runs, self.topics = graded, graded.join.runs, graded.join.topics
        self.relevant_from = graded.relevant_from
        self.is_relative = graded.reference is not None
        self.has_labels = graded.labelled is not None
        self._values: dict[Formula, Values] = {}

    def values(self, formula: Formula) -> Values:
        if formula not in self._values:
            self._values[formula] = formula.values(self.graded)
        return self._values[formula]

    def prepare(self, formulas: Iterable[Formula]) -> None:
        """One at a time is as quick."""

    def select(self, runs: Iterable[str]) -> "InMemory":
        return InMemory(replace(self.graded, join=self.graded.join.select(runs)))

    def topics_left_out(self) -> list[str]:
        return self.graded.join.topics_left_out()

    @property
    def has_strata(self) -> bool:
        return self.graded.strata is not None

    @property
    def has_unjudged(self) -> bool:
        return bool((self.graded.grades < 0).any())
