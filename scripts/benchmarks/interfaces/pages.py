"""The time and size of each page, and the memory of the server that shows them."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import lxml.html

from benchmarks.interfaces.figures import Figures, Quantity, in_place_of_a_figure
from benchmarks.measuring import Caller, invite, peak_memory, server_process

_STARTING_SECONDS = 3  # for the server to load its code; it reads nothing of the campaign meanwhile
# Those that the navigation leads to only by way of another page, and the API's.
_DEEPER = """
/topic?topic_id=1 /leaderboard/run?run=run000 /leaderboard/ranking?run=run000&topic_id=1
/leaderboard?show=curves /audit /audit?show=estimates
/leaderboard/forecast /agreement/ranks /releases/release?release=first
/api/next /api/progress /api/scores /api/disputes
"""


def _links(page: bytes, where: str) -> list[str]:
    found = (link.get("href", "") for link in lxml.html.fromstring(page).iterfind(where))
    return [address for address in found if address.startswith("/")]


def addresses(chief: Caller) -> list[str]:
    linked = _links(chief.call("/settings")[1], ".//nav[@id='pages']//a")
    return list(dict.fromkeys([*linked, *_DEEPER.split()]))


@contextmanager
def watched_server(work: Path, figures: Figures, doing: str) -> Iterator[int]:
    """Serve the campaign and give the port. Its peak memory becomes a figure."""
    with server_process(work) as (server, port), peak_memory(server.pid) as peak:
        time.sleep(_STARTING_SECONDS)
        yield port
    figures.add(Quantity.SERVER_MEMORY, doing, peak())


def measure(work: Path, figures: Figures) -> None:
    """Pages are loaded in turn, so one may gain from what an earlier one computed."""
    (token,) = invite(work, "chief", "--role", "coordinator")
    with watched_server(work, figures, "Computing every page") as port:
        chief = Caller(port, token)
        for path in (paths := addresses(chief)):
            page = _load(chief, path, Quantity.NEVER_COMPUTED, figures)
            paths += _further_tabs(page, paths)
    with watched_server(work, figures, "Showing every page again") as port:
        chief = Caller(port, token)
        for path in paths:
            _load(chief, path, Quantity.RESTARTED, figures)
        for path in paths:
            chief.change_a_grade()
            _load(chief, path, Quantity.AFTER_A_SAVE, figures)


def _further_tabs(page: bytes, known: list[str]) -> list[str]:
    tabs = _links(page, ".//main//nav//a") if b"<nav" in page else []
    seen = {urlsplit(path).path for path in known}
    return [*{urlsplit(tab).path: tab for tab in tabs if urlsplit(tab).path not in seen}.values()]


def _load(chief: Caller, path: str, quantity: Quantity, figures: Figures) -> bytes:
    """A script is sent no progress page, so this is the wait for the page itself."""
    try:
        seconds, content = chief.call(path)
        kilobytes = len(content) / 1000
    except RuntimeError as error:
        seconds = kilobytes = in_place_of_a_figure(error)
        content = b""
    address = path if "?show=" in path else urlsplit(path).path
    name = f"API `{address}`" if address.startswith("/api/") else f"`{address}`"
    figures.add(quantity, name, seconds)
    if quantity == Quantity.RESTARTED:
        figures.add(Quantity.SIZE, name, kilobytes)
    return content
