"""The coordinator's list of runs."""

from flask import Blueprint, render_template, request, url_for
from flask.typing import ResponseReturnValue

from workbench.campaign import configure, runs
from workbench.errors import WorkbenchError
from workbench.web import forms
from workbench.web.access import for_coordinators
from workbench.web.connections import current_store
from workbench.web.paging import paginate

blueprint = Blueprint("runs", __name__)

_RUNS_ON_A_PAGE = 200


@blueprint.get("/runs")
@for_coordinators
def page(problem: str = "") -> str:
    held = runs.listing(current_store(), with_withdrawn=True)
    held.sort(key=lambda run: (run.team.casefold(), run.team, run.name))
    standing = [run for run in held if not run.withdrawn]
    return render_template(
        "runs/page.html",
        page=paginate(held, _RUNS_ON_A_PAGE),
        standing=len(standing),
        teams=len({run.team for run in standing}),
        problem=problem,
    )


@blueprint.post("/runs")
@for_coordinators
def save() -> ResponseReturnValue:
    """Only what was edited is saved, since a team may have changed the rest meanwhile."""
    store = current_store()
    try:
        with store.transaction():
            for run in runs.listing(store, with_withdrawn=True):
                if forms.was_edited(field := f"team-{run.id}"):
                    runs.set_team(store, run.name, forms.typed(field) or None)
                if forms.was_edited(field := f"priority-{run.id}"):
                    runs.set_priority(store, run.name, typed_priority(field, run.name))
    except WorkbenchError as error:
        return forms.refused(error, page)
    return _done("Teams and priorities saved.")


@blueprint.post("/runs/withdrawn")
@for_coordinators
def set_withdrawn() -> ResponseReturnValue:
    name, withdrawn = asked_to_withdraw()
    runs.set_withdrawn(current_store(), name, withdrawn)
    if withdrawn:
        return _done(f"{name} is withdrawn. Pairs that it brought stay in the pool.")
    return _done(f"{name} is restored.")


@blueprint.post("/runs/submissions")
@for_coordinators
def set_submissions() -> ResponseReturnValue:
    is_open = request.form["submissions"] == "open"
    configure.change(current_store(), submissions_open=is_open)
    return _done(f"Submissions are {'open' if is_open else 'closed'}.")


def typed_priority(field: str, run: str) -> int | None:
    text = forms.typed(field)
    what = f"the priority of {run!r}"
    return forms.whole_number(text, what, 1, runs.LAST_PRIORITY) if text else None


def asked_to_withdraw() -> tuple[str, bool]:
    """The run whose button was pressed, and whether to withdraw or restore it."""
    withdrawn = "withdraw" in request.form
    return request.form["withdraw" if withdrawn else "restore"], withdrawn


def _done(message: str) -> ResponseReturnValue:
    return forms.done(message, url_for("runs.page", page=request.args.get("page")))
