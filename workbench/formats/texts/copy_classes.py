"""Classes of near-copies, as NIST lists those of MS MARCO v2, or as a table."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from workbench.formats.io import columns
from workbench.formats.io.options import DEFAULTS, ReadOptions
from workbench.formats.io.problems import file_error
from workbench.formats.io.source import check_id
from workbench.formats.io.table import HeaderFinder, read_table, two_ids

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
    finder = HeaderFinder(path, list(ROLES), options=options, roles=ROLES)
    rows = read_table(finder, "classes", lambda head: two_ids(head, list(ROLES), has_rest=True))
    is_sure = False
    for line, row, header in rows:
        name, doc_id = row[0].strip(), row[1].strip()
        is_sure = is_sure or header.line > 0 or name == doc_id
        if not header.line or name.casefold() not in _NO_CLASS:
            check_id(name, "class", path, line)
            yield Member(line, name, check_id(doc_id, "document", path, line))
    # A pool has two columns too, and would give every document of a topic one grade.
    if not is_sure:
        what = "no line has a class's representative as a member of its own class"
        remedy = "list each representative so, or add a header with the columns class and document"
        raise file_error(path, None, what, remedy)
