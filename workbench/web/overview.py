"""The home page: where the campaign stands."""

from flask import Blueprint, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from workbench.campaign import progress
from workbench.campaign.people import Role
from workbench.web.access import public, signed_in
from workbench.web.connections import current_store

blueprint = Blueprint("overview", __name__)

_HOMES = {Role.ASSESSOR: "desk.page", Role.TEAM: "teams.page"}


@blueprint.get("/")
@public
def home() -> ResponseReturnValue:
    person = signed_in()
    if person is None:
        return render_template("signed_out.html")
    if person.role in _HOMES:
        return redirect(url_for(_HOMES[person.role]))
    return render_template("overview.html", status=progress.status(current_store()))
