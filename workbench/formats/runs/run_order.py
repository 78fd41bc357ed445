"""From a file's rows to a ranked run: which column to trust, and whether the two agree."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.formats.io.options import ReadOptions
from workbench.formats.io.problems import Numbering, Report
from workbench.formats.io.source import stem
from workbench.formats.pairs.pair_rows import Grouping, PairRows
from workbench.messages import Message, Remedy, counted, quoted
from workbench.parallel import in_threads
from workbench.rankings import Run, batches, has_neighbour, ranking

# A few stray lines do not make a run of distances a sound one.
_BACKWARDS_SHARE = 0.9


class ReadRun(NamedTuple):
    run: Run
    lines: NDArray[np.integer]  # for each of the run's rows


class _Findings(NamedTuple):
    """On one batch of topics. A step goes from a result to the next, where the score falls."""

    repeats: NDArray[np.int64]  # two lists: a row, and the row that it repeats
    steps: int
    agreeing_steps: int
    rows_against_ranks: NDArray[np.int64]


def rank_rows(rows: PairRows, tag: str | None, options: ReadOptions, report: Report) -> ReadRun:
    """Uses `rows` up, column by column, since a run may be as large as memory allows."""
    by_rank = "score" not in rows.numbers or (options.order == "rank" and "rank" in rows.numbers)
    if by_rank:
        rows.numbers = {"score": 0 - rows.numbers["rank"]}
    elif options.order:
        rows.numbers.pop("rank", None)  # so the two need not be compared
    grouping = rows.grouping()
    repeats, steps, agreeing_steps, against = zip(*_rank_in_place(rows, grouping), strict=True)
    _report_repeats(np.concatenate(repeats, axis=1), rows, report)
    of_run = Message(" of {tag}", tag=quoted(tag)) if tag else ""
    are_tied = not any(steps) and len(rows) > len(grouping.topics)
    if are_tied and by_rank:
        what = "the ranks{of_run} are all equal within each topic"
        report.error(0, what, "number the results 1, 2, 3..., or rank them by score", of_run=of_run)
    elif are_tied:
        what = "the scores{of_run} are all tied, so document ids decide the order"
        remedy = Remedy("give real scores, or order the results by rank")
        report.warning(0, what, remedy, of_run=of_run)
    if len(lines := rows.lines[np.concatenate(against)]):
        _report_contradictions(lines, sum(agreeing_steps), of_run, report)

    topics, offsets, order = grouping
    rows.numbers.pop("rank", None)
    scores = rows.numbers.pop("score")[order]
    rows.lines = rows.lines[order]
    rows.documents.reorder(order)
    run = Run(
        name=tag or stem(report.file),
        tag=tag,
        source=report.file,
        topics=topics,
        offsets=offsets,
        documents=rows.documents,
        scores=scores,
    )
    return ReadRun(run, rows.lines)


def third_field_role(
    rows: PairRows, third: NDArray[np.float64], options: ReadOptions, report: Report
) -> str:
    """Whether the last of three fields is a rank or a score. Plain ranks are never scores."""
    if np.isnan(third).any() or are_ranks(third, rows.grouping()):
        return "rank"
    if options.order is None:
        report.error(
            rows.lines[0],
            "the third field does not count 1, 2, 3... in each topic, as ranks do",
            "{remedy}; if these are grades, the file is qrels and not a run",
            remedy=Remedy("order the results by score if higher is better, or by rank if lower is"),
        )
    return options.order or "score"


def are_ranks(values: NDArray[np.float64], grouping: Grouping) -> bool:
    """Whole numbers from 0 or 1 that rise down each topic, or are shuffled with none missing."""
    if values.min() not in (0, 1) or (values != np.rint(values)).any():
        return False
    values = values[grouping.order]
    same_topic = has_neighbour(grouping.offsets)
    steps = np.diff(values)[same_topic]
    if (steps > 0).all():
        return True
    in_order = values[np.lexsort((values, grouping.topic_index()))]
    # Counting down to 1 is a common way to make up scores.
    return bool((np.diff(in_order)[same_topic] == 1).all() and (steps > 0).any())


def _rank_in_place(rows: PairRows, grouping: Grouping) -> list[_Findings]:
    """Put each topic's part of `grouping.order` in the ranking order."""

    def rank(batch: tuple[slice, slice, NDArray[np.int64]]) -> _Findings:
        topics, span, offsets = batch
        order = grouping.order[span]
        documents, scores = rows.documents[order], rows.numbers["score"][order]
        topic_index = np.repeat(np.arange(topics.start, topics.stop), np.diff(offsets))
        twice, firsts = documents.repeats(topic_index)
        repeated = np.array([order[twice], order[firsts]])

        ranked = ranking(offsets, scores, documents)
        order[:], scores = order[ranked], scores[ranked]
        steps = (scores[1:] != scores[:-1]) & has_neighbour(offsets)
        if "rank" not in rows.numbers:
            return _Findings(repeated, int(np.count_nonzero(steps)), 0, order[:0])
        ranks = rows.numbers["rank"][order]
        falls = steps & (scores[1:] < scores[:-1])  # not where a score was no number
        agreeing = np.count_nonzero(falls & (ranks[1:] > ranks[:-1]))
        reversals = np.flatnonzero(falls & (ranks[1:] < ranks[:-1]))
        against = np.minimum(order[reversals], order[reversals + 1])
        return _Findings(repeated, int(np.count_nonzero(steps)), int(agreeing), against)

    return list(in_threads(rank, batches(grouping.offsets)))


def _report_repeats(repeats: NDArray[np.int64], rows: PairRows, report: Report) -> None:
    twice, firsts = repeats[:, np.argsort(repeats[0])]

    def what(at: int) -> str:
        document, (topic,) = rows.documents.at(twice[at]), rows.labels["topic"].at(twice[[at]])
        values = {"id": quoted(document), "topic": quoted(topic)}
        what = Message("document {id} is in topic {topic} twice", **values)
        line = rows.lines[firsts[at]]
        return Message("{what}, first on line {line}", what=what, line=line) if line else what

    report.errors(
        rows.lines[twice], twice >= 0, what, Message("list each document once in a topic")
    )


def _report_contradictions(lines: Numbering, agreeing: int, of_run: str, report: Report) -> None:
    if len(lines) >= _BACKWARDS_SHARE * (len(lines) + agreeing):
        what = "the scores{of_run} run against the ranks: later results have higher scores"
        remedy = Remedy(
            "order the results by rank if lower scores are better, as distances are, or "
            "else by score"
        )
        report.error(lines.min(), what, remedy, of_run=of_run)
    else:
        what = "the ranks{of_run} contradict the scores in {places}, first here"
        remedy = Remedy("scores decide the order unless you order the results by rank")
        report.warning(
            lines.min(), what, remedy, of_run=of_run, places=counted(len(lines), "place")
        )
