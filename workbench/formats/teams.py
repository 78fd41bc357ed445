"""Which team submitted each run."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from workbench.errors import InputError
from workbench.formats.options import DEFAULTS, ReadOptions
from workbench.formats.source import check_id, empty_file, open_text, stem
from workbench.formats.table import read_rows, require_header


@dataclass(frozen=True)
class Teams:
    by_run: Mapping[str, str] = field(default_factory=dict)

    def of(self, source: str | Path, tag: str | None) -> str | None:
        """The team of the run in the file `source`: by the file's name, else by the run's tag."""
        name = Path(source).name
        for key in (name, stem(name)):
            if key in self.by_run:
                return self.by_run[key]
        # The table may give the name with a folder, or with other suffixes.
        teams = {team for run, team in self.by_run.items() if run and stem(run) == stem(name)}
        return teams.pop() if len(teams) == 1 else self.by_run.get(tag or "")


def read_teams(path: str | Path, options: ReadOptions = DEFAULTS) -> Teams:
    by_run: dict[str, str] = {}
    with open_text(path, options) as text:
        header = require_header(text.head, path, ["run", "team"], options=options)
        for line, cells in read_rows(text, path, header):
            run, team = (
                check_id(cells[header.columns[role]].strip(), role, path, line)
                for role in ("run", "team")
            )
            if by_run.setdefault(run, team) != team:
                what = f"the run {run!r} is under both {by_run[run]!r} and {team!r}"
                raise InputError.at(path, line, what, "keep one")
    if not by_run:
        raise empty_file(path, "teams")
    return Teams(by_run)
