"""Long lists, a page at a time. The `pager` macro draws the links."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar
from urllib.parse import urlencode

from flask import request

T = TypeVar("T")


@dataclass(frozen=True)
class Page(Generic[T]):
    rows: Sequence[T]
    number: int
    pages: int
    total: int

    def url(self, number: int) -> str:
        kept = [(name, value) for name, value in request.args.items(multi=True) if name != "page"]
        return "?" + urlencode([*kept, ("page", number)])


def paginate(rows: Sequence[T], size: int = 100) -> Page[T]:
    pages = max(1, math.ceil(len(rows) / size))
    number = min(max(1, request.args.get("page", 1, type=int)), pages)
    return Page(rows[(number - 1) * size : number * size], number, pages, len(rows))


def by_number(id: str) -> tuple[int, str]:
    """A sort key for people, who expect topic 2 before topic 10."""
    return len(id) * id.isdecimal(), id
