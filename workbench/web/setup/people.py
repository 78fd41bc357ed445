"""Inviting people, and ending their access."""

from collections.abc import Sequence

from flask import g, render_template, request, url_for
from flask.typing import ResponseReturnValue

from workbench.answers import lists
from workbench.campaign.contents import people, runs
from workbench.campaign.contents.people import InviteRequest, Link, Role
from workbench.campaign.status import progress
from workbench.errors import WorkbenchError
from workbench.messages import Message
from workbench.web.support import forms
from workbench.web.support.access import CoordinatorPages, current_person, sign_in
from workbench.web.support.connections import current_store
from workbench.web.support.paging import paginate, place_in_list

blueprint = CoordinatorPages("people", __name__)

# The form's choices: the request that each makes, its label, and what its link allows.
_INVITED_AS = {
    "assessor": (
        InviteRequest(),
        Message("Assessor"),
        Message("Judges, and sees no runs or other people's grades."),
    ),
    "model": (
        InviteRequest(model=True),
        Message("Model"),
        Message("A script that judges. Its labels stay out of the qrels."),
    ),
    "team": (
        InviteRequest("team"),
        Message("Team"),
        Message("Submits its own runs, and sees nobody else's."),
    ),
    "coordinator": (
        InviteRequest("coordinator"),
        Message("Coordinator"),
        Message("Sees and changes everything, as you do."),
    ),
}


@blueprint.get("/people")
def page(links: Sequence[Link] = ()) -> str:
    """A new link is shown in the reply to its post, so that it is in no cookie or address."""
    store = current_store()
    everyone = progress.by_person(store)
    everyone.sort(key=lambda one: (one.person.role == Role.TEAM, not one.person.is_invited))
    names = {one.person.name for one in everyone}
    teams = {run.team for run in runs.listing(store) if run.team != run.name}
    return render_template(
        "people/page.html",
        answer=lists.people(progress.table_of_people(everyone)).sentence,
        page=paginate(everyone, texts=lambda one: (one.person.name, one.person.role)),
        invited_as={name: words for name, (_, *words) in _INVITED_AS.items()},
        teams_to_invite=sorted(teams - names),
        typed=request.form if "problem" in g else request.args,
        links=links,
    )


@blueprint.post("/people")
@forms.shown_again_by(page)
def invite() -> ResponseReturnValue:
    if forms.typed("as") not in _INVITED_AS:
        raise WorkbenchError("nobody was invited; choose a role")
    names = filter(None, map(str.strip, forms.typed("names").split("\n")))
    return page(links=people.make_links(current_store(), names, _INVITED_AS[forms.typed("as")][0]))


@blueprint.post("/people/reissue")
@forms.shown_again_by(page)
def reissue() -> ResponseReturnValue:
    store, name = current_store(), request.form["name"]
    with store.transaction():
        # Without this check, reloading the reply would end the link that it showed.
        if request.form.get("generation", type=int) != people.named(store, name).generation:
            raise WorkbenchError(
                "the link of {name!r} has changed since that page was shown; ask again if "
                "you want a new one",
                name=name,
            )
        (link,) = people.make_links(store, [name], InviteRequest(reissue=True))
    if name == current_person().name:
        sign_in(link.person)
    return page(links=[link])


@blueprint.post("/people/revoke")
@forms.shown_again_by(page)
def revoke() -> ResponseReturnValue:
    name = request.form["name"]
    if name == current_person().name:
        raise WorkbenchError("that would lock you out; make yourself a new link instead")
    people.revoke(current_store(), name)
    return _done(Message("The link of {name} no longer works.", name=name))


@blueprint.post("/people/excluded")
def set_excluded() -> ResponseReturnValue:
    name, excluded = request.form["name"], request.form["excluded"] == "yes"
    people.set_excluded(current_store(), name, excluded)
    if excluded:
        return _done(Message("The judgments of {name} are kept, but no longer count.", name=name))
    return _done(Message("The judgments of {name} count again.", name=name))


def _done(message: str) -> ResponseReturnValue:
    return forms.done(message, url_for("people.page", **place_in_list()))
