"""Do the assessors agree, and does it matter where they do not?"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from workbench.answers.brief import Answer, trimmed
from workbench.campaign.results.agreement import AgreementRequest
from workbench.messages import Message, chained, counted
from workbench.tables import Table

# Of the many coefficients, each table keeps one for grades and one for relevant or not.
RARE = ("alpha_nominal", "kappa", "kappa_linear", "leniency_binary", "accuracy_binary")


def sentence(overall: Mapping[str, Any]) -> Message:
    """From the overall figures, by name."""
    if not overall["shared_pairs"]:
        return Message("No pair has grades from two assessors yet, so agreement is unknown.")
    return Message(
        "Two assessors agree {share:.0%} of the time on whether a document is relevant, over "
        "{pairs} with more than one grade.",
        share=overall["raw_agreement_binary"],
        pairs=counted(overall["shared_pairs"], "pair"),
    )


def answer(table: Table, request: AgreementRequest) -> Answer:
    if request.matters:
        return Answer(stability_sentence(_by_name(table)), Table([], [], table.notes))
    if request.confusion:
        return Answer(_confusion_sentence(table), table)
    if request.by == "run":
        return Answer(_ranks_sentence(table), table)
    if request.by:
        return _by_subject(table)
    return _overall(table)


def disputes(table: Table, show: str) -> Answer:
    swaps = [row["swaps"] for row in table.records()]
    if show == "disputed":
        found = disputes_sentence(len(swaps), None if None in swaps else sum(map(bool, swaps)))
    else:
        found = Message(
            "Listed as {state}: {pairs}.", state=show, pairs=counted(len(swaps), "pair")
        )
    is_one_state = len({row["state"] for row in table.records()}) == 1
    return Answer(found, trimmed(table, without=["state"] if is_one_state else [], keep=["grade"]))


def stability_sentence(summary: Mapping[str, Any]) -> Message:
    if not isinstance(summary["tau_mean"], float):
        return Message("The runs' scores do not differ, so no disagreement can change their order.")
    return Message(
        "When other assessors' grades count, the same run leads in {same_best_run:.0%} of "
        "{draws:,} draws, and Kendall's tau with the present order averages {tau_mean:.3f}.",
        **summary,
    )


def disputes_sentence(count: int, reordering: int | None) -> Message:
    """`reordering` of them could change the order of two runs, if there are runs to order."""
    if not count:
        return Message("No pair is in dispute.")
    if reordering is None:
        text = "Assessors disagree on {pairs}."
    elif reordering:
        text = "Assessors disagree on {pairs}, of which {count:,} could alone reorder two runs."
    else:
        text = "Assessors disagree on {pairs}, and none alone could reorder two runs."
    return Message(text, pairs=counted(count, "pair"), count=reordering)


def _overall(statistics: Table) -> Answer:
    overall = _by_name(statistics)
    rows = [
        [Message("relevant or not"), *_figures(overall, "raw_agreement_binary", "alpha{}_binary")],
        [Message("the grade"), *_figures(overall, "raw_agreement", "alpha_ordinal{}")],
    ]
    if rows[0][1:3] == rows[1][1:3]:  # as on a scale of two grades
        del rows[1]
    note = Message(
        "Alpha is Krippendorff's, in which 1 is full agreement and 0 is what chance would give. "
        "Low and high bound its 95% interval."
    )
    notes = [note] if overall["alpha_binary"] is not None else _reasons(statistics, "alpha_binary")
    table = Table(["on", "agreement", "alpha", "low", "high"], rows, notes)
    return Answer(sentence(overall), trimmed(table) if overall["shared_pairs"] else Table([], []))


def _by_subject(table: Table) -> Answer:
    """By topic, assessor or model, least agreement first, with reasons for the blanks left."""
    at = table.columns.index("raw_agreement_binary")
    rows = sorted(table.rows, key=lambda row: (row[at] is None, row[at]))
    brief = trimmed(replace(table, rows=rows), without=RARE, keep=["shared_pairs"])
    gone = set(table.columns) - set(brief.columns)
    brief = replace(brief, notes=[one for one in table.notes if not {*_blanks(one)} <= gone])
    if not rows or rows[0][at] is None:
        return Answer(Message("No pair has two grades to compare yet."), brief)
    if len(rows) == 1:
        text = "Agreement on whether a document is relevant is {share:.0%} for {name}."
    else:
        text = "Agreement on whether a document is relevant is lowest for {name}, at {share:.0%}."
    names = chained("{one} and {other}", (cell for cell in rows[0] if isinstance(cell, str)))
    return Answer(Message(text, name=names, share=rows[0][at]), brief)


def _ranks_sentence(table: Table) -> Message:
    return Message(
        "Of {runs}, {steady:,} kept the same rank whichever assessor's grades were drawn.",
        runs=counted(len(table.rows), "run"),
        steady=sum(row["same_rank"] == 1 for row in table.records()),
    )


def _confusion_sentence(table: Table) -> Message:
    counts: list[Any] = [row[1:] for row in table.rows]
    same, pairs = sum(row[at] for at, row in enumerate(counts)), sum(map(sum, counts))
    text = "The grades are the same on {same:,} of {pairs}."
    return Message(text, same=same, pairs=counted(pairs, "pair"))


def _by_name(statistics: Table) -> dict[str, Any]:
    return {str(name): value for name, value in statistics.rows}


def _figures(overall: Mapping[str, Any], agreement: str, alpha: str) -> list[Any]:
    return [overall[agreement], *(overall[alpha.format(end)] for end in ("", "_low", "_high"))]


def _reasons(table: Table, name: str) -> list[str]:
    return [note for note in table.notes if name in _blanks(note)]


def _blanks(note: str) -> list[str]:
    """The figures whose being undefined this note explains."""
    return str(Message(note).values.get("names")).split(", ")
