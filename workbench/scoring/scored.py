"""Values by run and topic, which are all that an `Evaluation` needs of runs and qrels."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Protocol

from workbench.arrays import Values
from workbench.scoring.graded import Graded


class Formula(Protocol):
    """A measure, or the like. Its repr tells it from any other."""

    def values(self, graded: Graded) -> Values:
        """By run and topic. A topic's values must not depend on the other topics."""


class Scored(ABC):
    """They are computed a block of topics at a time, from joins in memory or on disk."""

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
