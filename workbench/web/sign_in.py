"""Invitation links."""

from flask import Blueprint, flash, redirect, request, session, url_for
from flask.typing import ResponseReturnValue

from workbench.campaign import people
from workbench.web.access import public, sign_in
from workbench.web.connections import current_store

blueprint = Blueprint("sign_in", __name__)


@blueprint.get("/invitation/<token>")
@public
def invitation(token: str) -> ResponseReturnValue:
    """Always redirects, so that the token leaves the address bar and is never a referrer."""
    if person := people.with_token(current_store(), token):
        sign_in(person)
    else:
        flash("That link is not valid any more. Ask the coordinator for a new one.", "problem")
    first_page = "desk.page" if request.args.get("to") == "judge" else "overview.home"
    return redirect(url_for(first_page), 303)


@blueprint.post("/sign-out")
@public
def sign_out() -> ResponseReturnValue:
    session.clear()
    return redirect(url_for("overview.home"), 303)
