"""An item's picture: from the coordinator's folder, or from a host that they have allowed."""

import re
from pathlib import Path

from workbench.campaign.db.settings import Settings
from workbench.records import Document

_FIELD = re.compile(r"(image|img|picture|photo|poster|thumbnail|cover)[ _-]?(url|path|file)?", re.I)
# SVG is left out, since it can hold script.
_SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".gif", ".avif")


def web_address(document: Document, settings: Settings) -> str | None:
    if not settings.picture_hosts:
        return None
    starts = tuple(
        f"{scheme}://{host}/" for host in settings.picture_hosts for scheme in ("https", "http")
    )
    return next((name for name in _named(document) if name.lower().startswith(starts)), None)


def file_of(document: Document, settings: Settings) -> Path | None:
    """The file that a picture field names, else the one named after the document's id."""
    if not settings.picture_folder:
        return None
    folder = Path(settings.picture_folder).resolve()
    for name in [*_named(document), *(document.id + suffix for suffix in _SUFFIXES)]:
        try:
            path = (folder / name).resolve()
            if path.is_relative_to(folder) and path.suffix.lower() in _SUFFIXES and path.is_file():
                return path
        except (OSError, ValueError):
            continue  # the text is no possible file name
    return None


def _named(document: Document) -> list[str]:
    values = [value for name, value in document.fields.items() if _FIELD.fullmatch(name)]
    return [name for value in values for name in ([value] if isinstance(value, str) else value)]
