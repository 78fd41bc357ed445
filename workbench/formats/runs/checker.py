"""Checking submitted runs: all that the reader finds, and whether they fit the campaign."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.arrays import Indices, Mask
from workbench.errors import InputError, Problem, unmatched_ids
from workbench.formats.io.options import DEFAULTS, ReadOptions
from workbench.formats.io.problems import Report
from workbench.formats.io.source import Progress
from workbench.formats.runs.reader import examine_runs
from workbench.formats.runs.run_files import RunLabel, map_files, run_paths
from workbench.formats.runs.run_order import ReadRun
from workbench.ids import Ids
from workbench.messages import Message, counted, quoted
from workbench.rankings import Run

_MOST_EXAMPLES = 5
_IDS_AT_ONCE = 100_000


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


class CheckedRun(NamedTuple):
    label: RunLabel  # `name_runs` settles the names
    digest: str
    results: int


OnRun = Callable[[Run, CheckedRun], None]
_Examined = tuple[list[ReadRun], Report]


class CheckedFile(NamedTuple):
    source: str
    runs: list[CheckedRun]  # none if the file has errors
    topic_count: int
    problems: list[Problem]

    @property
    def errors(self) -> list[Problem]:
        return [problem for problem in self.problems if problem.is_error]


def check_runs(
    paths: Iterable[str | Path],
    options: ReadOptions = DEFAULTS,
    expected: Expected = ANYTHING,
    on_run: OnRun | None = None,
    on_progress: Progress | None = None,
) -> list[CheckedFile]:
    """Every file in `paths`, in order of path. Bad content is reported, never raised.

    No run is kept. `on_run` is shown each in turn, until a file has an error.
    """

    def examine(path: Path) -> _Examined | CheckedFile:
        try:
            return examine_runs(path, options)
        except InputError as error:
            return CheckedFile(str(path), [], 0, error.problems)

    files, checked = run_paths(paths), []
    for file in map(_Checker(expected, on_run).check, map_files(examine, files)):
        checked.append(file)
        if on_progress:
            on_progress(len(checked) / len(files))
    return checked


def check_records(runs: Iterable[Run], expected: Expected, on_run: OnRun) -> list[CheckedFile]:
    """Check runs that came from no file, each as if it were a file of its own."""
    check = _Checker(expected, on_run).check
    reads = (ReadRun(run, np.zeros(len(run), np.uint32)) for run in runs)
    return [check(([read], Report(read.run.source))) for read in reads]


class _Checker:
    def __init__(self, expected: Expected, on_run: OnRun | None) -> None:
        self._expected, self._on_run = expected, on_run
        self._seen: dict[str, str] = {
            digest: Message("the campaign's run {name!r}", name=name)
            for digest, name in expected.digests.items()
        }

    def check(self, examined: _Examined | CheckedFile) -> CheckedFile:
        if isinstance(examined, CheckedFile):  # nothing could be made of it
            self._on_run = None
            return examined
        (reads, report), sound_runs = examined, []
        self._on_run = None if report.has_errors() else self._on_run
        for read in reads:
            run = read.run
            name = Message("run {name}", name=quoted(run.name)) if reads[1:] else Message("the run")
            for check in (_check_topics, _check_sizes, _check_documents):
                check(read, name, self._expected, report)
            if report.has_errors():
                continue
            checked = CheckedRun(RunLabel(run.name, run.tag, run.source), run.digest(), len(run))
            if seen := self._seen.get(checked.digest):
                what = "{name} is a duplicate of {seen}, with the same ranking for every topic"
                report.warning(0, what, "check that the right file was sent", name=name, seen=seen)
            label = Message("{name} in {file}", name=quoted(run.name), file=run.source)
            self._seen.setdefault(checked.digest, label)
            sound_runs.append(checked)
            if self._on_run:
                self._on_run(run, checked)
        topic_count = len({topic for read in reads for topic in read.run.topics})
        return CheckedFile(report.file, sound_runs, topic_count, report.problems())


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
    if most is not None and len(too_long := np.flatnonzero(np.diff(run.offsets) > most)):
        topics = _some("topic", [run.topics[index] for index in too_long])
        line = read.lines[run.offsets[too_long[0]] + most]
        what = "{name} has more than {most:,} results for {topics}"
        remedy = "keep the top {most:,} of each"
        report.warning(line, what, remedy, name=name, most=most, topics=topics)


def _check_documents(read: ReadRun, name: str, expected: Expected, report: Report) -> None:
    if expected.unknown_documents is None:
        return
    documents, unknown = read.run.documents, np.zeros(len(read.run), np.bool_)
    for start in range(0, len(documents), _IDS_AT_ONCE):
        ids = documents[start : start + _IDS_AT_ONCE].tolist()
        if lacking := set(expected.unknown_documents(sorted(set(ids)))):
            unknown[start : start + len(ids)] = list(map(lacking.__contains__, ids))
    if not unknown.any():
        return
    if unknown.all() and expected.example_document:
        known = [expected.example_document]
        what = unmatched_ids("document", name, [documents.at(0)], "the documents", known)
        report.warning(0, what, "write document ids just as the collection does")
        return
    rows = _first_rows(documents, unknown, read.lines)
    examples = documents[rows[: _MOST_EXAMPLES + 1]].tolist()
    some = _some("unknown document", examples, len(rows))
    what = Message("{name} has {some}", name=name, some=some)
    report.warning(read.lines[rows[0]], what, "check the ids, or add those documents")


def _first_rows(ids: Ids, among: Mask, lines: NDArray[np.integer]) -> Indices:
    """The first row of each id among those marked, in the file's order.

    Equal ids have equal hashes, so a large run can be taken a share of the hashes at a time.
    """
    shares, firsts = len(ids) // _IDS_AT_ONCE // 4 + 1, []
    for share in range(shares):
        rows = np.flatnonzero(among & (ids.hashes() % shares == share))
        rows = rows[np.argsort(lines[rows], kind="stable")]
        firsts.append(np.delete(rows, ids[rows].repeats(np.zeros_like(rows))[0]))
    rows = np.concatenate(firsts)
    return rows[np.argsort(lines[rows], kind="stable")]


def _some(noun: str, ids: Sequence[str], count: int = 0) -> str:
    """As in: 7 topics ('1', '2', '3', '4', '5'...). Give `count` if `ids` are only the first."""
    examples = ", ".join(map(quoted, ids[:_MOST_EXAMPLES]))
    examples += "..." if len(ids) > _MOST_EXAMPLES else ""
    return Message(
        "{count} ({examples})", count=counted(count or len(ids), noun), examples=examples
    )
