"""The Pool page: the plan, extending the pool, and its steps."""

from collections.abc import Mapping

from flask import Blueprint, render_template, request, url_for
from flask.typing import ResponseReturnValue

from workbench.campaign.contents import runs
from workbench.campaign.db.import_report import OnProgress
from workbench.campaign.export import exports
from workbench.campaign.pool import budgets, planning, pool_steps, refitting
from workbench.campaign.state.store import Store
from workbench.campaign.status import progress
from workbench.errors import WorkbenchError
from workbench.messages import quoted
from workbench.pooling.candidates import DEFAULT_CANDIDATES
from workbench.pooling.plan import LEARNED_OFFER, Plan, Question
from workbench.pooling.recipe import Recipe
from workbench.pooling.registry import STRATEGIES
from workbench.pooling.sample import SAMPLE, SAMPLE_DESCRIPTION
from workbench.web.setup.jobs import start_job
from workbench.web.support import forms
from workbench.web.support.access import for_coordinators
from workbench.web.support.connections import current_store
from workbench.web.support.downloads import text_download

blueprint = Blueprint("pool", __name__)

_LARGEST = 1_000_000_000


@blueprint.get("/pool")
@for_coordinators
def page() -> ResponseReturnValue:
    try:
        return _render(request.args)
    except WorkbenchError as error:
        return forms.refused(error, _render)


@blueprint.get("/pool/count")
@for_coordinators
def count() -> ResponseReturnValue:
    store = current_store()
    try:
        recipe = _recipe(request.args)
        step = budgets.step(store, recipe)
    except WorkbenchError as error:
        return forms.refused(error, _render)
    return render_template(
        "pool/count.html",
        recipe=recipe,
        step=step,
        extension=pool_steps.extend(store, step, dry_run=True),
        pace=planning.pace(store),
    )


@blueprint.post("/pool")
@for_coordinators
def extend() -> ResponseReturnValue:
    recipe = _recipe(request.form)

    def work(store: Store, on_progress: OnProgress) -> list[str]:
        step = budgets.step(store, recipe)
        on_progress(0.5)
        return [str(pool_steps.extend(store, step)), *step.remarks]

    return start_job("Extending the pool", work, url_for("pool.page"))


@blueprint.post("/pool/steps")
@for_coordinators
def set_withdrawn() -> ResponseReturnValue:
    withdrawn = "withdraw" in request.form
    typed = request.form["withdraw" if withdrawn else "restore"]
    step_id = forms.whole_number(typed, "the step", 1, _LARGEST)

    def work(store: Store, _: OnProgress) -> list[str]:
        return [refitting.withdraw_or_restore(store, step_id, withdrawn)]

    name = f"{'Withdrawing' if withdrawn else 'Restoring'} step {step_id}"
    return start_job(name, work, url_for("pool.page"))


@blueprint.get("/pool/reasons.csv")
@for_coordinators
def reasons() -> ResponseReturnValue:
    table = pool_steps.reasons(current_store())
    return text_download("pool-reasons.csv", exports.table_file(table, "csv"))


def _render(asked: Mapping[str, str] | None = None, problem: str = "") -> str:
    store = current_store()
    now = progress.status(store)
    return render_template(
        "pool/page.html",
        plan=_plan(store, asked or {}) if runs.listing(store) else None,
        learned_offer=LEARNED_OFFER,
        strategies=[
            *((name, kind.description, kind.adaptive) for name, kind in STRATEGIES.items()),
            (SAMPLE, SAMPLE_DESCRIPTION, False),
        ],
        default_candidates=DEFAULT_CANDIDATES,
        steps=pool_steps.steps(store).records(),
        size=now.total("pooled"),
        to_come=now.total("to_come"),
        to_go=now.total("missing"),
        problem=problem,
    )


def _plan(store: Store, asked: Mapping[str, str]) -> Plan:
    question = Question(hours=_amount(asked, "hours"), judgments=_whole(asked, "judgments"))
    pace = planning.pace(store).unless_given(_amount(asked, "seconds"))
    return planning.plan(store, question, pace, _whole(asked, "per_team"), "with_judged" in asked)


def _recipe(asked: Mapping[str, str]) -> Recipe:
    numbers = {name: _whole(asked, name) for name in ("budget", "depth", "candidates", "per_team")}
    recipe = Recipe(
        asked.get("strategy", "depth"),
        numbers["budget"] or 0,
        numbers["depth"] or 0,
        numbers["candidates"] or DEFAULT_CANDIDATES,
        numbers["per_team"],
    )
    recipe.check()
    return recipe


def _whole(asked: Mapping[str, str], name: str) -> int | None:
    text, what = asked.get(name, "").strip(), f"the {name.replace('_', ' ')}"
    return forms.whole_number(text, what, 1, _LARGEST) if text else None


def _amount(asked: Mapping[str, str], name: str) -> float | None:
    text = asked.get(name, "").strip()
    try:
        return float(text) if text else None
    except ValueError:
        raise WorkbenchError(
            "the {name} cannot be {text}; give a number", name=name, text=quoted(text)
        ) from None
