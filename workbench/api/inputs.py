"""Runs and qrels in any form that a caller may hold them, made ready to score."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from workbench.errors import WorkbenchError
from workbench.formats.io.options import ReadOptions
from workbench.formats.qrels.reader import read_pairs, read_qrels
from workbench.formats.runs.run_files import RunLabel, map_runs
from workbench.formats.runs.teams import Teams, read_teams
from workbench.rankings import Qrels, Run
from workbench.scoring import unmatched
from workbench.scoring.evaluation import Evaluation
from workbench.scoring.join import Join
from workbench.scoring.method import Method, consensus_qrels, estimated, judged
from workbench.scoring.own_ids import topics_retrieving_own_id

T = TypeVar("T")
File = str | Path
QrelsLike = File | Qrels | Mapping[str, Mapping[str, int]]
RunLike = File | Run | Mapping[str, Mapping[str, float]]
Runs = RunLike | Iterable[RunLike] | Mapping[str, RunLike]  # one, several, or several by name
TeamsLike = File | Mapping[str, str] | None


def as_qrels(qrels: QrelsLike, options: ReadOptions) -> Qrels:
    if isinstance(qrels, File):
        return read_qrels(qrels, options)
    return qrels if isinstance(qrels, Qrels) else Qrels.from_dict(qrels)


def as_pairs(pairs: QrelsLike, options: ReadOptions) -> Qrels:
    """Pairs whose grades do not matter, so that a file need have none."""
    return read_pairs(pairs, options) if isinstance(pairs, File) else as_qrels(pairs, options)


def judged_pairs(qrels: QrelsLike, options: ReadOptions) -> dict[str, dict[str, int]]:
    """A negative grade marks a pair that was pooled and never judged."""
    grades = as_qrels(qrels, options)
    return grades.where(grades.grades >= 0).to_dict()


def each_run(
    runs: Runs, work: Callable[[Run], T], options: ReadOptions
) -> list[tuple[RunLabel, T]]:
    """`work(run)` for each run, in order of name. Runs in files are not kept."""
    if _is_by_name(runs):
        named: Any = runs
        done = [_named(name, each_run([run], work, options)) for name, run in named.items()]
    else:
        given: list[Any] = [runs] if isinstance(runs, File | Run | Mapping) else list(runs)
        done = map_runs([run for run in given if isinstance(run, File)], work, options)
        for number, run in enumerate(given, 1):
            if not isinstance(run, File | Run):
                run = Run.from_dict(run, f"run{number}" if len(given) > 1 else "run")
            if isinstance(run, Run):
                done.append((RunLabel(run.name, run.tag, run.source), work(run)))
    if not done:
        raise WorkbenchError("there are no runs; give at least one")
    if len({label.name for label, _ in done}) < len(done):
        raise WorkbenchError("two runs have the same name; give them as a dict from name to run")
    return sorted(done, key=lambda each: each[0].name)


def evaluation(
    qrels: QrelsLike | None, runs: Runs, method: Method, teams: TeamsLike, options: ReadOptions
) -> Evaluation:
    if bool(method.consensus) == (qrels is not None):
        raise WorkbenchError("runs are scored by qrels or by a consensus; give one of the two")
    if qrels is None:
        return _estimate(runs, method, teams, options)
    grades = method.remaining(as_qrels(qrels, options))
    join, own_ids, remarks = _join(runs, grades, method, options)
    files = [name for name in method.reference if name not in join.runs and Path(name).exists()]
    reference = None
    if files:
        named = join.select(name for name in method.reference if name not in files)
        reference = Join.stack([named, _join(files, grades, method, options)[0]], grades)
    source = (f"The qrels are {Path(qrels).name}.",) if isinstance(qrels, File) else ()
    found = judged(join, grades, method, reference)
    return replace(found, source=source, own_ids=own_ids, remarks=remarks)


def _join(
    runs: Runs, qrels: Qrels, method: Method, options: ReadOptions
) -> tuple[Join, dict[str, list[str]], tuple[str, ...]]:
    """Also gives, by run, the topics for which it retrieved the topic's own id, and remarks."""

    def work(run: Run) -> tuple[list[str], Join, unmatched.Unmatched | None]:
        run = method.prepare(run)
        join = Join.of_run(run, qrels)
        apart = None if join.hits.count.any() else unmatched.unmatched_documents(run, qrels)
        return topics_retrieving_own_id(run), join, apart

    done = each_run(runs, work, options)
    join = Join.stack([replace(one, runs=(label.name,)) for label, (_, one, _) in done], qrels)
    join.require_shared_topics()
    remarks = unmatched.remarks([(label.name, apart) for label, (_, _, apart) in done])
    return join, {label.name: topics for label, (topics, _, _) in done}, remarks


def _estimate(runs: Runs, method: Method, teams: TeamsLike, options: ReadOptions) -> Evaluation:
    table = read_teams(teams, options) if isinstance(teams, File) else Teams(teams or {})
    done = each_run(runs, method.prepare, options)
    loaded = [replace(run, name=label.name) for label, run in done]
    team_of = {
        run.name: table.by_run.get(run.name) or table.of(run.source, run.tag) or run.name
        for run in loaded
    }
    agreed = consensus_qrels(loaded, team_of, method)
    return estimated(Join.of(loaded, agreed), agreed, method)


def _is_by_name(runs: Runs) -> bool:
    """Whether this maps names to runs, where one run would map topics to documents' scores."""
    return isinstance(runs, Mapping) and any(
        isinstance(next(iter(value.values()), None), Mapping)
        if isinstance(value, Mapping)
        else isinstance(value, File | Run)
        for value in runs.values()
    )


def _named(name: str, done: list[tuple[RunLabel, T]]) -> tuple[RunLabel, T]:
    (label, result), *others = done
    if others:
        raise WorkbenchError(
            "{name} names {count} runs; give each its own name", name=name, count=len(done)
        )
    return label._replace(name=name), result
