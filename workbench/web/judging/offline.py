"""What a browser keeps, to show in place of an assessor's page while the server is out of reach."""

from flask import Blueprint, Response, current_app, render_template

from workbench.web.support.access import public

blueprint = Blueprint("offline", __name__)


@blueprint.get("/offline")
@public
def page() -> str:
    """Whoever uses the browser next may see it, so it names no person and no campaign."""
    return render_template("desk/offline.html", me=None, settings=None)


@blueprint.get("/offline-worker.js")
@public
def worker() -> Response:
    """A service worker looks after only the pages that are beside or below its own address."""
    return current_app.send_static_file("offline/worker.js")
