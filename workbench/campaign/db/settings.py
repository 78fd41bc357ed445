"""The choices that hold for a whole campaign."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from workbench.errors import WorkbenchError
from workbench.formats.io.options import DEFAULTS, ReadOptions
from workbench.messages import Message
from workbench.records import SCALES, Grade, Scale
from workbench.tables import Table


@dataclass(frozen=True)
class Settings:
    name: str = "Campaign"
    notice: str = ""  # a line shown on every page
    scale: Scale = SCALES["binary"]
    guidelines: str = ""
    overlap: int = 1  # how many assessors judge each pair
    second_opinions: float = 0.1  # the share of pairs that get one when the overlap is 1
    share_topics: bool = False
    seed: int = 0
    max_results: int | None = None  # for each topic of a run
    submissions_open: bool = True  # whether teams may change their runs
    document_url: str = ""  # a link for each document, with {id} in it
    picture_folder: str = ""
    picture_hosts: tuple[str, ...] = ()
    public_url: str = ""
    port: int = 8000  # the last one served on, so that links already sent keep working

    @property
    def base_url(self) -> str:
        return self.public_url or f"http://127.0.0.1:{self.port}"

    def as_table(self) -> Table:
        shown = {
            "name": self.name,
            "scale": ", ".join(f"{grade.value} {grade.label}" for grade in self.scale.grades),
            "relevant from": self.scale.relevant_from,
            "guidelines": Message("{count} words", count=len(self.guidelines.split())),
            "overlap": self.overlap,
            "second opinions": self.second_opinions,
            "topics": "shared" if self.share_topics else "owned",
            "max results": self.max_results or "any",
            "submissions": "open" if self.submissions_open else "closed",
            "document url": self.document_url,
            "picture folder": self.picture_folder,
            "picture hosts": ", ".join(self.picture_hosts),
            "url": self.base_url,
            "seed": self.seed,
        }
        return Table(["setting", "value"], [(name, str(value)) for name, value in shown.items()])

    def to_json(self) -> str:
        return json.dumps(asdict(self), ensure_ascii=False)


@lru_cache(maxsize=8)
def settings_from_json(text: str) -> Settings:
    stored = json.loads(text)
    stored["scale"] = scale_from_stored(stored["scale"])
    stored["picture_hosts"] = tuple(stored["picture_hosts"])
    return Settings(**stored)


def scale_from_stored(stored: Mapping[str, Any]) -> Scale:
    """Read a scale from the JSON object that settings and releases store."""
    return Scale(tuple(map(Grade._make, stored["grades"])), stored["relevant_from"])


def scale_named(name: str, relevant_from: int = 1, options: ReadOptions = DEFAULTS) -> Scale:
    """A built-in scale, or the one in the file of that name."""
    if name in SCALES:
        return replace(SCALES[name], relevant_from=relevant_from)
    if not Path(name).exists():
        raise WorkbenchError(
            "{name}: no such scale or file; use {scales} or a table",
            name=name,
            scales=", ".join(SCALES),
        )
    from workbench.formats.qrels.scale import read_scale

    return read_scale(name, relevant_from, options)
