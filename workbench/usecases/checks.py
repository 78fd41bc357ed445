"""Checking runs, without importing them."""

from dataclasses import replace

from workbench.formats.io.options import ReadOptions
from workbench.formats.runs.checker import CheckedFile, Expected, check_records, check_runs
from workbench.tables import Table
from workbench.tracking import listener
from workbench.usecases import inputs


def check(
    runs: inputs.Runs,
    options: ReadOptions,
    expected: Expected | None,
    topics: inputs.Texts | None = None,
    max_results: int | None = None,
) -> Table:
    """A row for each file, with the problems as its notes."""
    expected = expected or Expected()
    if isinstance(topics, inputs.File):
        from workbench.formats.texts.topics import read_topics

        topics = [topic.id for topic in read_topics(topics, ReadOptions(encoding=options.encoding))]
    if topics is not None:
        expected = replace(expected, topics=inputs.as_topic_ids(topics, options))
    expected = replace(expected, max_results=max_results or expected.max_results)
    paths, runs = inputs.paths_or_object(runs)
    if paths is None:
        named = (replace(run, source=run.name) for run in inputs.as_runs(runs, options))
        files = check_records(named, expected, lambda *_: None)
    else:
        files = check_runs(paths, options, expected, on_progress=listener())
    problems = [problem.message for file in files for problem in file.problems]
    return Table(["file", "verdict", "runs", "topics", "results"], list(map(_row, files)), problems)


def _row(file: CheckedFile) -> list[str | int | None]:
    if file.errors:
        return [file.source, "refused", None, None, None]
    results = sum(run.results for run in file.runs)
    verdict = "warnings" if file.problems else "ok"
    return [file.source, verdict, len(file.runs), file.topic_count, results]
