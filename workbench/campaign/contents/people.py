"""Assessors, coordinators and teams, and their invitations."""

import hashlib
import secrets
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal, NamedTuple

from workbench.campaign.db.connection import Row
from workbench.campaign.state import queue_entries
from workbench.campaign.state.pair_judgments import last_judgment_id
from workbench.campaign.state.store import Store
from workbench.errors import NotFoundError, WorkbenchError
from workbench.messages import Remedy
from workbench.requests import Request, option

_LONGEST_NAME = 200
_CONSOLE_NAME = "coordinator"
_SELECT = "SELECT name, role, is_model, excluded, generation, invitation_hash FROM people"


class Role(StrEnum):
    ASSESSOR = "assessor"
    COORDINATOR = "coordinator"
    TEAM = "team"


class Person(NamedTuple):
    name: str
    role: Role
    is_model: bool
    excluded: bool
    generation: int
    is_invited: bool


@dataclass(frozen=True)
class InviteRequest(Request):
    role: Literal["assessor", "coordinator", "team"] = option(
        "assessor", "What the link lets them do."
    )
    model: bool = option(False, "The assessor is a model, whose labels stay apart.")
    reissue: bool = option(False, "End the person's old link and make a new one.")


class Link(NamedTuple):
    person: Person
    url: str
    token: str


def make_links(store: Store, names: Iterable[str], request: InviteRequest) -> list[Link]:
    """A sign-in link for each name, or none at all if any name is refused."""
    if not (names := dict.fromkeys(names)):
        raise WorkbenchError("nobody was invited; give at least one name")
    links, role = [], Role(request.role)
    with store.transaction():
        if role == Role.TEAM and not request.reissue:
            known = {person.name for person in everyone(store)}
            teams = store.column("SELECT coalesce(team, name) FROM runs")
            names = dict.fromkeys(spelled_as(names, teams, unless=known).values())
        for name in names:
            if request.reissue:
                token = reissue(store, name)
            else:
                token = invite(store, name, role, request.model)
            links.append(Link(named(store, name), sign_in_url(store, token), token))
    return links


def spelled_as(
    names: Iterable[str], others: Collection[str], unless: Collection[str] = ()
) -> dict[str, str]:
    """For each name, the one of the others that differs from it only in case, or else itself.

    Nothing is guessed where `names`, `others` or `unless` show that case tells two teams apart.
    """
    spelled = {name: name for name in names}
    taken = {*spelled, *unless}
    spellings: dict[str, set[str]] = {}
    for name in {*others, *taken}:
        spellings.setdefault(name.casefold(), set()).add(name)
    for name in set(spelled).difference(others, unless):
        alike = spellings[name.casefold()] - {name}
        if len(alike) == 1 and not alike & taken:
            (spelled[name],) = alike
    return spelled


def everyone(store: Store) -> list[Person]:
    return [_person(row) for row in store.rows(f"{_SELECT} ORDER BY name")]


def find(store: Store, name: str) -> Person | None:
    row = store.row(f"{_SELECT} WHERE name = ?", (name,))
    return None if row is None else _person(row)


def named(store: Store, name: str) -> Person:
    if person := find(store, name):
        return person
    raise NotFoundError(
        "nobody here is called {name!r}; {remedy}",
        name=name,
        remedy=Remedy("check the person's name"),
    )


def with_token(store: Store, token: str) -> Person | None:
    where = "WHERE invitation_hash = :hash OR console_hash = :hash"
    row = store.row(f"{_SELECT} {where}", {"hash": token_hash(token)})
    return None if row is None else _person(row)


def token_hash(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def enrol(store: Store, name: str, role: Role, is_model: bool = False) -> None:
    """Add a person, or check that the one of that name is of the same kind."""
    check_name(name)
    if is_model and role != Role.ASSESSOR:
        raise WorkbenchError("only an assessor can be a model; leave out the role")
    person = find(store, name)
    if person is None:
        store.insert("people", name=name, role=role, is_model=is_model)
    elif person.role != role:
        raise WorkbenchError(
            "{name!r} already has the role {role}; choose another name", name=name, role=person.role
        )
    elif is_model and not person.is_model:
        raise WorkbenchError("{name!r} is a person, not a model; choose another name", name=name)


def check_name(name: str) -> str:
    if not name.strip() or len(name) > _LONGEST_NAME or any(letter < " " for letter in name):
        raise WorkbenchError(
            "{name!r} cannot be a name; use 1 to {longest} characters on one line",
            name=name[:40],
            longest=_LONGEST_NAME,
        )
    return name


def invite(store: Store, name: str, role: Role = Role.ASSESSOR, is_model: bool = False) -> str:
    """Return a new token. Only its hash is kept, so it cannot be shown again."""
    with store.transaction():
        enrol(store, name, role, is_model)
        if named(store, name).is_invited:
            raise WorkbenchError(
                "{name!r} already has a link; choose another name, or {remedy}",
                name=name,
                remedy=Remedy("reissue the link, which ends the old one"),
            )
        return _issue(store, name, "invitation_hash")


def reissue(store: Store, name: str) -> str:
    """A new token in place of the old one. The person keeps their topics."""
    with store.transaction():
        _end_sign_ins(store, name)
        return _issue(store, name, "invitation_hash")


def console_token(store: Store) -> str:
    """A coordinator's token for the server to print. It lasts until the next one is made."""
    with store.transaction():
        return _issue(store, console_person(store).name, "console_hash")


def console_person(store: Store) -> Person:
    """The coordinator that whoever runs the server signs in as."""
    with store.transaction():
        name = _CONSOLE_NAME
        while (person := find(store, name)) and person.role != Role.COORDINATOR:
            name += "+"
        enrol(store, name, Role.COORDINATOR)
        return named(store, name)


def sign_in_url(store: Store, token: str) -> str:
    return f"{store.settings.base_url}/invitation/{token}"


def revoke(store: Store, name: str) -> None:
    """End the person's link and sign-ins, and free their topics. Their judgments still count."""
    with store.transaction():
        _end_sign_ins(store, name)
        _free_work(store, name)


def set_excluded(store: Store, name: str, excluded: bool) -> None:
    """An excluded assessor's judgments are kept but do not count, so their pairs open again."""
    # All but the latest judgments are read before the write lock is taken.
    last = last_judgment_id(store)
    judged = store.column("SELECT DISTINCT topic_id FROM judgment_rows WHERE assessor = ?", (name,))
    with store.transaction():
        named(store, name)
        store.execute("UPDATE people SET excluded = ? WHERE name = ?", (excluded, name))
        if excluded:
            _free_work(store, name)
        since = "SELECT DISTINCT +topic_id FROM judgment_rows WHERE +assessor = ? AND id > ?"
        store.mark_many_stale(judged + store.column(since, (name, last)))


def _issue(store: Store, name: str, column: str) -> str:
    token = secrets.token_hex(20)
    store.execute(f"UPDATE people SET {column} = ? WHERE name = ?", (token_hash(token), name))
    return token


def _end_sign_ins(store: Store, name: str) -> None:
    named(store, name)
    store.execute(
        "UPDATE people SET invitation_hash = NULL, console_hash = NULL, "
        "generation = generation + 1 WHERE name = ?",
        (name,),
    )


def _free_work(store: Store, name: str) -> None:
    store.execute("DELETE FROM assignments WHERE assessor = ?", (name,))
    queue_entries.recall(store, "assessor = ?", (name,))


def _person(row: Row) -> Person:
    name, role, is_model, excluded, generation, invitation = row
    return Person(name, Role(role), bool(is_model), bool(excluded), generation, bool(invitation))
