"""Changing a campaign's settings."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from workbench.campaign.contents import people
from workbench.campaign.db.settings import Settings, scale_named
from workbench.campaign.state.store import Store
from workbench.errors import WorkbenchError
from workbench.formats.io.options import DEFAULTS, ReadOptions
from workbench.records import Grade, Scale

_SHAPE_THE_WORK = ("overlap", "second_opinions", "seed", "document_url", "picture_folder")


def change(store: Store, **changes: Any) -> Settings:
    """Set any fields of `Settings`. Picture hosts are given as one text, with commas."""
    if "name" in changes:
        people.check_name(changes["name"])
    if changes.get("public_url"):
        changes["public_url"] = _checked_public_url(changes["public_url"])
    if (pattern := changes.get("document_url")) and not (
        is_web_link(pattern) and "{id}" in pattern
    ):
        raise WorkbenchError(
            "{pattern!r} is no pattern for documents' links; write it like "
            "https://example.org/items/{{id}}",
            pattern=pattern,
        )
    if changes.get("picture_folder"):
        changes["picture_folder"] = _checked_folder(changes["picture_folder"])
    if "picture_hosts" in changes:
        hosts = changes["picture_hosts"].replace(",", " ").split()
        changes["picture_hosts"] = tuple(map(_checked_host, hosts))
    if "max_results" in changes:
        changes["max_results"] = changes["max_results"] or None
    with store.transaction():
        before = store.settings
        after = replace(before, **changes)
        _check_scale_change(store, before.scale, after.scale)
        store.execute("UPDATE campaign SET settings = ?", (after.to_json(),))
        if any(getattr(before, name) != getattr(after, name) for name in _SHAPE_THE_WORK):
            store.mark_stale()
    return after


def chosen_scale(
    store: Store, name: str | None, relevant_from: int | None, options: ReadOptions = DEFAULTS
) -> Scale:
    """The campaign's scale, with whichever of its grades and threshold are given changed."""
    present = store.settings.scale
    scale = scale_named(name, 1, options) if name else present
    if relevant_from is None and scale.grades == present.grades:
        return present
    return replace(scale, relevant_from=relevant_from or 1)


def scale_of(grades: Sequence[Grade], relevant_from: int) -> Scale:
    """A scale from grades that were typed in, in any order."""
    if len(grades) < 2:
        raise WorkbenchError("a scale needs at least two grades; add one")
    values = [grade.value for grade in grades]
    for grade in grades:
        if values.count(grade.value) > 1:
            raise WorkbenchError("the scale has grade {value} twice; keep one", value=grade.value)
        if not grade.label:
            raise WorkbenchError("grade {value} has no label; give it one", value=grade.value)
    return Scale(tuple(sorted(grades)), relevant_from)


def is_scale_in_use(store: Store) -> bool:
    """A grade that was taken back does not bind it. An excluded assessor's may count again."""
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
