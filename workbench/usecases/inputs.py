"""Runs, qrels and topics in any form that a caller may hold them."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from itertools import chain, islice
from numbers import Real
from pathlib import Path
from typing import Any, Protocol, TypeVar

from workbench.errors import WorkbenchError
from workbench.formats.io.options import ReadOptions
from workbench.formats.qrels.reader import read_pairs, read_qrels
from workbench.formats.runs.run_files import RunLabel, map_runs
from workbench.rankings import Qrels, Run
from workbench.records import Topic
from workbench.usecases import objects


class Convertible(Protocol):
    """A DataFrame, or one of ranx's objects."""

    def to_dict(self) -> Any: ...


T = TypeVar("T")
File = str | Path
Rows = Convertible | Iterable[Any]  # of which the items are records: named tuples or dicts
QrelsLike = File | Qrels | Mapping[str, Mapping[str, int]] | Rows
RunLike = File | Run | Mapping[str, Mapping[str, float]] | Rows
Runs = RunLike | Iterable[RunLike] | Mapping[str, RunLike]  # one, several, or several by name
Texts = File | Iterable[File] | Mapping[str, Any] | Rows  # topics or documents
TeamsLike = File | Mapping[str, str] | None


def paths_or_object(given: Any) -> tuple[list[File] | None, Any]:
    """The paths, if it holds only those. Otherwise None, and what to read in its place."""
    if isinstance(given, File):
        return [given], None
    if isinstance(given, Qrels) or _is_whole(given):
        return None, given
    first, items = objects.peek(given)
    if not isinstance(first, File):
        return None, items
    listed = list(items)
    return (listed, None) if all(isinstance(one, File) for one in listed) else (None, listed)


def as_qrels(qrels: Any, options: ReadOptions) -> Qrels:
    if isinstance(qrels, File):
        return read_qrels(qrels, options)
    if isinstance(qrels, Qrels):
        return qrels
    if isinstance(qrels, Mapping) or objects.is_ranx(qrels):
        return Qrels.from_dict(qrels if isinstance(qrels, Mapping) else qrels.to_dict())
    return objects.qrels_in(qrels if objects.is_frame(qrels) else objects.peek(qrels)[1], options)


def as_pairs(pairs: Any, options: ReadOptions) -> Qrels:
    """Pairs whose grades do not matter, so that a file or a table need have none."""
    if isinstance(pairs, File):
        return read_pairs(pairs, options)
    if isinstance(pairs, Qrels | Mapping) or objects.is_ranx(pairs):
        return as_qrels(pairs, options)
    return objects.pairs_in(pairs, options)


def as_topics(topics: Any, options: ReadOptions) -> list[Topic]:
    from workbench.formats.texts.topics import read_topics

    return (read_topics if isinstance(topics, File) else objects.topics_in)(topics, options)


def as_topic_ids(topics: Any, options: ReadOptions) -> Any:
    """The ids of topics that are given as a table. Anything else is taken to be ids already."""
    if not (objects.is_frame(topics) or isinstance(topics, str)):
        first, topics = objects.peek(topics)
        if not objects.is_record(first):
            return list(topics)
    return topics if isinstance(topics, str) else [t.id for t in objects.topics_in(topics, options)]


def as_weights(log: Any, options: ReadOptions) -> Mapping[str, float]:
    """By topic, from a query log or from a dict of numbers."""
    from workbench.formats.texts.query_logs import weights_of

    if not isinstance(log, Mapping):
        return weights_of(as_topics(log, options))
    if not all(isinstance(one, Real) and 0 <= float(one) < math.inf for one in log.values()):
        raise WorkbenchError("a weight is negative or no number; give numbers of 0 or more")
    return log


def as_runs(runs: Runs, options: ReadOptions) -> list[Run]:
    return [replace(run, name=label.name) for label, run in each_run(runs, _itself, options)]


def each_run(
    runs: Runs, compute: Callable[[Run], T], options: ReadOptions, is_pure: bool = False
) -> list[tuple[RunLabel, T]]:
    """`compute(run)` for each run, in order of name. Runs in files are not kept."""

    def each(items: Iterable[Any], name: str = "run") -> list[tuple[RunLabel, T]]:
        """Those that have no name are called `name`, with a number if there are several."""
        items, paths, done = iter(items), [], []
        first_two = list(islice(items, 2))
        for number, one in enumerate(chain(first_two, items), 1):
            if isinstance(one, File):
                paths.append(one)
                continue
            for run in _runs_in(one, f"{name}{number}" if first_two[1:] else name, options):
                done.append((RunLabel(run.name, run.tag, run.source), compute(run)))
        return map_runs(paths, compute, options, is_pure) + done

    given: Any = runs
    if _is_by_name(runs):
        done = [_named(name, each([run], name)) for name, run in given.items()]
    elif isinstance(runs, File) or _is_whole(runs):
        done = each([runs])
    else:
        first, items = objects.peek(given)
        done = each([items] if objects.is_record(first) else items)
    if not done:
        raise WorkbenchError("there are no runs; give at least one")
    if len({label.name for label, _ in done}) < len(done):
        raise WorkbenchError("two runs have the same name; give them as a dict from name to run")
    return sorted(done, key=lambda each: each[0].name)


def _runs_in(given: Any, name: str, options: ReadOptions) -> list[Run]:
    if isinstance(given, Run):
        return [given]
    if isinstance(given, Mapping):
        return [Run.from_dict(given, name)]
    if objects.is_ranx(given):
        return [Run.from_dict(given.to_dict(), given.name or name)]
    table = given if objects.is_frame(given) else objects.peek(given)[1]
    return objects.runs_in(table, name, options)


def _is_whole(given: Any) -> bool:
    """Whether it is one object, and not to be taken item by item."""
    return isinstance(given, Run | Mapping) or objects.is_frame(given) or objects.is_ranx(given)


def _is_by_name(runs: Runs) -> bool:
    """Whether this maps names to runs, where one run would map topics to documents' scores."""
    return isinstance(runs, Mapping) and any(
        isinstance(next(iter(value.values()), None), Mapping)
        if isinstance(value, Mapping)
        else isinstance(value, File | Iterable) or _is_whole(value)
        for value in runs.values()
    )


def _named(name: str, done: list[tuple[RunLabel, T]]) -> tuple[RunLabel, T]:
    (label, result), *others = done
    if others:
        raise WorkbenchError(
            "{name} names {count} runs; give each its own name", name=name, count=len(done)
        )
    return label._replace(name=name), result


def _itself(run: Run) -> Run:
    return run
