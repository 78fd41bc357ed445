"""A run from a search engine, with no campaign."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from workbench.engines import fetching
from workbench.engines.fetching import FetchRequest
from workbench.engines.http_engine import HttpEngine
from workbench.formats.io.options import DEFAULTS, ReadOptions
from workbench.rankings import Run
from workbench.usecases.inputs import File, Rows, as_topics


def fetch(
    engine: File,
    topics: File | Mapping[str, Any] | Rows,
    name: str = "",
    depth: int = FetchRequest.depth,
    options: ReadOptions = DEFAULTS,
) -> Run:
    """What the engine that a file describes finds for each topic's title."""
    request, read = FetchRequest(name or Path(engine).stem, depth), as_topics(topics, options)
    return fetching.fetch(HttpEngine(Path(engine), with_texts=False), read, request).run
