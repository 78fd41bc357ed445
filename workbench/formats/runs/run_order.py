"""From a file's rows to a ranked run: which column to trust, and whether the two agree."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.formats.io.options import ReadOptions
from workbench.formats.io.problems import Report
from workbench.formats.io.source import stem
from workbench.formats.pairs.pair_rows import Grouping, PairRows
from workbench.messages import Message, Remedy, quoted
from workbench.parallel import in_threads
from workbench.rankings import Run, batches, has_neighbour, ranking

# A few stray lines do not make a run of distances a sound one.
_BACKWARDS_SHARE = 0.9


class ReadRun(NamedTuple):
    run: Run
    lines: NDArray[np.integer]  # for each of the run's rows


class _Findings(NamedTuple):
    """On one batch of topics. A step goes from a result to the next, where the score falls."""

    repeats: NDArray[np.int64]  # three lists: a topic's index, a row, and the row that it repeats
    steps: int
    agreeing_steps: int
    rows_against_ranks: NDArray[np.int64]


def rank_rows(rows: PairRows, tag: str | None, options: ReadOptions, report: Report) -> ReadRun:
    """Uses `rows` up, column by column, since a run may be as large as memory allows."""
    by_rank = "score" not in rows.numbers or (options.order == "rank" and "rank" in rows.numbers)
    if by_rank:
        rows.numbers = {"score": 0 - rows.numbers["rank"]}
    grouping = rows.by_topic()
    findings = _rank_in_place(rows, grouping)
    _report_repeats(findings, rows, grouping, report)
    of_run = Message(" of {tag}", tag=quoted(tag)) if tag else ""
    if not any(found.steps for found in findings) and len(rows) > len(grouping.topics):
        if by_rank:
            what = Message("the ranks{of_run} are all equal within each topic", of_run=of_run)
            report.error(0, what, "number the results 1, 2, 3..., or rank them by score")
        else:
            what = Message(
                "the scores{of_run} are all tied, so document ids decide the order", of_run=of_run
            )
            report.warning(0, what, Remedy("give real scores, or order the results by rank"))
    if options.order is None:
        _report_contradictions(findings, rows, of_run, report)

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
    if np.isnan(third).any() or are_ranks(third, rows.by_topic()):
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
    if not len(values):
        return True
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
        repeated = np.array([topic_index[twice], order[twice], order[firsts]])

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


def _report_repeats(
    findings: list[_Findings], rows: PairRows, grouping: Grouping, report: Report
) -> None:
    twice = np.concatenate([found.repeats for found in findings], axis=1).T
    twice = twice[np.argsort(twice[:, 1])]

    def what(index: int) -> str:
        topic, row, first = twice[index]
        document, topic_id = quoted(rows.documents.at(row)), quoted(grouping.topics[topic])
        what = Message("document {id} is in topic {topic} twice", id=document, topic=topic_id)
        line = rows.lines[first]
        return Message("{what}, first on line {line}", what=what, line=line) if line else what

    lines = rows.lines[twice[:, 1]]
    report.errors(
        lines, np.ones(len(twice), np.bool_), what, Message("list each document once in a topic")
    )


def _report_contradictions(
    findings: list[_Findings], rows: PairRows, of_run: str, report: Report
) -> None:
    against = np.concatenate([found.rows_against_ranks for found in findings])
    if not len(against):
        return
    line = rows.lines[against.min()]
    compared = len(against) + sum(found.agreeing_steps for found in findings)
    if len(against) >= _BACKWARDS_SHARE * compared:
        what = Message(
            "the scores{of_run} run against the ranks: later results have higher scores",
            of_run=of_run,
        )
        remedy = Remedy(
            "order the results by rank if lower scores are better, as distances are, or "
            "else by score"
        )
        report.error(line, what, remedy)
    else:
        places = Message("in {count:,} places, first here", count=len(against))
        places = places if len(against) > 1 else Message("here")
        what = Message(
            "the ranks{of_run} contradict the scores {places}", of_run=of_run, places=places
        )
        report.warning(
            line, what, Remedy("scores decide the order unless you order the results by rank")
        )
