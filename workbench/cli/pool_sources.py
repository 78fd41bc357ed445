"""What `plan` and `pool` share: which runs take part, and which pairs are judged already."""

from operator import methodcaller
from typing import TYPE_CHECKING, NamedTuple

import click

from workbench.cli.options import POSITIVE, Command, qrels_file_option, teams_option
from workbench.formats.io.options import ReadOptions

if TYPE_CHECKING:
    from workbench.rankings import Run

_per_team_option = click.option(
    "--per-team",
    type=POSITIVE,
    metavar="N",
    help="Use at most N runs of each team, by the team's priority.",
)
_qrels_option = qrels_file_option("With run files: leave out the pairs judged here.")


def source_options(command: Command) -> Command:
    return _per_team_option(teams_option(_qrels_option(command)))


class _Submitted(NamedTuple):
    name: str
    team: str
    priority: int | None
    run: "Run"


class Sources(NamedTuple):
    run_paths: tuple[str, ...]  # none, for the campaign's runs
    per_team: int | None
    teams_file: str | None
    qrels_file: str | None
    options: ReadOptions

    def check(self) -> None:
        if not self.run_paths and (self.teams_file or self.qrels_file):
            raise click.UsageError(
                "--teams and --qrels go with run files; a campaign has its own teams and judgments"
            )
        if self.run_paths and self.per_team and not self.teams_file:
            raise click.UsageError("--per-team needs --teams FILE, to know whose each run is")

    def tops(self, depth: int) -> list["Run"]:
        """The run files' top results."""
        from workbench.formats.runs.run_files import map_runs

        read = map_runs(self.run_paths, methodcaller("top", depth), self.options)
        if not self.teams_file:
            return [top for _, top in read]
        from workbench.formats.runs.teams import read_teams
        from workbench.pooling.per_team import first_choices

        teams = read_teams(self.teams_file, self.options)
        submitted = [
            _Submitted(name, teams.of(source, tag) or name, teams.priority(source, tag), top)
            for (name, tag, source), top in read
        ]
        return [one.run for one in first_choices(submitted, self.per_team)]

    def judged(self) -> dict[str, dict[str, int]]:
        if not self.qrels_file:
            return {}
        from workbench.api.inputs import judged_pairs

        return judged_pairs(self.qrels_file, self.options)
