"""Browsers' sign-ins, and one-time tickets for them. Only hashes of their secrets are stored."""

import secrets
import threading
import time

from workbench.campaign.contents import people
from workbench.campaign.contents.people import Person, token_hash
from workbench.campaign.state.store import Store

SIGN_IN_SECONDS = 365 * 24 * 3600
TICKET_SECONDS = 120


def begin(store: Store, person: Person) -> str:
    """Return the secret for the person's cookie."""
    return _issue(store, person, SIGN_IN_SECONDS, is_ticket=False)


def issue_ticket(store: Store, person: Person) -> str:
    """A token for a link that others may get to see. It works once, and not for long."""
    return _issue(store, person, TICKET_SECONDS, is_ticket=True)


def ticket_url(store: Store, query: str = "") -> str:
    """Such a link, for whoever runs the server."""
    return people.sign_in_url(store, issue_ticket(store, people.console_person(store))) + query


def open_browser(store: Store, query: str = "") -> None:
    """Sign in with a ticket, since other users of the machine can read a browser's arguments."""
    import webbrowser  # slow to import

    # Some browsers do not return until they are closed, and the server has yet to start.
    threading.Thread(target=webbrowser.open, args=(ticket_url(store, query),), daemon=True).start()


def signed_in_with(store: Store, secret: str) -> Person | None:
    return _holder(store, secret, is_ticket=False)


def invited_by(store: Store, token: str) -> Person | None:
    """The person whose link has this token, which may be a lasting one or a ticket."""
    return people.with_token(store, token) or _holder(store, token, is_ticket=True)


def accept(store: Store, token: str) -> Person | None:
    """Return the person whose link has this token. If it is a ticket, use it up."""
    with store.transaction():
        if person := invited_by(store, token):
            end(store, token)
        return person


def end(store: Store, secret: str) -> None:
    with store.transaction():
        store.execute("DELETE FROM sign_ins WHERE secret_hash = ?", (token_hash(secret),))


def _issue(store: Store, person: Person, seconds: int, is_ticket: bool) -> str:
    secret, now = secrets.token_hex(20), time.time()
    with store.transaction():
        store.execute("DELETE FROM sign_ins WHERE expires_at <= ?", (now,))
        store.insert(
            "sign_ins",
            secret_hash=token_hash(secret),
            name=person.name,
            generation=person.generation,
            expires_at=now + seconds,
            is_ticket=is_ticket,
        )
    return secret


def _holder(store: Store, secret: str, is_ticket: bool) -> Person | None:
    row = store.row(
        "SELECT name, generation FROM sign_ins "
        "WHERE secret_hash = ? AND is_ticket = ? AND expires_at > ?",
        (token_hash(secret), is_ticket, time.time()),
    )
    person = people.find(store, row["name"]) if row else None
    return person if row and person and person.generation == row["generation"] else None
