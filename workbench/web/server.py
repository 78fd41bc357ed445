"""The application on waitress."""

import logging
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlsplit

from waitress.server import create_server

from workbench.campaign.store import Store
from workbench.errors import WorkbenchError
from workbench.formats.source import MAX_UPLOAD
from workbench.web import connections
from workbench.web.app import create_app
from workbench.web.refitter import Refitter

# A slow page or upload must not keep a judgment waiting for a thread.
_THREADS = 12
_MOST_CONNECTIONS = 500


def serve(path: Path, host: str, port: int, on_ready: Callable[[int], None]) -> None:
    """Serve until interrupted. `on_ready` is given the port once it is listening."""
    with Store.open(path) as store:
        public_url = urlsplit(store.settings.public_url)
    app = create_app(path)
    try:
        server = create_server(
            app,
            host=host,
            port=port,
            threads=_THREADS,
            connection_limit=_MOST_CONNECTIONS,
            max_request_body_size=MAX_UPLOAD,
            url_scheme=public_url.scheme or "http",
            url_prefix=public_url.path,
            ident="workbench",
        )
    except OSError as error:
        raise WorkbenchError(
            f"cannot listen on {host} port {port}: {error.strerror}; choose another with --port"
        ) from error
    except ValueError as error:
        raise WorkbenchError(f"{host!r} is not this machine's address; check --host") from error
    # A short queue under load is normal, and waitress would warn of it on every request.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    try:
        with Refitter(path) as refitter:
            app.teardown_request(lambda _: refitter.wake())
            on_ready(int(getattr(server, "effective_port", port)))
            server.run()
    finally:
        connections.close_all(app)
