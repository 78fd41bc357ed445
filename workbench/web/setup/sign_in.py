"""Invitation links."""

from flask import Blueprint, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue

from workbench.campaign.contents import sign_ins
from workbench.messages import Message
from workbench.web.support import access, forms
from workbench.web.support.access import public, signed_in
from workbench.web.support.connections import current_store

blueprint = Blueprint("sign_in", __name__)


@blueprint.get("/invitation/<token>")
@public
def invitation(token: str) -> ResponseReturnValue:
    """Always redirects, so that the token leaves the address bar and is never a referrer."""
    invited, me = sign_ins.invited_by(current_store(), token), signed_in()
    if invited and me and invited.name != me.name:
        session["invitation"] = token
        return redirect(url_for("sign_in.ask_to_switch", to=request.args.get("to")), 303)
    return _accept(token) if invited else _refuse()


@blueprint.get("/switch-person")
@public
def ask_to_switch() -> ResponseReturnValue:
    invited = sign_ins.invited_by(current_store(), session.get("invitation", ""))
    if not (invited and signed_in()):
        return redirect(_first_page(), 303)
    return render_template("errors/switch_person.html", invited=invited)


@blueprint.post("/switch-person")
@public
def switch() -> ResponseReturnValue:
    if "stay" in request.form:
        session.pop("invitation", None)
        return redirect(url_for("overview.home"), 303)
    token = session.get("invitation", "")
    invited = sign_ins.invited_by(current_store(), token)
    # Another tab may have opened another link, or answered, since this page asked.
    if not invited or invited.name != request.form.get("name"):
        return redirect(url_for("sign_in.ask_to_switch"), 303)
    return _accept(token)


@blueprint.post("/sign-out")
@public
def sign_out() -> ResponseReturnValue:
    access.sign_out()
    return redirect(url_for("overview.home"), 303)


def _accept(token: str) -> ResponseReturnValue:
    if not (person := sign_ins.accept(current_store(), token)):
        return _refuse()
    access.sign_in(person)
    return redirect(_first_page(), 303)


def _refuse() -> ResponseReturnValue:
    problem = Message("That link is not valid any more. Ask the coordinator for a new one.")
    return forms.not_done(problem, _first_page())


def _first_page() -> str:
    return url_for("desk.page" if request.args.get("to") == "judge" else "overview.home")
