"""A measure with its cutoff and parameters, ready to be taken."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from workbench.arrays import Values, ratio
from workbench.scoring import binary, gains  # noqa: F401  (they fill the registry)
from workbench.scoring.graded import Graded
from workbench.scoring.registry import DEFINITIONS, At, Definition, Share

GEOMETRIC_FLOOR = 0.00001


@dataclass(frozen=True)
class Measure:
    """`names.parse_measure` makes one from what a user wrote, and checks it."""

    name: str
    at: float | None = None
    parameters: tuple[tuple[str, Any], ...] = ()

    @property
    def definition(self) -> Definition:
        return DEFINITIONS[self.name]

    @property
    def cutoff(self) -> int | None:
        return None if self.at is None or self.definition.at is At.LEVEL else int(self.at)

    def values(self, graded: Graded) -> Values:
        """By run and topic. A topic that a run omits is scored as an empty list."""
        found = self._take(graded)
        values = ratio(*found) if isinstance(found, Share) else found
        return np.broadcast_to(values, graded.join.lengths.shape).astype(np.float64)

    def means(self, graded: Graded) -> Values:
        """For each run, its score over all topics."""
        return self.summarise(self.values(graded))

    def terms(self, values: Values) -> Values:
        """What is added up on the way to a run's score."""
        is_geometric = self.definition.summary == "geometric"
        return np.log(np.maximum(values, GEOMETRIC_FLOOR)) if is_geometric else values

    def summarise(self, values: Values, weights: Values | None = None) -> Values:
        """Over the last axis: the mean, or for a few measures the sum or geometric mean.

        `weights` have a mean of 1, and do not apply to a sum.
        """
        summary, values = self.definition.summary, self.terms(values)
        if weights is not None and summary != "sum":
            values = values * weights
        if not values.shape[-1]:
            return np.zeros(values.shape[:-1])
        # np.sum adds in another order than trec_eval, which can change the fourth decimal.
        total: Values = np.cumsum(values, axis=-1)[..., -1].copy()
        if summary == "sum":
            return total
        mean = total / values.shape[-1]
        return np.asarray(np.exp(mean)) if summary == "geometric" else mean

    def cell(self, value: float) -> float | int:
        return int(value) if self.definition.summary == "sum" else float(value)

    def _take(self, graded: Graded) -> Any:
        given = dict(self.parameters)
        if self.definition.uses_sample:
            graded = graded.sample_only()
        if "rel" in given:
            graded = replace(graded, relevant_from=given["rel"])
        if given.get("judged_only"):
            graded = graded.judged_only()
        if self.cutoff:
            graded = graded.top(self.cutoff)
        level = [self.at] if self.definition.at is At.LEVEL else []
        own = {name: given[name] for name in self.definition.parameters if name in given}
        return self.definition.formula(graded, *level, **own)

    def __str__(self) -> str:
        """As ir_measures writes it."""
        inside = ",".join(f"{name}={_written(name, value)}" for name, value in self.parameters)
        at = "" if self.at is None else f"@{self.at}"
        return f"{self.name}({inside}){at}" if inside else f"{self.name}{at}"


@dataclass(frozen=True)
class Divisor:
    """What a measure divides by, as in "7 of 10"; -1 if it is not one count over another."""

    measure: Measure

    def values(self, graded: Graded) -> Values:
        found = self.measure._take(graded)
        whole = found.whole if isinstance(found, Share) else -1
        return np.broadcast_to(whole, graded.join.lengths.shape).astype(np.float64)


RESULTS, RELEVANT = Measure("NumRet"), Measure("NumRel")


def _written(name: str, value: Any) -> str:
    return repr(dict(value) if name == "gains" else value).replace(" ", "")
