"""Links that carry the chosen runs, measures and qrels from one page of results to the next."""

from collections.abc import Callable
from typing import Any
from urllib.parse import urlencode

from flask import request, url_for

# These belong to one page. Links to other pages carry the rest along.
_OF_ONE_PAGE = {"current", "page", "find", "flag", "order", "show", "topic_id"}
_OF_A_COMPARISON = {"baseline", "test", "first", "second", "forecast"}


def results_url(endpoint: str | None = None, /, **changes: Any) -> str:
    """Another page with the same choices, or with no endpoint, this page again."""
    dropped = _OF_ONE_PAGE | _OF_A_COMPARISON if endpoint else set()
    kept = {name: values for name, values in request.args.lists() if name not in dropped}
    chosen = {name: list(filter(None, values)) for name, values in kept.items()} | changes
    given = {name: value for name, value in chosen.items() if value}
    path = url_for(endpoint or str(request.endpoint))
    return f"{path}?{urlencode(given, doseq=True)}" if given else path


def rankings_of(first: str, second: str, sort: str) -> Callable[[str], str]:
    """For a topic, the address of the two runs' rankings side by side.

    A chart has hundreds of these, so they leave out the chosen runs, which may be many.
    """
    page = results_url("changes.side_by_side", first=first, second=second, sort=sort, run=None)
    return lambda topic_id: f"{page}&{urlencode({'topic_id': topic_id})}"
