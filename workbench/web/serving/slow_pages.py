"""How the worker shares its time: requests take turns, and identical ones share a page.

A browser whose page is not ready soon gets a progress page, with status 202. That asks the same
address with a ticket until the page is ready, and then reloads to collect it.
"""

import gc
import math
import secrets
import threading
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import Any
from wsgiref.types import StartResponse, WSGIEnvironment

from flask import Flask, Request, Response, render_template, request
from flask.typing import ResponseReturnValue

from workbench.campaign.state.store import Store
from workbench.tracking import reporting_to

_PATIENCE_SECONDS = 1.0
_POLL_SECONDS = 0.3
_ABANDONED_SECONDS = 5  # if nobody has asked for this long, a page is stopped or dropped
# Analyses take memory, so few run at once. Those that were answered before are mostly in the cache.
_AT_ONCE = {"new analysis": 2, "known analysis": 2, "other": 6}
_ANALYSES = ("workbench.web.results.", "workbench.web.judging.disputes", "workbench.web.setup.pool")
_KNOWN_ADDRESSES = 1000
# All that a page may depend on, besides its address and the campaign.
_READER = ("Host", "Cookie", "Authorization", "Accept-Language")
_TICKET = "Workbench-Ticket"
_INSTEAD = "workbench.unfinished"


class _Abandoned(BaseException):
    """Like an interrupt, it passes every handler of errors."""


@dataclass
class _Address:
    """Requests for one address run one at a time, so each finds what the one before has cached."""

    turn: threading.Lock = field(default_factory=threading.Lock)
    was_answered: bool = False
    share_done: float = 1


@dataclass
class _Rendering:
    """One page for one reader. It is never shown to anybody else."""

    key: tuple[str | None, ...]
    address: _Address
    ticket: str = field(default_factory=lambda: secrets.token_hex(8))
    reply: Future[tuple[bytes, str, list[tuple[str, str]]]] = field(default_factory=Future)
    commit_count: int | None = None  # of the campaign as it was begun
    waiting: int = 0  # requests that are being held for it
    asked_at: float = field(default_factory=time.monotonic)
    reloads_due: int = 0  # progress pages that have been told that it is ready

    @property
    def is_abandoned(self) -> bool:
        return not self.waiting and time.monotonic() > self.asked_at + _ABANDONED_SECONDS


