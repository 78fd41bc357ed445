"""The request to compare runs. It stands apart so that `score` does not load the tests."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from workbench.requests import Request, option
from workbench.scoring.comparison import ALPHA, Comparison, Test, compare_runs
from workbench.scoring.evaluation import Evaluation
from workbench.scoring.measures import Measure


@dataclass(frozen=True)
class CompareRequest(Request):
    baseline: str | None = option(None, "Test against this run.  [default: every two]", "NAME")
    permutations: Annotated[int, Meta(ge=1, le=10**8)] | None = option(
        None, "For the randomisation test.  [default: 10,000, and more for many pairs]", "N"
    )
    seed: Annotated[int, Meta(ge=0, le=2**63 - 1)] = option(0, "For the randomisation test.", "N")
    test: Test = option("t", "The test whose p-value is shown, or marked in LaTeX.")
    alpha: Annotated[float, Meta(ge=1e-9, le=0.999)] = option(
        ALPHA, "A greater p-value could be chance.", "P"
    )

    def compare(self, evaluation: Evaluation, measures: Sequence[Measure]) -> Comparison:
        return compare_runs(
            evaluation,
            measures,
            baseline=self.baseline,
            permutations=self.permutations,
            seed=self.seed,
        )
