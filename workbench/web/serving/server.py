"""The application on waitress."""

import errno
import logging
import os
import socket
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote_to_bytes

from flask import Flask

from workbench.campaign.contents.people import Role
from workbench.engines.fetching import Engine
from workbench.errors import WorkbenchError
from workbench.formats.io.source import MAX_UPLOAD
from workbench.messages import Remedy
from workbench.web.app import create_app
from workbench.web.serving import channels
from workbench.web.serving.refitter import Refitter
from workbench.web.serving.safekeeping import safekeeping
from workbench.web.serving.warming import Warmer
from workbench.web.support import access, connections

# A slow page or upload must not keep a judgment waiting for a thread.
_THREADS = 12
_MOST_CONNECTIONS = 500  # Windows can wait on at most 512 sockets
_FILES_PER_CONNECTION = 2  # its socket, and a temporary file for a large request or reply
_OTHER_FILES = 128  # the campaign, once for each thread, and the files being imported
# A save gives up the interpreter at each of its queries, and by default would wait 5 ms each time
# to win it back from a thread that is computing.
_SWITCH_SECONDS = 0.0002


def serve(
    path: Path, host: str, port: int, on_ready: Callable[[int], None], engine: Engine | None = None
) -> None:
    """Serve until interrupted. `on_ready` is given the port once it is listening."""
    listener = _listen(host, port)
    app = create_app(path, engine)
    public_url = app.config["PUBLIC_URL"]
    server = channels.BodyLimitServer(
        app,
        listener,
        partial(_largest_body, app),
        threads=_THREADS,
        connection_limit=_connection_limit(),
        asyncore_use_poll=True,  # select() fails once a file's number passes 1,023
        max_request_body_size=sys.maxsize,  # `_largest_body` sets the limits
        # Only an upload goes to a temporary file, so a judgment never needs space there.
        inbuf_overflow=2 * app.config["MAX_CONTENT_LENGTH"],
        url_scheme=public_url.scheme or "http",
        url_prefix=unquote_to_bytes(public_url.path).decode("latin-1"),  # as WSGI holds paths
        ident="workbench",
    )
    # A short queue under load is normal, and waitress would warn of it on every request.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    sys.setswitchinterval(_SWITCH_SECONDS)
    with safekeeping(path):
        warmer = Warmer(path)
        app.teardown_request(warmer.notice_request)
        try:
            with Refitter(path) as refitter:
                app.teardown_request(lambda _: refitter.wake())
                on_ready(listener.getsockname()[1])
                server.run()
        finally:
            warmer.stop()
            connections.close_all(app)


def _largest_body(app: Flask, environ: dict[str, Any]) -> int:
    """The application checks the sender by the headers alone. Assessors upload nothing."""
    with app.request_context(environ):
        app.preprocess_request()
        person = access.current_person()
    limit: int = app.config["MAX_CONTENT_LENGTH"] if person.role == Role.ASSESSOR else MAX_UPLOAD
    return limit


def _connection_limit() -> int:
    """Ask the system for enough open files, and keep within what it grants."""
    if sys.platform == "win32":
        return _MOST_CONNECTIONS
    import resource

    wanted = _MOST_CONNECTIONS * _FILES_PER_CONNECTION + _OTHER_FILES
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    granted = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
    if 0 <= soft < granted:
        resource.setrlimit(resource.RLIMIT_NOFILE, (granted, hard))
    return max(_THREADS, (granted - _OTHER_FILES) // _FILES_PER_CONNECTION)


def _listen(host: str, port: int) -> socket.socket:
    """Open the socket here, since waitress's own would silently share a busy port on Windows."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host.strip("[]"), port), family=family)
    except (OSError, TypeError) as error:  # a name that cannot be encoded is a TypeError
        code = getattr(error, "errno", None)
        if code in (errno.EADDRINUSE, errno.EACCES):
            raise WorkbenchError(
                "cannot listen on {host} port {port}: {reason}; stop what is using it, or {remedy}",
                host=host,
                port=port,
                reason=os.strerror(code),
                remedy=Remedy("choose another port"),
            ) from error
        raise WorkbenchError(
            "{host!r} is not this machine's address; {remedy}",
            host=host,
            remedy=Remedy("check the host"),
        ) from error
