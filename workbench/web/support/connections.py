"""A connection for each request, reused, since opening one costs more than a judgment does."""

from collections import deque
from pathlib import Path

from flask import Flask, current_app, g

from workbench.campaign.db.campaign_file import CampaignFile
from workbench.campaign.state.store import Store


def install(app: Flask, path: Path) -> None:
    idle: deque[Store] = deque()
    app.config["CAMPAIGN_PATH"] = path.resolve()
    app.extensions["idle_stores"] = idle

    @app.teardown_appcontext
    def hand_back(_: BaseException | None) -> None:
        store = g.pop("store", None)
        # A page that ended early may have left a generator waiting inside a snapshot.
        if store and not store.connection.in_transaction:
            store.catches_up = True
            idle.append(store)


def current_store() -> Store:
    if "store" not in g:
        try:
            g.store = current_app.extensions["idle_stores"].pop()
        except IndexError:
            g.store = open_another(current_app)
    store: Store = g.store
    return store


def open_another(app: Flask) -> Store:
    """Open another connection, unless a different file has taken the campaign's name."""
    if file := app.extensions.get("campaign_file"):
        file.require_in_place()
    store = Store.open(app.config["CAMPAIGN_PATH"])
    keep_to(app, store.file)
    return store


def keep_to(app: Flask, file: CampaignFile) -> None:
    app.extensions["campaign_file"] = file


def close_all(app: Flask) -> None:
    """Closing the last connection folds the write-ahead log into the campaign file."""
    app.extensions.pop("campaign_file", None)
    idle = app.extensions["idle_stores"]
    while idle:
        idle.pop().close()
