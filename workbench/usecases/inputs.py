"""Runs and qrels in any form that a caller may hold them."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from workbench.errors import WorkbenchError
from workbench.formats.io.options import ReadOptions
from workbench.formats.qrels.reader import read_pairs, read_qrels
from workbench.formats.runs.run_files import RunLabel, map_runs
from workbench.rankings import Qrels, Run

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


def each_run(
    runs: Runs, compute: Callable[[Run], T], options: ReadOptions
) -> list[tuple[RunLabel, T]]:
    """`compute(run)` for each run, in order of name. Runs in files are not kept."""
    if _is_by_name(runs):
        named: Any = runs
        done = [_named(name, each_run([run], compute, options)) for name, run in named.items()]
    else:
        given: list[Any] = [runs] if isinstance(runs, File | Run | Mapping) else list(runs)
        done = map_runs([run for run in given if isinstance(run, File)], compute, options)
        for number, run in enumerate(given, 1):
            if not isinstance(run, File | Run):
                run = Run.from_dict(run, f"run{number}" if len(given) > 1 else "run")
            if isinstance(run, Run):
                done.append((RunLabel(run.name, run.tag, run.source), compute(run)))
    if not done:
        raise WorkbenchError("there are no runs; give at least one")
    if len({label.name for label, _ in done}) < len(done):
        raise WorkbenchError("two runs have the same name; give them as a dict from name to run")
    return sorted(done, key=lambda each: each[0].name)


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
