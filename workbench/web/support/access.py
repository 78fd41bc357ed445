"""Who is asking, and whether they may. A route with no stated rule is closed to everyone."""

from collections.abc import Callable
from typing import Any, TypeVar

from flask import Blueprint, Flask, abort, current_app, g, request, session

from workbench.campaign.contents import people, sign_ins
from workbench.campaign.contents.people import Person, Role
from workbench.messages import Message
from workbench.web.support.connections import current_store

View = TypeVar("View", bound=Callable[..., Any])
Rule = frozenset[Role | None]  # None stands for somebody who is signed out


def allow(*roles: Role | None) -> Callable[[View], View]:
    def state_rule(view: View) -> View:
        view.allowed = frozenset(roles)  # type: ignore[attr-defined]
        return view

    return state_rule


public = allow(None, *Role)


class _Pages(Blueprint):
    """Its routes are for these roles only, except for any that states a rule of its own."""

    roles: tuple[Role, ...]

    def route(self, rule: str, **options: Any) -> Callable[[View], View]:
        register = super().route(rule, **options)
        return lambda view: register(view if rule_of(view) else allow(*self.roles)(view))


class CoordinatorPages(_Pages):
    roles = (Role.COORDINATOR,)


class AssessorPages(_Pages):
    roles = (Role.ASSESSOR, Role.COORDINATOR)  # a coordinator can judge too


def install(app: Flask) -> None:
    public(app.view_functions["static"])
    app.before_request(_enforce)


def rule_of(view: Callable[..., Any]) -> Rule:
    return getattr(view, "allowed", frozenset())


def current_person() -> Person:
    """The person who is signed in. Anybody else gets a 401 reply."""
    return signed_in() or abort(401, _why_signed_out())


def signed_in() -> Person | None:
    if "person" not in g:
        g.person = _identify()
    person: Person | None = g.person
    return person


def sign_in(person: Person) -> None:
    secret = sign_ins.begin(current_store(), person)
    session.clear()
    session.permanent = True
    session["secret"] = secret


def sign_out() -> None:
    """The cookie goes first, so that it goes even if the campaign file cannot be written."""
    person, secret = signed_in(), session.get("secret")
    session.clear()
    if person and secret:
        sign_ins.end(current_store(), str(secret))


def _identify() -> Person | None:
    if (token := _bearer_token()) is not None:
        return people.with_token(current_store(), token)
    if "secret" in session:
        return sign_ins.signed_in_with(current_store(), str(session["secret"]))
    return None


def _bearer_token() -> str | None:
    # Basic authorisation belongs to a proxy in front of us, so it is ignored.
    given = request.authorization
    return (given.token or "") if given and given.type == "bearer" else None


def _why_signed_out() -> str:
    if _bearer_token() is not None:
        return Message("That token is not valid. Ask the coordinator for a new one.")
    if "secret" in session:
        return Message("Your link no longer works. Ask the coordinator for a new one.")
    return Message("You are not signed in. Open your invitation link.")


def _enforce() -> None:
    if request.endpoint is None:
        return  # no route matched, which Flask reports next
    allowed = rule_of(current_app.view_functions[request.endpoint])
    if None not in allowed and current_person().role not in allowed:
        abort(
            403,
            Message("Your link does not give access to this. Ask the coordinator if it should."),
        )
