"""How each team ranks its own runs: the optional `priority` column of a table of teams."""

from pathlib import Path

from workbench.errors import InputError, quoted
from workbench.formats.columns import ROLES
from workbench.formats.options import DEFAULTS, ReadOptions
from workbench.formats.source import open_text
from workbench.formats.table import find_header, read_rows
from workbench.formats.teams import Teams

_ROLES = {**ROLES, "priority": ["priority precedence"]}


class Priorities(Teams):
    """Runs are matched to rows just as they are for their teams."""

    def number(self, source: str | Path, tag: str | None) -> int | None:
        priority = self.of(source, tag)
        return int(priority) if priority else None


def read_priorities(path: str | Path, options: ReadOptions = DEFAULTS) -> Priorities:
    by_run = {}
    with open_text(path, options) as text:
        header = find_header(text.head, path, ["run", "priority"], options=options, roles=_ROLES)
        if header is None:
            return Priorities()
        for line, cells in read_rows(text, path, header):
            run, priority = (cells[header.columns[role]].strip() for role in ("run", "priority"))
            if priority and not priority.isdecimal():
                what = f"the priority {quoted(priority)} is not a whole number"
                raise InputError.at(path, line, what, "write 1 for a team's first choice")
            by_run[run] = priority
    return Priorities(by_run)
