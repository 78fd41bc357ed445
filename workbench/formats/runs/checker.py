"""Checking submitted runs: all that the reader finds, and whether they fit the campaign."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from workbench.errors import InputError, Problem, unmatched_ids
from workbench.formats.io.options import DEFAULTS, ReadOptions
from workbench.formats.io.problems import Report
from workbench.formats.io.threads import in_threads
from workbench.formats.runs.reader import examine_runs
from workbench.formats.runs.run_files import run_paths
from workbench.formats.runs.run_order import ReadRun
from workbench.messages import Message, counted, quoted
from workbench.rankings import Run

_MOST_EXAMPLES = 5


@dataclass(frozen=True)
class Expected:
    """What a campaign asks of a run. Whatever is left out is not checked."""

    topics: Collection[str] | None = None
    # Gives those of some ids that the campaign lacks. It is called on the caller's own thread.
    unknown_documents: Callable[[list[str]], Iterable[str]] | None = None
    example_document: str | None = None  # one that the campaign holds, shown if none is known
    max_results: int | None = None  # for each topic
    digests: Mapping[str, str] = field(default_factory=dict)  # to the name of each run held


ANYTHING = Expected()


class CheckedFile(NamedTuple):
    source: str
    runs: list[Run]  # none if the file has errors; `name_runs` settles their names
    problems: list[Problem]

    @property
    def errors(self) -> list[Problem]:
        return [problem for problem in self.problems if problem.is_error]


def check_runs(
    paths: Iterable[str | Path], options: ReadOptions = DEFAULTS, expected: Expected = ANYTHING
) -> list[CheckedFile]:
    """Every file in `paths`, in order of path. Bad content is reported, never raised."""

    def examine(path: Path) -> tuple[list[ReadRun], Report]:
        try:
            return examine_runs(path, options)
        except InputError as error:
            report = Report(path)
            report.add_all(error.problems)
            return [], report

    return _check(in_threads(examine, run_paths(paths)), expected)


def check_records(runs: Iterable[Run], expected: Expected) -> list[CheckedFile]:
    """Check runs that came from no file, each as if it were a file of its own."""
    reads = (ReadRun(run, np.zeros(len(run), np.uint32)) for run in runs)
    return _check((([read], Report(read.run.source)) for read in reads), expected)


def _check(files: Iterable[tuple[list[ReadRun], Report]], expected: Expected) -> list[CheckedFile]:
    checked = []
    seen: dict[str, str] = {
        digest: Message("the campaign's run {name!r}", name=name)
        for digest, name in expected.digests.items()
    }
    for runs, report in files:
        is_sound = not report.has_errors()
        for read in runs:
            name = (
                Message("run {name}", name=quoted(read.run.name))
                if runs[1:]
                else Message("the run")
            )
            _check_topics(read, name, expected, report)
            _check_sizes(read, name, expected, report)
            _check_documents(read, name, expected, report)
            if is_sound:
                _check_novelty(read.run, name, seen, report)
        sound_runs = [read.run for read in runs if is_sound]
        checked.append(CheckedFile(report.file, sound_runs, report.problems()))
    return checked


def _check_topics(read: ReadRun, name: str, expected: Expected, report: Report) -> None:
    if not expected.topics:
        return
    run, wanted = read.run, set(expected.topics)
    unknown = [topic for topic in run.topics if topic not in wanted]
    if len(unknown) == len(run.topics):
        what = unmatched_ids("topic", name, run.topics, "the topics", wanted)
        report.warning(0, what, "write topic ids just as the topics do")
        return
    if unknown:
        line, first = min((read.lines[run.rows(topic)].min(), topic) for topic in unknown)
        unknown.sort(key=lambda topic: topic != first)
        what = Message("{name} has {some}", name=name, some=_some("unknown topic", unknown))
        report.warning(line, what, "check the ids, or remove those results")
    if missing := sorted(wanted.difference(run.topics)):
        what = Message("{name} has no results for {some}", name=name, some=_some("topic", missing))
        report.warning(0, what, "add them, since a missing topic scores zero")


def _check_sizes(read: ReadRun, name: str, expected: Expected, report: Report) -> None:
    most, run = expected.max_results, read.run
    if most is None:
        return
    too_long = np.flatnonzero(np.diff(run.offsets) > most)
    if len(too_long):
        topics = _some("topic", [run.topics[index] for index in too_long])
        line = read.lines[run.offsets[too_long[0]] + most]
        what = Message(
            "{name} has more than {most:,} results for {topics}",
            name=name,
            most=most,
            topics=topics,
        )
        report.warning(line, what, "keep the top {most:,} of each", most=most)


def _check_documents(read: ReadRun, name: str, expected: Expected, report: Report) -> None:
    if expected.unknown_documents is None:
        return
    documents = read.run.documents.tolist()
    distinct = list(dict.fromkeys(documents))
    unknown = set(expected.unknown_documents(distinct))
    if not unknown:
        return
    if len(unknown) == len(distinct) and expected.example_document:
        known = [expected.example_document]
        what = unmatched_ids("document", name, distinct[:1], "the documents", known)
        report.warning(0, what, "write document ids just as the collection does")
        return
    rows = np.flatnonzero([document in unknown for document in documents])
    rows = rows[np.argsort(read.lines[rows], kind="stable")]
    in_file_order = list(dict.fromkeys(read.run.documents[rows].tolist()))
    what = Message("{name} has {some}", name=name, some=_some("unknown document", in_file_order))
    report.warning(read.lines[rows[0]], what, "check the ids, or add those documents")


def _check_novelty(run: Run, name: str, seen: dict[str, str], report: Report) -> None:
    digest = run.digest()
    if digest in seen:
        what = Message(
            "{name} is a duplicate of {seen}, with the same ranking for every topic",
            name=name,
            seen=seen[digest],
        )
        report.warning(0, what, "check that the right file was sent")
    else:
        seen[digest] = Message("{name} in {file}", name=quoted(run.name), file=run.source)


def _some(noun: str, ids: Sequence[str]) -> str:
    """As in: 7 topics ('1', '2', '3', '4', '5'...)."""
    examples = ", ".join(map(quoted, ids[:_MOST_EXAMPLES]))
    examples += "..." if len(ids) > _MOST_EXAMPLES else ""
    return Message("{count} ({examples})", count=counted(len(ids), noun), examples=examples)
