"""Who is asking, and whether they may. A route with no stated rule is closed to everyone."""

from collections.abc import Callable
from typing import Any, TypeVar

from flask import Flask, abort, current_app, g, request, session

from workbench.campaign import people
from workbench.campaign.people import Person, Role
from workbench.web.connections import current_store

View = TypeVar("View", bound=Callable[..., Any])
Rule = frozenset[Role | None]  # None stands for somebody who is signed out


def allow(*roles: Role | None) -> Callable[[View], View]:
    def state_rule(view: View) -> View:
        view.allowed = frozenset(roles)  # type: ignore[attr-defined]
        return view

    return state_rule


public = allow(None, *Role)
for_coordinators = allow(Role.COORDINATOR)
for_assessors = allow(Role.ASSESSOR, Role.COORDINATOR)  # a coordinator can judge too


def install(app: Flask) -> None:
    public(app.view_functions["static"])
    app.before_request(_enforce)


def rule_of(view: Callable[..., Any]) -> Rule:
    return getattr(view, "allowed", frozenset())


def current_person() -> Person:
    """For routes that are not public."""
    return signed_in() or abort(401)


def signed_in() -> Person | None:
    if "person" not in g:
        g.person = _identify()
    person: Person | None = g.person
    return person


def sign_in(person: Person) -> None:
    session.clear()
    session.permanent = True
    session["person"] = [person.name, person.generation]


def _identify() -> Person | None:
    # A proxy's own Basic authorisation is none of our business.
    if request.authorization and request.authorization.type == "bearer":
        return people.with_token(current_store(), request.authorization.token or "")
    if "person" not in session:
        return None
    name, generation = session["person"]
    person = people.find(current_store(), name)
    return person if person and person.generation == generation else None


def _enforce() -> None:
    if request.endpoint is None:
        return  # no route matched, which Flask reports next
    allowed = rule_of(current_app.view_functions[request.endpoint])
    if None not in allowed and current_person().role not in allowed:
        abort(403, "Your link does not give access to this. Ask the coordinator if it should.")
