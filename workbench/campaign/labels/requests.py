"""What to label, and which endpoint to ask."""

from dataclasses import dataclass
from typing import Annotated, Literal
from urllib.parse import urlsplit

from msgspec import Meta

from workbench.errors import RequestError
from workbench.labelling.prompts import DEFAULT_TEMPLATE
from workbench.requests import Amount, Count, Request, option

VERDICT_DEPTH = 10  # what a verdict reads by default

Depth = Annotated[int, Meta(ge=0, le=10_000)]
Threads = Annotated[int, Meta(ge=1, le=100)]


@dataclass(frozen=True)
class Scope(Request):
    holes: bool = option(False, "Label only unjudged pairs, and a few judged ones as a check.")
    depth: Depth | None = option(
        None,
        "Besides the pool, label each run's top K. The default is 10 for holes, an empty pool or "
        "a pool that is still being chosen, and otherwise as last time.",
        "K",
    )
    limit: Count | None = option(None, "Label at most this many pairs.", "N")


@dataclass(frozen=True)
class Endpoint(Request):
    url: str = option("", "The endpoint's base address, which often ends in /v1.", "BASE_URL")
    model: str = option("", "The model's name at that endpoint.", "NAME")
    parallel: Threads = option(8, "How many requests to have open at once.", "N")
    timeout: Amount = option(120, "How long to wait for a reply.", "SECONDS")
    max_characters: Count = option(12_000, "Cut a longer document to this length.", "N")
    template: str = DEFAULT_TEMPLATE

    def check(self) -> None:
        if not (self.url and self.model):
            raise RequestError("there is no default endpoint; give both its url and a model")
        try:
            parts = urlsplit(self.url)
            is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_valid = False
        # Neither message repeats the address, in case it holds a key.
        if not is_valid or not self.url.isprintable() or " " in self.url:
            raise RequestError("the url is not valid; give one like http://localhost:11434/v1")
        if "@" in parts.netloc or parts.query:
            raise RequestError(
                "the url is stored, so it cannot hold a password or a query; put the key in "
                "OPENAI_API_KEY"
            )


@dataclass(frozen=True)
class Check(Request):
    count: Count = option(100, "How many pairs people should judge.")
    by: Literal["random", "forecast"] = option("random", "How to choose them.")
