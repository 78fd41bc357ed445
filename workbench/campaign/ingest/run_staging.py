"""Runs on their way into a campaign: checked and written, but not yet seen."""

import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from workbench.campaign.contents import run_checks, runs
from workbench.campaign.contents.batched_import import Import
from workbench.campaign.contents.runs import StoredRun
from workbench.campaign.db.import_report import OnProgress
from workbench.errors import InputError, Problem
from workbench.formats.io.options import ReadOptions
from workbench.formats.runs.checker import (
    CheckedFile,
    CheckedRun,
    Expected,
    check_records,
    check_runs,
)
from workbench.formats.runs.run_files import RunLabel
from workbench.messages import without
from workbench.rankings import Run


class IncomingRun(NamedTuple):
    """A checked run, without its results."""

    name: str
    tag: str | None
    source: str
    digest: str

    @property
    def label(self) -> RunLabel:
        return RunLabel(self.name, self.tag, self.source)


class Staging:
    """Writes runs unseen as they are checked, so that only a few are in memory at once.

    The folder `within` is no part of any run's name.
    """

    def __init__(
        self,
        this: Import,
        team_of: Callable[[IncomingRun], str | None],
        held_as: Callable[[IncomingRun], StoredRun | None],
        within: Path | None = None,
    ) -> None:
        self.new: list[IncomingRun] = []
        self.run_ids: list[int] = []
        self.repeats: list[tuple[IncomingRun, StoredRun]] = []
        self._this, self._team_of, self._held_as, self._within = this, team_of, held_as, within
        self._problems: dict[str, list[Problem]] = {}

    def read(
        self,
        paths: Iterable[Path | str],
        options: ReadOptions,
        expected: Expected,
        on_progress: OnProgress | None = None,
    ) -> None:
        """Raises if any file has an error."""
        self._note(check_runs(paths, options, expected, self._stage, on_progress))

    def take(self, records: Iterable[Run], expected: Expected) -> None:
        self._note(check_records(records, expected, self._stage))

    def warnings(self) -> list[Problem]:
        """On the files that hold a new run."""
        sources = dict.fromkeys(run.source for run in self.new)
        return [problem for source in sources for problem in self._problems[source]]

    def keep_origins(self, *, sent_by_team: bool) -> None:
        """Record how the new runs came, and what the checker said of their files."""
        for run_id, run in zip(self.run_ids, self.new, strict=True):
            sql = "UPDATE run_rows SET added_for = team, sent_by_team = ? WHERE id = ?"
            self._this.store.execute(sql, (sent_by_team, run_id))
            run_checks.keep_warnings(self._this.store, run_id, self._problems[run.source])

    def _stage(self, run: Run, checked: CheckedRun) -> None:
        sent = IncomingRun(run.name, run.tag, self._moved(run.source), checked.digest)
        if stored := self._held_as(sent):
            self.repeats.append((sent, stored))
        else:
            self.run_ids.append(runs.stage(self._this, run, self._team_of(sent)))
            self.new.append(sent)

    def _note(self, files: Sequence[CheckedFile]) -> None:
        if any(file.errors for file in files):
            raise InputError(problem for file in files for problem in file.problems)
        for file in files:
            own = self._problems.setdefault(self._moved(file.source), [])
            own += map(self._reworded, file.problems)

    def _moved(self, source: str) -> str:
        return str(Path(source).relative_to(self._within)) if self._within else source

    def _reworded(self, problem: Problem) -> Problem:
        if self._within is None:
            return problem
        return problem._replace(what=without(problem.what, f"{self._within}{os.sep}"))
