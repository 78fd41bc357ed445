"""Choosing a new campaign's settings, and changing them later."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit

from msgspec import Meta

from workbench.campaign.contents import people
from workbench.campaign.db.settings import Settings, scale_named
from workbench.campaign.state.store import Store
from workbench.errors import WorkbenchError
from workbench.formats.io.options import DEFAULTS, ReadOptions
from workbench.records import Grade, Scale
from workbench.requests import Count, Request, Seed, Share, option

_Limit = Annotated[int, Meta(ge=0, le=10**9)]
_Port = Annotated[int, Meta(ge=0, le=65535)]
# The `pairs` table is derived with these settings.
_AFFECT_PAIRS = ("overlap", "second_opinions", "seed", "document_url", "picture_folder")


@dataclass(frozen=True)
class SettingsRequest(Request):
    """The settings to change. One that is None keeps its value."""

    name: str | None = option(None, "The campaign's name, shown on its pages.", "TEXT")
    scale: str | None = option(
        None,
        "Grades 0 and 1, grades 0 to 3, or a table of grade, label and description.",
        "binary|graded|FILE",
    )
    relevant_from: Count | None = option(None, "The lowest grade that counts as relevant.", "G")
    overlap: Count | None = option(None, "How many assessors judge each pair.", "N")
    second_opinions: Share | None = option(
        None, "The share of pairs that get a second opinion when the overlap is 1.", "SHARE"
    )
    max_results: _Limit | None = option(None, "For each topic; 0 for any.", "N")
    document_url: str | None = option(None, "A link for documents, with {id} in it.", "PATTERN")
    picture_folder: str | None = option(None, "Where the items' pictures are.", "FOLDER")
    picture_hosts: str | None = option(None, "Hosts to show pictures from, with commas.", "HOSTS")
    public_url: str | None = option(None, "The public URL, for invitations.", "URL", name="url")
    port: _Port | None = option(
        None, "The port to listen on.  [default: the last one, else 8000]", "N"
    )
    seed: Seed | None = option(None, "For shuffles, samples and ties.", "N")
    notice: str | None = None
    guidelines: str | None = None
    share_topics: bool | None = None
    submissions_open: bool | None = None
    grades: Sequence[Grade] | None = None  # typed in, in any order, in place of a named scale

    def named_scale(self, options: ReadOptions) -> Scale | None:
        return scale_named(self.scale, 1, options) if self.scale else None

    def applied_to(self, settings: Settings, named_scale: Scale | None) -> Settings:
        scale = settings.scale
        if named_scale and named_scale.grades != scale.grades:
            scale = named_scale  # whose threshold holds, unless the request gives one
        grades = scale.grades if self.grades is None else _checked_grades(self.grades)
        changes: dict[str, Any] = {
            "scale": Scale(grades, self.relevant_from or scale.relevant_from)
        }
        for name in (one.name for one in fields(Settings) if one.name != "scale"):
            if (value := getattr(self, name)) is not None:
                changes[name] = _AS_STORED[name](value) if name in _AS_STORED else value
        return replace(settings, **changes)


def create(path: Path, request: SettingsRequest, options: ReadOptions = DEFAULTS) -> Store:
    return Store.create(path, request.applied_to(Settings(), request.named_scale(options)))


def apply(store: Store, request: SettingsRequest, options: ReadOptions = DEFAULTS) -> Settings:
    named_scale = request.named_scale(options)  # any file is read before the write lock is taken
    with store.transaction():
        before = store.settings
        after = request.applied_to(before, named_scale)
        _check_scale_change(store, before.scale, after.scale)
        store.execute("UPDATE campaign SET settings = ?", (after.to_json(),))
        if any(getattr(before, name) != getattr(after, name) for name in _AFFECT_PAIRS):
            store.mark_many_stale()
    return after


def change(store: Store, **values: Any) -> Settings:
    """Change the settings that are named, for a caller that has no request in hand."""
    return apply(store, SettingsRequest(**values))


def is_scale_in_use(store: Store) -> bool:
    """Undone grades do not count. An excluded assessor's do, as they may be included again."""
    sql = (
        "SELECT EXISTS (SELECT 1 FROM standing_judgments WHERE grade IS NOT NULL) "
        "OR EXISTS (SELECT 1 FROM known_grades)"
    )
    return bool(store.value(sql))


def read_guidelines(path: Path, options: ReadOptions = DEFAULTS) -> str:
    from workbench.formats.io.source import read_bytes

    return "\n".join(read_bytes(path, options).decode().splitlines()).strip()


def is_web_link(url: str) -> bool:
    return url.lower().startswith(("http://", "https://"))


def _checked_grades(grades: Sequence[Grade]) -> tuple[Grade, ...]:
    if len(grades) < 2:
        raise WorkbenchError("a scale needs at least two grades; add one")
    values = [grade.value for grade in grades]
    for grade in grades:
        if values.count(grade.value) > 1:
            raise WorkbenchError("the scale has grade {value} twice; keep one", value=grade.value)
        if not grade.label:
            raise WorkbenchError("grade {value} has no label; give it one", value=grade.value)
    return tuple(sorted(grades))


def _checked_pattern(pattern: str) -> str:
    if not (is_web_link(pattern) and "{id}" in pattern):
        raise WorkbenchError(
            "{pattern!r} is no pattern for documents' links; write it like "
            "https://example.org/items/{{id}}",
            pattern=pattern,
        )
    return pattern


def _checked_folder(folder: str) -> str:
    if not Path(folder).is_dir():
        raise WorkbenchError(
            "{folder}: no such folder on the server; name the pictures' folder", folder=folder
        )
    return str(Path(folder).resolve())


def _checked_host(host: str) -> str:
    # Hosts go into the content security policy, where other characters would mean something.
    if not re.fullmatch(r"[A-Za-z0-9.-]+(:[0-9]+)?", host):
        raise WorkbenchError(
            "{host!r} is no host name; write it like images.example.org", host=host
        )
    return host.lower()


def _checked_public_url(url: str) -> str:
    try:
        parts = urlsplit(url)
        is_plain = parts.hostname and parts.port != 0 and not (parts.query or parts.fragment)
    except ValueError:
        is_plain = False
    if not (is_plain and is_web_link(url)):
        raise WorkbenchError(
            "{url!r} is no public URL; write it like https://example.org/judging", url=url
        )
    return url.rstrip("/")


# How a given value is checked and stored. An empty one clears its setting.
_AS_STORED: dict[str, Callable[[Any], Any]] = {
    "name": people.check_name,
    "max_results": lambda limit: limit or None,
    "document_url": lambda pattern: pattern and _checked_pattern(pattern),
    "picture_folder": lambda folder: folder and _checked_folder(folder),
    "picture_hosts": lambda hosts: tuple(map(_checked_host, hosts.replace(",", " ").split())),
    "public_url": lambda url: url and _checked_public_url(url),
}


def _check_scale_change(store: Store, before: Scale, after: Scale) -> None:
    """Once grades are given, only the descriptions and the relevance threshold can change.

    A further grade is refused too: it would change what the grades beside it meant.
    """
    is_same = [grade[:2] for grade in before.grades] == [grade[:2] for grade in after.grades]
    if not is_same and is_scale_in_use(store):
        raise WorkbenchError(
            "grades have been given on the present scale, and this change would alter their "
            "meaning; export the judgments, and map their grades as you import them into a new "
            "campaign"
        )
    if not is_same and store.value("SELECT 1 FROM practice_pairs"):
        raise WorkbenchError(
            "the practice pairs have grades on the present scale; remove them, and add them "
            "again on the new one"
        )
