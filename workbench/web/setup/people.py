"""Inviting people, and ending their access."""

from collections.abc import Sequence
from typing import NamedTuple

from flask import Blueprint, render_template, request, url_for
from flask.typing import ResponseReturnValue

from workbench.campaign.contents import people, runs
from workbench.campaign.contents.people import Person, Role
from workbench.campaign.status import progress
from workbench.errors import WorkbenchError
from workbench.web.support import forms
from workbench.web.support.access import current_person, for_coordinators, sign_in
from workbench.web.support.connections import current_store
from workbench.web.support.paging import paginate

blueprint = Blueprint("people", __name__)

# What one can be invited as: the role, whether as a model, and what that allows.
_INVITED_AS = {
    "assessor": (Role.ASSESSOR, False, "Judges, and sees no runs or other people's grades."),
    "model": (Role.ASSESSOR, True, "A script that judges. Its labels stay out of the qrels."),
    "team": (Role.TEAM, False, "Submits its own runs, and sees nobody else's."),
    "coordinator": (Role.COORDINATOR, False, "Sees and changes everything, as you do."),
}


class Link(NamedTuple):
    person: Person
    url: str
    token: str


@blueprint.get("/people")
@for_coordinators
def page(problem: str = "", links: Sequence[Link] = ()) -> str:
    """A new link is shown in the reply to its post, so that it is in no cookie or address."""
    store = current_store()
    everyone = progress.by_person(store)
    everyone.sort(key=lambda one: (one.person.role == Role.TEAM, not one.person.is_invited))
    names = {one.person.name for one in everyone}
    teams = {run.team for run in runs.listing(store) if run.team != run.name}
    return render_template(
        "people/page.html",
        page=paginate(everyone),
        invited_as={name: meaning for name, (*_, meaning) in _INVITED_AS.items()},
        teams_to_invite=sorted(teams - names),
        typed=request.form if problem else request.args,
        problem=problem,
        links=links,
    )


@blueprint.post("/people")
@for_coordinators
def invite() -> ResponseReturnValue:
    store = current_store()
    names = dict.fromkeys(filter(None, map(str.strip, forms.typed("names").split("\n"))))
    try:
        if not names or forms.typed("as") not in _INVITED_AS:
            raise WorkbenchError("nobody was invited; give a name on each line, and choose a role")
        role, is_model, _ = _INVITED_AS[forms.typed("as")]
        with store.transaction():
            links = [_link(name, people.invite(store, name, role, is_model)) for name in names]
    except WorkbenchError as error:
        return forms.refused(error, page)
    return page(links=links)


@blueprint.post("/people/reissue")
@for_coordinators
def reissue() -> ResponseReturnValue:
    store, name = current_store(), request.form["name"]
    try:
        with store.transaction():
            # Or reloading the reply would end the very link that it showed.
            if request.form.get("generation", type=int) != people.named(store, name).generation:
                raise WorkbenchError(
                    "the link of {name!r} has changed since that page was shown; ask again if "
                    "you want a new one",
                    name=name,
                )
            link = _link(name, people.reissue(store, name))
    except WorkbenchError as error:
        return forms.refused(error, page)
    if name == current_person().name:
        sign_in(link.person)
    return page(links=[link])


@blueprint.post("/people/revoke")
@for_coordinators
def revoke() -> ResponseReturnValue:
    name = request.form["name"]
    if name == current_person().name:
        error = WorkbenchError("that would lock you out; make yourself a new link instead")
        return forms.refused(error, page)
    people.revoke(current_store(), name)
    return _done(f"The link of {name} no longer works.")


@blueprint.post("/people/excluded")
@for_coordinators
def set_excluded() -> ResponseReturnValue:
    name, excluded = request.form["name"], request.form["excluded"] == "yes"
    people.set_excluded(current_store(), name, excluded)
    counting = "are kept, but no longer count" if excluded else "count again"
    return _done(f"The judgments of {name} {counting}.")


def _link(name: str, token: str) -> Link:
    store = current_store()
    return Link(people.named(store, name), people.sign_in_url(store, token), token)


def _done(message: str) -> ResponseReturnValue:
    return forms.done(message, url_for("people.page", page=request.args.get("page")))
