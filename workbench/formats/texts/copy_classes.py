"""Classes of near-copies, as NIST lists those of MS MARCO v2, or as a table."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from workbench.formats.io import columns
from workbench.formats.io.options import DEFAULTS, ReadOptions
from workbench.formats.io.problems import file_error
from workbench.formats.io.source import Text, check_id, empty_file, open_text
from workbench.formats.io.table import HeaderFinder, Row, bare_lines, headerless, read_rows
from workbench.messages import Message

ROLES = {
    "class": ["class* cluster* group* 그룹* 클래스* > class cluster group 그룹 클래스"],
    "document": [f"{columns.ROLES['document'][0]} > id"],
}
# What clustering tools and spreadsheets write for a document that is in no class.
_NO_CLASS = {"", "-1", "nan", "n/a", "#n/a", "na", "null", "none"}


class Member(NamedTuple):
    line: int
    class_name: str
    doc_id: str


def read_classes(path: str | Path, options: ReadOptions = DEFAULTS) -> Iterator[Member]:
    """With no header, a line has a class's representative, a member and perhaps some text."""
    with open_text(path, options) as text:
        header = HeaderFinder(path, list(ROLES), options=options, roles=ROLES).find(text.head)
        header = header or headerless(text.head, ",;", _roles)
        rows = read_rows(text, header) if header else _bare_rows(text)
        places = [header.columns[role] for role in ROLES] if header else [0, 1]
        has_header = bool(header and header.line)
        is_empty, is_sure = True, has_header
        for line, cells in rows:
            if has_header and cells[places[0]].strip().casefold() in _NO_CLASS:
                continue
            name, doc_id = (
                check_id(cells[at].strip(), role, path, line)
                for role, at in zip(ROLES, places, strict=True)
            )
            if is_empty:
                layout = header.format if header else Message("lines of class and document")
                options.report(path, layout, **{"class": name, "document": doc_id})
            is_empty, is_sure = False, is_sure or name == doc_id
            yield Member(line, name, doc_id)
    if is_empty:
        raise empty_file(path, "classes")
    # A pool has two columns too, and would give every document of a topic one grade.
    if not is_sure:
        raise file_error(
            path,
            None,
            "no line has a class's representative as a member of its own class",
            "list each representative so, or add a header with the columns class and document",
        )


def _roles(cells: list[str]) -> list[str] | None:
    if len(cells) < 2 or len(cells[0].split()) != 1:
        return None
    return [*ROLES, *["text"] * (len(cells) - 2)]


def _bare_rows(text: Text) -> Iterator[Row]:
    # Ids that are parted by tabs may hold spaces.
    separator = "\t" if "\t" in text.head.lstrip().partition("\n")[0] else None
    for line, content in bare_lines(text):
        if not content.strip() or content.startswith("# "):
            continue
        cells = content.split(separator, 2)
        if len(cells) < 2:
            raise file_error(
                text.path, line, "the line has only one field", "write class, a tab and document"
            )
        yield line, cells
