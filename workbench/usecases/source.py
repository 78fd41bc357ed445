"""Where runs, teams and qrels come from. Commands call a source without asking which it is."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from workbench.records import Pair
from workbench.scoring.evaluation import Evaluation
from workbench.scoring.method import Method

if TYPE_CHECKING:
    from workbench.analysis.audit.figures import Audit, AuditRequest
    from workbench.analysis.estimates import Estimates
    from workbench.pooling.plan import DepthCounts, Pace, Plan, PlanRequest
    from workbench.pooling.recipe import Recipe
    from workbench.usecases.requests import EstimateRequest


class PoolResult(NamedTuple):
    remarks: Sequence[str]
    pairs: Iterable[Pair] = ()  # from files, which have no pool to add them to; read it only once
    step_id: int | None = None  # of a step that added to a campaign's pool


class Source(ABC):
    """Modules that scoring does not need are imported late, to keep `score` quick to start."""

    def plan(self, request: "PlanRequest") -> "Plan":
        from workbench.pooling.plan import make_plan

        pace = self.pace().as_requested(request)
        return make_plan(partial(self.depth_counts, request, pace.overlap), request, pace)

    @abstractmethod
    def depth_counts(
        self, request: "PlanRequest", overlap: int, depth: int
    ) -> Iterable["DepthCounts"]:
        """For the top of the runs that take part in the pool, in blocks of topics."""

    @abstractmethod
    def pace(self) -> "Pace": ...

    @abstractmethod
    def pool(self, recipe: "Recipe", dry_run: bool = False) -> PoolResult: ...

    @abstractmethod
    def evaluation(self, method: Method) -> Evaluation:
        """The runs joined with the qrels, ready to score or compare."""

    @abstractmethod
    def audit(self, request: "AuditRequest") -> "Audit": ...

    @abstractmethod
    def estimates(self, request: "EstimateRequest", sample: "Recipe | None" = None) -> "Estimates":
        """`sample` says how the sample was drawn. Files need it, and a campaign knows its own."""
