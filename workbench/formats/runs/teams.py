"""Which team submitted each run, and how each team ranks its own."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from workbench.formats.io.options import DEFAULTS, ReadOptions
from workbench.formats.io.problems import file_error
from workbench.formats.io.source import check_id, stem
from workbench.formats.io.table import HeaderFinder, read_table
from workbench.messages import Message, quoted


@dataclass(frozen=True)
class Teams:
    by_run: Mapping[str, str] = field(default_factory=dict)
    priorities: Mapping[str, int] = field(default_factory=dict)  # 1 is a team's first choice

    def of(self, source: str | Path, tag: str | None) -> str | None:
        return self.by_run.get(self._listed_as(source, tag))

    def priority(self, source: str | Path, tag: str | None) -> int | None:
        return self.priorities.get(self._listed_as(source, tag))

    def _listed_as(self, source: str | Path, tag: str | None) -> str:
        """The table's name for the run in the file `source`: by the file's name, else its tag."""
        name = Path(source).name
        for key in (name, stem(name)):
            if key in self.by_run:
                return key
        # The table may give the name with a folder, or with other suffixes.
        alike = [run for run in self.by_run if run and stem(run) == stem(name)]
        return alike[0] if len({self.by_run[run] for run in alike}) == 1 else tag or ""


def read_teams(path: str | Path, options: ReadOptions = DEFAULTS) -> Teams:
    by_run: dict[str, str] = {}
    priorities: dict[str, int] = {}
    finder = HeaderFinder(path, ["run", "team"], ["priority"], options)
    for line, row, _ in read_table(finder, "teams"):
        run, team, cell = map(str.strip, row[:3])
        check_id(run, "run", path, line)
        team = check_id(team, "team", path, line).replace("\xa0", " ")  # as web pages paste it
        if (first := by_run.setdefault(run, team)) != team:
            what = "the run {run!r} is under both {first!r} and {team!r}"
            raise file_error(path, line, what, "keep one", run=run, first=first, team=team)
        if whole := re.fullmatch(r"(\d{1,9})(\.0)?", cell):  # pandas writes 1.0 beside a gap
            priorities[run] = int(whole[1])
        elif cell:
            what = Message("the priority {cell} is not a whole number", cell=quoted(cell))
            raise file_error(path, line, what, "write 1 for a team's first choice")
    return Teams(by_run, priorities)
