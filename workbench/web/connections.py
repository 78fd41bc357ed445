"""A connection for each request, reused, since opening one costs more than a judgment does."""

from collections import deque
from pathlib import Path

from flask import Flask, current_app, g

from workbench.campaign.store import Store


def install(app: Flask, path: Path) -> None:
    idle: deque[Store] = deque()
    app.config["CAMPAIGN_PATH"] = path.resolve()
    app.extensions["idle_stores"] = idle

    @app.teardown_appcontext
    def hand_back(_: BaseException | None) -> None:
        if "store" in g:
            idle.append(g.pop("store"))


def current_store() -> Store:
    if "store" not in g:
        try:
            g.store = current_app.extensions["idle_stores"].pop()
        except IndexError:
            g.store = Store.open(current_app.config["CAMPAIGN_PATH"])
    store: Store = g.store
    return store


def close_all(app: Flask) -> None:
    """Closing the last connection folds the write-ahead log into the campaign file."""
    idle = app.extensions["idle_stores"]
    while idle:
        idle.pop().close()
