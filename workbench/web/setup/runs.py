"""The coordinator's list of runs."""

from flask import render_template, request, url_for
from flask.typing import ResponseReturnValue

from workbench.answers import lists
from workbench.campaign.contents import edit_settings, run_checks, runs
from workbench.campaign.state.store import Store
from workbench.messages import Message, joined
from workbench.web.setup import run_forms
from workbench.web.support import forms
from workbench.web.support.access import CoordinatorPages
from workbench.web.support.connections import current_store
from workbench.web.support.paging import paginate, place_in_list

blueprint = CoordinatorPages("runs", __name__)


@blueprint.get("/runs")
def page() -> str:
    store = current_store()
    held = runs.listing(store, with_withdrawn=True)
    held.sort(key=lambda run: (run.team.casefold(), run.team, run.name))
    return render_template(
        "runs/page.html",
        page=paginate(held, texts=lambda run: (run.name, run.team, run.file)),
        has_any=bool(held),
        answer=lists.runs(runs.table_of(held)).sentence,
        misfits=run_checks.misfits(store),
        warnings=run_checks.warnings(store),
        cell_text=run_forms.cell_text,
    )


@blueprint.post("/runs")
@forms.shown_again_by(page)
def save() -> ResponseReturnValue:
    with current_store().transaction():
        _save_edits(current_store())
    return _done(Message("Teams and priorities saved."))


@blueprint.post("/runs/withdrawn")
@forms.shown_again_by(page)
def set_withdrawn() -> ResponseReturnValue:
    store = current_store()
    with store.transaction():
        name, withdrawn = run_forms.asked_to_withdraw(_listed(store))
        also = [Message("Your edits are saved too.")] if _save_edits(store) else []
        runs.set_withdrawn(store, name, withdrawn)
    if withdrawn:
        outcome = Message("{run} is withdrawn. Pairs that it brought stay in the pool.", run=name)
    else:
        outcome = Message("{run} is restored.", run=name)
    return _done(joined([outcome, *also]))


@blueprint.post("/runs/submissions")
def set_submissions() -> ResponseReturnValue:
    is_open = request.form["submissions"] == "open"
    edit_settings.change(current_store(), submissions_open=is_open)
    return _done(
        Message("Submissions are open.") if is_open else Message("Submissions are closed.")
    )


def _listed(store: Store) -> run_forms.Listed:
    return {run.name: run for run in runs.listing(store, with_withdrawn=True)}


def _save_edits(store: Store) -> bool:
    """Save the edited cells, and return whether there were any."""
    edits = run_forms.edited_cells(_listed(store), "team", "priority")
    for column, name, text in edits:
        if column == "team":
            runs.set_team(store, name, text or None)
        else:
            runs.set_priority(store, name, run_forms.priority_from(text, name))
    return bool(edits)


def _done(message: str) -> ResponseReturnValue:
    return forms.done(message, url_for("runs.page", **place_in_list()))
