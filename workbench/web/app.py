"""The Flask application for one campaign file."""

import hashlib
import mimetypes
from datetime import timedelta
from functools import cache
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from urllib.parse import urlsplit

from flask import Flask
from flask.sessions import SecureCookieSessionInterface
from jinja2 import StrictUndefined

from workbench.campaign.state.store import Store
from workbench.engines.fetching import Engine
from workbench.web.support import (
    access,
    connections,
    errors,
    guards,
    languages,
    navigation,
    repeats,
    templating,
)

_AREAS = ("judging", "setup", "results")  # the packages whose modules may hold a `blueprint`
# For any request but an upload, whose route raises its own limit.
MAX_REQUEST_BYTES = 1_000_000


def create_app(path: Path, engine: Engine | None = None) -> Flask:
    """`engine` is for the Search page, in place of the built-in one."""
    with Store.open(path) as store:
        secret_key, public_url = store.secret_key, urlsplit(store.settings.public_url)
    # Windows may have .js registered as plain text, and browsers refuse such a module.
    mimetypes.add_type("text/javascript", ".js")
    app = Flask("workbench", template_folder=_assets("templates"), static_folder=_assets("static"))
    app.config.update(
        SECRET_KEY=secret_key,
        # Cookies are shared between ports, so each campaign needs a name of its own.
        SESSION_COOKIE_NAME=f"workbench-{hashlib.sha256(secret_key.encode()).hexdigest()[:10]}",
        SESSION_COOKIE_PATH=public_url.path or "/",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_COOKIE_SECURE=public_url.scheme == "https",
        SESSION_REFRESH_EACH_REQUEST=False,
        PERMANENT_SESSION_LIFETIME=timedelta(days=365),
        PUBLIC_URL=public_url,
        ENGINE=engine,
        MANUAL=_assets("docs"),
        MAX_CONTENT_LENGTH=MAX_REQUEST_BYTES,
    )
    # Flask would build the cookie's serializer anew for each request.
    sessions = app.session_interface = SecureCookieSessionInterface()
    sessions.get_signing_serializer = cache(sessions.get_signing_serializer)  # type: ignore[method-assign]
    app.json.sort_keys = False  # type: ignore[attr-defined]  # fields keep their file's order
    app.jinja_env.undefined = StrictUndefined
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    connections.install(app, path)
    for part in (guards, access, errors, languages, navigation, templating):
        part.install(app)
    for area in _AREAS:
        for found in iter_modules([Path(__file__).with_name(area)], f"workbench.web.{area}."):
            if blueprint := getattr(import_module(found.name), "blueprint", None):
                app.register_blueprint(blueprint)
    repeats.install(app)
    return app


def _assets(name: str) -> Path:
    """Inside the package once installed, and beside it in a checkout."""
    package = Path(__file__).parent.parent
    return package / name if (package / name).is_dir() else package.parent / name
