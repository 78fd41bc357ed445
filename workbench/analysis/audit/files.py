"""The audit of run files and qrels, with no campaign."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from workbench.analysis.audit.figures import Audit, Criteria
from workbench.analysis.audit.next_judgments import best_next
from workbench.analysis.audit.sample_finds import in_sampled_qrels
from workbench.formats.io.options import DEFAULTS, ReadOptions
from workbench.formats.runs.run_files import map_runs
from workbench.formats.runs.teams import Teams, read_teams
from workbench.pooling.candidates import DEFAULT_CANDIDATES, Candidates
from workbench.rankings import Qrels, Run
from workbench.scoring.graded import Graded
from workbench.scoring.join import Join


def audit_files(
    run_paths: Iterable[str | Path],
    qrels: Qrels,
    teams_file: str | Path | None,
    relevant_from: int,
    criteria: Criteria,
    options: ReadOptions = DEFAULTS,
) -> Audit:
    def read(run: Run) -> tuple[Join, Run]:
        return Join.of_run(run, qrels), run.top(DEFAULT_CANDIDATES)

    table = read_teams(teams_file, options) if teams_file else Teams()
    done = map_runs(run_paths, read, options)
    join = Join.stack([replace(one, runs=(label.name,)) for label, (one, _) in done], qrels)
    join.require_shared_topics()
    teams = {name: table.of(source, tag) or name for (name, tag, source), _ in done}
    candidates = Candidates.of(top for _, (_, top) in done)
    judged = qrels.where(qrels.grades >= 0).to_dict()
    suggestions = best_next(candidates, judged, relevant_from, criteria.next)
    graded = Graded(join, qrels.grades, relevant_from, strata=qrels.strata)
    found = Audit.of(graded, teams, suggestions, criteria)
    return replace(found, sample=in_sampled_qrels(qrels, relevant_from))
