"""The application on waitress."""

import errno
import gc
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

from workbench.campaign.contents import edit_settings
from workbench.campaign.contents.people import Role
from workbench.campaign.db import campaign_file
from workbench.campaign.state.store import Store
from workbench.engines.http_engine import HttpEngine
from workbench.errors import WorkbenchError
from workbench.formats.io.source import MAX_UPLOAD
from workbench.messages import Remedy
from workbench.web.app import create_app
from workbench.web.serving import channels
from workbench.web.serving.gateway import Gateway
from workbench.web.serving.refitter import Refitter
from workbench.web.serving.safekeeping import safekeeping
from workbench.web.serving.worker import SWITCH_SECONDS, Worker
from workbench.web.support import access, connections

_THREADS = 12  # besides those that wait for the worker
_MOST_CONNECTIONS = 500  # Windows can wait on at most 512 sockets
_FILES_PER_CONNECTION = 2  # its socket, and a temporary file for a large request or reply
_NEW_OBJECTS_IN_A_COLLECTION = 2000
_OTHER_FILES = 128  # the campaign, once for each thread


def serve(
    path: Path,
    host: str,
    port: int | None,
    on_ready: Callable[[Store], None],
    engine_file: Path | None = None,
) -> None:
    """Serve until interrupted, by default on the last port. Call `on_ready` once it listens."""
    if engine_file:
        HttpEngine(engine_file)  # the worker uses it, but a fault in it must stop the command
    with Store.open(path) as store:
        port = store.settings.port if port is None else port
    listener, connection_limit = _listen(host, port), _connection_limit()
    app = create_app(path)
    # A short queue under load is normal, and waitress would warn of it on every request.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    sys.setswitchinterval(SWITCH_SECONDS)
    # Saves wait while garbage is collected, so it is done little and often, and spares the code.
    gc.freeze()
    gc.set_threshold(_NEW_OBJECTS_IN_A_COLLECTION)
    with safekeeping(path):
        try:
            worker = Worker(path, campaign_file.identity(path), engine_file)
            with worker, Refitter(path, worker) as refitter:
                server = _waitress(app, worker, refitter, listener, connection_limit)
                with Store.open(path) as store:
                    edit_settings.change(store, port=listener.getsockname()[1])
                    on_ready(store)
                server.run()
        finally:
            connections.close_all(app)


def _waitress(
    app: Flask, worker: Worker, refitter: Refitter, listener: socket.socket, connection_limit: int
) -> channels.BodyLimitServer:
    public_url, threads = app.config["PUBLIC_URL"], channels.Threads(_THREADS)
    app.teardown_request(lambda _: refitter.wake())
    app.extensions["advance_steps"] = threads.one_more()(lambda _: refitter.wait())
    return channels.BodyLimitServer(
        Gateway(app, worker, threads),
        listener,
        threads,
        partial(_largest_body, app),
        connection_limit=connection_limit,
        asyncore_use_poll=True,  # select() fails once a file's number passes 1,023
        max_request_body_size=sys.maxsize,  # `_largest_body` sets the limits
        # Only an upload goes to a temporary file, so a judgment never needs space there.
        inbuf_overflow=2 * app.config["MAX_CONTENT_LENGTH"],
        outbuf_high_watermark=512_000,  # the rest of a download waits in the worker
        url_scheme=public_url.scheme or "http",
        url_prefix=unquote_to_bytes(public_url.path).decode("latin-1"),  # as WSGI holds paths
        ident="workbench",
    )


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
