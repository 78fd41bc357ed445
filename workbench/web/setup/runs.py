"""The coordinator's list of runs."""

from flask import Blueprint, render_template, request, url_for
from flask.typing import ResponseReturnValue

from workbench.campaign.contents import edit_settings, run_checks, runs
from workbench.campaign.state.store import Store
from workbench.errors import WorkbenchError
from workbench.web.setup import run_forms
from workbench.web.support import forms
from workbench.web.support.access import for_coordinators
from workbench.web.support.connections import current_store
from workbench.web.support.paging import paginate

blueprint = Blueprint("runs", __name__)

_RUNS_ON_A_PAGE = 200


@blueprint.get("/runs")
@for_coordinators
def page(problem: str = "") -> str:
    store = current_store()
    held = runs.listing(store, with_withdrawn=True)
    held.sort(key=lambda run: (run.team.casefold(), run.team, run.name))
    standing = [run for run in held if not run.withdrawn]
    return render_template(
        "runs/page.html",
        page=paginate(held, _RUNS_ON_A_PAGE),
        standing=len(standing),
        teams=len({run.team for run in standing}),
        misfits=run_checks.misfits(store),
        warnings=run_checks.warnings(store),
        cell_text=run_forms.cell_text,
        problem=problem,
    )


@blueprint.post("/runs")
@for_coordinators
def save() -> ResponseReturnValue:
    store = current_store()
    try:
        with store.transaction():
            _save_edits(store)
    except WorkbenchError as error:
        return forms.refused(error, page)
    return _done("Teams and priorities saved.")


@blueprint.post("/runs/withdrawn")
@for_coordinators
def set_withdrawn() -> ResponseReturnValue:
    store = current_store()
    try:
        with store.transaction():
            name, withdrawn = run_forms.asked_to_withdraw(_listed(store))
            also = " Your edits are saved too." if _save_edits(store) else ""
            runs.set_withdrawn(store, name, withdrawn)
    except WorkbenchError as error:
        return forms.refused(error, page)
    if withdrawn:
        return _done(f"{name} is withdrawn. Pairs that it brought stay in the pool.{also}")
    return _done(f"{name} is restored.{also}")


@blueprint.post("/runs/submissions")
@for_coordinators
def set_submissions() -> ResponseReturnValue:
    is_open = request.form["submissions"] == "open"
    edit_settings.change(current_store(), submissions_open=is_open)
    return _done(f"Submissions are {'open' if is_open else 'closed'}.")


def _listed(store: Store) -> run_forms.Listed:
    return {run.name: run for run in runs.listing(store, with_withdrawn=True)}


def _save_edits(store: Store) -> bool:
    """Says whether there were any."""
    edits = run_forms.edited_cells(_listed(store), "team", "priority")
    for column, name, text in edits:
        if column == "team":
            runs.set_team(store, name, text or None)
        else:
            runs.set_priority(store, name, run_forms.priority_from(text, name))
    return bool(edits)


def _done(message: str) -> ResponseReturnValue:
    return forms.done(message, url_for("runs.page", page=request.args.get("page")))
