"""Which team submitted each run, and how each team ranks its own."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from workbench.formats.io.options import DEFAULTS, ReadOptions
from workbench.formats.io.problems import file_error
from workbench.formats.io.source import check_id, empty_file, stem
from workbench.formats.io.table import read_table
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
    for line, row, _ in read_table(path, ["run", "team"], ["priority"], options):
        run, team = (check_id(row[role].strip(), role, path, line) for role in ("run", "team"))
        if not by_run:
            options.report(path, Message("a table"), run=run, team=team)
        if (first := by_run.setdefault(run, team)) != team:
            what = Message(
                "the run {run!r} is under both {first!r} and {team!r}",
                run=run,
                first=first,
                team=team,
            )
            raise file_error(path, line, what, "keep one")
        if cell := row.get("priority", "").strip():
            if not (cell.isdecimal() and len(cell) < 10):
                what = Message("the priority {cell} is not a whole number", cell=quoted(cell))
                raise file_error(path, line, what, "write 1 for a team's first choice")
            priorities[run] = int(cell)
    if not by_run:
        raise empty_file(path, "teams")
    return Teams(by_run, priorities)
