"""A campaign as the source of runs, teams and qrels."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from workbench.agreement.qrels_choice import OFFICIAL, QrelsChoice
from workbench.analysis.audit.figures import Audit, AuditRequest
from workbench.analysis.estimates import Estimates
from workbench.campaign.contents import runs
from workbench.campaign.pool import budgets, forecasts, planning
from workbench.campaign.qrels import resolve
from workbench.campaign.results import audit, estimates, scores
from workbench.campaign.state.store import Store
from workbench.errors import RequestError
from workbench.forecasting.reports import AnnotatedForecast
from workbench.pooling.plan import Plan, PlanRequest, make_plan
from workbench.pooling.recipe import Recipe
from workbench.rankings import Run
from workbench.scoring.evaluation import Evaluation
from workbench.scoring.in_memory import InMemory
from workbench.scoring.measures import Measure
from workbench.scoring.method import Method
from workbench.usecases.file_source import FileSource, PoolResult
from workbench.usecases.requests import EstimateRequest

if TYPE_CHECKING:
    from workbench.forecasting.parts import LazyRun


@dataclass(frozen=True)
class CampaignSource:
    store: Store
    choice: QrelsChoice = OFFICIAL

    def plan(self, request: PlanRequest) -> Plan:
        pace = planning.pace(self.store).as_requested(request)
        counts_to = partial(planning.depth_counts, self.store, request, pace.overlap)
        return make_plan(counts_to, request, pace)

    def pool(self, recipe: Recipe, dry_run: bool = False) -> PoolResult:
        added = budgets.extend(self.store, recipe, dry_run)
        step_id = added.step_id if added.pairs_new or added.growth else None
        return PoolResult([added.message, *added.remarks], step_id=step_id)

    def evaluation(self, method: Method) -> Evaluation:
        return scores.require_scores(scores.evaluation(self.store, self.choice, method))

    def evaluation_with(self, files: FileSource, method: Method) -> Evaluation:
        """Of its runs by the qrels in the files, or else of the files' runs by its qrels."""
        store, choice = self.store, self.choice
        method = scores.completed(store, method, choice)
        if files.qrels is not None:
            found = replace(files, runs=runs.load(store), keeps_runs=False).evaluation(method)
            return replace(found, ranked=self._runs_named)
        found = replace(files, qrels=resolve.resolved(store, choice)).evaluation(method)
        # Run files are never a release's own runs, and are marked like any later ones.
        source = resolve.source(store, replace(choice, current_runs=bool(choice.release)))
        remarks = (*found.remarks, *resolve.caveats(store, choice))
        assert isinstance(found.scored, InMemory)
        scored = replace(found.scored, labelled=resolve.labelled(store, choice, found.scored.qrels))
        return replace(found, scored=scored, source=tuple(source), remarks=remarks)

    def _runs_named(self, names: Collection[str]) -> list[Run]:
        stored = [run for run in runs.listing(self.store) if run.name in names]
        return list(runs.load(self.store, stored))

    @property
    def has_peoples_grades(self) -> bool:
        return forecasts.has_peoples_grades(self.store, self.choice)

    def outlook(
        self,
        ranked: Sequence["Run | LazyRun"],
        measure: Measure,
        method: Method,
        reference: Sequence["Run | LazyRun"],
    ) -> AnnotatedForecast:
        method = scores.completed(self.store, method, self.choice)
        return forecasts.outlook(self.store, ranked, measure, self.choice, method, reference)

    def audit(self, request: AuditRequest) -> Audit:
        return audit.audit(self.store, self.choice, request)

    def estimates(self, request: EstimateRequest, sample: Recipe | None = None) -> Estimates:
        if sample:
            raise RequestError("a campaign knows its own sample; give run files too")
        return estimates.estimates(self.store, self.choice, request.cutoffs, request.relevant_from)


# Both plan, pool, evaluate, audit and estimate, so a front end need not ask which it has.
Source = FileSource | CampaignSource
