"""A team's page, and the API call that submits runs."""

from collections.abc import Mapping, Sequence
from typing import Any

from flask import Blueprint, g, jsonify, render_template, request, url_for
from flask.typing import ResponseReturnValue

from workbench.campaign.contents import runs
from workbench.campaign.contents.people import Role
from workbench.campaign.db.import_report import Added
from workbench.campaign.ingest import submissions
from workbench.campaign.ingest.staging import Sent
from workbench.campaign.ingest.uploads import KINDS
from workbench.campaign.qrels import releases
from workbench.campaign.state.store import Store
from workbench.errors import InputError, NotFoundError, Problem, WorkbenchError
from workbench.messages import Message, joined
from workbench.web.setup import run_forms
from workbench.web.support import forms
from workbench.web.support.access import allow, current_person
from workbench.web.support.connections import current_store
from workbench.web.support.sent_files import allow_upload, read_options, sent_files
from workbench.web.support.wording import worded

blueprint = Blueprint("teams", __name__)

for_teams = allow(Role.TEAM)


@blueprint.get("/team")
@for_teams
def page(report: Sequence[str] = (), accepted: bool = False) -> str:
    store = current_store()
    own, was_refused = submissions.own_runs(store, current_person().name), "problem" in g
    return render_template(
        "teams/page.html",
        runs=own,
        changeable=[name for name, run in own.items() if not submissions.is_barred(run)],
        releases=releases.published(store),
        roles=KINDS["runs"].roles,
        typed=request.form if was_refused or (report and not accepted) else {},
        reading=request.form
        if was_refused or report
        else {},  # the next file is likely to be alike
        cell_text=run_forms.cell_text,
        report=report,
        accepted=accepted,
    )


@blueprint.post("/team")
@for_teams
@forms.shown_again_by(page)
def submit() -> ResponseReturnValue:
    """The report is too long for a flash, so there is no redirect."""
    allow_upload()
    try:
        added = _add(sent_files(), request.form)
    except InputError as error:
        return page(report=[problem.message for problem in error.problems]), 400
    return page(report=added.lines(), accepted=True)


@blueprint.post("/team/priorities")
@for_teams
@forms.shown_again_by(page)
def save_priorities() -> ResponseReturnValue:
    with current_store().transaction():
        _save_edits(current_store(), current_person().name)
    return forms.done(Message("Priorities saved."), url_for("teams.page"))


@blueprint.post("/team/withdrawn")
@for_teams
def set_withdrawn() -> ResponseReturnValue:
    store, team = current_store(), current_person().name
    try:
        with store.transaction():
            name, withdrawn = run_forms.asked_to_withdraw(submissions.own_runs(store, team))
            also = [Message("Your priorities are saved too.")] if _save_edits(store, team) else []
            submissions.set_withdrawn(store, team, name, withdrawn)
    except NotFoundError:
        raise
    except WorkbenchError as error:
        return forms.refused(error, page)
    gone, back = Message("{run} is withdrawn.", run=name), Message("{run} is restored.", run=name)
    return forms.done(joined([gone if withdrawn else back, *also]), url_for("teams.page"))


@blueprint.post("/api/runs")
@allow(Role.TEAM, Role.COORDINATOR)
def add_runs() -> ResponseReturnValue:
    allow_upload()
    given = request.args.to_dict()
    if request.mimetype == "multipart/form-data":
        files = sent_files()
        given |= request.form.to_dict()
    else:
        files = [(given.get("file", "run"), request.stream)]
    try:
        added = _add(files, given)
    except InputError as error:
        first = next(problem for problem in error.problems if problem.is_error)
        return jsonify(error=worded(first), problems=list(map(_as_json, error.problems))), 400
    store, me = current_store(), current_person()
    held = submissions.as_table(store, me.name) if me.role == Role.TEAM else runs.as_table(store)
    reply = jsonify(
        added=added.count_added,
        unchanged=added.count_unchanged,
        problems=list(map(_as_json, added.warnings)),
        remarks=list(map(worded, added.remarks)),
        runs=held.records(),
    )
    return reply, 201 if added.count_added else 200


def _save_edits(store: Store, team: str) -> bool:
    """Save the edited priorities, and return whether there were any."""
    submissions.require_open(store)
    edits = run_forms.edited_cells(submissions.own_runs(store, team), "priority")
    for _, name, text in edits:
        submissions.set_priority(store, team, name, run_forms.priority_from(text, name))
    return bool(edits)


def _add(files: list[Sent], given: Mapping[str, str]) -> Added:
    store, me, replacing = current_store(), current_person(), given.get("replace") or None
    if me.role == Role.TEAM and replacing:
        run_forms.require_as_shown(submissions.own_runs(store, me.name), replacing)
    return submissions.receive(store, me, files, read_options(given), given.get("team"), replacing)


def _as_json(problem: Problem) -> dict[str, Any]:
    return problem._replace(what=worded(problem.what), remedy=worded(problem.remedy))._asdict()