class SlowPages:
    """A WSGI application around `app`. It is given only requests that have passed its checks."""

    def __init__(self, app: Flask, store: Store) -> None:
        self._app, self._store = app, store
        self._lock = threading.Lock()
        self._renderings: list[_Rendering] = []
        self._address = lru_cache(_KNOWN_ADDRESSES)(lambda _: _Address())
        self._lanes = {name: threading.Semaphore(most) for name, most in _AT_ONCE.items()}
        app.before_request(_show_progress)

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        asked = Request(environ, populate_request=False)
        if asked.method != "GET":
            return self._app(environ, start_response)
        with self._lock:
            address = self._address(asked.full_path)
        if asked.path.startswith(("/api/", "/downloads/")) or "." in asked.path:
            with self._turn(environ, address):
                address.was_answered = True
                return self._app(environ, start_response)
        key = (asked.full_path, *map(asked.headers.get, _READER))
        if ticket := asked.headers.get(_TICKET):
            return self._app(environ | {_INSTEAD: self._poll(key, ticket)}, start_response)
        with self._lock:
            rendering = self._shared(key) or self._begin(_Rendering(key, address), environ)
            rendering.waiting += 1
        if not self._wait(rendering, _patience(asked)):
            return self._app(environ | {_INSTEAD: _state(rendering)}, start_response)
        return Response(*rendering.reply.result())(environ, start_response)

    def _shared(self, key: tuple[str | None, ...]) -> _Rendering | None:
        """One that a progress page has come to collect, or that will show every commit so far."""
        self._renderings = [
            one for one in self._renderings if not (one.reply.done() and one.is_abandoned)
        ]
        for one in (one for one in self._renderings if one.key == key):
            if one.reloads_due:
                one.reloads_due -= 1
                return one
            if not one.reply.done() and one.commit_count in (None, self._store.commit_count()):
                return one
        return None

    def _poll(self, key: tuple[str | None, ...], ticket: str) -> dict[str, Any]:
        with self._lock:
            found = [one for one in self._renderings if (one.key, one.ticket) == (key, ticket)]
            if not found:
                return {"ready": True}  # so the browser reloads, which begins it again
            found[0].waiting += 1
        if is_ready := self._wait(found[0], _POLL_SECONDS):
            with self._lock:
                found[0].reloads_due += 1
        return _state(found[0]) | {"ready": is_ready}

    def _wait(self, rendering: _Rendering, seconds: float | None) -> bool:
        is_ready = bool(wait([rendering.reply], seconds).done)
        with self._lock:
            rendering.asked_at = time.monotonic()
            rendering.waiting -= 1
        return is_ready

    def _begin(self, rendering: _Rendering, environ: WSGIEnvironment) -> _Rendering:
        self._renderings.append(rendering)
        threading.Thread(target=self._render, args=(rendering, dict(environ)), daemon=True).start()
        return rendering

    def _render(self, rendering: _Rendering, environ: WSGIEnvironment) -> None:
        slow_after, go_on = math.inf, partial(self._go_on, rendering)
        try:
            with self._turn(environ, rendering.address), reporting_to(go_on):
                go_on(1)
                slow_after = time.monotonic() + _PATIENCE_SECONDS
                with self._lock:
                    rendering.commit_count = self._store.commit_count()
                page = Response.from_app(self._app, environ, buffered=True)
                rendering.address.was_answered = True
            rendering.reply.set_result((page.get_data(), page.status, list(page.headers)))
        except _Abandoned:
            pass  # the blocks that it finished are in the cache
        except Exception as error:
            rendering.reply.set_exception(error)
        # Jinja's macros form cycles, which would keep all that a page was given for many pages.
        # Only those of a slow page have had time to reach the oldest generation. Collecting stops
        # every thread, so it waits until none of them is keeping assessors from saving.
        generation = 2 if time.monotonic() > slow_after else 1
        with self._store.file.write_lock:
            gc.collect(generation)

    def _go_on(self, rendering: _Rendering, share_done: float) -> None:
        with self._lock:
            if rendering.is_abandoned:
                self._renderings = [one for one in self._renderings if one is not rendering]
                raise _Abandoned
        rendering.address.share_done = share_done

    @contextmanager
    def _turn(self, environ: WSGIEnvironment, address: _Address) -> Iterator[None]:
        endpoint, _ = self._app.url_map.bind_to_environ(environ).match()
        is_analysis = self._app.view_functions[endpoint].__module__.startswith(_ANALYSES)
        with address.turn:
            analysis = "known analysis" if address.was_answered else "new analysis"
            try:
                with self._lanes[analysis if is_analysis else "other"]:
                    yield
            finally:
                address.share_done = 1


def _patience(asked: Request) -> float | None:
    """A script just waits, and so does an automated browser that sends `Prefer: wait`."""
    is_browser = "text/html" in asked.accept_mimetypes.values()
    prefers_to_wait = asked.headers.get("Prefer", "").startswith("wait")
    return _PATIENCE_SECONDS if is_browser and not prefers_to_wait else None


def _state(rendering: _Rendering) -> dict[str, Any]:
    share = rendering.address.share_done
    return {"ticket": rendering.ticket, "share_done": share if share < 1 else None}


def _show_progress() -> ResponseReturnValue | None:
    if (state := request.environ.get(_INSTEAD)) is None:
        return None
    if _TICKET in request.headers:
        return dict(state)
    # Messages are left in the cookie for the page that is being made.
    page = render_template("jobs/waiting.html", get_flashed_messages=lambda **_: [], **state)
    return page, 202, {_TICKET: state["ticket"]}
