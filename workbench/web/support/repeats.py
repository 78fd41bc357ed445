"""Makes every post safe to repeat: a double click or a retry gets the first request's reply.

A form names itself with `{{ request_id() }}`, and an API call with an `id` field or an
`Idempotency-Key` header. Replies are held in memory only, because some show sign-in links.
So the cache also notes each form that is begun, and a process that lacks its reply refuses it.
"""

import hashlib
import json
import secrets
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache, wraps
from typing import Any

from flask import Flask, Response, make_response, request, session
from flask.typing import ResponseReturnValue
from markupsafe import Markup

from workbench.errors import ConflictError
from workbench.web.support.access import signed_in
from workbench.web.support.connections import current_store
from workbench.web.support.sent_files import allow_upload, sent_files

_REMEMBERED = 2000
_UPLOADS = ("uploads.send", "teams.submit")
_SAVE = "judging_api.save_judgment"


@dataclass
class _Outcome:
    lock: threading.Lock = field(default_factory=threading.Lock)
    reply: tuple[bytes, int, list[tuple[str, str]]] | None = None
    # A browser discards the first reply to a double click, and with it the flashed messages.
    session: dict[str, Any] = field(default_factory=dict)


def install(app: Flask) -> None:
    """Call this once every route is registered."""
    app.add_template_global(request_id)
    find = lru_cache(_REMEMBERED)(lambda _: _Outcome())
    lock = threading.Lock()

    def outcome_of(key: bytes) -> _Outcome:
        with lock:
            return find(key)

    posts = {rule.endpoint for rule in app.url_map.iter_rules() if "POST" in (rule.methods or ())}
    # Runs sent by a script are compared with those held, so sending them again changes nothing.
    for endpoint in posts - {"teams.add_runs"}:
        app.view_functions[endpoint] = _once(app.view_functions[endpoint], outcome_of)


def request_id() -> Markup:
    return Markup('<input type="hidden" name="request_id" value="{}">').format(secrets.token_hex(8))


def _once(
    view: Callable[..., Any], outcome_of: Callable[[bytes], _Outcome]
) -> Callable[..., ResponseReturnValue]:
    @wraps(view)
    def answer(**arguments: Any) -> Response:
        if (key := _key()) is None:
            return make_response(view(**arguments))
        outcome = outcome_of(key)
        with outcome.lock:
            if outcome.reply:
                session.update(outcome.session)
                return make_response(outcome.reply)
            _begin(key)
            try:
                response = make_response(view(**arguments))
            except Exception:
                _note(key, None)
                raise
            if response.status_code < 400:
                outcome.reply = response.get_data(), response.status_code, list(response.headers)
                outcome.session = dict(session) if session.modified else {}
            else:  # it has changed nothing, and may succeed when it is tried again
                _note(key, None)
            return response

    return answer


def _begin(key: bytes) -> None:
    """A form may be begun again only if nothing at all has been committed since."""
    commits = current_store().commit_count()
    if current_store().cache.read(("form", key), None, int | None) not in (None, commits):  # type: ignore[arg-type]
        raise ConflictError(
            "this form was sent before, and may have taken effect; open the page afresh to see"
        )
    _note(key, commits)


def _note(key: bytes, commits: int | None) -> None:
    # The desk sends its calls until they are acknowledged, so none of those may be refused.
    if not request.path.startswith("/api/"):
        current_store().cache.write(("form", key), None, commits)


def _key() -> bytes | None:
    """A digest of who sent what, if the request has an id. One form's buttons share an id."""
    if request.method != "POST" or (person := signed_in()) is None:
        return None
    if request.endpoint == _SAVE and "Idempotency-Key" not in request.headers:
        return None  # a judgment's own id is stored with it, which outlasts this memory
    sent_id, content = _upload() if request.endpoint in _UPLOADS else _body()
    if not (sent_id := request.headers.get("Idempotency-Key", sent_id)):
        return None
    sent = person.name, request.full_path, sent_id, content
    return hashlib.sha256(ascii(sent).encode()).digest()


def _body() -> tuple[object, bytes]:
    """The id that the body gives, if any, and the body itself."""
    body = request.get_data()
    if request.path.startswith("/api/"):
        with suppress(ValueError, RecursionError, AttributeError):
            return json.loads(body).get("id"), body
    return request.form.get("request_id"), body


def _upload() -> tuple[object, object]:
    """The id of a form with files, and its content, with a digest in place of each file."""
    allow_upload()
    digests = []
    for name, file in sent_files():
        digests.append((name, hashlib.file_digest(file, "sha256").digest()))  # type: ignore[call-overload]
        file.seek(0)
    return request.form.get("request_id"), (list(request.form.lists()), digests)
