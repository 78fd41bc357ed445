"""A connection for each request, reused, since opening one costs more than a judgment does."""

from collections import deque
from pathlib import Path

from flask import Flask, current_app, g

from workbench.campaign.state.store import Store


def install(app: Flask, path: Path) -> None:
    idle: deque[Store] = deque()
    app.config["CAMPAIGN_PATH"] = path.resolve()
    app.extensions["idle_stores"] = idle

    @app.teardown_appcontext
    def hand_back(_: BaseException | None) -> None:
        if "store" in g:
            g.store.catches_up = True
            idle.append(g.pop("store"))


def current_store() -> Store:
    if "store" not in g:
        try:
            g.store = current_app.extensions["idle_stores"].pop()
        except IndexError:
            g.store = _open_another()
    store: Store = g.store
    return store


def _open_another() -> Store:
    """Open another connection, unless a different file has taken the campaign's name."""
    if file := current_app.extensions.get("campaign_file"):
        file.require_in_place()
    store = Store.open(current_app.config["CAMPAIGN_PATH"])
    current_app.extensions["campaign_file"] = store.file
    return store


def close_all(app: Flask) -> None:
    """Closing the last connection folds the write-ahead log into the campaign file."""
    app.extensions.pop("campaign_file", None)
    idle = app.extensions["idle_stores"]
    while idle:
        idle.pop().close()
