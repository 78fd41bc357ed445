"""Long lists, searched and shown a page at a time by the `search_box` and `pager` macros."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar
from urllib.parse import urlencode

from flask import request

T = TypeVar("T")

_LONGEST_TITLE = 60


@dataclass(frozen=True)
class Page(Generic[T]):
    rows: Sequence[T]
    number: int
    size: int
    total: int  # the rows that match the search, on all pages

    @property
    def pages(self) -> int:
        return max(1, math.ceil(self.total / self.size))

    @property
    def start(self) -> int:
        """How many rows come before this page's first."""
        return (self.number - 1) * self.size

    @property
    def place(self) -> dict[str, Any]:
        return place_in_list()

    def url(self, number: int) -> str:
        return "?" + urlencode([*self.query_without(), ("page", number)])

    def is_narrowed_by(self, *names: str) -> bool:
        return any(map(request.args.get, names))

    def query_without(self, *names: str) -> list[tuple[str, str]]:
        """The address's other arguments, which a link or a search has to keep."""
        return [pair for pair in request.args.items(multi=True) if pair[0] not in (*names, "page")]


def paginate(
    rows: Sequence[T], size: int = 100, texts: Callable[[T], Iterable[str | None]] | None = None
) -> Page[T]:
    """The page that `?page=` asks for. With `texts`, only of the rows that match `?find=`.

    Rows may be mere indices, such as a range, so that only those shown need to be built.
    """
    if texts:
        rows = matching(rows, texts)
    number = max(1, min(request.args.get("page", 1, type=int), math.ceil(len(rows) / size)))
    return Page(rows[(number - 1) * size : number * size], number, size, len(rows))


def matching(rows: Sequence[T], texts: Callable[[T], Iterable[str | None]]) -> Sequence[T]:
    """The rows whose texts hold every word of `?find=`, in any case.

    Whole matches come first, so that user 12 is not lost among 112, 120 and thousands more.
    """
    words = request.args.get("find", "").casefold().split()
    if not words:
        return rows
    whole: list[T] = []
    in_part: list[T] = []
    line = f"\n{' '.join(words)}\n"
    for row in rows:
        written = "\n".join(filter(None, texts(row))).casefold()
        if words[0] in written and all(word in written for word in words):
            (whole if line in f"\n{written}\n" else in_part).append(row)
    return whole + in_part


def place_in_list() -> dict[str, Any]:
    """For `url_for`, so that a form leads back to the same search and page."""
    return {name: request.args.get(name) or None for name in ("find", "page")}


def topic_options(titles: Mapping[str, str]) -> list[tuple[str, str]]:
    """For the `topic_field` macro, from the titles by id."""
    return [
        (id, f"{id}: {titles[id][:_LONGEST_TITLE]}" if titles[id] not in ("", id) else id)
        for id in sorted(titles, key=by_number)
    ]


def by_number(id: str) -> tuple[int, str]:
    """A sort key for people, who expect topic 2 before topic 10."""
    return len(id) * id.isdecimal(), id
