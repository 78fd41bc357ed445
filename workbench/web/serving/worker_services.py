"""What the worker does for its server."""

import time
from importlib import import_module
from pathlib import Path

from workbench.campaign.db import campaign_file
from workbench.campaign.pool import refitting
from workbench.campaign.state.store import Store
from workbench.engines.http_engine import HttpEngine
from workbench.errors import StorageError
from workbench.web.app import create_app
from workbench.web.serving import forwarding
from workbench.web.serving.link import Call
from workbench.web.serving.slow_pages import SlowPages
from workbench.web.support import connections

_WARM_UP_AFTER_SECONDS = 1  # whoever has just started the server gets their first page first


class Services:
    def __init__(self, path: Path, identity: str, engine_file: str) -> None:
        # To open another file beside the server's log would damage both.
        if campaign_file.identity(path) != identity:
            raise StorageError("{path}: the file was moved, deleted or replaced", path=path)
        store = Store.open(path)
        self._app = create_app(path, HttpEngine(Path(engine_file)) if engine_file else None)
        connections.keep_to(self._app, store.file)
        self._pages = SlowPages(self._app, store)

    def answer_request(self, call: Call) -> None:
        forwarding.answer(call, self._pages)

    def refit(self, call: Call) -> None:
        """Each message says whether to refit every topic, and is answered once that is done."""
        with connections.open_another(self._app) as store:
            refit, every_topic = refitting.in_the_background(store), call.ask("ready")
            while True:
                refit(every_topic)
                every_topic = call.ask("done")

    def warm_up(self) -> None:
        """Load the code that pages would otherwise wait for. Nothing of the campaign is read."""
        time.sleep(_WARM_UP_AFTER_SECONDS)
        for name in self._app.jinja_env.list_templates(["html"]):
            self._app.jinja_env.get_template(name)
        import_module("scipy.special")
