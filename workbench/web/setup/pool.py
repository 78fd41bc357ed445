"""The Pool page: the plan, extending the pool, and its steps."""

from flask import render_template, request, url_for
from flask.typing import ResponseReturnValue

from workbench.answers import plans
from workbench.campaign.contents import runs
from workbench.campaign.pool import budgets, planning, pool_steps, refitting
from workbench.campaign.state.store import Store
from workbench.campaign.status import progress
from workbench.messages import Message
from workbench.pooling.plan import LEARNED_OFFER, PlanRequest
from workbench.pooling.recipe import Recipe
from workbench.pooling.registry import STRATEGIES
from workbench.pooling.sample import SAMPLE_DESCRIPTION
from workbench.requests import LARGEST
from workbench.usecases.campaign_source import CampaignSource
from workbench.web.setup.jobs import start_job
from workbench.web.support import forms
from workbench.web.support.access import CoordinatorPages
from workbench.web.support.connections import current_store
from workbench.web.support.downloads import table_download
from workbench.web.support.paging import paginate

blueprint = CoordinatorPages("pool", __name__)


def _render(asked: PlanRequest | None = None) -> str:
    store = current_store()
    now = progress.status(store)
    plan = CampaignSource(store).plan(asked or PlanRequest()) if runs.listing(store) else None
    return render_template(
        "pool/page.html",
        plan=plan,
        cost=plan and plans.sentence(plan),
        learned_offer=LEARNED_OFFER,
        strategies=STRATEGIES,
        sample_description=SAMPLE_DESCRIPTION,
        Recipe=Recipe,
        steps=paginate(pool_steps.steps(store).records(), 50, lambda step: map(str, step.values())),
        size=now.total("pooled"),
        to_come=now.total("to_come"),
        to_go=now.total("missing"),
    )


@blueprint.get("/pool")
@forms.shown_again_by(_render)
def page() -> ResponseReturnValue:
    return _render(forms.read(PlanRequest, request.args))


@blueprint.get("/pool/count")
@forms.shown_again_by(_render)
def count() -> ResponseReturnValue:
    store, recipe = current_store(), forms.read(Recipe, request.args)
    extension = budgets.extend(store, recipe, dry_run=True)
    pace = planning.pace(store)
    return render_template("pool/count.html", recipe=recipe, extension=extension, pace=pace)


@blueprint.post("/pool")
def extend() -> ResponseReturnValue:
    recipe = forms.read(Recipe, request.form)

    def work(store: Store) -> list[str]:
        extension = budgets.extend(store, recipe)
        return [extension.message, *extension.remarks]

    return start_job(Message("Extending the pool"), work, url_for("pool.page"))


@blueprint.post("/pool/steps")
def set_withdrawn() -> ResponseReturnValue:
    withdrawn = "withdraw" in request.form
    typed = request.form["withdraw" if withdrawn else "restore"]
    step_id = forms.whole_number(typed, "the step", 1, LARGEST)

    def work(store: Store) -> list[str]:
        return [refitting.withdraw_or_restore(store, step_id, withdrawn)]

    text = "Withdrawing step {step}" if withdrawn else "Restoring step {step}"
    return start_job(Message(text, step=step_id), work, url_for("pool.page"))


@blueprint.get("/pool/reasons.csv")
def reasons() -> ResponseReturnValue:
    rows = pool_steps.each_reason(current_store())
    return table_download("pool-reasons.csv", pool_steps.REASON_COLUMNS, rows)
