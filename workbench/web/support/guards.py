"""What keeps other sites, and markup inside documents, from acting as the user."""

import logging
import re
import traceback
from urllib.parse import SplitResult, urlsplit

from flask import Flask, Response, abort, current_app, request
from werkzeug.exceptions import SecurityError

from workbench.messages import Message
from workbench.web.support.connections import current_store
from workbench.web.support.sent_files import OneFileRequest

_LOOPBACK_HOSTS = ("127.0.0.1", "localhost", "::1")
_USUAL_PORTS = {"http": 80, "https": 443}
_TOKEN = re.compile(r"(?<=/invitation/)\S+|\b[0-9a-f]{40}\b")
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'; img-src 'self'"
)


def install(app: Flask) -> None:
    app.request_class = OneFileRequest
    app.before_request(_refuse_other_hosts)
    app.before_request(_refuse_cross_site)
    app.after_request(_add_headers)
    # Both log the path of a request that fails.
    for logger in (app.logger, logging.getLogger("waitress")):
        logger.addFilter(_hide_tokens)


def _refuse_other_hosts() -> None:
    """Another site could point its own name at this address, and then read our pages.

    Flask's TRUSTED_HOSTS cannot match an IPv6 address, or a name written with capitals.
    """
    host = _host(urlsplit(f"//{request.host}"))
    if not host or host not in (*_LOOPBACK_HOSTS, _host(current_app.config["PUBLIC_URL"])):
        raise SecurityError


def _refuse_cross_site() -> None:
    """Go by the browser's own headers: a form token could lapse while a page stands open."""
    if request.method in ("GET", "HEAD", "OPTIONS"):
        return
    if site := request.headers.get("Sec-Fetch-Site"):
        is_ours = site in ("same-origin", "none")
    elif (origin := request.headers.get("Origin")) is not None:
        ours = map(_origin, [urlsplit(request.host_url), current_app.config["PUBLIC_URL"]])
        is_ours = origin in ours
    else:
        return  # browsers send Origin with every post, so this is a script's request
    if not is_ours:
        abort(403, Message("This request came from another site, so it was refused."))


def _host(url: SplitResult) -> str:
    """The host name as a browser sends it: in lower case, and in Punycode if it is not ASCII."""
    host = url.hostname or ""
    return host if host.isascii() else host.encode("idna").decode()


def _origin(url: SplitResult) -> str:
    host = f"[{_host(url)}]" if ":" in _host(url) else _host(url)
    port = "" if url.port in (None, _USUAL_PORTS.get(url.scheme)) else f":{url.port}"
    return f"{url.scheme}://{host}{port}"


def _hide_tokens(record: logging.LogRecord) -> bool:
    message = record.getMessage()
    if record.exc_info:
        message += "\n" + "".join(traceback.format_exception(*record.exc_info)).rstrip()
    record.msg, record.args, record.exc_info = _TOKEN.sub("TOKEN", message), None, None
    return True


def _add_headers(response: Response) -> Response:
    picture_hosts = ""
    if response.status_code == 200 and response.mimetype == "text/html":
        hosts = current_store().settings.picture_hosts
        picture_hosts = "".join(f" https://{host} http://{host}" for host in hosts)
    response.headers.add("Content-Security-Policy", _POLICY + picture_hosts)
    response.headers.add("X-Content-Type-Options", "nosniff")
    response.headers.add("Cross-Origin-Resource-Policy", "same-origin")
    # An error page at an invitation's address would name that address when fetching its styles.
    holds_token = "/invitation/" in request.path
    response.headers.add("Referrer-Policy", "no-referrer" if holds_token else "same-origin")
    if request.endpoint != "static":
        response.headers["Cache-Control"] = "no-store"
    return response
